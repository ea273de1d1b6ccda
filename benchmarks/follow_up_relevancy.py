"""Whether the built-in judge tells a follow-up's answer from others, with and without history.

On mtRAG's follow-ups, each with the answer that a person wrote. Nothing was fitted to them.
"""

import numpy as np
from common import read_rows
from msgspec.structs import replace

from doryang.files.cases import read_cases
from doryang.judges.builtin import judge_case
from doryang.judges.follow_ups import question_readings
from doryang.records.cases import Case
from doryang.records.verdicts import RELEVANCY, Rating


def mean_relevancy(cases: list[Case]) -> str:
    verdicts = (judge_case(case, [RELEVANCY])[RELEVANCY] for case in cases)
    values = [verdict.value for verdict in verdicts if isinstance(verdict, Rating)]
    return f"{np.mean(values):.2f} ({len(values)} scored)"


def main() -> None:
    rows = [r for r in read_rows("mtrag/mtrag_human_eval") if r["generator"] == "reference"]
    cases = [case for case in read_cases(rows) if case.answerable and case.history]
    leaning = [case for case in cases if len(question_readings(case)) > 1]
    print(f"{len(leaning)} of {len(cases)} later turns are read as follow-ups")
    far = leaning[len(leaning) // 2 :] + leaning[: len(leaning) // 2]
    answers = {
        "its own answer": [case.answer for case in leaning],
        "the previous turn's": [case.history[-1].content for case in leaning],
        "another conversation's": [case.answer for case in far],
    }
    for name, texts in answers.items():
        known = [replace(case, answer=text) for case, text in zip(leaning, texts, strict=True)]
        alone = [replace(case, history=()) for case in known]
        print(f"{name:<24} alone {mean_relevancy(alone)}, with history {mean_relevancy(known)}")


if __name__ == "__main__":
    main()
