"""Whole-process time and memory of `doryang score` with the built-in judge, and of start-up.

    python -m benchmarks.system.score_speed [CASES ...]

The clock runs from a file of standard cases (see shared/data.py) to the stored run.

    Cases      Metrics         Seconds    Peak MiB
         30    All core            0.7         107
     10,000    All core           21.4         255
     10,000    Faithfulness       11.4         248
    100,000    Faithfulness      113.8         872

The rate holds as the file grows: 879 cases a second at 100,000. `doryang --help` takes 0.08 s, and
`import deepeval` 1.39 s.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.shared.data import write_standard_cases
from benchmarks.shared.processes import DORYANG, QUIET, peer_python, time_process


def start_up(folder: Path) -> None:
    commands = [[DORYANG, "--help"], [peer_python("deepeval"), "-c", "import deepeval"]]
    rounds = [[time_process(c, cwd=folder, env=QUIET).wall for c in commands] for _ in range(6)]
    ours, theirs = map(median, zip(*rounds[1:], strict=True))
    print(f"doryang --help {ours:.2f} s; import deepeval {theirs:.2f} s; {ours / theirs:.2f} of it")


def scoring(folder: Path, count: int) -> None:
    cases = write_standard_cases(folder / "cases.jsonl", count)
    choices = {"faithfulness": ["--metrics", "faithfulness"]}
    if count <= 10_000:
        choices["all core"] = []
    for label, options in choices.items():
        store = f"{count}-{label}/runs.db"
        cost = time_process([DORYANG, "score", str(cases), "--store", store, *options], cwd=folder)
        print(
            f"{count:>7,} cases, {label}: {cost.wall:.2f} s ({count / cost.wall:,.0f} a second), "
            f"{cost.cpu:.1f} CPU s, {cost.peak_mib:,.0f} MiB"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        for size in map(int, sys.argv[1:] or (30, 10_000, 100_000)):
            scoring(Path(scratch), size)
