"""The sheet on which people tick gold chunks and write references."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, TypeVar

from msgspec.structs import replace

from doryang.datasets.records import CaseSet, Revision, ToLabel
from doryang.files import Fields, Row, Rows, Table, shown, unless_unfilled
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError

T = TypeVar("T")

_LABELS = ("relevant", "reference", "answerable")
_FIELDS = Fields(dict.fromkeys(("id", "question", "chunk_id", *_LABELS), ()))
_TICKS = {"o", "○", "◯", "⭕", "ㅇ", "v", "✓", "✔", "✔️", "☑", "✅"}
_CROSSES = {"x", "×"}
_YES = {"yes", "y", "true", "예", "네", *_TICKS}
_NO = {"no", "n", "false", "아니오", "아니요"}


def sheet_rows(items: Sequence[ToLabel]) -> Iterator[dict[str, Any]]:
    """For each case a row with its question and room for a reference, then one for each chunk."""
    for item in items:
        case = item.case
        for chunk in (Chunk(""), *item.candidates):
            first = chunk.id is None
            turns = "\n".join(f"{turn.role}: {turn.content}" for turn in case.history)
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
    references, grades, answerable = _read(sheet, case_set.cases)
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


def _read(
    sheet: Rows, cases: Sequence[Case]
) -> tuple[dict[str, str], dict[str, dict[str, float]], dict[str, bool]]:
    table = Table(sheet, _FIELDS)
    rows = [row for row in table if any(map(row.text, _LABELS))]
    if not rows:
        raise InputError(
            f"{table.label}: nothing is filled in under `relevant` or `reference`. "
            "Write yes beside each chunk that answers the question, and save the sheet."
        )
    marks = {_mark(row) for row in rows}
    finder = _Finder(cases)
    references: dict[str, str] = {}
    answerable: dict[str, bool] = {}
    grades: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        id = finder.case_of(row).id
        if reference := row.read("reference", unless_unfilled):
            _set_once(references, id, reference.strip(), row, "reference")
        if word := _mark(row, "answerable"):
            if word not in (*_YES, *_NO):
                raise row.error(f"write yes or no, not {shown(word)}.", "answerable")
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
        # Alone a cross is a tick; beside circles or ticks it is their opposite.
        if not marks & _TICKS and marks & {*_YES, "1"}:
            raise row.error("x could mean yes or no in this sheet. Write which.", "relevant")
        return 0.0 if marks & _TICKS else 1.0
    if mark in _YES or mark in _NO:
        return float(mark in _YES)
    if not mark[0].isdigit() or (grade := row.number("relevant")) is None:
        raise row.error(f"write yes, no or a grade from 0 up, not {shown(mark)}.", "relevant")
    return grade


def _set_once(found: dict[str, T], key: str, value: T, row: Row, column: str) -> None:
    if found.setdefault(key, value) != value:
        raise row.error("an earlier row of this case says otherwise. Keep one of them.", column)


class _Finder:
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
                    f"case {shown(id)} now asks {shown(case.question)}. Check the label against "
                    "that, then copy the question here, or remove the row.",
                    "question",
                )
            return case
        # A spreadsheet turns an id such as 0123e4 into a number.
        if question and len(same := self._by_question.get(question, [])) == 1:
            return same[0]
        raise row.error(f"the set has no case {shown(id)}. Correct or remove the row.", "id")


def _spaced(text: str | None) -> str:
    return " ".join((text or "").split())
