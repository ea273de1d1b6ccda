"""Production traffic whose true scores are known, and reviewers who give them."""

import os
import random
from pathlib import Path

from doryang.production.review import Desk, enqueue_scored
from doryang.records.review_settings import ReviewSettings
from doryang.records.sample_scores import ScoredSample
from doryang.records.scores import PanelScore, scored
from doryang.records.settings import Settings
from doryang.runs.project import Project
from support.samples import add_scored, sample

METRIC = "faithfulness"


def project_with(store=None, **review):
    return Project(
        Settings(review=ReviewSettings(**review)),
        Path.cwd(),
        store or os.environ.get("DORYANG_STORE"),
    )


def arrive(project, samples, scores=None, disputed=()):
    """Store, score and queue samples, as the server does. Returns their keys."""
    scores = scores or [0.25] * len(samples)
    keys = add_scored(
        project.database, [(s, {METRIC: v}) for s, v in zip(samples, scores, strict=True)]
    )
    results = [
        ScoredSample(
            key,
            each,
            {METRIC: PanelScore("scored", value, judges={}, review=True)}
            if each.case.id in disputed
            else {METRIC: scored(value)},
            {},
        )
        for key, each, value in zip(keys, samples, scores, strict=True)
    ]
    with project.database.transaction() as connection:
        enqueue_scored(connection, project.settings.review, results)
    return keys


def queued_project(count, **review):
    project = project_with(**{"share": 1.0, "double": 0.0} | review)
    arrive(project, [sample(n) for n in range(count)])
    return project


def live_through(project, efforts, seed, exchanges=2000):
    """A week of traffic for each effort, which is the number of labels given after it.

    Answers get worse week by week, and in a rare segment that is sampled four times as often.
    The judge sees little of it, and the panel mostly disagrees on bad answers.
    Returns the share of good answers among all exchanges.
    """
    chance, good = random.Random(seed), {}
    desks = [Desk(project, "first"), Desk(project, "second")]
    for week, effort in enumerate(efforts):
        samples, scores, disputed = [], [], set()
        for number in range(exchanges):
            id, rare = f"{seed}-{week}-{number}", chance.random() < 0.1
            good[id] = chance.random() < 0.95 - 0.4 * week / len(efforts) - 0.3 * rare
            if chance.random() < (rate := 0.8 if rare else 0.2):
                samples.append(sample(id, segment="rare" if rare else "usual", probability=rate))
                scores.append(round(min(chance.uniform(0.5, 0.9) + 0.2 * good[id], 1), 2))
                disputed |= {id} if chance.random() < (0.02 if good[id] else 0.15) else set()
        arrive(project, samples, scores, disputed)
        for turn in range(effort):
            if item := desks[turn % 2].next():
                desks[turn % 2].label(item.key, {METRIC: 2 * good[item.case.id]})
    return sum(good.values()) / len(good)
