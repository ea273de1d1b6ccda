"""Calibration: how far a judge agrees with people, where it is biased, and how to improve it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
