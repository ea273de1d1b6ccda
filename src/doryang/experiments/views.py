"""What `compare` and `pairwise` print, and what the comparison's web page is filled with."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from doryang.experiments.change_table import (
    TONES,
    changes_table,
    direction,
    metric_name,
    signed,
)
from doryang.records.runs import MetricInfo
from doryang.records.scores import Change
from doryang.records.verdicts import Rating
from doryang.render import wording
from doryang.render.view import (
    Bullets,
    Column,
    Command,
    Heading,
    Line,
    Table,
    Text,
    Tone,
    View,
    paragraphs,
)
from doryang.runs import CAUSES, NO_SEGMENT, CaseDiagnosis, Cause, run_heading

if TYPE_CHECKING:
    from doryang.datasets import Reweighted
    from doryang.experiments.comparison import Comparison, MovedCase, ScorePair
    from doryang.experiments.pairs import PairResult
    from doryang.experiments.pairwise import Pairwise, WinRecord

_TERMINAL_CASES = 5
_TERMINAL_SEGMENTS = 10
_PAIRWISE_SEGMENTS = 20
_PAGE_CASES = 300
"""A page holds this many of the cases that lost most, and as many of those that gained most."""
_PAGE_SEGMENTS = 100
_MOST_GROUPS = 8

_FEW_CASES = 3
_LARGE_SHARE = 0.05
"""A group with this share of traffic gets a warning if it has only a few cases."""


def comparison_view(comparison: Comparison) -> View:
    traffic, moved = comparison.reweighted, _moved_cases(comparison)
    return paragraphs(
        [("A: ", run_heading(comparison.a.record)), ("B: ", run_heading(comparison.b.record))],
        [
            *(Text(line, "strong") for line in _conclusions(comparison)),
            *(Text(doubt, "warn", 1500) for doubt in comparison.doubts),
            _case_counts(comparison),
        ],
        _changes(comparison, comparison.changes),
        _on_traffic(comparison, traffic) if traffic else (),
        [_groups_table(traffic)] if traffic else (),
        _titled("Changes of status, which the paired means leave out", _status_lines(comparison)),
        _segments(comparison),
        _causes(comparison),
        _cases("Worse", "bad", moved["Worse"], comparison),
        _cases("Better", "good", moved["Better"], comparison),
        map(wording.note_line, comparison.notes),
    )


def comparison_page(comparison: Comparison) -> str:
    """One HTML file that holds everything it shows, and may load nothing else."""
    from doryang.render.html import render  # Late: it loads jinja2.

    return render("comparison.html", **comparison_context(comparison))


def comparison_context(comparison: Comparison, most_cases: int = _PAGE_CASES) -> dict[str, object]:
    """The variables of `comparison.html`."""
    traffic = comparison.reweighted
    moved_metrics = _moved_metrics(comparison) if comparison.segments else []
    return {
        "comparison": comparison,
        "conclusions": _conclusions(comparison),
        "case_counts": _case_counts(comparison),
        "status_lines": _status_lines(comparison),
        "traffic": traffic
        and {
            "title": _traffic_title(traffic),
            "caveats": list(_traffic_caveats(traffic)),
            "groups": _groups_table(traffic, name_limit=80, query_limit=200),
        },
        "causes": _ranked_causes(comparison),
        "moved_metrics": moved_metrics,
        "segments": list(comparison.segments)[:_PAGE_SEGMENTS] if moved_metrics else [],
        "groups": [
            (title, list(comparison.read_pairs(cases[:most_cases])), len(cases))
            for title, cases in _moved_cases(comparison).items()
            if cases
        ],
        "changes_table": changes_table,
        "signed": signed,
        "move": _move,
        "tone": lambda metric, change: TONES[direction(change, metric, comparison.incomparable)],
    }


def _titled(title: str, lines: Sequence[View]) -> list[View]:
    return [Heading(title), *lines] if lines else []


def _conclusions(comparison: Comparison) -> list[str]:
    lines = [_conclusion(comparison)]
    if comparison.reweighted:
        lines.append(_traffic_conclusion(comparison, comparison.reweighted))
    return lines


def _conclusion(comparison: Comparison) -> str:
    if comparison.doubts:
        return "Cannot tell."
    if not comparison.moved and not _moved_metrics(comparison):
        return "No score moved."
    clear: dict[str, list[str]] = {"worse": [], "better": [], "": []}
    for metric in comparison.metrics:
        clear[direction(comparison.changes[metric.name], metric)].append(metric.name)
    sides = [f"{way} on {wording.some(names, 3)}" for way, names in clear.items() if way and names]
    means = f"B is {', and '.join(sides)}." if sides else "No mean clearly changed."
    failing = {id for c in comparison.status_changes if c.after == "app_failed" for id in c.cases}
    return (
        f"{means} B newly fails on {wording.counted(len(failing), 'case')}." if failing else means
    )


def _case_counts(comparison: Comparison) -> str:
    worse, better, other = map(len, _moved_cases(comparison).values())
    noun = "weighted case" if comparison.b.weighted else "case"
    size = wording.counted(len(comparison.ids), noun)
    rest = f", {other:,} otherwise changed" if other else ""
    return f"{size} compared: {worse:,} worse on balance, {better:,} better{rest}."


def _moved_cases(comparison: Comparison) -> dict[str, list[MovedCase]]:
    """In each group, the case that moved furthest comes first."""
    return {
        "Worse": [case for case in comparison.moved if case.gain < 0],
        "Better": [case for case in reversed(comparison.moved) if case.gain > 0],
        "Otherwise changed": [case for case in comparison.moved if not case.gain],
    }


def _moved_metrics(comparison: Comparison) -> list[MetricInfo]:
    moved = {name for name, c in comparison.changes.items() if c.worse or c.better or c.difference}
    return [metric for metric in comparison.metrics if metric.name in moved]


def _changes(comparison: Comparison, changes: Mapping[str, Change]) -> Iterator[View]:
    if not changes:
        return
    yield changes_table(changes, comparison.metrics, comparison.incomparable)
    if not all(metric.higher_is_better for metric in comparison.metrics):
        yield Text("↓ lower is better", "muted")
    if comparison.incomparable:
        yield Text("≠ the runs had different scorers", "warn")


def _status_lines(comparison: Comparison) -> list[Line]:
    lines: list[Line] = []
    for change in comparison.status_changes:
        statuses = f"{change.before} → {change.after}".replace("_", " ")
        where = f"{wording.counted(len(change.cases), 'case')} on {wording.some(change.metrics, 3)}"
        cases = Text(f": {where} ({wording.some(change.cases)})", limit=400)
        lines.append((Text(statuses, "bad" if "failed" in change.after else ""), cases))
    return lines


def _segments(comparison: Comparison) -> Iterator[View]:
    if not comparison.segments or not (metrics := _moved_metrics(comparison)):
        return

    def cell(metric: MetricInfo, segment: str) -> Line:
        change = comparison.segments[segment][metric.name]
        way = direction(change, metric, comparison.incomparable)
        figure = f"{signed(change.difference, 2, metric.name):>5}{'*' if way else ' '}"
        return Text(figure, TONES[way]), Text(f" {change.paired}", "muted")

    shown = list(comparison.segments)[:_TERMINAL_SEGMENTS]
    yield Table(
        [Column("Metric", "name"), *(Text(segment, limit=30) for segment in shown)],
        [
            [metric_name(metric, comparison.incomparable), *(cell(metric, each) for each in shown)]
            for metric in metrics
        ],
        f"By {comparison.by}, greatest loss first: change and cases paired; * its interval omits 0",
        wide=True,
    )
    if rest := len(comparison.segments) - len(shown):
        yield Text(f"{rest:,} more are in --json and --html.", "muted")


def _causes(comparison: Comparison) -> list[View]:
    items: list[View] = [
        [
            (Text(title, "bad"), f": {wording.counted(len(cases), 'case')}"),
            Text(f"{cases[0].id}: {cases[0].evidence}", "muted", 300),
            (Text("Try: ", "good"), advice),
        ]
        for title, advice, cases in _ranked_causes(comparison)
    ]
    return [Heading("Why cases got worse"), Bullets(items)] if items else []


def _ranked_causes(comparison: Comparison) -> list[tuple[str, str, list[CaseDiagnosis]]]:
    """Each cause's title, advice and cases (worst first). The commonest cause comes first."""
    cases: dict[Cause, list[CaseDiagnosis]] = {}
    for moved in comparison.moved:
        if moved.gain < 0 and (found := comparison.causes.get(moved.id)):
            cases.setdefault(found.cause, []).append(found)
    ranked = sorted(cases.items(), key=lambda pair: -len(pair[1]))
    return [(*CAUSES[cause], own) for cause, own in ranked]


def _cases(
    title: str, tone: Tone, cases: Sequence[MovedCase], comparison: Comparison
) -> Iterator[View]:
    if not (shown := cases[:_TERMINAL_CASES]):
        return
    yield Heading(f"{title}: {len(shown)} of {len(cases):,}" if len(cases) > len(shown) else title)
    for moved, _, after in comparison.read_pairs(shown):
        segment = "" if moved.segment == NO_SEGMENT else f" [{moved.segment}]"
        question = Text(f"{segment} {after.question or ''}", limit=90)
        moves = [f"{name} {_move(pair, name)}" for name, pair in moved.scores.items()]
        detail = f"failed: {after.failure}" if after.failure else wording.some(moves, 3)
        yield Bullets([[(Text(moved.id, tone, 80), question), Text(detail, "muted", 200)]])
    yield Command(wording.show_command(comparison.b.id, shown[0].id))


def _move(pair: ScorePair, metric: str) -> str:
    return " → ".join(
        each.status.replace("_", " ")
        if each.value is None
        else wording.number(each.value, 2, metric)
        for each in (pair.before, pair.after)
    )


# The comparison reweighted to traffic


def _on_traffic(comparison: Comparison, traffic: Reweighted) -> Iterator[View]:
    yield Heading(_traffic_title(traffic))
    yield from _changes(comparison, traffic.metrics)
    yield from (Text(caveat, "warn", 400) for caveat in _traffic_caveats(traffic))


def _traffic_title(traffic: Reweighted) -> str:
    by = traffic.by or "topics found in the text"
    return f"Reweighted to {traffic.queries:,} queries in {traffic.source}, by {by}"


def _traffic_conclusion(comparison: Comparison, traffic: Reweighted) -> str:
    if not any(traffic.covered.values()):
        return "The case set covers none of this traffic, so it says nothing about it."
    if comparison.doubts:
        return "Cannot tell on this traffic either."
    if not traffic.reversed:
        return "Reweighting reverses no winner."
    winners = {"better": "B", "worse": "A", "": "neither clearly"}
    sides = []
    for metric in comparison.metrics:
        if metric.name in traffic.reversed:
            was, now = (
                winners[direction(changes[metric.name], metric)]
                for changes in (comparison.changes, traffic.metrics)
            )
            sides.append(f"{metric.name} ({was} wins on the set, {now} on traffic)")
    return f"Reweighting reverses the winner on {wording.some(sides, 3)}."


def _traffic_caveats(traffic: Reweighted) -> Iterator[str]:
    """Where the reweighted figures may mislead."""
    if traffic.uncovered:
        yield (
            f"The set has no case for {traffic.uncovered:.1%} of this traffic. The figures leave "
            "that part out, and it may favour either run. `doryang cases refresh` adds cases."
        )
    if traffic.by is None:
        yield (
            "With topics found in the text, the share without a case is often too low: new queries "
            "worded like old ones count as covered. `doryang drift` tests for them."
        )
    for name, covered in traffic.covered.items():
        if covered < 1 - traffic.uncovered - 1e-9:
            yield f"{name} has scores for only {covered:.1%} of this traffic."
    for group in traffic.groups:
        if 0 < group.cases < _FEW_CASES and group.traffic_share >= _LARGE_SHARE:
            cases = wording.counted(group.cases, "case")
            yield f"{group.name} is {group.traffic_share:.0%} of traffic, and rests on {cases}."


def _groups_table(traffic: Reweighted, name_limit: int = 30, query_limit: int = 50) -> Table:
    """The groups without a case, then those whose share differs most between cases and traffic."""
    uncovered = [group for group in traffic.groups if not group.cases]
    covered = [group for group in traffic.groups if group.cases]
    covered.sort(key=lambda group: -abs(group.traffic_share - group.set_share))
    figures = (Column(header, "figure") for header in ("Cases", "Set", "Traffic"))
    return Table(
        [traffic.by or "Topic", *figures, "Not covered, such as"],
        [
            [
                Text(group.name, limit=name_limit),
                f"{group.cases:,}",
                f"{group.set_share:.1%}",
                f"{group.traffic_share:.1%}",
                [Text(query, limit=query_limit) for query in group.examples],
            ]
            for group in uncovered[:_MOST_GROUPS] + covered[:_MOST_GROUPS]
        ],
    )


# Pairwise judging


def pairwise_view(result: Pairwise) -> View:
    judges = ", ".join(judge.name for judge in result.judges) or "none needed"
    size = wording.counted(len(result.cases), "weighted case" if result.weighted else "case")
    unscored = wording.unscored(result.win_rate)
    return paragraphs(
        [
            f"A: run {result.a.id} · {result.a.source}",
            f"B: run {result.b.id} · {result.b.source}",
            f"{size} · judge: {judges}",
        ],
        [Text(_pairwise_conclusion(result), "strong")],
        [
            _wins_table("", {"All": result.overall}),
            *([Text(f"Not scored: {unscored}", "muted")] if unscored else []),
        ],
        [_wins_table("Judge", result.by_judge)] if len(result.judges) > 1 else [],
        _wins_by_segment(result),
        _titled("B won most clearly", [_won_case(case, "B") for case in result.clearest("b")]),
        _titled("A won most clearly", [_won_case(case, "A") for case in result.clearest("a")]),
        [*wording.spent_lines(result.usage), *map(wording.note_line, result.notes)],
    )


def _pairwise_conclusion(result: Pairwise) -> str:
    if result.win_rate.judge_failed:
        return "Cannot tell: judgements are missing. The same command asks for them again."
    if not result.complete:
        return "Cannot tell: no case could be compared."
    if result.better:
        return f"{result.better.upper()}'s answers are better."
    return "Neither is clearly better: the interval includes 0.5."


def _wins_table(header: str, records: Mapping[str, WinRecord]) -> Table:
    rows: list[list[Line]] = []
    for name, record in records.items():
        rate, changed = record.win_rate, record.order_changed
        share = f"{wording.number(changed.mean, 2)} ({wording.interval(changed, 2)})"
        rows.append(
            [
                Text(name, limit=40),
                Text(wording.number(rate.mean), "strong"),
                wording.interval(rate),
                f"{rate.scored}/{rate.total}",
                f"{record.wins}/{record.ties}/{record.losses}",
                f"{share} of {changed.scored}" if changed.scored else "–",
            ]
        )
    headers = "B's win rate", "95% interval", "Scored", "Won/tied/lost", "Order changed it"
    return Table([header, *headers], rows)


def _wins_by_segment(result: Pairwise) -> Iterator[View]:
    """The segments where B does worst come first."""
    ranked = sorted(
        result.segments.items(),
        key=lambda item: (item[1].win_rate.mean is None, item[1].win_rate.mean),
    )
    if ranked:
        yield _wins_table(result.by, dict(ranked[:_PAIRWISE_SEGMENTS]))
    if rest := ranked[_PAIRWISE_SEGMENTS:]:
        yield Text(f"{len(rest):,} more are in --json.", "muted")


def _won_case(result: PairResult, winner: str) -> View:
    case, a, b = result.pair.shown()
    lines: list[View] = [
        (Text(result.id, "strong"), Text(f" {case.question}", limit=90)),
        Text(f"A: {a}", limit=200),
        Text(f"B: {b}", limit=200),
    ]
    for name, orders in result.judges.items():
        verdict = orders.b_first if winner == "B" else orders.a_first
        if isinstance(verdict, Rating):
            lines.append(Text(f"{name}, shown {winner} first: {verdict.reasoning}", "muted", 400))
    return Bullets([lines])
