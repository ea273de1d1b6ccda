"""A run as HTML: the data behind its report, its page on the server, and its view in a notebook.

The templates draw the figures at the top. The list of cases is sent as JSON, and the scripts in
`templates/scripts/` filter and draw it in the browser.

Histograms count cases, whatever their weight.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw, Struct
from numpy.typing import NDArray

from doryang.records.runs import MetricInfo
from doryang.records.scores import Status, Summary
from doryang.runs.causes import CAUSE_RULES, CAUSES, further_causes_text
from doryang.runs.records import CaseResult
from doryang.runs.results import Results
from doryang.runs.summaries import ScoreColumn
from doryang.runs.views import case_facts, panel_table
from doryang.stats import Floats

MOST_FULL_CASES = 5_000
MOST_TEXT_BYTES = 40_000_000
"""A report has every case's scores. Past either limit, only the worst cases keep their text."""
MOST_TEXTS_AT_ONCE = 200
"""How many cases a served page may ask the text of in one request."""
MOST_SEGMENTS = 10_000
"""Above this, a column is an id rather than a grouping, and is not summarised."""
_SEGMENT_ROWS = 40
_NOTEBOOK_SEGMENT_ROWS = 8

_BINS = 10
_TONES = (("bad", 0.5), ("warn", 0.2))
"""The colour of a score that is further than this from the best, as a share of the scale."""
_SHADE_STEPS = (0.03, 0.1, 0.2)
"""Gaps to the overall mean, as shares of the scale, at which a cell's shade deepens."""
_STATUS_MARKS = {"not_applicable": "n", "app_failed": "a", "judge_failed": "j"}

CaseFacts = Mapping[str, Sequence[tuple[str, str]]]
"""For a case's id, names and values to show before the case's own."""


def run_page(run: Results) -> str:
    """The report: one file that holds all it shows, and may load nothing from the network."""
    from doryang.render.html import render

    return render("run.html", **run_context(run))


def run_context(run: Results, texts_at: str | None = None) -> dict[str, object]:
    """What `run.html` needs. `texts_at` is as in `case_list`."""
    segments = segment_table(run, _SEGMENT_ROWS)
    examples = {example.id for cost in run.diagnosis.causes for example in cost.examples}
    example_cases = run.stored.cases([at for at, id in enumerate(run.ids) if id in examples])
    return {
        "run": run,
        "metrics": _metric_figures(run),
        "panels": panel_table(run),
        "segments": segments,
        "worst": run.worst_cases(3),
        "causes": CAUSES,
        "questions": {case.id: case.question for case in example_cases},
        "cases": case_list(run, segments.labels, texts_at),
    }


def notebook_view(run: Results) -> str:
    """A fragment without scripts, whose styles reach nothing outside it."""
    from doryang.render.html import render

    return render(
        "notebook.html",
        run=run,
        metrics=_metric_figures(run),
        segments=segment_table(run, _NOTEBOOK_SEGMENT_ROWS),
        worst=run.worst_cases(),
    )


# The figures at the top of the page


class HistogramBar(Struct, frozen=True):
    low: float
    high: float
    count: int
    tone: str


class UnscoredCount(Struct, frozen=True):
    status: Status
    count: int
    reasons: list[tuple[str | None, int]]
    """The commonest, with their counts."""


class MetricFigure(Struct, frozen=True):
    info: MetricInfo
    summary: Summary
    bars: list[HistogramBar]
    unscored: list[UnscoredCount]


class SegmentCell(Struct, frozen=True):
    metric: MetricInfo
    summary: Summary
    behind: float
    """How much worse than the overall mean, as a share of the scale."""
    worst: bool

    @property
    def shade(self) -> int:
        return sum(self.behind >= step for step in _SHADE_STEPS)


class SegmentRow(Struct, frozen=True):
    label: str
    size: int
    cells: list[SegmentCell]


class SegmentTable(Struct, frozen=True):
    labels: list[str]
    """Every segment, worst first. Links name a segment by its index here."""
    rows: list[SegmentRow]
    """The first of `labels`."""
    ranked: bool
    """False if all segments are equal."""


def segment_table(run: Results, limit: int) -> SegmentTable:
    sizes = Counter(run.labels)
    if len(sizes) > MOST_SEGMENTS:
        return SegmentTable(list(sizes), [], ranked=False)
    ranked = run.worst_segments()
    labels = list(dict.fromkeys([*ranked, *run.segments]))
    worst_means = {name: run.worst_segment_mean(name) for name in run.columns}

    def cell(column: ScoreColumn, summary: Summary) -> SegmentCell:
        name = column.metric.name
        overall = run.metrics[name].mean
        if summary.mean is None or overall is None:
            return SegmentCell(column.metric, summary, 0.0, worst=False)
        behind = column.shortfall(summary.mean) - column.shortfall(overall)
        return SegmentCell(column.metric, summary, behind, summary.mean == worst_means[name])

    rows = [
        SegmentRow(
            label,
            sizes[label],
            [cell(column, run.segments[label][name]) for name, column in run.columns.items()],
        )
        for label in labels[:limit]
    ]
    return SegmentTable(labels, rows, bool(ranked))


def shortfall_tone(shortfall: float) -> str:
    return next((name for name, above in _TONES if shortfall > above), "")


def _metric_figures(run: Results) -> list[MetricFigure]:
    return [
        MetricFigure(column.metric, run.metrics[name], _bars(column), _unscored(run, name))
        for name, column in run.columns.items()
    ]


def _bars(column: ScoreColumn) -> list[HistogramBar]:
    """They count cases, not weights."""
    bins = _bins_of(column)
    counts = np.bincount(bins[bins >= 0], minlength=_BINS).tolist()
    edges = np.linspace(*column.metric.bounds, _BINS + 1).tolist()
    return [
        HistogramBar(
            low,
            high,
            count,
            "" if column.metric.percentile else shortfall_tone(column.shortfall((low + high) / 2)),
        )
        for (low, high), count in zip(pairwise(edges), counts, strict=True)
    ]


def _bins_of(column: ScoreColumn) -> NDArray[np.intp]:
    """The bar that each case falls in, or -1 where it has no score."""
    low, high = column.metric.bounds
    # Rounded, so that 0.3 stays in its bar when it was summed as 0.29999999999999993.
    bins = np.round((column.values - low) / (high - low) * _BINS, 9).clip(0, _BINS - 1)
    return np.where(np.isnan(bins), -1, bins).astype(np.intp)


def _unscored(run: Results, name: str) -> list[UnscoredCount]:
    reasons: dict[Status, Counter[str | None]] = {}
    for score in run.scores[name]:
        if score.status != "scored":
            reasons.setdefault(score.status, Counter())[score.reason] += 1
    return [
        UnscoredCount(status, counts.total(), counts.most_common(3))
        for status, counts in sorted(reasons.items())
    ]


# The list of cases


class CaseList(Struct, frozen=True):
    index: dict[str, Any]
    """Columns with an entry for every case, worst case first. A row is an index into them."""
    details: dict[int, Raw]
    """The cases that are kept in full, by row."""
    passages: list[str]
    """The chunks' texts, each once."""


def case_list(run: Results, segments: list[str], texts_at: str | None = None) -> CaseList:
    """All cases of a run. With `texts_at`, the page gets their `case_texts` from that address."""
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
        "bins": _BINS,
        "tones": _TONES,
        "notes": [[rows[id] for id in note.cases if id in rows] for note in run.notes],
        **_cause_columns(run, order),
    }
    if texts_at:
        texts = {"address": texts_at, "most": MOST_TEXTS_AT_ONCE, "facts": {}}
        return CaseList(index | {"texts": texts}, {}, [])
    return _with_text(CaseList(index, {}, []), run.read_cases(_worst_positions(run)), rows, {})


def with_case_filters(
    cases: CaseList, run: Results, groups: Iterable[Sequence[str]], shown: CaseFacts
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
    """Some cases in full, each under its index in `ids`."""
    rows = {id: row for row, id in enumerate(ids)}
    wanted = [at for at, id in enumerate(run.ids) if id in rows]
    return _with_text(CaseList({}, {}, []), run.read_cases(wanted), rows, {})


def single_case_list(run: Results, id: str) -> CaseList:
    """A list of this case alone."""
    result, order = run.case(id), [run.ids.index(id)]
    metrics = [_metric_column(run, name, order) for name in run.columns]
    index = {"ids": [id], "metrics": metrics, "tones": _TONES, **_cause_columns(run, order)}
    return _with_text(CaseList(index, {}, []), [result], {id: 0}, {})


def case_detail(result: CaseResult, passages: dict[str, int]) -> dict[str, Any]:
    """One case in full. A chunk's text is given by its number in `passages`."""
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
        "facts": list(case_facts(case, {"time": case.time and case.time.isoformat(" ")})),
    }
    return {name: value for name, value in detail.items() if value is not None}


def _with_text(
    cases: CaseList, results: Iterable[CaseResult], rows: Mapping[str, int], facts: CaseFacts
) -> CaseList:
    """The list with these cases in full, as many as fit within `MOST_TEXT_BYTES`."""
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
    bins = _bins_of(column).tolist()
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


def _cause_columns(run: Results, order: list[int]) -> dict[str, Any]:
    findings = [
        {
            "cause": rule.cause,
            "text": rule.finding,
            "metrics": metrics,
            **CAUSES[rule.cause]._asdict(),
        }
        for rule, metrics in zip(CAUSE_RULES, run.findings.shown_by, strict=True)
    ]
    further = {
        row: further_causes_text(each)
        for row, at in enumerate(order)
        if (each := run.findings.further(at))
    }
    return {"findings": findings, "findingOf": run.findings.rules[order].tolist(), "also": further}


def _worst_positions(run: Results) -> list[int]:
    """Positions of the worst cases: about half overall, and half shared among the metrics."""
    turns = _ranks(run.shortfalls)
    for column in run.columns.values():
        shortfalls = column.shortfalls()
        own_turns = _ranks(shortfalls) * len(run.columns)
        turns = np.where(shortfalls > 0, np.minimum(turns, own_turns), turns)
    return list(np.argsort(turns, kind="stable")[:MOST_FULL_CASES].tolist())


def _ranks(shortfalls: Floats) -> NDArray[np.intp]:
    return np.argsort(np.argsort(-shortfalls, kind="stable"))
