"""Production traffic whose true scores are known, and reviewers who give them."""

import os
import random
from pathlib import Path

import doryang
from doryang.project import Project
from doryang.records.scores import PanelScore, scored
from doryang.records.settings import ReviewSettings, Settings
from doryang.review import Reviewer, enqueue_scored
from doryang.review.queueing import queue_run
from doryang.samples import ScoredSample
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


def review(reviewer, item, good, flags, seed):
    flagged = random.Random(f"{seed} {item.case.id}").random() < flags[good]
    ratings = {} if flagged else {each.metric: 2 * good for each in item.rubric}
    reviewer.label(item.key, ratings, flagged=flagged)


def review_a_run(seed, flags, size=400, labels=100):
    """An imported run in which 87% of answers are good, a draw reviewed, and which are good."""
    chance = random.Random(seed)
    good = {f"c{number}": chance.random() < 0.87 for number in range(size)}
    rows = [
        {"id": id, "question": "Why?", "answer": f"{seed} {id}", "contexts": ["Because."]}
        | {METRIC: round(min(chance.uniform(0.5, 0.9) + 0.2 * good[id], 1), 2)}
        for id in good
    ]
    project = project_with(double=0.0)
    run = doryang.import_scores(rows, "other")
    queue_run(project, run, size=labels, seed=seed)
    reviewer = Reviewer(project, "first")
    while item := reviewer.next():
        review(reviewer, item, good[item.case.id], flags, seed)
    return run, good


def live_through(project, efforts, seed, exchanges=2000, flags=(0, 0), quality=0.95):
    """A week of traffic for each effort, which is the number of labels given after it.

    Answers get worse week by week, and in a rare segment that is sampled four times as often.
    The judge sees little of it, and the panel mostly disagrees on bad answers.
    `flags` has the shares of bad and of good answers that are flagged and not rated.
    Returns the share of good answers among all exchanges.
    """
    chance, good = random.Random(seed), {}
    reviewers = [Reviewer(project, "first"), Reviewer(project, "second")]
    for week, effort in enumerate(efforts):
        samples, scores, disputed = [], [], set()
        for number in range(exchanges):
            id, rare = f"{seed}-{week}-{number}", chance.random() < 0.1
            good[id] = chance.random() < quality - 0.4 * week / len(efforts) - 0.3 * rare
            if chance.random() < (rate := 0.8 if rare else 0.2):
                samples.append(sample(id, segment="rare" if rare else "usual", probability=rate))
                scores.append(round(min(chance.uniform(0.5, 0.9) + 0.2 * good[id], 1), 2))
                disputed |= {id} if chance.random() < (0.02 if good[id] else 0.15) else set()
        arrive(project, samples, scores, disputed)
        for turn in range(effort):
            if item := reviewers[turn % 2].next():
                review(reviewers[turn % 2], item, good[item.case.id], flags, seed)
    return sum(good.values()) / len(good)
