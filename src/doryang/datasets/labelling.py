"""Which cases need gold next, and the sheet on which people write it.

Strata without any gold come first. After that, the next case comes from the stratum with the most
traffic for the gold that it has, heaviest case first. Cases with only one kind of gold come last.

In the sheet, people fill in:

- `reference`: the right answer, on any row of the case.
- `relevant`: yes, no or a grade, beside a `chunk_id`. A blank says nothing.
- `answerable`: no, if the corpus has no answer.
- `chunk_id`: a chunk that the application missed. Without these, recall looks better than it is.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Any, TypeVar

from msgspec.structs import replace

from doryang.datasets.records import CaseSet, CaseToLabel, LabellingProgress, Revision
from doryang.files import Fields, Row, Rows, TableReader, quoted, text_unless_placeholder
from doryang.records.cases import Case, Chunk, stated_or_usual_weights
from doryang.records.errors import InputError
from doryang.runs import Results

T = TypeVar("T")

_GOLD = ("relevant_ids", "reference")
_CANDIDATES = 20
_INPUT_COLUMNS = ("relevant", "reference", "answerable")
_FIELDS = Fields(dict.fromkeys(("id", "question", "chunk_id", *_INPUT_COLUMNS), ()))
_TICKS = {"o", "○", "◯", "⭕", "ㅇ", "v", "✓", "✔", "✔️", "☑", "✅"}
_CROSSES = {"x", "×"}
_YES = {"yes", "y", "true", "예", "네", *_TICKS}
_NO = {"no", "n", "false", "아니오", "아니요"}


def labelling_progress(cases: Sequence[Case], path: str, size: int) -> LabellingProgress:
    """How much of the set has gold, and the next `size` cases to label."""
    weights = stated_or_usual_weights(cases)
    total = sum(weights) or 1
    items = [
        CaseToLabel(
            case=case,
            needs=tuple(n for n in _GOLD if not getattr(case, n) and case.answerable is not False),
            share=weight / total,
        )
        for case, weight in zip(cases, weights, strict=True)
    ]
    labelled = [item for item in items if item.needs != _GOLD]
    return LabellingProgress(
        path=path,
        cases=len(cases),
        labelled=len(labelled),
        share=round(sum(item.share for item in labelled), 6),
        next=tuple(islice(_in_order(items), size)),
    )


def _in_order(items: Sequence[CaseToLabel]) -> Iterator[CaseToLabel]:
    """Cases without any gold, then those with half of it."""
    strata: defaultdict[str | None, list[CaseToLabel]] = defaultdict(list)
    for item in items:
        strata[item.case.segment].append(item)
    for missing in (2, 1):
        queues = (_gains(members, missing) for members in strata.values())
        yield from (item for _, item in heapq.merge(*queues, key=lambda pair: pair[0]))


def _gains(
    stratum: list[CaseToLabel], missing: int
) -> Iterator[tuple[tuple[float, float], CaseToLabel]]:
    """The cases that lack `missing` kinds of gold, each with a sort key: the best is lowest.

    A label is worth as much as it reduces the variance of the overall mean.
    """
    share = sum(item.share for item in stratum)
    done = sum(len(item.needs) < missing for item in stratum if item.share)
    waiting = sorted((i for i in stratum if len(i.needs) == missing), key=lambda i: -i.share)
    for labels, item in enumerate(waiting, done):
        gain = share**2 / (labels * (labels + 1)) if labels else math.inf
        yield (-gain if item.share else 0.0, -share), item


def with_candidates(
    items: Sequence[CaseToLabel], runs: Iterable[Results]
) -> tuple[CaseToLabel, ...]:
    """Each item with its chunks from the first run that retrieved any for its question."""
    wanted = {item.case.id: item.case for item in items if "relevant_ids" in item.needs}
    found: dict[str, tuple[Chunk, ...]] = {}
    for run in runs:
        if not wanted:
            break
        for answered in run.stored.cases([at for at, id in enumerate(run.ids) if id in wanted]):
            if answered.question == wanted[answered.id].question and answered.retrieved_ids:
                texts = {chunk.id: chunk.text for chunk in answered.contexts or ()}
                ids = islice(dict.fromkeys(answered.retrieved_ids), _CANDIDATES)
                found[answered.id] = tuple(Chunk(texts.get(id, ""), id) for id in ids)
                del wanted[answered.id]
    return tuple(replace(item, candidates=found.get(item.case.id, ())) for item in items)


def sheet_rows(items: Sequence[CaseToLabel]) -> Iterator[dict[str, Any]]:
    """For each case a row with its question and room for a reference, then one for each chunk."""
    for item in items:
        case = item.case
        turns = "\n".join(f"{turn.role}: {turn.content}" for turn in case.history)
        for chunk in (Chunk(""), *item.candidates):
            first = chunk.id is None
            yield {
                "id": case.id,
                "question": case.question,
                "reference": None,
                "relevant": None,
                "chunk_id": chunk.id,
                "chunk": chunk.text or None,
                "answerable": None,
                "needs": " and ".join(item.needs) if first else None,
                "segment": case.segment,
                "earlier_turns": turns if first else None,
                "present_reference": case.reference if first else None,
            }


def apply_sheet(case_set: CaseSet, sheet: Rows, today: date) -> tuple[CaseSet, list[Revision]]:
    """The set with the sheet's labels, and what changed. A replaced label stays in the history."""
    references, grades, answerable = _read_sheet(sheet, case_set.cases)
    cases, changed, replaced = [], [], []
    for case in case_set.cases:
        known, ticked = case.relevant_ids or {}, grades.get(case.id, {})
        reference = references.get(case.id, case.reference)
        lost = [
            f"'{id}' had grade {known[id]:g}"
            for id in known
            if ticked.get(id, known[id]) != known[id]
        ]
        if case.reference not in (None, reference):
            lost.append(f"the reference was: {case.reference}")
        has_answer = answerable.get(case.id, case.answerable)
        if case.answerable not in (None, has_answer):
            lost.append(f"answerable was {case.answerable}")
        if lost:
            replaced.append(Revision(today, "label", f"Replaced; {'; '.join(lost)}", (case.id,)))
        gold = known | ticked if ticked else case.relevant_ids
        cases.append(replace(case, reference=reference, relevant_ids=gold, answerable=has_answer))
        if cases[-1] != case:
            changed.append(case.id)
    if not changed:
        return case_set, []
    changes = [Revision(today, "label", "Took labels from a sheet.", tuple(changed)), *replaced]
    manifest = replace(case_set.manifest, history=(*case_set.manifest.history, *changes))
    return replace(case_set, cases=tuple(cases), manifest=manifest), changes


def _read_sheet(
    sheet: Rows, cases: Sequence[Case]
) -> tuple[dict[str, str], dict[str, dict[str, float]], dict[str, bool]]:
    """The sheet's references, grades of chunks and `answerable` marks, each by case id."""
    table = TableReader(sheet, _FIELDS)
    rows = [row for row in table if any(map(row.text, _INPUT_COLUMNS))]
    if not rows:
        raise InputError(
            f"{table.label}: nothing is filled in under `relevant` or `reference`. "
            "Write yes beside each chunk that answers the question, and save the sheet."
        )
    marks = {_mark(row) for row in rows}
    finder = _CaseFinder(cases)
    references: dict[str, str] = {}
    answerable: dict[str, bool] = {}
    grades: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        id = finder.case_of(row).id
        if reference := row.read("reference", text_unless_placeholder):
            _set_once(references, id, reference.strip(), row, "reference")
        if word := _mark(row, "answerable"):
            if word not in (*_YES, *_NO):
                raise row.error(f"write yes or no, not {quoted(word)}.", "answerable")
            _set_once(answerable, id, word in _YES, row, "answerable")
        if _mark(row):
            if (chunk := row.id("chunk_id")) is None:
                raise row.error("the mark stands beside no chunk. Add the chunk's id.", "chunk_id")
            _set_once(grades[id], chunk, _grade(row, marks), row, "relevant")
    return references, grades, answerable


def _mark(row: Row, column: str = "relevant") -> str:
    return (row.text(column) or "").strip().casefold()


def _grade(row: Row, marks: set[str]) -> float:
    mark = _mark(row)
    if mark in _CROSSES:
        # A cross means yes if it is the only mark, and no in a sheet with circles or ticks.
        if not marks & _TICKS and marks & {*_YES, "1"}:
            raise row.error("x could mean yes or no in this sheet. Write which.", "relevant")
        return 0.0 if marks & _TICKS else 1.0
    if mark in _YES or mark in _NO:
        return float(mark in _YES)
    if not mark[0].isdigit() or (grade := row.number("relevant")) is None:
        raise row.error(f"write yes, no or a grade from 0 up, not {quoted(mark)}.", "relevant")
    return grade


def _set_once(found: dict[str, T], key: str, value: T, row: Row, column: str) -> None:
    if found.setdefault(key, value) != value:
        raise row.error("an earlier row of this case says otherwise. Keep one of them.", column)


class _CaseFinder:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._by_id = {case.id: case for case in cases}
        self._by_question: defaultdict[str, list[Case]] = defaultdict(list)
        for case in cases:
            self._by_question[_spaced(case.question)].append(case)

    def case_of(self, row: Row) -> Case:
        id, question = (row.text("id") or "").strip(), _spaced(row.text("question"))
        if case := self._by_id.get(id):
            if question and question != _spaced(case.question):
                raise row.error(
                    f"case {quoted(id)} now asks {quoted(case.question)}. Check the label against "
                    "that, then copy the question here, or remove the row.",
                    "question",
                )
            return case
        # A spreadsheet turns an id such as 0123e4 into a number.
        if question and len(same := self._by_question.get(question, [])) == 1:
            return same[0]
        raise row.error(f"the set has no case {quoted(id)}. Correct or remove the row.", "id")


def _spaced(text: str | None) -> str:
    return " ".join((text or "").split())
