"""The database, in SQLite or PostgreSQL. Each feature keeps its own queries.

Read `database.py` (transactions and locks), `schema.py` (the tables) and `rows.py` (statements
that work in both databases). `cache.py` and `labels.py` hold queries that several features share.
Only `backends/` knows an SQL dialect. `migrations/` upgrades older stores.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
