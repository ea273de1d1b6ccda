"""Watches each metric in each segment, and raises an alert when one gets worse or scores stop.

A *series* is one metric in one segment, by one scorer. The detector raises an *alarm* when a series
falls under its *usual level*. An alarm, explained from the cases behind it, becomes an *alert*.

- `api.py`, `records.py`: the documented functions, and the types.
- `alarms.py`: hourly totals in, alarms out. It uses `detector.py` (the method), `levels.py` (usual
  levels and the threshold), `falls.py` (collapses and further falls) and `mixes.py`.
- `explanation.py`: an alarm's onset, size, version, stage and worst cases.
- `history.py`, `replay.py`: reading a file of scores, and the alerts that it would have raised.
- `live.py`, `silence.py`, `alerts.py`, `store.py`: the same on stored traffic, with stored alerts.
- `commands.py`, `views.py`, `routes.py`, `charts.py`: the terminal and the pages.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
