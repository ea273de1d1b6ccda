"""How long a real server takes to send each page, with a million scored samples in SQLite.

The samples span 90 days and 20 segments, and there are runs, a review queue and labels. A thousand
standard cases are really judged. The other samples repeat their text, scores and verdicts under
new ids, times and segments, and go through the store's own writing functions. The labels are
random: they load the pages and say nothing of accuracy. Building the store takes minutes and about
6 GB, so `--folder` keeps it for the next time.

`first` is the page's first request after the server starts, and the rest follow it.

    Page                                                 Median, ms    Slowest, ms
    Front page, with the status                                  19            134
    Scores over 90 days                                          46             72
    Lists of samples, a sample, alerts, drift, review       2 to 25             28
    A run of 3,000 cases                                         75             84
    A comparison of two such runs                                90            143
    Calibration of production                                    25             34
    Calibration of a run                                         24            216

The slowest of all is calibration right after a new label, with a median of 248 ms.
"""

import argparse
import json
import os
import random
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from html import unescape
from itertools import islice
from pathlib import Path

import httpx
from msgspec.structs import replace

import doryang
from benchmarks.shared.data import standard_cases
from benchmarks.shared.processes import DORYANG
from doryang.ingest import SampleScorer
from doryang.ingest.store import count_traffic
from doryang.project import Project
from doryang.records.cases import Case, Chunk
from doryang.review import Reviewer, enqueue_scored
from doryang.review.queueing import queue_run
from doryang.runs import stored_runs
from doryang.samples import (
    ALL_TRAFFIC,
    SEGMENT,
    Sample,
    add_samples,
    count_samples,
    current_setup,
    lifecycle as queue,
    list_samples,
    read_samples,
    save_scores,
)

DAYS = 90
SEGMENTS = 20
RUN_CASES = 3_000
LABELLED = 1_000
_JUDGED = 1_000
_BATCH = 10_000
LIMIT_MS = 300
REPEATS = 7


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
    reviewers = [Reviewer(project, name) for name in ("first", "second")]
    for number in range(LABELLED):
        reviewer = reviewers[number % 2]
        if (item := reviewer.next()) is None:
            return
        levels = {each.metric: rng.randrange(len(each.levels)) for each in item.rubric}
        reviewer.label(item.key, levels, note="A note.", flagged=number % 25 == 0)


@contextmanager
def serving(folder: Path) -> Iterator[httpx.Client]:
    token = secrets.token_urlsafe(32)
    command = [DORYANG, "serve", "--port", "0", "--json"]
    environment = os.environ | {"DORYANG_TOKEN": token}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def timed(client: httpx.Client, path: str, body: object = None) -> tuple[list[float], str]:
    times = []
    for _ in range(1 + REPEATS):
        started = time.perf_counter()
        reply = client.get(path) if body is None else client.post(path, json=body)
        times.append(1000 * (time.perf_counter() - started))
        reply.raise_for_status()
    return times, reply.text


def calibration_after_a_label(client: httpx.Client) -> float:
    item = client.post("/review/next", json={}).json()["item"]
    values = {criterion["metric"]: 0 for criterion in item["rubric"]}
    label = {"key": item["key"], "shown": item["shown"], "values": values}
    client.post("/review/label", json=label).raise_for_status()
    return timed(client, f"/calibration?run={item['run']}")[0][0]


def measure(folder: Path) -> bool:
    database = Project.open(folder / "doryang.toml").database
    after, before = (stored.record.id for stored in stored_runs(database, 2))
    sample = list_samples(database, limit=1)[0].sample.case.id
    day = f"{datetime.now(UTC) - timedelta(45):%Y-%m-%d}"
    print(f"{count_samples(database):,} samples\n{'ms: first':>9} {'median':>7} {'worst':>6}    KB")
    slowest = []

    def show(path: str, body: object = None) -> str:
        times, text = timed(client, path, body)
        slowest.append(max(times))
        figures = f"{times[0]:9.0f} {statistics.median(times[1:]):7.0f} {max(times[1:]):6.0f}"
        print(f"{figures} {len(text) / 1000:5.0f}  {path}", flush=True)
        return text

    with serving(folder) as client:
        scores = ("/scores", "/scores?period=24h", "/scores?period=90d")
        for path in ("/", "/alerts", "/metrics", *scores, "/samples"):
            show(path)
        worst = show("/samples?metric=faithfulness")
        show(unescape(re.search(r'rel="next" href="([^"]+)"', worst)[1]))
        show("/samples?segment=segment-19&period=90d")
        show("/samples?segment=segment-19&period=90d&metric=faithfulness")
        show(f"/samples?segment=segment-0&period={day}T09&metric=faithfulness")
        for path in (f"/samples/{sample}", "/runs", f"/runs/{after}"):
            show(path)
        show(f"/runs/{after}/texts", [f"case-{number}" for number in range(25)])
        show(f"/runs/{after}/cases/case-7")
        show(f"/compare?a={before}&b={after}")
        for path in ("/calibration", f"/calibration?run={after}", "/review", "/review/flagged"):
            show(path)
        show("/review/next", {})
        relabelled = [calibration_after_a_label(client) for _ in range(REPEATS)]
        slowest.append(max(relabelled))
        figures = f"{statistics.median(relabelled):17.0f} {max(relabelled):6.0f}"
        print(f"{figures}        /calibration, right after a new label")
        # The first reads compete with the measurement.
        client.post("/drift").raise_for_status()
        show("/drift")
        while 'id="measuring"' in client.get("/drift").text:
            time.sleep(1)
        show("/drift")
    print(f"Slowest answer: {max(slowest):.0f} ms, against a limit of {LIMIT_MS}.")
    return max(slowest) <= LIMIT_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="build here, or reuse what was built here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).absolute()
        if not (folder / "doryang.toml").exists():
            build(folder, options.samples)
        raise SystemExit(0 if measure(folder) else 1)


if __name__ == "__main__":
    main()
