"""The stored samples of production traffic, with their scores. `ingest` fills them.

Read `records.py` (the types), `lifecycle.py` (adding, queueing and deleting), `scores.py` (scores
and their hourly and daily totals), `queries.py` (reading) and `state.py` (what scoring remembers).
Times are in UTC, and a period does not include its `until`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
