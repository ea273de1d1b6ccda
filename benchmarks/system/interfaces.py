"""Wall time, CPU time and peak memory of the commands, the Python functions and the pytest plugin.

    python -m benchmarks.system.interfaces [--large] [SIZE ...]

The cases are SciFact's (see interfaces_project.py), with the core metrics, the built-in judge and
an application that replays its answers. Each step runs once, in order, so a later one may find
verdicts cached. Pytest loads no other plugin. Without cached bytecode, run
`python -m compileall src` first. Left out is what needs a model (`pairwise`, `cases generate`,
`weights` for its panel) or another service (`worker`, `store`, `actions test`), and what has a
benchmark of its own (`retrieval`, `serve`).

    Seconds             30 cases    3,000 cases
    score                    0.7            3.3
    run                      0.7            3.8
    report                   0.8            0.8
    baseline                 1.3           11.9
    gate                     0.8            5.9
    pytest --doryang         1.4            7.0
    calibrate                0.8            1.5
    drift                    0.6            2.6
    status                   0.6            0.7
    evaluate()               0.5            3.0

`doryang demo`, which is not among the steps, takes 5 s.

`--large` times `score`, `gate` and `report` on hit@5, mrr, ndcg@10 and abstention_rate, to which
the gate adds the failure rate. These are CPU seconds from single runs on a busy machine, which
flatters the growth somewhat.

              30,000 cases      Growth to 300,000 in time, memory
    score     5.6 s, 285 MiB    8.5×, 5.3× (47.4 s, 1,507 MiB)
    gate      7.7 s, 524 MiB    8.5×, 6.6×
    report    1.2 s, 210 MiB    3.4×, 2.9× (4.0 s, 615 MiB)
"""

import argparse
import json
import math
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import entry_points
from itertools import pairwise
from pathlib import Path

from benchmarks.shared.processes import DORYANG, Cost, time_process

HERE = Path(__file__).parent
SMALL, ANSWER_SECONDS, TENFOLD_COST = 30, 1.5, 12
LIVE = "--store live.db"

# `score` comes first, and so meets a cold store.
COMMANDS = f"""
score answers.jsonl
score worse.jsonl --json
run
runs
show
show latest case-3
diagnose
report --to report.html
export --to export.csv
export --to export.xlsx
compare FIRST --html compare.html
baseline
prove
gate
pytest --doryang -q
gate worse.jsonl --html gate.html --junit gate.xml
accept --reason Timing --config fewer.toml
sheet --to sheet.xlsx
calibrate labels.jsonl --run FIRST --random --html calibration.html
improve FIRST --judge builtin
audit FIRST
audit --pairs pairs.jsonl
review add FIRST
review list
review flagged
review labels --to reviewed.csv
import scores.jsonl --judge recorded
cases build log.jsonl --to drawn.jsonl
cases label drawn.jsonl --to gold.xlsx
cases check --traffic later.jsonl --run FIRST
cases refresh later.jsonl --cases drawn.jsonl
drift log.jsonl later.jsonl --html drift.html
monitor scores.jsonl
actions try scores.jsonl
status
monitor {LIVE}
show production {LIVE}
plan --queries-per-day 10000 {LIVE}
forget --user user-1 {LIVE}
"""
# These read no cases, so one size is enough.
FIXED_COMMANDS = f"""
--help
init started
prompts prompts
alerts list {LIVE}
alerts show planted {LIVE}
alerts ack planted {LIVE}
alerts resolve planted {LIVE}
actions list {LIVE}
actions retry {LIVE}
tokens add timing --role reader
tokens list
tokens revoke timing
"""
LARGE_COMMANDS = """
score answers.jsonl
report --to report.html
baseline --from FIRST
gate worse.jsonl
"""


def time_command(line: str, folder: Path, first_run: str) -> Cost:
    words = line.replace("FIRST", first_run).split()
    command = [DORYANG, *words]
    if words[0] == "pytest":
        others = (each for each in entry_points(group="pytest11") if each.dist.name != "doryang")
        command = [sys.executable, "-m", *words, *(f"-pno:{each.name}" for each in others)]
    # A failed check is an answer, as is "cannot tell", but an undecided gate may skip its work.
    statuses = (0, 1) if words[0] == "gate" else (0, 1, 3)
    with tempfile.TemporaryFile("w+") as errors:
        try:
            cost = time_process(command, cwd=folder, stderr=errors, statuses=statuses)
        finally:
            errors.seek(0)
            print(told := errors.read(), end="", file=sys.stderr)
    if "Traceback" in told:  # A fault has status 3 too.
        sys.exit(f"`{line}` crashed.")
    return cost


def time_commands(lines: str, folder: Path) -> dict[str, Cost]:
    costs, first_run = {}, ""
    for line in filter(None, lines.splitlines()):
        costs[line] = time_command(line, folder, first_run)
        if not first_run:
            listed = subprocess.check_output([DORYANG, "runs", "--json"], cwd=folder)
            first_run = json.loads(listed)["runs"][0]["id"]
    return costs


def time_functions(folder: Path) -> dict[str, Cost]:
    script = HERE / "interfaces_functions.py"
    lines = subprocess.check_output([sys.executable, script], cwd=folder).splitlines()
    return {name: Cost(*cost) for name, *cost in map(json.loads, lines)}


def measure(size: int, *, large: bool, fixed: bool) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "commands")
        folder.mkdir()
        # In a process of its own, as a child's peak memory starts from its parent's.
        build = [sys.executable, "-m", "benchmarks.system.interfaces_project", folder, str(size)]
        subprocess.run([*build, *(["large"] if large else [])], check=True)
        if large:
            return time_commands(LARGE_COMMANDS, folder)
        copy = shutil.copytree(folder, Path(scratch, "functions"))
        lines = COMMANDS + FIXED_COMMANDS if fixed else COMMANDS
        return time_commands(lines, folder) | time_functions(copy)


def print_table(costs: dict[int, dict[str, Cost]]) -> None:
    print(f"{'':46}", *(f"{f'{size:,} cases':>23}" for size in costs))
    print(f"{'':46}", *(f"{'wall s':>9}{'CPU s':>7}{'MiB':>7}" for _ in costs))
    for step in costs[min(costs)]:
        found = (each[step] for each in costs.values() if step in each)
        print(f"{step[:46]:46}", *(f"{c.wall:9.2f}{c.cpu:7.2f}{c.peak_mib:7,.0f}" for c in found))


def print_targets(costs: dict[int, dict[str, Cost]]) -> None:
    if small := costs.get(SMALL):
        slowest = max(small, key=lambda step: small[step].wall)
        late = [step for step, cost in small.items() if cost.wall > ANSWER_SECONDS]
        print(f"\nSlowest on {SMALL} cases: {slowest}, {small[slowest].wall:.2f} s")
        print(f"Over {ANSWER_SECONDS} s: {'; '.join(late) or 'none'}")
    for fewer, more in pairwise(costs):
        allowed = TENFOLD_COST ** math.log10(more / fewer)
        print(f"\nFrom {fewer:,} to {more:,} cases, {allowed:.0f} times the cost is allowed.")
        for part in ("wall", "cpu", "peak_mib"):
            growth = {
                step: getattr(cost, part) / getattr(costs[fewer][step], part)
                for step, cost in costs[more].items()
            }
            steepest = max(growth, key=growth.__getitem__)
            over = "; ".join(step for step in growth if growth[step] > allowed) or "none"
            print(f"{part}: at most {growth[steepest]:.1f} times ({steepest}). Over: {over}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sizes", type=int, nargs="*")
    parser.add_argument("--large", action="store_true")
    asked = parser.parse_args()
    sizes = sorted(asked.sizes or ((30_000, 300_000) if asked.large else (SMALL, 3_000)))
    costs = {size: measure(size, large=asked.large, fixed=size == sizes[0]) for size in sizes}
    print_table(costs)
    print_targets(costs)


if __name__ == "__main__":
    main()
