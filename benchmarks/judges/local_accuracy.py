"""How well the local judge agrees with people, beside the built-in judge on the same rows.

mtRAG, SummEval and KLUE NLI are for reporting only: never choose a design by their figures.
`--development` takes other sets instead. Each is a seeded sample, as the models are slow.

The mean AUROC of the three sets is 0.850 for `local` and 0.779 for `builtin`, a difference of
+0.071 [+0.047, +0.094]. It needs the `local` extra.
"""

import argparse
import asyncio
import random
import time
from math import hypot
from pathlib import Path
from statistics import fmean

from benchmarks.judges.builtin_accuracy import faithfulness, value_of
from benchmarks.shared.agreement import Estimate, auroc_interval
from benchmarks.shared.data import read_rows
from doryang.judges import LocalJudge
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ANSWER_SUPPORT

REPORT_ONLY = {"klue/nli_dev": 800, "summeval/summeval": 300, "mtrag/mtrag_human_eval": 200}
DEVELOPMENT = {
    "begin/begin": 200,
    "wice/wice": 150,
    "expertqa/expertqa_claims": 150,
    "ragtruth/ragtruth": 100,
}


async def local_faithfulness(judge: LocalJudge, row: dict) -> float | None:
    contexts = tuple(map(Chunk, row["contexts"]))
    case = Case(id="", question=row["question"], answer=row["answer"], contexts=contexts)
    (verdicts,) = await judge.judge([(case, frozenset([ANSWER_SUPPORT]))])
    return value_of(verdicts[ANSWER_SUPPORT])


async def compare(judge: LocalJudge, name: str, size: int) -> tuple[Estimate, ...]:
    """The local judge's AUROC, the built-in judge's, and their difference."""
    # No judge is asked about a case without chunks.
    rows = [row for row in read_rows(name) if any(map(str.strip, row["contexts"]))]
    rows = random.Random(0).sample(rows, size)
    started = time.process_time()
    scores = [await local_faithfulness(judge, row) for row in rows]
    speed = size / (time.process_time() - started)
    paired = [
        (row["human"]["faithful"], score, row["source_id"], other)
        for row, score, other in zip(rows, scores, map(faithfulness, rows), strict=True)
        if score is not None and other is not None
    ]
    labels, ours, sources, theirs = zip(*paired, strict=True)
    local, builtin = (auroc_interval(labels, each, sources) for each in (ours, theirs))
    gain = auroc_interval(labels, ours, sources, minus=theirs)
    print(
        f"{name}: both judged {len(paired)} of {size}, {sum(labels)} of them faithful\n"
        f"  AUROC local {local}  builtin {builtin}  difference {gain}\n"
        f"  local: {speed:.2f} cases a CPU second",
        flush=True,
    )
    return local, builtin, gain


async def main(sets: dict[str, int]) -> None:
    import torch  # Only the `local` extra has it.

    torch.set_num_threads(1)  # Waiting threads spin, which would count as CPU time.
    judge = LocalJudge("local", None, None, Path.cwd())
    print(await judge.identify())
    # Another language makes it load both models, before anything is timed.
    warm_up = {"question": None, "answer": "비가 온다.", "contexts": ["It rains. It is cold."]}
    await local_faithfulness(judge, warm_up)
    results = [await compare(judge, name, size) for name, size in sets.items()]
    local, builtin, gain = (fmean(each.value for each in row) for row in zip(*results, strict=True))
    # The sets are independent, so their margins add in quadrature.
    margin = hypot(*[(each.high - each.low) / 2 for _, _, each in results]) / len(results)
    difference = Estimate(gain, gain - margin, gain + margin)
    print(f"Mean AUROC: local {local:.3f}  builtin {builtin:.3f}  difference {difference}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    asyncio.run(main(DEVELOPMENT if parser.parse_args().development else REPORT_ONLY))
