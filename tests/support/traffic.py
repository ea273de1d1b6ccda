"""Scored samples with chosen values, put straight into a project's store."""

import time
from datetime import UTC, datetime

from sqlalchemy import select

from doryang.records.cases import Case, Chunk
from doryang.records.runs import Fingerprint, JudgeIdentity, MetricInfo
from doryang.records.scores import Score
from doryang.samples import (
    DAY,
    Sample,
    ScoredSample,
    ScoringSetup,
    add_samples,
    lifecycle as queue,
    save_scores,
    state,
    state as scorers,
)
from doryang.store.schema import samples

METRIC = MetricInfo("faithfulness", "How much of the answer the chunks support.", judged=True)


def sample(id, segment="billing", days_ago=1, probability=0.05, question="How much?", **fields):
    noon = (time.time() // DAY - days_ago) * DAY + DAY / 2
    case = Case(
        id=id,
        question=question,
        answer="It costs $12.",
        contexts=(Chunk("A day pass costs $12."),),
        segment=segment,
        time=datetime.fromtimestamp(noon, UTC),
    )
    return Sample(case=case, probability=probability, **fields)


def add_scored(database, valued, judge="first", metric=METRIC):
    """`valued` holds pairs of a sample and its value, or `None` where the judge failed."""
    with database.transaction() as connection:
        add_samples(connection, [each for each, _ in valued])
        keys = dict(connection.execute(select(samples.c.id, samples.c.key)).all())
    scored = [
        ScoredSample(
            keys[each.case.id],
            each,
            {metric.name: Score("judge_failed" if value is None else "scored", value)},
            {},
        )
        for each, value in valued
    ]
    scorer = Fingerprint("", {metric.name: 1}, (JudgeIdentity(judge),))
    with database.exclusive("samples") as connection:
        known = [key for key, each in scorers.read_scorers(connection).items() if each == scorer]
        key = known[0] if known else scorers.add_scorer(connection, metric.name, scorer)
        setup = ScoringSetup(fingerprint=scorer, metrics=(metric,), scorers={metric.name: key})
        state.save_setup(connection, setup)
        save_scores(connection, setup, scored)
        queue.dequeue(connection, [each.key for each in scored])
