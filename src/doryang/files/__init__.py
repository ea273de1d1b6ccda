"""Reads users' tables in any common format, writes them, and edits them in place.

Start with `tables.py`, the one reader, and `cases.py`, which turns its rows into cases. Below them:

- From a path to records: `streams.py`, then `json_files.py` or `spreadsheets.py`.
- From a header to a field: `headers.py`.
- From a cell to a value: `cells.py`, `spellings.py` (numbers and times) and `case_cells.py`.
- How much input is accepted: `limits.py`.

`writing.py` and `editing.py` go the other way, with `flattening.py` for what a flat table lacks.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
