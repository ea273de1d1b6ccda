"""The bias audit: whether a judge's verdicts move with things that should not matter.

`api.py` runs an audit, and `records.py` is its result. Evidence comes from `probes.py`, which calls
the judge, and from `stored_scores.py`, which does not. `findings.py` turns it into findings.
"""

SAMPLE = 100
"""How many answers are probed: enough to clear a steady judge at the default tolerance."""
TOLERANCE = 0.05
"""The largest harmless effect, as a share of the scale."""
