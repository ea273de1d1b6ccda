"""Statistics, as pure functions on arrays. Nothing here reads files or knows about cases.

`arrays` names the array types. `intervals` has means and percentiles with their intervals, and
`sampling` draws samples and sizes them. The rest each serve one feature: `permutation` the gate,
`cusum` the monitor, `agreement` and `group_contrasts` calibration, `clustering` and `drift` the
comparison of traffic.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
