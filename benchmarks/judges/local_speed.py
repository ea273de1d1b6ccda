"""The time and memory of `doryang score --judge local`, beside another checkout's.

    python -m benchmarks.judges.local_speed [CHECKOUT]

Each figure is of a whole process, with loading the model, after one run that downloads it.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks import ROOT
from benchmarks.judges.chat_pairs import HELD_OUT, read_items
from benchmarks.shared.data import read_rows
from benchmarks.shared.processes import Cost, time_process


def workloads() -> dict[str, tuple[list[dict], str]]:
    def sample(rows: list[dict], size: int) -> list[dict]:
        drawn = random.Random(0).sample([row for row in rows if row["contexts"]], size)
        return [{key: row[key] for key in ("question", "contexts", "answer")} for row in drawn]

    chat = [
        {"question": i.question, "contexts": i.contexts, "answer": i.answer()}
        | {"reference": i.reference}
        for i in read_items(HELD_OUT)[:60]
    ]
    core = "faithfulness,answer_relevancy,context_recall,context_precision"
    return {
        "mtRAG": (sample(read_rows("mtrag/mtrag_human_eval"), 50), "faithfulness"),
        "Chat answers": (chat, "faithfulness"),
        "Chat answers, four metrics": (chat, core),
    }


def cost(checkout: Path, rows: list[dict], metrics: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cases.json").write_text(json.dumps(rows))
        command = [sys.executable, "-m", "doryang", "score", "cases.json", "--judge", "local"]
        variables = {"PYTHONPATH": str(checkout.resolve() / "src")}
        return time_process([*command, "--metrics", metrics], cwd=Path(folder), env=variables)


if __name__ == "__main__":
    checkouts, work = [ROOT, *map(Path, sys.argv[1:])], workloads()
    rows, metrics = work["Chat answers, four metrics"]
    for checkout in checkouts:
        cost(checkout, rows[:1], metrics)
    for name, (rows, metrics) in work.items():
        costs = [cost(checkout, rows, metrics) for checkout in checkouts]
        cells = [f"{len(rows) / c.wall:.2f} cases/s, {c.peak_mib:,.0f} MiB" for c in costs]
        print(f"{name:28}", *cells, f"{costs[-1].wall / costs[0].wall:.2f}×", sep="   ", flush=True)
