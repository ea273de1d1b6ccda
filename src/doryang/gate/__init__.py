"""The quality gate: baselines, rules, planted defects and decisions.

Start with `api.py`. `baselining.py`, `proving.py` and `gating.py` are the three commands' work.
They build on `terms/` (what a change is held to), `deciding/` (the tests), `rules/` (proposing and
proving rules) and `versions/` (running the old version), in that order. `views/` shows the results.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
