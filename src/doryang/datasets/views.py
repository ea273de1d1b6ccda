"""Each command's result as a view, and drift as a web page."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from doryang.datasets import drift_wording
from doryang.datasets.records import (
    REJECTION_REASONS,
    BuildResult,
    Drift,
    GenerationResult,
    LabellingProgress,
    ListedCase,
    Mix,
    MixShare,
    RefreshResult,
    SetCheck,
    SetChecks,
    TopicChange,
)
from doryang.records.runs import Note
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
from doryang.render.wording import counted, note_line, spent_lines

_BUILT_STRATA = 40
_REFRESHED_STRATA = 15
_LISTED_CASES = 5
_DRIFT_ROWS = 8
_DRIFT_PAGE_ROWS = 60
_BAR_WIDTH = 14
_DRIFT_TONES: dict[str, Tone] = {"drifted": "bad", "steady": "good", "too_few": "warn"}


def build_view(built: BuildResult) -> View:
    traffic, period = built.traffic, ""
    if traffic.first and traffic.last:
        period = f", {traffic.first.date()} to {traffic.last.date()}"
    heading: list[View] = [
        Heading(f"Wrote {counted(built.cases, 'case')} to {built.path}, {built.smoke} as smoke."),
        f"Queries in {traffic.source}: {traffic.queries:,.0f}{period}; "
        f"{traffic.distinct:,} different.",
    ]
    rows = [
        [each.name, f"{each.share:.1%}", f"{each.cases:,}", f"{each.cases / built.cases:.1%}"]
        for each in sorted(traffic.strata, key=lambda each: -each.cases)[:_BUILT_STRATA]
    ]
    if rest := traffic.strata[_BUILT_STRATA:]:
        rows.append([f"and {len(rest):,} more", "", "", ""])
    figures = (Column(header, "figure") for header in ("Traffic", "Cases", "Of the set"))
    warning = (
        f"Both {built.path} and {built.manifest} (a sample of {built.snapshot:,} queries) hold "
        "users' text. Redaction can miss names and addresses: read them before you commit."
    )
    return paragraphs(
        heading,
        [Table([" / ".join(built.by), *figures], rows)],
        _notes([*built.notes, warning]),
        [Text("Next: doryang run · doryang cases label", "muted")],
    )


def labelling_view(found: LabellingProgress, *, named: bool) -> View:
    """`named` says whether the next command must name the set, as this one did."""
    heading: list[View] = [
        Heading(
            f"{found.labelled:,} of {counted(found.cases, 'case')} in {found.path} have gold. "
            f"They hold {found.share:.0%} of the weight."
        )
    ]
    if found.changed:
        heading.insert(0, f"Labelled {counted(len(found.changed), 'case')}.")
    columns = (Column("Case", "name"), "Segment", "Weight", "Needs", "Chunks", "Question")
    rows: list[list[Line]] = [
        [
            Text(item.case.id, limit=24),
            Text(item.case.segment or "", limit=24),
            f"{item.share:.1%}",
            "both" if len(item.needs) > 1 else item.needs[0],
            str(len(item.candidates) or ""),
            Text(item.case.question or "", limit=120),
        ]
        for item in found.next
    ]
    command = f"doryang cases label {shlex.quote(found.path)}" if named else "doryang cases label"
    advice: list[View] = []
    if found.sheet:
        advice = [
            f"Wrote {found.sheet}. Put yes under `relevant` beside each chunk that answers the "
            "question, and the right answer under `reference`. Then:",
            Command(f"{command} --from {shlex.quote(found.sheet)}"),
        ]
    elif found.next:
        advice = ["For a sheet to fill in:", Command(f"{command} --to gold.xlsx")]
    return paragraphs(heading, [Table(columns, rows)] if rows else [], _notes(found.notes), advice)


def generation_view(made: GenerationResult) -> View:
    outcome = "No question passed its checks, so nothing was written."
    if made.path:
        outcome = f"Wrote {counted(made.cases, 'synthetic case')} to {made.path}."
    totals = (
        f"{made.gold_chunks:,} of {counted(made.chunks, 'chunk')} are gold. "
        f"Rejected: {counted(len(made.rejections), 'question')}."
    )
    kinds = [[each.kind, f"{each.wanted:,}", f"{each.written:,}"] for each in made.kinds]
    first = {each.reason: each.detail for each in reversed(made.rejections)}
    reasons: list[list[Line]] = [
        [f"{count:,}", REJECTION_REASONS[reason], Text(first[reason], limit=100)]
        for reason, count in made.rejected.items()
    ]
    return paragraphs(
        [Heading(outcome), totals],
        [Table(["Kind", "Wanted", "Written"], kinds)],
        [Table(["Rejected", "Because", "Such as"], reasons)] if reasons else [],
        spent_lines(made.usage),
        _notes(made.notes),
    )


def _notes(notes: Iterable[str]) -> list[Line]:
    return [note_line(Note(note)) for note in notes]


def checks_view(found: SetChecks) -> View:
    run = f", scored in run {found.run}" if found.run else ""
    tally = (
        f"{counted(len(found.warnings), 'warning')}, {len(found.passed)} passed, "
        f"{len(found.not_checked)} not checked."
    )
    return paragraphs(
        [f"{found.path}: {counted(found.cases, 'case')}{run}", Heading(tally)],
        _checks(Text("Warnings", "bad"), found.warnings),
        _checks(Text("Not checked", "warn"), found.not_checked),
        _checks(Text("Passed", "good"), found.passed),
    )


def _checks(title: Text, checks: Sequence[SetCheck]) -> list[View]:
    items: list[View] = [
        [
            (Text(f"{check.name}: ", "strong"), Text(check.message, limit=1500)),
            *([Command(check.command)] if check.command else []),
        ]
        for check in checks
    ]
    return [Heading(title), Bullets(items)] if items else []


def refresh_view(refresh: RefreshResult) -> View:
    state = "Refreshed" if refresh.applied else "Proposal for"
    tally = (
        f"{refresh.cases_before:,} → {refresh.cases_after:,} cases: {len(refresh.added):,} added, "
        f"{len(refresh.retired):,} retired, {len(refresh.relabel):,} to relabel."
    )
    return paragraphs(
        [f"{state} {refresh.path}", Heading(tally)],
        _stratum_changes(refresh),
        _listed_cases("Added", refresh.added),
        _listed_cases("Retired, and kept in the manifest", refresh.retired),
        _listed_cases("No longer asked, yet kept (see --retire-hand-written)", refresh.spared),
        _listed_cases("To relabel; the old labels move to stale_labels", refresh.relabel),
        _notes(refresh.notes),
        (Text(step, "code") for step in _steps_after(refresh)),
    )


def _stratum_changes(refresh: RefreshResult) -> Iterator[View]:
    rows: list[list[Line]] = [
        [
            Text(each.name, limit=50),
            f"{each.cases_before:,} → {each.cases_after:,}",
            f"{each.share_before:.1%} → {each.share_after:.1%}",
            Text("new", "warn") if each.new else "",
        ]
        for each in refresh.strata[:_REFRESHED_STRATA]
    ]
    if rows:
        yield Table(["Stratum", "Cases", "Weight", ""], rows)
    if rest := refresh.strata[_REFRESHED_STRATA:]:
        yield Text(f"{len(rest):,} more are in --json.", "muted")


def _listed_cases(title: str, cases: Sequence[ListedCase]) -> list[View]:
    shown = cases[:: max(len(cases) // _LISTED_CASES, 1)][:_LISTED_CASES]
    part = f": {len(shown)} of {len(cases):,}; --json has all" if len(cases) > len(shown) else ""
    items: list[View] = []
    for case in shown:
        segment = f" [{case.segment}]" if case.segment else ""
        line = Text(f"{case.id}{segment} {case.question or ''}", limit=106)
        items.append([line, Text(case.reason, "muted", 200)])
    return [Heading(f"{title}{part}"), Bullets(items)] if items else []


def _steps_after(refresh: RefreshResult) -> Iterator[str]:
    if not refresh.applied:
        yield "Nothing was changed. Repeat the command with --apply to make these changes."
    elif refresh.added or refresh.relabel:
        yield "Next: doryang run · doryang cases label"
    if refresh.needs_baseline:
        when = "now" if refresh.applied else "then"
        yield f"The gate's rules {when} lag behind the set, until you run: doryang baseline"


def drift_view(drift: Drift) -> View:
    step = drift_wording.next_step(drift)
    return paragraphs(
        [
            Heading(Text(drift_wording.HEADLINES[drift.verdict], _DRIFT_TONES[drift.verdict])),
            drift_wording.conclusion(drift),
            Text(f"Reference: {drift_wording.side(drift.reference)}", "muted"),
            Text(f"Window: {drift_wording.side(drift.window)}", "muted"),
        ],
        _topic_changes(drift.growing, examples=3),
        _topic_changes(drift.shrinking, examples=1),
        *(_mix_view(mix, drift) for mix in drift.mixes),
        map(note_line, drift.notes),
        [Text(f"Next: {step}", "muted")] if step else [],
    )


def _topic_changes(changes: Sequence[TopicChange], examples: int) -> Iterator[View]:
    for change in changes[:_DRIFT_ROWS]:
        yield (
            Text(f"{drift_wording.kind(change).capitalize()}: ", "warn"),
            Text(drift_wording.title(change), "strong", 60),
            f"  {drift_wording.movement(change)}",
        )
        for example in change.examples[:examples]:
            yield "  · ", Text(example, limit=104)
    if rest := changes[_DRIFT_ROWS:]:
        yield Text(f"And {len(rest)} more; see --html or --json.", "muted")


def _mix_view(mix: Mix, drift: Drift) -> list[View]:
    moved = sorted(mix.shares, key=lambda share: -abs(share.window - share.reference))[:_DRIFT_ROWS]
    top = max(max(share.reference, share.window) for share in moved)

    def bar(value: float, tone: Tone) -> Line:
        return f"{drift_wording.share(value):>6} ", Text(
            "▇" * round(_BAR_WIDTH * value / top), tone
        )

    title = (
        Text(f"By {drift_wording.subject(mix)}", "strong", 60),
        f", {drift_wording.origin(mix, drift)}: {drift_wording.divergence(mix)}",
    )
    part = f"{len(moved)} of {len(mix.shares)}, by change" if len(mix.shares) > len(moved) else ""
    rows = [
        [Text(share.name, limit=44), bar(share.reference, "muted"), bar(share.window, "code")]
        for share in moved
    ]
    return [title, Table([part, "Reference", "Window"], rows)]


def drift_page(drift: Drift) -> str:
    """One HTML file with the conclusion, what grew and shrank, and both sides of every mix."""
    from doryang.render.html import render  # Late: the terminal needs no templates.

    return render("drift.html", **drift_context(drift))


def drift_context(drift: Drift) -> dict[str, object]:
    mixes = [(mix, _plotted(mix)) for mix in drift.mixes]
    tone = _DRIFT_TONES[drift.verdict]
    return {"drift": drift, "tone": tone, "words": drift_wording, "mixes": mixes}


def _plotted(mix: Mix) -> list[MixShare]:
    """From the largest rise to the largest fall."""
    shown = sorted(mix.shares[:_DRIFT_PAGE_ROWS], key=lambda share: share.reference - share.window)
    if rest := mix.shares[_DRIFT_PAGE_ROWS:]:
        sums = sum(share.reference for share in rest), sum(share.window for share in rest)
        shown.append(MixShare(f"({len(rest):,} smaller ones)", *sums))
    return shown
