"""Compares runs: their scores case by case, and their answers head to head."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
