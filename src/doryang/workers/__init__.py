"""Scoring on workers. The store says what is to be done; the broker only wakes a worker for it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
