"""Scores under a failing provider, and calls repeated after `kill -9`, through the real command.

    python -m benchmarks.judges.faults [CASES]

The judge is scripted, with verdicts that vary by case. On 1,000 standard cases, 10% of its replies
are 429s, 5% are 500s and 5% are malformed. The scores are compared with a fault-free run's.
After `kill -9` halfway, 16 model calls are repeated: those that were in flight.
"""

import sys
import tempfile
import time
from pathlib import Path

from support.judged_runs import IN_FLIGHT, kill_after, make_project, repeats, scores_in
from support.model_server import ModelServer
from support.scripts import Faulty, varied

from benchmarks.shared.data import standard_cases

DELAY = 0.02


def against(truth: dict, scores: dict) -> str:
    arrived = {key: value for key, value in scores.items() if value is not None}
    wrong = sum(value != truth[key] for key, value in arrived.items())
    share = len(arrived) / len(truth)
    return f"{wrong} scores wrong; {len(arrived):,} of {len(truth):,} arrived ({share:.2%})"


def main(folder: Path, count: int) -> None:
    rows = list(standard_cases(count))
    with ModelServer(varied, delay=DELAY) as server:
        truth = scores_in(make_project(folder / "sound", server, rows))
    if None in truth.values():
        sys.exit("The run without faults left scores missing.")
    chats = len(server.chats)
    print(f"No faults: {len(truth):,} scores with {len(set(truth.values())):,} different values")

    faults, started = Faulty(), time.perf_counter()
    with ModelServer(faults, delay=DELAY) as server:
        scores = scores_in(make_project(folder / "faulty", server, rows))
    served = ", ".join(f"{kind}: {times:,}" for kind, times in sorted(faults.served.items()))
    print(f"Faults ({served}; {time.perf_counter() - started:.0f} s): {against(truth, scores)}")

    with ModelServer(delay=DELAY) as server:
        project = make_project(folder / "killed", server, rows)
        kill_after(chats // 2, project, server)
        before = len(server.chats)
        scores = scores_in(project)
    embedded = [text for call in server.embeddings for text in call.texts]
    print(
        f"kill -9 after {before:,} of {chats:,} model calls: {repeats(server.chats)} repeated, "
        f"with up to {IN_FLIGHT} in flight; {len(embedded) - len(set(embedded))} of "
        f"{len(set(embedded)):,} texts embedded again; {against(truth, scores)}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1000)
