"""Judges read a case and give verdicts; metrics turn verdicts into scores.

Start from `protocol.py`, which says what a judge is, and `checks.py`, which validates its verdicts.
`registry.py` lists Doryang's own kinds of judge, with their versions and where each one is. They
read a case through `case_text.py` and `stand_ins.py`. `functions.py` runs a user's metric, and
`function_hashes.py` gives users' code a version. `families.py` keeps a model from judging its own
family alone.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
