"""Review: a queue of answers that people label in the browser, without seeing the judge's scores.

Each label counts in calibration at once, and a reviewer can add the answer's case to the case set.

Start with `records.py`. `queueing.py` chooses the items, and `rubrics.py` the questions.
`reviewer.py` has all that a reviewer can do, with `case_edits.py` for changes to the case set and
`store.py` for the queries. `routes.py` serves the page, `api.py` and `commands.py` manage the
queue, and `views.py` draws for both.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
