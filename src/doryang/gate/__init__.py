"""The quality gate: baselines, rules, planted defects and decisions.

Lowest first: `scores`, `versions`, `rules`, `deciding`, `reference`. The modules beside them put
these together for the commands.
"""
