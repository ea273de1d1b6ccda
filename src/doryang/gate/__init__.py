"""The quality gate: baselines, rules, planted defects and decisions.

Lowest first: `scores`, `versions`, `rules`, `deciding`, `reference`. The modules beside them put
these together for the commands.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
