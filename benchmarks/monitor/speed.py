"""How long `doryang monitor FILE` takes on a million scores, from start to exit.

A CSV file with a title, semicolons and local dates takes as long as a plain one. JSON Lines takes
3.7 s.
"""

import json
import resource
import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.shared.processes import DORYANG

SCORES, DAYS, SEGMENTS = 1_000_000, 200, 20


def history() -> pl.DataFrame:
    """One segment falls by 0.2 after 150 days."""
    rng = np.random.default_rng(0)
    days, segments = np.sort(rng.uniform(0, DAYS, SCORES)), rng.integers(0, SEGMENTS, SCORES)
    means = 0.9 - 0.2 * ((days > 150) & (segments == 7))
    cases = pl.DataFrame({"day": days, "segment": segments, "good": rng.random(SCORES) < means})
    since_start = pl.duration(milliseconds=(pl.col("day") * 86_400_000).cast(pl.Int64))
    return cases.select(
        id=pl.format("q{}", pl.row_index()),
        time=(datetime(2026, 1, 1, tzinfo=UTC) + since_start).dt.to_string("%+"),
        question=pl.format("How do I change the plan of account {}?", pl.row_index()),
        segment=pl.format("topic-{}", "segment"),
        faithfulness=pl.col("good").cast(pl.Float64),
    )


def write_as_saved(cases: pl.DataFrame, path: Path) -> None:
    """As a spreadsheet might: a title, semicolons, decimal commas and a twelve-hour clock."""
    times = pl.col("time").str.to_datetime("%+").dt.to_string("%d/%m/%Y %I:%M:%S %p")
    table = cases.with_columns(times).write_csv(separator=";", decimal_comma=True)
    path.write_text(f"Scores of the year\n\n{table}", encoding="utf-8")


def main() -> None:
    cases = history()
    with tempfile.TemporaryDirectory() as folder:
        for name, write in (
            ("scores.csv", cases.write_csv),
            ("scores.jsonl", cases.write_ndjson),
            ("saved.csv", lambda path: write_as_saved(cases, path)),
        ):
            write(Path(folder, name))
            began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            command = [DORYANG, "monitor", name, "--json"]
            done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
            seconds = time.perf_counter() - began
            used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
            segments = [alert["segment"] for alert in json.loads(done.stdout)["alerts"]]
            print(f"{name}: {seconds:.1f} s ({used:.1f} s of CPU), alerts in {segments}")


if __name__ == "__main__":
    main()
