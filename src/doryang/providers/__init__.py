"""Calls to language models and embedders, with retries, a cache and a budget.

`calls.py` is the interface that judges use. A request then passes through `chat.py` (the cache)
and `completions.py` (parameters that the server accepts), or through `embedding.py`. Both send it
with `caller.py` (retries), which uses `pacing.py` (concurrency and timeouts) and `meter.py` (cost).
`apis/` has each provider's format, `endpoints.py` its address and key, and `failures.py` says what
each error means.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
