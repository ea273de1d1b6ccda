"""A set's check-up, and a refresh, in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.datasets.refresh.records import Check, Checkup, Named, Refresh
from doryang.records.runs import Note
from doryang.render import wording
from doryang.render.terminal_parts import WORST, note_line, paragraphs, plain, table

_MOST_STRATA = 15
_MOST_CASES = 5


def checkup_view(found: Checkup) -> RenderableType:
    run = f", scored in run {found.run}" if found.run else ""
    tally = (
        f"{wording.counted(len(found.warnings), 'warning')}, {len(found.passed)} passed, "
        f"{len(found.not_checked)} not checked."
    )
    return paragraphs(
        [plain(f"{found.path}: {wording.counted(found.cases, 'case')}{run}"), Text(tally, "bold")],
        _checks("Warnings", WORST, found.warnings),
        _checks("Not checked", "bold yellow", found.not_checked),
        _checks("Passed", "bold green", found.passed),
    )


def _checks(title: str, style: str, checks: Sequence[Check]) -> Iterator[RenderableType]:
    if checks:
        yield Text(title, style)
    for check in checks:
        yield Text.assemble("• ", (f"{check.name}: ", "bold"), plain(check.message, limit=1500))
        if check.command:
            yield Padding.indent(plain(check.command, "cyan"), 2)


def refresh_view(refresh: Refresh) -> RenderableType:
    state = "Refreshed" if refresh.applied else "Proposal for"
    tally = (
        f"{refresh.cases_before:,} → {refresh.cases_after:,} cases: {len(refresh.added):,} added, "
        f"{len(refresh.retired):,} retired, {len(refresh.relabel):,} to relabel."
    )
    return paragraphs(
        [plain(f"{state} {refresh.path}"), Text(tally, "bold")],
        _strata(refresh),
        _cases("Added", refresh.added),
        _cases("Retired, and kept in the manifest", refresh.retired),
        _cases("No longer asked, yet kept (see --retire-hand-written)", refresh.spared),
        _cases("To relabel; the old labels move to stale_labels", refresh.relabel),
        (note_line(Note(note)) for note in refresh.notes),
        (Text(step, "cyan") for step in _next_steps(refresh)),
    )


def _strata(refresh: Refresh) -> Iterator[RenderableType]:
    if not refresh.strata:
        return
    made = table("Stratum", "Cases", "Weight", "")
    for each in refresh.strata[:_MOST_STRATA]:
        made.add_row(
            plain(each.name, limit=50),
            f"{each.cases_before:,} → {each.cases_after:,}",
            f"{each.share_before:.1%} → {each.share_after:.1%}",
            Text("new" if each.new else "", "yellow"),
        )
    yield made
    if rest := refresh.strata[_MOST_STRATA:]:
        yield Text(f"{len(rest):,} more are in --json.", "dim")


def _cases(title: str, cases: Sequence[Named]) -> Iterator[RenderableType]:
    if not cases:
        return
    shown = cases[:: max(len(cases) // _MOST_CASES, 1)][:_MOST_CASES]
    part = f": {len(shown)} of {len(cases):,}; --json has all" if len(cases) > len(shown) else ""
    yield Text(f"{title}{part}", "bold")
    for case in shown:
        label = f" [{case.segment}]" if case.segment else ""
        yield plain(f"• {case.id}{label} {case.question or ''}", limit=108)
        yield Padding.indent(plain(case.reason, "dim", 200), 2)


def _next_steps(refresh: Refresh) -> Iterator[str]:
    if not refresh.applied:
        yield "Nothing was changed. Repeat the command with --apply to make these changes."
    elif refresh.added or refresh.relabel:
        yield "Next: doryang run · doryang cases label"
    if refresh.needs_baseline:
        when = "now" if refresh.applied else "then"
        yield f'The gate {when} needs a new baseline: doryang baseline --reason "Cases refreshed"'
