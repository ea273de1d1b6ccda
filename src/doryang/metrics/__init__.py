"""Metrics: what each one means, and the arithmetic that gives its score on a case.

Read `declaration.py` (the `@metric` decorator), then `registry.py` (finding a metric by name) and
`own.py` (users' metrics). `panels.py` combines several judges' scores. Each other file declares a
group of metrics. To add a metric, write one decorated function in the file that fits it. Its
docstring becomes its entry in the reference. List a new file in `_BY_NAME` in `registry.py`; a test
fails until you do.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
