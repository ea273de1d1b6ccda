"""Takes in production traffic, keeps a redacted sample of it, scores that, and deletes it in time.

In the order in which a request passes through them: `routes.py`; `traces/` or `posted.py` (reading
the body); `receiver.py` (storing it); `sampling.py` (what is kept); `masking.py` (redaction);
`store.py` (queries). Later come `scoring.py` and `retention.py`. `trends.py` sums up the scores for
pages, and `planning.py` chooses a sampling rate. The samples' own tables are in `doryang.samples`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
