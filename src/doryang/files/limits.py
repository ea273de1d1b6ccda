"""How much input is read before it is refused."""

MB = 2**20

MAX_FILE_BYTES = 4096 * MB
"""After unpacking."""
MAX_ROW_CHARACTERS = 64 * MB
MAX_NESTING = 64
MAX_SHEET_CELLS = 50_000_000
MAX_TITLE_ROWS = 50

TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep. Flatten the value."
TOO_LONG = f"the row is longer than {MAX_ROW_CHARACTERS // MB} MB. Shorten or split it."

_MAX_PACKING = 500
_ALWAYS_UNPACKED = 128 * MB


def size_problem(stored: int, unpacked: int) -> str | None:
    """Why a file of `stored` bytes that unpacks to at least `unpacked` is refused, if it is."""
    if unpacked > MAX_FILE_BYTES:
        return f"it holds more than {MAX_FILE_BYTES // MB // 1024} GB. Split it."
    if unpacked > max(_ALWAYS_UNPACKED, stored * _MAX_PACKING):
        return (
            f"it unpacks to over {_MAX_PACKING} times its size. "
            "If you trust it, unpack it and pass the result."
        )
    return None
