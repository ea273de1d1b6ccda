"""A project with months of scored traffic, reviews and runs, for timing the server's pages.

A thousand standard cases are really judged. The other samples repeat their text, scores and
verdicts under new ids, times and segments, and go through the store's own writing functions.
The labels are random: they load the pages and say nothing of accuracy.
"""

import json
import random
import sys
import time
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

import doryang
from benchmarks.shared.standard_cases import standard_cases
from doryang.ingest import SampleScorer
from doryang.ingest.store import count_traffic
from doryang.project import Project
from doryang.records.cases import Case, Chunk
from doryang.review import Desk, enqueue_scored
from doryang.review.queueing import queue_run
from doryang.samples import (
    ALL_TRAFFIC,
    SEGMENT,
    Sample,
    add_samples,
    current_setup,
    lifecycle as queue,
    read_samples,
    save_scores,
)

DAYS = 90
SEGMENTS = 20
RUN_CASES = 3_000
LABELLED = 1_000
_JUDGED = 1_000
_BATCH = 10_000


def build(folder: Path, count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    settings = folder / "doryang.toml"
    settings.write_text('cases = "cases.jsonl"\n[production]\nretention_days = 365\n')
    rows = list(standard_cases(RUN_CASES))
    (folder / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    project = Project.open(settings)
    _add_traffic(project, rows, count)
    _count_traffic(project, count)
    doryang.evaluate(rows, config=settings)
    for row, other in zip(rows[::3], rows[1::3], strict=True):
        row["answer"] = other["answer"]
    queue_run(project, doryang.evaluate(rows, config=settings))
    _label(project)


def _add_traffic(project: Project, rows: list[dict], count: int) -> None:
    rng, now, database = random.Random(0), time.time(), project.database
    cases = [
        Case(
            id="",
            question=row["question"],
            answer=row["answer"],
            contexts=tuple(map(Chunk, row["contexts"])),
        )
        for row in rows[:_JUDGED]
    ]

    def sample(number: int) -> Sample:
        segment = int(SEGMENTS * rng.random() ** 2)
        case = replace(
            cases[number % _JUDGED],
            id=f"{rng.getrandbits(128):032x}",
            segment=f"segment-{segment}",
            time=datetime.fromtimestamp(now - DAYS * 86_400 * (1 - number / count), UTC),
        )
        return Sample(case=case, user=f"user-{number % 9973}", probability=0.05 + segment / 200)

    samples = map(sample, range(count))
    with database.transaction() as connection:
        add_samples(connection, list(islice(samples, _JUDGED)))
    with SampleScorer(project) as scorer:
        scorer.score(range(1, _JUDGED + 1))
    judged, setup = read_samples(database, range(1, _JUDGED + 1)), current_setup(database)
    done = _JUDGED
    while batch := list(islice(samples, _BATCH)):
        scored = [
            replace(judged[number % _JUDGED], key=number + 1, sample=each)
            for number, each in enumerate(batch, done)
        ]
        with database.exclusive("samples") as connection:
            add_samples(connection, batch)
            save_scores(connection, setup, scored)
            enqueue_scored(connection, project.settings.review, scored)
            queue.dequeue(connection, [each.key for each in scored])
        done += len(batch)
        print(f"\r{done:,} samples", end="", file=sys.stderr)
    print(file=sys.stderr)


def _count_traffic(project: Project, kept: int) -> None:
    now, hours = time.time(), 24 * DAYS
    seen = max(20 * kept // hours // SEGMENTS, 1)
    groups = {(SEGMENT, f"segment-{number}"): seen for number in range(SEGMENTS)}
    counts = {
        ((now // 3600 - hour) * 3600, *group): count
        for hour in range(hours)
        for group, count in (groups | {ALL_TRAFFIC: seen * SEGMENTS}).items()
    }
    with project.database.transaction() as connection:
        count_traffic(connection, counts, now)


def _label(project: Project) -> None:
    rng = random.Random(0)
    reviewers = [Desk(project, name) for name in ("first", "second")]
    for number in range(LABELLED):
        reviewer = reviewers[number % 2]
        if (item := reviewer.next()) is None:
            return
        levels = {each.metric: rng.randrange(len(each.levels)) for each in item.rubric}
        reviewer.label(item.key, levels, note="A note.", flagged=number % 25 == 0)
