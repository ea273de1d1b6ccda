"""Four workers beside one, with a scripted judge on loopback that takes 200 ms for each call.

Each worker has the same number of calls in flight. The clock covers the whole of a batch, and of
a backlog of production samples from the first judge call on. Needs PostgreSQL and Redis installed.

With 1,536 cases and 8 calls in flight for each worker:

    Cases a second        One worker    Four
    A batch                     37.8    138.9
    Production samples          37.1    139.5

The tests in tests/workers cover failures. Through a killed worker, a restart of Redis and one of
PostgreSQL, each of 480 cases was scored once, and 18 of 498 judge calls were repeats.
"""

import argparse
import os
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from support.cluster import settings_for, workers, write_answers
from support.commands import wait_until
from support.model_server import ModelServer
from support.samples import sample
from support.services import PostgreSQL, Redis

import doryang
from benchmarks.workers.sizing import cpu
from doryang.project import Project
from doryang.samples import add_samples, backlog
from doryang.server.background import Background

DELAY = 0.2


def batch_seconds(cases: int) -> float:
    file, began = write_answers(cases), time.perf_counter()
    run = doryang.evaluate(file, workers=True, progress=False)
    seconds = time.perf_counter() - began
    assert [score.status for score in run.scores["faithfulness"]] == ["scored"] * cases
    return seconds


def production_seconds(cases: int, judge: ModelServer) -> float:
    project, before = Project.open(), len(judge.chats)
    with project.database.transaction() as connection:
        add_samples(connection, [sample(number) for number in range(cases)])
    with Background(project):
        wait_until(lambda: len(judge.chats) > before)
        began = time.perf_counter()
        while backlog(project.database):
            time.sleep(0.1)
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1536)
    parser.add_argument("--concurrency", type=int, default=8, help="calls in flight, a worker")
    options = parser.parse_args()
    judging = f"concurrency = {options.concurrency}\nprice = {{ input = 0.25, output = 2.0 }}"
    seconds = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder), PostgreSQL() as postgresql:
        for count in (1, 4):
            os.environ["DORYANG_STORE"] = postgresql.new_database()
            with Redis() as redis, ModelServer(delay=DELAY) as judge:
                text = settings_for(
                    judge, redis.url, judging=judging, production="daily_budget = 1000"
                )
                Path("doryang.toml").write_text(text)
                with workers(count) as started:
                    batch_seconds(48 * count)  # Everyone loads the judge's libraries.
                    before, used = len(judge.chats), -sum(cpu(each.pid) for each in started)
                    seconds[count] = (
                        batch_seconds(options.cases),
                        production_seconds(options.cases, judge),
                    )
                    used += sum(cpu(each.pid) for each in started)
            calls = len(judge.chats) - before
            batch, production = (options.cases / each for each in seconds[count])
            print(
                f"{count} worker(s): batch {batch:.1f} cases/s, production {production:.1f}/s; "
                f"{calls} calls, at most {judge.most_in_flight} in flight, "
                f"{used / calls * 1000:.1f} ms of a worker's CPU each",
                flush=True,
            )
    batch, production = (one / four for one, four in zip(*seconds.values(), strict=True))
    print(f"Four workers beside one: batch {batch:.2f}x, production {production:.2f}x")


if __name__ == "__main__":
    main()
