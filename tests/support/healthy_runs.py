"""Healthy runs as arrays, written out or simulated."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from doryang.experiments import APP_FAILED, SCORED, empty_matrix
from doryang.records.runs import MetricInfo


def trials_of(scores, *, segments=None, weights=None, by_model=(), bounds=(0.0, 1.0)):
    """`scores` maps each metric to its values by run and case; NaN is a failure of the app."""
    values = np.stack([np.array(each, dtype=float) for each in scores.values()], axis=1)
    size = values.shape[2]
    infos = [
        MetricInfo(name, "", not name.endswith("_rate"), bounds, by_model=name in by_model)
        for name in scores
    ]
    ids = [f"c{number}" for number in range(size)]
    empty = empty_matrix(infos, ids, segments or [None] * size, weights or [None] * size)
    statuses = np.where(np.isnan(values), APP_FAILED, SCORED).astype(np.int8)
    return replace(empty, values=values, statuses=statuses)


def flaky_runs(random, cases, runs, *, failures=0.01, shock=0.0):
    """Ten metrics of an application on which one case in five is flaky."""
    flaky = random.random(cases) < 0.2
    common = random.standard_normal((runs, 1, cases))
    shocks = shock * random.standard_normal((runs, 1, 1))
    failed = random.random((runs, cases)) < failures
    scores = {}
    for number, draws in enumerate([1] * 4 + [4] * 3 + [0] * 3):
        own = random.standard_normal((runs, max(draws, 1), cases))
        noise = (common + own) / np.sqrt(2) + shocks
        if draws:
            steady = np.where(random.random(cases) < 1 / 16, 0.005, 0.995)
            passes = np.where(flaky, random.uniform(0.5, 0.95, cases), steady)
            values = (noise < ndtri(passes)).mean(axis=1)
        else:
            values = random.uniform(0.6, 0.95, cases) - np.where(flaky, 0.15, 0.02) * noise[:, 0]
        scores[f"m{number}"] = np.where(failed, np.nan, values.clip(0, 1))
    trials = trials_of({**scores, "answer_failure_rate": failed})
    return trials.with_completion(trials)
