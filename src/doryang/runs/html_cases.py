"""The data behind a page's case list, which the browser filters and draws."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw, Struct
from numpy.typing import NDArray

from doryang.records.cases import Case
from doryang.runs.case_facts import case_facts
from doryang.runs.diagnosis.causes import CAUSES, also
from doryang.runs.diagnosis.rules import RULES
from doryang.runs.html_overview import BINS, TONES, bins_of
from doryang.runs.results import CaseResult, Results
from doryang.stats import Floats

MOST_FULL_CASES = 5_000
MOST_TEXT_BYTES = 40_000_000
"""Every case's scores are on the page. Its text is there until either limit is reached."""
MOST_TEXTS_AT_ONCE = 200

Facts = Mapping[str, Sequence[tuple[str, str]]]
"""By case, names and values to show before its own."""

_STATUS_MARKS = {"not_applicable": "n", "app_failed": "a", "judge_failed": "j"}


class CaseList(Struct, frozen=True):
    index: dict[str, Any]
    """Columns with an entry for every case, worst case first. A row is a place in them."""
    details: dict[int, Raw]
    """The cases that are kept in full, by row."""
    passages: list[str]
    """The chunks' texts, each once."""


def case_list(run: Results, segments: list[str], texts_at: str | None = None) -> CaseList:
    """With `texts_at` it holds no text: the page asks that address for `case_texts`."""
    order: list[int] = np.argsort(-run.shortfalls, kind="stable").tolist()
    ids = [run.ids[position] for position in order]
    rows = {id: row for row, id in enumerate(ids)}
    codes = {label: code for code, label in enumerate(segments)}
    index = {
        "run": run.id,
        "ids": ids,
        "segments": segments,
        "segmentOf": [codes[run.labels[position]] for position in order] if segments else [],
        "metrics": [_metric_column(run, name, order) for name in run.columns],
        "bins": BINS,
        "tones": TONES,
        "notes": [[rows[id] for id in note.cases if id in rows] for note in run.notes],
        **_findings(run, order),
    }
    if texts_at:
        texts = {"address": texts_at, "most": MOST_TEXTS_AT_ONCE, "facts": {}}
        return CaseList(index | {"texts": texts}, {}, [])
    return _with_text(CaseList(index, {}, []), run.read_cases(_most_telling(run)), rows, {})


def with_groups(
    cases: CaseList, run: Results, groups: Iterable[Sequence[str]], shown: Facts
) -> CaseList:
    """Each group becomes a filter of the list. The `shown` cases keep their text, in that order.

    A large run keeps the text of its worst cases only, which need not be those that a page names.
    """
    rows = {id: row for row, id in enumerate(cases.index["ids"])}
    positions = {id: at for at, id in enumerate(run.ids)}
    filters = [[rows[id] for id in group if id in rows] for group in groups]
    wanted = [positions[id] for id in shown if id in positions][:MOST_FULL_CASES]
    filtered = CaseList(cases.index | {"notes": filters}, cases.details, cases.passages)
    if texts := cases.index.get("texts"):
        facts = {rows[id]: own for id, own in shown.items() if id in rows}
        return CaseList(filtered.index | {"texts": texts | {"facts": facts}}, {}, [])
    return _with_text(filtered, run.read_cases(wanted), rows, shown)


def case_texts(run: Results, ids: Sequence[str]) -> CaseList:
    """Some cases in full, each under its place in `ids`."""
    rows = {id: row for row, id in enumerate(ids)}
    wanted = [at for at, id in enumerate(run.ids) if id in rows]
    return _with_text(CaseList({}, {}, []), run.read_cases(wanted), rows, {})


def one_case(run: Results, id: str) -> CaseList:
    """A list of this case alone."""
    result = run.case(id)
    metrics = [_metric_column(run, name, [run.ids.index(id)]) for name in run.columns]
    index = {"ids": [id], "metrics": metrics, "tones": TONES}
    index |= _findings(run, [run.ids.index(id)])
    return _with_text(CaseList(index, {}, []), [result], {id: 0}, {})


def _with_text(
    cases: CaseList, results: Iterable[CaseResult], rows: Mapping[str, int], facts: Facts
) -> CaseList:
    passages = {text: number for number, text in enumerate(cases.passages)}
    details, added = dict(cases.details), 0
    for result in results:
        for chunk in result.case.contexts or ():
            if chunk.text not in passages:
                passages[chunk.text] = len(passages)
                added += len(chunk.text.encode())
        detail = case_detail(result, passages)
        detail["facts"][:0] = facts.get(result.id, ())
        encoded = msgspec.json.encode(detail)
        added += 0 if rows[result.id] in details else len(encoded)
        details[rows[result.id]] = Raw(encoded)
        if added > MOST_TEXT_BYTES:
            break
    return CaseList(cases.index, details, list(passages))


def _metric_column(run: Results, name: str, order: list[int]) -> dict[str, Any]:
    column, scores = run.columns[name], run.scores[name]
    bins = bins_of(column).tolist()
    marks = [_STATUS_MARKS.get(scores[at].status) or str(bins[at]) for at in order]
    return {
        "name": name,
        "description": column.metric.description,
        "higherIsBetter": column.metric.higher_is_better,
        "bounds": column.metric.bounds,
        "unit": column.metric.unit,
        # One character a case: the digit of its histogram bar, or a letter for why it has none.
        "marks": "".join(marks),
        "values": column.values[order].round(9 if column.metric.unit else 5).tolist(),
    }


def _findings(run: Results, order: list[int]) -> dict[str, Any]:
    findings = [
        {
            "cause": rule.cause,
            "text": rule.finding,
            "metrics": metrics,
            **CAUSES[rule.cause]._asdict(),
        }
        for rule, metrics in zip(RULES, run.findings.shown_by, strict=True)
    ]
    further = {
        row: also(each) for row, at in enumerate(order) if (each := run.findings.further(at))
    }
    return {"findings": findings, "findingOf": run.findings.rules[order].tolist(), "also": further}


def _most_telling(run: Results) -> list[int]:
    """Positions of the worst cases: about half overall, and half shared among the metrics."""
    turns = _ranks(run.shortfalls)
    for column in run.columns.values():
        shortfalls = column.shortfalls()
        own_turns = _ranks(shortfalls) * len(run.columns)
        turns = np.where(shortfalls > 0, np.minimum(turns, own_turns), turns)
    return list(np.argsort(turns, kind="stable")[:MOST_FULL_CASES].tolist())


def _ranks(shortfalls: Floats) -> NDArray[np.intp]:
    return np.argsort(np.argsort(-shortfalls, kind="stable"))


def case_detail(result: CaseResult, passages: dict[str, int]) -> dict[str, Any]:
    # Users' keys travel as pairs: a JavaScript object would reorder those that look like numbers.
    case = result.case
    detail = {
        "question": case.question,
        "history": case.history or None,
        "answer": case.answer,
        "failure": case.failure,
        "reference": case.reference,
        "chunks": case.contexts and [(passages[chunk.text], chunk.id) for chunk in case.contexts],
        "gold": None if case.relevant_ids is None else list(case.relevant_ids.items()),
        "retrieved": case.retrieved_ids,
        "cited": case.cited_ids,
        "lookup": case.lookup_ids,
        "reasons": [score.reason for score in result.scores.values()],
        "verdicts": list(result.verdicts.items()),
        "facts": list(_facts(case)),
    }
    return {name: value for name, value in detail.items() if value is not None}


def _facts(case: Case) -> Iterator[tuple[str, str]]:
    own = {
        "segment": case.segment,
        "weight": case.weight,
        "time": case.time and case.time.isoformat(" "),
        "latency": case.latency and f"{case.latency:.3f} s",
        **case_facts(case),
    }
    for name, value in (*own.items(), *case.metadata.items()):
        if value is not None:
            yield name, value if isinstance(value, str) else msgspec.json.encode(value).decode()
