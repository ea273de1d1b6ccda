"""How the gate does when its baseline is one file of answers, or three, from a noisy application.

    python -m benchmarks.gate.one_run [BASELINES [FILES [FAILURE_RATE]]]

The scenario is that of simulation.py with 30 cases, but every trial goes through `measure_baseline`
and `check_gate`. Each answer spells out the scores that tests/support/simulation.py drew for it,
and ten function metrics read them back. Each of 100 baselines meets four healthy changes, and three
changes in which some cases are broken on one metric.
"""

import json
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import fmean

from support.simulation import BINARY, METRICS, QUALITY, Scenario, World

import doryang

NAMES = [metric.name for metric in METRICS[:QUALITY]]
HEALTHY_CHANGES = 4
BROKEN_CASES = (3, 5, 8)
READER = """
def {name}(case):
    return float(case.answer.split()[{place}])
"""
RUBRIC = """
[[rubrics]]
name = "{name}"
python = "readers:{name}"
defect = "readers:ruin"
"""


def write_project() -> None:
    readers = (READER.format(name=name, place=place) for place, name in enumerate(NAMES))
    Path("readers.py").write_text(
        f"def ruin(case):\n    return '0 ' * {QUALITY}" + "".join(readers)
    )
    rubrics = "".join(RUBRIC.format(name=name) for name in NAMES)
    settings = f'store = ":memory:"\ncases = "cases.jsonl"\nmetrics = {json.dumps(NAMES)}\n'
    Path("doryang.toml").write_text(settings + rubrics)


def answers(world: World, broken: int = 0) -> list[dict]:
    """One run of the application, with some cases that usually pass broken on one metric."""
    run = world.answer(world.everything, world.shocks(1))
    values = run.values[0]
    passing = world.everything[world.expected[BINARY] > 0.01]
    values[BINARY, world.random.choice(passing, broken, replace=False)] = 0
    return [
        {"id": id, "question": id, "segment": segment}
        | ({"error": "down"} if row[-1] else {"answer": " ".join(map(str, row[:-1]))})
        for id, segment, row in zip(run.ids, run.segments, values.T.tolist(), strict=True)
    ]


def decisions(scenario: Scenario, files: int, seed: int) -> list[str]:
    """Of the healthy changes, then of the broken ones."""
    world = World(scenario, seed)
    Path("baseline.json").unlink(missing_ok=True)
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, answers(world))))
    earlier = [answers(world) for _ in range(files)] if files > 1 else []
    doryang.measure_baseline(earlier=earlier, progress=False)
    return [
        doryang.check_gate([answers(world, broken)], progress=False).verdict
        for broken in (0,) * HEALTHY_CHANGES + BROKEN_CASES
    ]


def main(worlds: int, files: int, failures: float) -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_project()
        scenario = Scenario(cases=30, failures=failures)
        found = [decisions(scenario, files, seed) for seed in range(worlds)]
    stopped = [decision != "pass" for each in found for decision in each[:HEALTHY_CHANGES]]
    print(f"{files} file(s): {fmean(stopped):.1%} of {len(stopped)} healthy changes do not pass")
    for place, broken in enumerate(BROKEN_CASES, HEALTHY_CHANGES):
        print(f"{broken} broken cases: {fmean(each[place] == 'fail' for each in found):.0%} fail")


if __name__ == "__main__":
    worlds, files, failures = [*sys.argv[1:], *("100", "1", "0.03")[len(sys.argv) - 1 :]]
    main(int(worlds), int(files), float(failures))
