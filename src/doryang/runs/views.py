"""Views of a run, its causes and its cases."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import msgspec

from doryang.metrics import JudgedMetric, find_metric
from doryang.records.cases import Case, ToolCall
from doryang.records.runs import RunRecord
from doryang.records.scores import Summary
from doryang.records.verdicts import (
    GROUNDED,
    Claim,
    Grounding,
    Rating,
    Usefulness,
    Verdict,
    rubric_aspect,
)
from doryang.render import wording
from doryang.render.view import (
    Bullets,
    Column,
    Heading,
    Indented,
    Line,
    Table,
    Text,
    Tone,
    View,
    paragraphs,
)
from doryang.runs.causes import CAUSES, further_causes_text
from doryang.runs.records import CaseDiagnosis, CaseResult, CauseCost, Diagnosis
from doryang.runs.results import Results

_MOST_SEGMENTS = 12
_MOST_DIAGNOSED_SEGMENTS = 20
_MOST_CAUSES = 3
_MOST_CLAIMS = 3

_Part = tuple[str, bool]
"""A piece of a line, and whether it is a claim's unsupported words."""


def run_view(run: Results, worst: int = 5, metric: str | None = None) -> View:
    """A run's summary, with its `worst` cases, which `metric` alone may rank."""
    metric = metric and run.column(metric).metric.name
    cases = [_worst_case(run, result, metric) for result in run.worst_cases(worst, metric)]
    title = Heading("Worst cases" + (f" by {metric}" if metric else ""))
    return paragraphs(
        [run_heading(run.record, run.weighted)],
        _metric_table(run),
        [Heading("By judge"), panel_table(run)] if run.panels else [],
        _segment_table(run) if run.segments and run.record.metrics else [],
        [cause_table(run.diagnosis, _MOST_CAUSES)] if run.diagnosis.causes else [],
        [title, Bullets(cases)] if cases else [],
        [*wording.spent_lines(run.record.usage), *map(wording.note_line, run.notes)],
    )


def runs_view(records: Sequence[RunRecord]) -> View:
    if not records:
        return "No runs yet. Make one with `doryang score FILE` or `doryang run`."
    rows: list[list[Line]] = [
        [
            record.id,
            f"{record.started.astimezone():%Y-%m-%d %H:%M}",
            record.kind if record.finished else Text(f"{record.kind}, unfinished", "warn"),
            record.source,
            f"{record.size:,}",
            wording.judge_names(record),
            wording.commit_name(record),
        ]
        for record in records
    ]
    return Table(
        [Column("Run", "name"), "Started", "Kind", "Source", "Cases", "Judge", "Commit"], rows
    )


def diagnosis_view(run: Results) -> View:
    """Every cause, with examples and what to try, overall and in each segment."""
    diagnosis = run.diagnosis
    legend = Text("Score lost: from a perfect 1, as the mean over all metrics.", "muted")
    view = paragraphs(
        [run_heading(run.record, run.weighted)],
        [cause_table(diagnosis), legend] if diagnosis.causes else ["No case scores badly."],
        *(_cause_examples(run, cost) for cost in diagnosis.causes),
        _causes_by_segment(run) if diagnosis.segments else [],
    )
    if failed := run.failures.get("judge_failed"):
        count = wording.counted(len(failed.cases), "case")
        view += ["", Text(f"Judgements are missing for {count}, which may hide causes.", "warn")]
    return view


def case_view(run: Results, result: CaseResult) -> View:
    """One case in full, with the judges' reasoning."""
    case = result.case
    sections: list[tuple[str, Sequence[View]]] = []
    if found := run.diagnose(result):
        title, advice = CAUSES[found.cause]
        sections.append((f"Cause: {title.lower()}", [_evidence(found), f"Try: {advice}"]))
    sections.append(("Earlier turns", [f"{turn.role}: {turn.content}" for turn in case.history]))
    texts = {
        "Question": case.question,
        "Failure": case.failure,
        "Answer": case.answer,
        "Reference": case.reference,
    }
    sections += [(title, [text]) for title, text in texts.items() if text]
    sections.append(("Chunks", list(_chunk_lines(case))))
    ids = {
        "relevant ids": case.relevant_ids,
        "retrieved ids": case.retrieved_ids,
        "cited ids": case.cited_ids,
        "lookup ids": case.lookup_ids,
    }
    facts = [Text(f"{name}: {value}", limit=400) for name, value in case_facts(case, ids)]
    sections.append(("Details", facts))
    for judge, verdicts in result.verdicts.items():
        for aspect, verdict in sorted(verdicts.items()):
            title = f"{aspect.replace('_', ' ').capitalize()}, by {judge}"
            sections.append((title, list(_verdict_lines(case, aspect, verdict))))
    return paragraphs(
        [run_heading(run.record), Heading(f"Case {case.id}")],
        *(_section(title, lines) for title, lines in sections if lines),
        [_score_table(result)],
    )


def run_heading(record: RunRecord, weighted: bool = False) -> Line:
    facts = [
        record.source,
        wording.counted(record.size, "weighted case" if weighted else "case"),
        f"judge: {wording.judge_names(record)}",
        record.commit and f"commit {wording.commit_name(record)}",
    ]
    return Text(f"Run {record.id}", "strong"), " · ".join(["", *filter(None, facts)])


def cause_table(diagnosis: Diagnosis, limit: int | None = None) -> Table:
    figures = [Column(header, "figure") for header in ("Cases", "Score lost", "Share")]
    rows: list[list[Line]] = [
        [
            CAUSES[cost.cause].title,
            f"{cost.cases:,}",
            wording.number(cost.lost),
            f"{cost.share:.0%}",
            Text(cost.examples[0].id, limit=40),
        ]
        for cost in diagnosis.causes[:limit]
    ]
    title = f"Costliest causes: {diagnosis.bad:,} of {diagnosis.total:,} cases score badly"
    return Table(["Cause", *figures, "Example"], rows, title)


def panel_table(run: Results) -> Table:
    """Each judge's own mean, on the metrics that several judges scored."""
    judges = list(dict.fromkeys(name for panel in run.panels.values() for name in panel.judges))
    rows: list[list[Line | list[Line]]] = [
        [
            metric,
            *(_mean_cell(panel.judges[name]) if name in panel.judges else "" for name in judges),
            wording.number(panel.disagreement, 2),
            str(len(panel.review)),
        ]
        for metric, panel in run.panels.items()
    ]
    return Table(["Metric", *judges, "Mean gap", "For review"], rows)


def case_facts(case: Case, more: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """The name and text of each small field that the case has, of `more`, and of its metadata."""
    facts = {
        "segment": case.segment,
        "weight": case.weight,
        **more,
        "latency": case.latency and f"{case.latency:.3f} s",
        "cost": None if case.cost is None else f"${case.cost:g}",
        "conversation": case.conversation,
        "answerable": None if case.answerable is None else "yes" if case.answerable else "no",
        "route": "none" if case.route == "" else case.route,
        "expected route": " or ".join(case.expected_route or ()) or None,
        "tool calls": _calls(case.tool_calls),
        "expected tool calls": _calls(case.expected_tool_calls),
    }
    for name, value in (*facts.items(), *case.metadata.items()):
        if value is not None:
            yield name, value if isinstance(value, str) else msgspec.json.encode(value).decode()


def score_reasoning(result: CaseResult, metric: str) -> str:
    """The judges' reasons for one score, as a line of text."""
    return _joined(reasoning_parts(result, metric))


def reasoning_parts(result: CaseResult, metric: str) -> list[_Part]:
    """`score_reasoning` in pieces, each with whether it is a claim's unsupported words."""
    declared = find_metric(metric)
    aspect = declared.aspects[0] if isinstance(declared, JudgedMetric) else rubric_aspect(metric)
    reasons = {
        judge: parts
        for judge, verdicts in result.verdicts.items()
        if aspect in verdicts and _joined(parts := _reason(result.case, aspect, verdicts[aspect]))
    }
    if len(reasons) > 1:
        return _spaced([(f"{judge}: ", False), *parts] for judge, parts in reasons.items())
    return next(iter(reasons.values()), [(result.scores[metric].reason or "", False)])


def _metric_table(run: Results) -> Iterator[View]:
    metrics = run.record.metrics
    kind = "Value" if any(metric.percentile for metric in metrics) else "Mean"
    columns = [Column(header, "name") for header in ("Metric", kind, "95% interval")]
    rows: list[list[Line]] = [
        [
            wording.marked_name(metric),
            Text(wording.number(summary.mean, 3, metric.name), "strong"),
            wording.interval(summary, 3, metric.name),
            f"{summary.scored}/{summary.total}",
            Text(wording.unscored(summary), "bad" if summary.judge_failed else "muted"),
        ]
        for metric, summary in zip(metrics, run.metrics.values(), strict=True)
    ]
    yield Table([*columns, Column("Scored", "figure"), ""], rows)
    if not all(metric.higher_is_better for metric in metrics):
        yield Text("↓ lower is better", "muted")


def _segment_table(run: Results) -> Iterator[View]:
    """Segments side by side, worst first."""
    ranked = run.worst_segments()
    names = list(dict.fromkeys([*ranked, *run.segments]))
    shown = names[:_MOST_SEGMENTS]
    rows: list[list[Line | list[Line]]] = []
    for metric in run.record.metrics:
        worst = run.worst_segment_mean(metric.name)
        cells = [_mean_cell(run.segments[name][metric.name], worst, metric.name) for name in shown]
        rows.append([wording.marked_name(metric), *cells])
    title = f"By {run.by}: mean, scored/total, 95% interval; * marks the worst"
    columns: list[Column | Line] = [
        Column("Metric", "name"),
        *(Text(name, limit=40) for name in shown),
    ]
    yield Table(columns, rows, title, wide=True)
    if len(names) > len(shown):
        yield Text(f"{len(names) - len(shown):,} more are in --json and the report.", "muted")
    if ranked:
        yield f"Worst {run.by}: ", Text(ranked[0], "bad", 200)


def _mean_cell(summary: Summary, worst: float | None = None, metric: str = "") -> list[Line]:
    mean = wording.number(summary.mean, 2, metric)
    is_worst = worst is not None and summary.mean == worst
    marked = Text(f"{mean}*", "bad") if is_worst else Text(f"{mean} ", "strong")
    return [
        (marked, Text(f" {summary.scored}/{summary.total}", "muted")),
        Text(wording.interval(summary, 2, metric), "muted"),
    ]


def _worst_case(run: Results, result: CaseResult, first: str | None) -> View:
    """The case's question, then its failure or its three worst scores, starting with `first`."""
    case = result.case
    if case.failure:
        problem = f"failed: {case.failure}"
    else:
        values = {name: score.value for name, score in result.scores.items()}
        gaps = {
            name: run.columns[name].shortfall(value)
            for name, value in values.items()
            if value is not None and (name == first or name in run.ranked_by)
        }
        worst = sorted(filter(gaps.get, gaps), key=lambda name: (name != first, -gaps[name]))[:3]
        problem = ", ".join(f"{name} {wording.number(values[name], 2, name)}" for name in worst)
    segment = f" [{case.segment}]" if case.segment else ""
    question = Text(f"{segment} {case.question or ''}", limit=90)
    return [(Text(case.id, "bad"), question), Text(problem, "muted", 200)]


def _cause_examples(run: Results, cost: CauseCost) -> list[View]:
    examples: list[View] = []
    for example in cost.examples:
        result = run.case(example.id)
        question = Text(f" {result.case.question or ''}", limit=90)
        evidence = Text(_evidence(run.diagnose(result) or example), "muted", 600)
        examples.append([(Text(result.id, "bad"), question), evidence])
    title, advice = CAUSES[cost.cause]
    return _section(title, [(Text("Try: ", "good"), advice), Bullets(examples)])


def _causes_by_segment(run: Results) -> Iterator[View]:
    segments = run.diagnosis.segments
    rows: list[list[Line]] = []
    for name, costs in list(segments.items())[:_MOST_DIAGNOSED_SEGMENTS]:
        bad = f"{sum(cost.cases for cost in costs):,}/{len(run.groups[name]):,}"
        first_cells: list[Line] = [Text(name, "strong", 40), bad]
        for cost in costs[:_MOST_CAUSES]:
            figures = f"{cost.cases:,}", wording.number(cost.lost)
            example = Text(cost.examples[0].id, limit=40)
            rows.append([*first_cells, CAUSES[cost.cause].title, *figures, example])
            first_cells = ["", ""]
    yield Table(["", "Bad", "Cause", "Cases", "Score lost", "Example"], rows, f"By {run.by}")
    if len(rows) < sum(map(len, segments.values())):
        yield Text("These are the costliest; --json has all.", "muted")


def _section(title: str, lines: Sequence[View]) -> list[View]:
    return [Heading(title), Indented(list(lines))]


def _evidence(found: CaseDiagnosis) -> str:
    return f"{found.evidence} {further_causes_text(found.further)}".rstrip()


def _score_table(result: CaseResult) -> Table:
    rows: list[list[Line]] = []
    for name, score in result.scores.items():
        status = None if score.status == "scored" else score.status.replace("_", " ")
        remark = ": ".join(filter(None, (status, score.reason)))
        rows.append([name, wording.number(score.value, 3, name), Text(remark, "muted")])
    return Table(["Metric", "Score", ""], rows)


def _chunk_lines(case: Case) -> Iterator[Line]:
    for rank, chunk in enumerate(case.contexts or (), 1):
        gold = " (gold)" if chunk.id and (case.relevant_ids or {}).get(chunk.id, 0) > 0 else ""
        yield Text(f"[{rank}]{f' {chunk.id}' if chunk.id else ''}{gold} ", "code"), chunk.text


def _verdict_lines(case: Case, aspect: str, verdict: Verdict) -> Iterator[View]:
    if isinstance(verdict, Grounding):
        field, checked_against = GROUNDED[aspect]
        text = getattr(case, field) or ""
        for claim in verdict.claims:
            label = f"{wording.number(claim.support, 2)} {_label(claim)}: "
            tone: Tone = "good" if claim.label == "supported" else "bad"
            yield Text(label, tone), _joined(_claim_parts(text, claim))
            if words := wording.unsupported_words(text, claim):
                yield Indented(Text(words, "warn"), 5)
            yield Indented(list(_claim_sources(case, checked_against, claim)), 5)
    elif isinstance(verdict, Usefulness):
        for rank, chunk in enumerate(verdict.chunks, 1):
            yield f"[{rank}] {'useful' if chunk.useful else 'not useful'}. {chunk.reasoning}"
    elif isinstance(verdict, Rating):
        yield f"{wording.number(verdict.value, 2)} {verdict.reasoning}"


def _claim_sources(case: Case, field: str, claim: Claim) -> Iterator[Line]:
    """The judge's reasoning, the best passage in `field`, and the other chunks in support."""
    if claim.reasoning:
        yield Text(claim.reasoning, "muted")
    if not claim.sources:
        return
    best = claim.sources[0]
    if field == "contexts":
        name, text = str(best.chunk + 1), (case.contexts or ())[best.chunk].text
    else:
        name, text = field, getattr(case, field) or ""
    yield Text(f"[{name}] {text[best.start : best.end]}", "code", 400)
    others = sorted({source.chunk + 1 for source in claim.sources} - {best.chunk + 1})
    if others and claim.label == "supported":
        yield Text("also " + " ".join(f"[{rank}]" for rank in others), "code")


def _label(claim: Claim) -> str:
    return "not confirmed" if claim.label == "not_found" else claim.label


def _claim_parts(text: str, claim: Claim) -> list[_Part]:
    if claim.text:  # The ranges do not point into the judge's own words.
        return [(claim.text, False)]
    inner = (
        min(max(edge, claim.start), claim.end) for words in claim.unsupported for edge in words
    )
    pieces = (text[start:end] for start, end in pairwise([claim.start, *inner, claim.end]))
    return [(piece, at % 2 == 1) for at, piece in enumerate(pieces) if piece]


def _claim_reason(text: str, claim: Claim) -> list[_Part]:
    why = f": {claim.reasoning.rstrip('.')}." if claim.reasoning else "."
    ending = f'" is {_label(claim)}{why} {wording.unsupported_words(text, claim)}'
    return [('"', False), *_claim_parts(text, claim), (ending.rstrip(), False)]


def _reason(case: Case, aspect: str, verdict: Verdict) -> list[_Part]:
    if isinstance(verdict, Grounding):
        text = getattr(case, GROUNDED[aspect][0]) or ""
        weakest = sorted(verdict.claims, key=lambda claim: claim.support)[:_MOST_CLAIMS]
        return _spaced(_claim_reason(text, claim) for claim in weakest)
    if isinstance(verdict, Usefulness):
        return _spaced(
            [(f"[{rank}] {'useful' if chunk.useful else 'not useful'}: {chunk.reasoning}", False)]
            for rank, chunk in enumerate(verdict.chunks, 1)
        )
    return [(verdict.reasoning if isinstance(verdict, Rating) else verdict.reason, False)]


def _spaced(sentences: Iterable[list[_Part]]) -> list[_Part]:
    return [part for parts in sentences for part in ((" ", False), *parts)][1:]


def _joined(parts: Iterable[_Part]) -> str:
    return "".join(text for text, _ in parts)


def _calls(calls: Sequence[ToolCall] | None) -> str | None:
    return None if calls is None else " → ".join(map(_call, calls)) or "none"


def _call(call: ToolCall) -> str:
    if call.arguments is None:
        return call.name
    given = (f"{name}={msgspec.json.encode(v).decode()}" for name, v in call.arguments.items())
    return f"{call.name}({', '.join(given)})"
