"""Case sets that represent traffic: building, labelling, generating, drift, checks and refresh.

Start with `api` and `records`. A set is stored by `set_files`, and a log is read by `traffic`,
which uses `categories`. `duplicates`, `topics` and `strata` group its queries. Then, by command:

- `cases build`: `building`. `cases label`: `labelling`.
- `cases generate`: `generating`, `questions` and `corpus`.
- `drift`: `drift`, and `production_drift` for the server.
- `cases check`: `checks`, and `reweighting`, which `compare --traffic` uses too.
- `cases refresh`: `alignment`, `shifts`, `refresh` and `stale_labels`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
