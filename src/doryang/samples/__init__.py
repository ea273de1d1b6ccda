"""Sampled production traffic. Times are given as datetimes; `until` is not included."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
