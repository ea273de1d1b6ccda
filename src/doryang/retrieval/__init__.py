"""Scores ranked results against relevance judgments, in TREC's and BEIR's formats.

`api.py` makes the run. It gets the judgments and results from `reading.py`, which knows the
formats and uses `lines.py` to split text quickly, and their ranks from `ranking.py`. The formulas
are in `metrics/`, and are the same as for a file of cases.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
