"""Judges read a case and give verdicts; metrics turn verdicts into scores.

Start from `protocol.py`, which says what a judge is, and `checks.py`, which validates its verdicts.
The judges are `builtin/` (rules), `local/` (small models), `llm/` (a language model),
`embedders.py` (similarity) and `functions.py` (a user's metric). Ours read a case through
`case_text.py` and `stand_ins.py`. `families.py` keeps a model from judging its own family alone.
`versions.py` and `function_hashes.py` give the versions that fingerprints record.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
