"""Why cases score worse than they did."""

import numpy as np

from doryang.experiments.score_matrix import APP_FAILED, ScoreMatrix
from doryang.runs import CaseDiagnosis, Results, Symptoms, diagnose_changes


def causes_since(earlier: ScoreMatrix, run: Results) -> dict[str, CaseDiagnosis]:
    """`run` has every case of `earlier`, whose runs are averaged."""
    places = {id: at for at, id in enumerate(run.ids)}
    ids = earlier.ids.tolist()
    positions = np.array([places[id] for id in ids], dtype=np.intp)
    metrics = [m for m in earlier.metrics if m.name in run.columns and not m.percentile]
    means, whole = earlier.averaged().values[0], run.findings.symptoms
    nowhere = np.zeros(len(ids), dtype=bool)
    was = Symptoms(
        metrics,
        {metric.name: means[earlier.rows[metric.name]] for metric in metrics},
        failed=np.asarray((earlier.statuses == APP_FAILED).any(axis=1).all(axis=0)),
        no_context=nowhere,
        unanswerable=nowhere,
    )
    now = Symptoms(
        metrics,
        {metric.name: whole.values[metric.name][positions] for metric in metrics},
        failed=whole.failed[positions],
        no_context=whole.no_context[positions],
        unanswerable=whole.rightly_refused[positions],
    )
    return diagnose_changes(ids, metrics, was, now)
