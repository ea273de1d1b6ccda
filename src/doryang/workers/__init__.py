"""Scores runs and samples on other machines, with Celery, Redis and a PostgreSQL store.

The store holds every job and task. A message in Redis is only a task's id, so Redis sees no text,
and what it loses is sent again. Read `dispatching.py` (handing out tasks), `worker.py` (doing
them), `meter.py` (the shared budget), `store.py` (the queries) and `broker.py`.
`api.py` also moves a SQLite store to PostgreSQL.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
