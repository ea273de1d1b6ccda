"""Calibration: how far a judge agrees with people, where it is biased, and how to improve it.

Start with `api.py` for what users call, and `records.py` for what they get. Then, in this order:

- `label_files.py`: sheets go out to people, and their labels come back in.
- `labels.py`: which labels belong to a run's answers. `review_queue.py` gives the probabilities
  of those from the review page.
- `agreement.py`: the statistics, which are the calibration status and the corrected mean.
- `run_calibration.py` applies them to a run, and `causes.py` explains poor agreement.
- `current.py` keeps a calibration up to date in the server.
- `comparison.py` sets several judges side by side, for `candidates.py` and `weights.py`.
- `audit/` measures a judge's biases.
- `views.py` and `page.py` draw the results, and `commands.py` and `routes.py` offer them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
