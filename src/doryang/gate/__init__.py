"""The quality gate: baselines, rules, planted defects and decisions.

Start with `api.py` and `records.py`. `baselining.py`, `proving.py`, `gating.py` and `accepting.py`
each do the work of one command. `comparison.py` measures again what the baseline cannot tell, and
`pending.py` finds what must be accepted. They build on these folders:

- `terms/`: the baseline, settings and acceptances that apply to a change.
- `deciding/`: the checks of rules, and the statistical tests of cases.
- `rules/`: proposing and proving rules, and refusing to loosen them without a reason.
- `versions/`: reading git history, and running the old version of the application.
- `views/`: showing the results.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
