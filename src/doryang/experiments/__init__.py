"""Compares two runs: `compare` sets their scores side by side, and `pairwise` judges their answers.

Start with `api.py`. For `compare`, read `score_matrix.py`, `changes.py` and `comparison.py`. For
`pairwise`, read `pairs.py` and `pairwise.py`. `views.py` and `change_table.py` draw the results.
The gate also uses the score matrix and the changes.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
