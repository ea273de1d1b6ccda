"""Runs: a case set, the application's answers to it, and a score for each case and metric.

`api.py` holds the documented functions, and `options.py` their shared arguments. `commands.py` and
`routes.py` serve the command line and the pages. `evaluation.py` drives steps 1 to 4, so read it
next.

1. Call the application: `applications/`. `preparation.py` completes and checks the cases.
2. Score: `scorer.py`, with the judges of `judge_set.py` and the weights of `panels.py`.
   `imported_scores.py` reads scores that were computed elsewhere.
3. Store: `store.py`. `production.py` reads sampled traffic as a run, and `erasing.py` deletes.
4. Resume: `recording.py`, which asks `fingerprints.py` and `working_tree.py` what has changed.
5. Summarise: `results.py`, with `summaries.py` and `calibrations.py`.
6. Diagnose: `symptoms.py`, `causes.py`, then `diagnosis.py`.
7. Show: `run.py` as JSON and rows, `views.py` as text, `reports.py` as HTML.

`records.py`, `concurrency.py` and `redacting.py` are small shared parts.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
