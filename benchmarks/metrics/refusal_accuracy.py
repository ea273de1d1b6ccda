"""Refusals and citations by the built-in judge, against people's labels.

mtRAG (IBM, Apache-2.0) is only reported on. People marked each question as answerable or not and
wrote its reference, so a reference should be read as declining just where the question is
unanswerable. No person marked the models' answers as refusals: those are held to the set's own
recorded detector.

ExpertQA (Malaviya et al., MIT) has cited sentences that experts held to their sources. The judge
was fitted on it, so that agreement is not held out. Planted citations have a known truth.

- On mtRAG, 141 of people's 142 answers agree with their mark, and 283 of the models' 284 with the
  recorded detector.
- On ExpertQA, 1,687 of 1,688 markers are read. With planted markers, the right source passes 74%
  of the time and a wrong one 22%.
"""

import contextlib
import random
import re
import tempfile
from collections import defaultdict

import numpy as np
from scipy.stats import binomtest

import doryang
from benchmarks.shared.agreement import auroc_interval
from benchmarks.shared.data import read_rows
from doryang.metrics import is_answerable
from doryang.records.cases import Case
from doryang.text import read_citations

CITATIONS = ("citation_precision", "citation_recall")
_LABEL = re.compile(r"\[(\d+)\] ")


def share(name: str, flags: list) -> None:
    """With Wilson's interval, which takes the rows to be independent."""
    count = int(sum(flags))
    low, high = binomtest(count, len(flags)).proportion_ci(method="wilson")
    print(f"  {name}: {count}/{len(flags)} = {count / len(flags):.3f} [{low:.3f}, {high:.3f}]")


def values(cases: list[dict], metrics: tuple[str, ...]) -> dict[str, list[float | None]]:
    results = doryang.evaluate(cases, metrics=metrics).cases
    return {name: [each.scores[name].value for each in results] for name in metrics}


def refusals() -> None:
    by_writer = defaultdict(list)
    for row in read_rows("mtrag/mtrag_human_eval"):
        if row["answerability"] in ("ANSWERABLE", "UNANSWERABLE"):
            by_writer[row["generator"]].append(row)
    for writer, rows in by_writer.items():
        answerable = np.array([row["answerability"] == "ANSWERABLE" for row in rows])
        cases = [
            {key: row[key] for key in ("id", "question", "answer", "contexts")}
            | {"answerable": can}
            for row, can in zip(rows, answerable.tolist(), strict=True)
        ]
        found = values(cases, ("right_refusal_rate", "wrong_refusal_rate", "invented_answer_rate"))
        print(f"mtRAG, answers by {'people' if writer == 'reference' else writer}")
        for name, each in found.items():
            share(name, [value for value in each if value is not None])
        declined = np.where(answerable, found["wrong_refusal_rate"], found["right_refusal_rate"])
        # The recorded flag is 1 where the answer declines just if it should.
        fitting = np.array([row["other_metrics"]["conditional_idk"] == 1 for row in rows])
        recorded = fitting != answerable
        share("recorded detector: declines the unanswerable", list(recorded[~answerable]))
        share("recorded detector: declines the answerable", list(recorded[answerable]))
        share("agreement with the recorded detector", list((declined == 1) == recorded))
        if writer == "reference":
            share("agreement with people", list((declined == 1) != answerable))
            told = np.array([is_answerable(Case(id="", reference=r["reference"])) for r in rows])
            share("unanswerable, and told so from the reference", list(~told[~answerable]))
            share("answerable, yet told otherwise from the reference", list(~told[answerable]))


def cited_case(row: dict) -> dict:
    """Each source opens with the number under which the answer cites it."""
    chunks = [
        {"id": label[1], "text": text[label.end() :]} if (label := _LABEL.match(text)) else None
        for text in row["contexts"]
    ]
    case = {key: row[key] for key in ("id", "question", "answer")}
    return case | {"contexts": list(filter(None, chunks))}


def citations() -> None:
    rows = [row for row in read_rows("expertqa/expertqa_claims") if cited_case(row)["contexts"]]
    cases = [cited_case(row) for row in rows]
    print("ExpertQA, against the experts' verdict that the sources fully support the sentence")
    read = []
    for case in cases:
        ids = [chunk["id"] for chunk in case["contexts"]]
        names = {each.name for each in read_citations(case["answer"], ids).inline}
        read.append(names >= set(ids))
    share("every listed source is read from the markers", read)
    for name, found in values(cases, CITATIONS).items():
        kept = [(r, value) for r, value in zip(rows, found, strict=True) if value is not None]
        area = auroc_interval(
            [row["human"]["faithful"] for row, _ in kept],
            [value for _, value in kept],
            [row["source_id"] for row, _ in kept],
        )
        print(f"  {name}: AUROC {area} on {len(kept)} of {len(rows)}")
    planted(
        [
            (row["source_id"], case)
            for row, case in zip(rows, cases, strict=True)
            if row["human"]["faithful"] and len(case["contexts"]) == 1
        ]
    )


def planted(supported: list[tuple[str, dict]]) -> None:
    """A fully supported sentence cites its source, or another source for the same question."""
    by_question = defaultdict(list)
    for question, case in supported:
        by_question[question].append(case)
    draw = random.Random(0)
    right, wrong = [], []
    for cases in by_question.values():
        case = draw.choice(cases)
        [own] = case["contexts"]
        others = [c["contexts"][0] for c in cases if c["contexts"][0]["text"] != own["text"]]
        if others:
            chunks = [own["text"], draw.choice(others)["text"]]
            sentence = read_citations(case["answer"], [own["id"]]).prose
            right.append(case | {"contexts": chunks, "answer": f"{sentence} [1]"})
            wrong.append(case | {"contexts": chunks, "answer": f"{sentence} [2]"})
    print("ExpertQA with planted markers, one sentence for each question")
    for name, cases in (("its own source passes", right), ("another source passes", wrong)):
        found = values(cases, CITATIONS)["citation_precision"]
        share(name, [value == 1 for value in found if value is not None])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        refusals()
        citations()
