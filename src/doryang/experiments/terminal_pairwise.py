"""Two runs head to head, in a terminal."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.experiments.pairwise_results import PairResult, PairwiseResults, Standing
from doryang.records.verdicts import Rating
from doryang.render import wording
from doryang.render.terminal_parts import note_line, plain, spent_lines, table

_MOST_SEGMENTS = 20


def pairwise_view(results: PairwiseResults) -> RenderableType:
    judges = ", ".join(judge.name for judge in results.judges) or "none needed"
    size = wording.counted(len(results.cases), "weighted case" if results.weighted else "case")
    parts: list[RenderableType] = [
        plain(f"A: run {results.a.id} · {results.a.source}"),
        plain(f"B: run {results.b.id} · {results.b.source}"),
        plain(f"{size} · judge: {judges}"),
        "",
        Text(_conclusion(results), "bold"),
        "",
        _standings("", {"All": results.overall}),
    ]
    if unscored := wording.unscored(results.win_rate):
        parts.append(Text(f"Not scored: {unscored}", "dim"))
    if len(results.judges) > 1:
        parts += ["", _standings("Judge", results.by_judge)]
    if results.segments:
        parts += ["", *_segments(results)]
    for side, cases in (("B", results.clearest("b")), ("A", results.clearest("a"))):
        if cases:
            parts += ["", Text(f"{side} won most clearly", "bold")]
            parts += [line for result in cases for line in _case(result, side)]
    if results.notes or results.usage:
        parts.append("")
    parts += spent_lines(results.usage)
    parts += map(note_line, results.notes)
    return Group(*parts)


def _conclusion(results: PairwiseResults) -> str:
    if results.win_rate.judge_failed:
        return "Cannot tell: judgements are missing. The same command asks for them again."
    if not results.complete:
        return "Cannot tell: no case could be compared."
    if results.better:
        return f"{results.better.upper()}'s answers are better."
    return "Neither is clearly better: the interval includes 0.5."


def _standings(header: str, rows: Mapping[str, Standing]) -> RenderableType:
    made = table(
        plain(header), "B's win rate", "95% interval", "Scored", "Won/tied/lost", "Order changed it"
    )
    for label, standing in rows.items():
        rate, changed = standing.win_rate, standing.order_changed
        share = f"{wording.number(changed.mean, 2)} ({wording.interval(changed, 2)})"
        made.add_row(
            plain(label, limit=40),
            Text(wording.number(rate.mean), "bold"),
            wording.interval(rate),
            f"{rate.scored}/{rate.total}",
            f"{standing.wins}/{standing.ties}/{standing.losses}",
            f"{share} of {changed.scored}" if changed.scored else "–",
        )
    return made


def _segments(results: PairwiseResults) -> Iterator[RenderableType]:
    """Those where B does worst come first."""
    ranked = sorted(
        results.segments.items(),
        key=lambda item: (item[1].win_rate.mean is None, item[1].win_rate.mean),
    )
    yield _standings(results.by, dict(ranked[:_MOST_SEGMENTS]))
    if rest := ranked[_MOST_SEGMENTS:]:
        yield Text(f"{len(rest):,} more are in --json.", "dim")


def _case(result: PairResult, winner: str) -> Iterator[RenderableType]:
    case, a, b = result.pair.shown()
    yield Text.assemble("• ", plain(result.id, "bold"), plain(f" {case.question}", limit=90))
    lines = [plain(f"A: {a}", limit=200), plain(f"B: {b}", limit=200)]
    for name, orders in result.judges.items():
        verdict = orders.b_first if winner == "B" else orders.a_first
        if isinstance(verdict, Rating):
            lines.append(plain(f"{name}, shown {winner} first: {verdict.reasoning}", "dim", 400))
    yield Padding.indent(Group(*lines), 2)
