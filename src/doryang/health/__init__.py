"""Whether the numbers can be trusted: `status`, the scheduled checks and the front page.

A health check is a function from a `HealthContext` to `Evidence`. `status` shows the evidence under
five questions. The server turns that of the scheduled checks into events.

- `records.py`: the model of a check.
- `api.py`: the lists of checks, and how they are run.
- `case_set.py`, `judges.py`, `gate.py`, `production.py`: the checks. Two use `scorer.py`.
- `commands.py`, `views.py`, `routes.py`: the command and the front page. `gauges.py`: `/metrics`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
