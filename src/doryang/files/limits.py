"""How much input is read before it is refused."""

from pathlib import Path

from doryang.records.errors import InputError

MB = 2**20

MAX_FILE_BYTES = 4096 * MB
"""After unpacking."""
MAX_ROW_CHARACTERS = 64 * MB
MAX_COLUMNS = 16_384
MAX_NESTING = 64
MAX_SHEET_CELLS = 50_000_000
MAX_TITLE_ROWS = 50

TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep. Flatten the value."
TOO_LONG = f"the row is longer than {MAX_ROW_CHARACTERS // MB} MB. Shorten or split it."
TOO_WIDE = f"it has more than {MAX_COLUMNS:,} columns. Remove some."

_MAX_PACKING = 500
_ALWAYS_UNPACKED = 128 * MB
TELLING_PACKED_BYTES = _ALWAYS_UNPACKED // _MAX_PACKING
"""Enough of a packed file to show that it is packed too tightly."""


def check_size(path: Path, unpacked: int, packed: int | None = None) -> None:
    """Refuse a file whose first `packed` bytes, by default all, have given too many."""
    if unpacked > MAX_FILE_BYTES:
        raise InputError(f"{path}: it holds more than {MAX_FILE_BYTES >> 30} GB. Split it.")
    if unpacked > _ALWAYS_UNPACKED and unpacked > (packed or path.stat().st_size) * _MAX_PACKING:
        raise InputError(
            f"{path}: it unpacks to over {_MAX_PACKING} times its size. "
            "If you trust it, pass it as plain JSONL or CSV."
        )
