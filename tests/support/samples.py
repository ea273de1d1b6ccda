"""Samples for tests and benchmarks. Their scores are random numbers, not judgements."""

import random
from datetime import UTC, datetime, timedelta

from sqlalchemy import func, select

from doryang.metrics import get_metrics
from doryang.records.cases import Case, Chunk
from doryang.records.runs import Fingerprint, JudgeIdentity
from doryang.records.scores import scored
from doryang.runs import scorer_of
from doryang.samples import (
    Sample,
    ScoredSample,
    ScoringSetup,
    add_samples,
    add_scorer,
    current_setup,
    dequeue,
    save_scores,
    save_setup,
)
from doryang.store.schema import samples

METRICS = ("faithfulness", "answer_relevancy", "context_relevance")
SEGMENTS = {"billing": 0.6, "shipping": 0.3, "returns": 0.09, "legal": 0.01}
TIERS = {"free": 0.8, "paid": 0.2}
_BATCH = 10_000


def sample(id, *, time=None, segment=None, probability=1.0, user=None, segments=None, **fields):
    fields = {
        "question": f"How long does order {id} take?",
        "answer": "Orders arrive within three days.",
        "contexts": (Chunk("Orders arrive within three days. Returns are free.", "delivery"),),
        **fields,
    }
    case = Case(id=str(id), time=time or datetime.now(UTC), segment=segment, **fields)
    return Sample(
        case=case, probability=probability, user=user, version="1.0", segments=segments or {}
    )


def new_setup(database, metrics=METRICS, judge="random"):
    """Rulers that have not been used before, which become the present ones."""
    declared = get_metrics(metrics)
    fingerprint = Fingerprint("", {m.name: m.version for m in declared}, (JudgeIdentity(judge),))
    with database.transaction() as connection:
        scorers = {m: add_scorer(connection, m, scorer_of(fingerprint, m)) for m in metrics}
        infos = tuple(metric.info for metric in declared)
        setup = ScoringSetup(fingerprint=fingerprint, metrics=infos, scorers=scorers)
        save_setup(connection, setup)
    return setup


def add_scored(database, pairs, setup=None):
    """Store new samples, each paired with its values by metric. Returns their keys."""
    setup = setup or current_setup(database) or new_setup(database, tuple(pairs[0][1]))
    with database.exclusive("samples") as connection:
        last = connection.scalar(select(func.max(samples.c.key))) or 0
        add_samples(connection, [each for each, _ in pairs])
        new = select(samples.c.id, samples.c.key).where(samples.c.key > last)
        keys = dict(connection.execute(new).all())
        results = [
            ScoredSample(keys[each.case.id], each, {m: scored(v) for m, v in values.items()}, {})
            for each, values in pairs
        ]
        save_scores(connection, setup, results)
        dequeue(connection, list(keys.values()))
    return [each.key for each in results]


def fill(database, count, *, days=30, metrics=METRICS, seed=0, end=None):
    """Scored samples spread evenly over the last days, in the dimensions segment and tier."""
    generator = random.Random(seed)
    start = (end or datetime.now(UTC)) - timedelta(days=days)
    step = timedelta(days=days) / count

    def drawn(number):
        [segment] = generator.choices(list(SEGMENTS), list(SEGMENTS.values()))
        [tier] = generator.choices(list(TIERS), list(TIERS.values()))
        each = sample(
            f"{seed}-{number:08}",
            time=start + number * step,
            segment=segment,
            segments={"tier": tier},
            probability=0.25 if segment == "legal" else 0.05,
            user=f"user-{number % 5000}",
        )
        skill = 2 if segment == "returns" else 6
        return each, {metric: round(generator.random() ** (1 / skill), 2) for metric in metrics}

    for first in range(0, count, _BATCH):
        add_scored(database, [drawn(number) for number in range(first, min(first + _BATCH, count))])
