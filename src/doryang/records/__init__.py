"""The types that every feature shares.

A case (`cases.py`) gets verdicts from judges (`verdicts.py`), from which metrics compute scores
(`scores.py`). `runs.py` has what a run records, with its fingerprint. `settings.py` is
`doryang.toml`, and `errors.py` has the errors that users see. The other files are small helpers.

The types are msgspec structs, which keeps start-up short.
"""
