"""How much input is read before it is refused."""

MB = 2**20

MAX_FILE_BYTES = 4096 * MB
"""After unpacking. A run's cases are held in memory, so a smaller file can still be too large."""
MAX_PACKING = 500
"""A file may unpack to at most this many times its size, once it passes `ALWAYS_UNPACKED`."""
ALWAYS_UNPACKED = 128 * MB
MAX_ROW_CHARACTERS = 64 * MB
MAX_COLUMNS = 16_384
MAX_NESTING = 64
"""Levels of lists and objects within one cell."""
MAX_SHEET_CELLS = 50_000_000
"""Counted from A1 to a sheet's last cell."""
MAX_TITLE_ROWS = 50
"""Filled rows above the header."""

TOO_DEEP = f"lists and objects are nested more than {MAX_NESTING} deep. Flatten the value."
TOO_LONG = f"the row is longer than {MAX_ROW_CHARACTERS // MB} MB. Shorten or split it."
TOO_WIDE = f"it has more than {MAX_COLUMNS:,} columns. Remove some."
