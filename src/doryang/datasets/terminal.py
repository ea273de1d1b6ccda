"""A new set of cases, and how far one is labelled, in the terminal."""

import shlex

from rich.console import RenderableType

from doryang.datasets.records import Built, Labelling
from doryang.records.runs import Note
from doryang.render.terminal_parts import note_line, paragraphs, plain, table
from doryang.render.wording import counted

_STRATA_SHOWN = 40


def built_view(built: Built) -> RenderableType:
    traffic = built.traffic
    period = ""
    if traffic.first and traffic.last:
        period = f", {traffic.first.date()} to {traffic.last.date()}"
    heading = [
        plain(
            f"Wrote {counted(built.cases, 'case')} to {built.path}, {built.smoke} as smoke.", "bold"
        ),
        plain(
            f"Queries in {traffic.source}: {traffic.queries:,.0f}{period}; "
            f"{traffic.distinct:,} different."
        ),
    ]
    strata = table(plain(" / ".join(built.by)), "Traffic", "Cases", "Of the set")
    for column in strata.columns[1:]:
        column.justify = "right"
    for stratum in sorted(traffic.strata, key=lambda each: -each.cases)[:_STRATA_SHOWN]:
        strata.add_row(
            plain(stratum.name),
            f"{stratum.share:.1%}",
            f"{stratum.cases:,}",
            f"{stratum.cases / built.cases:.1%}",
        )
    if (more := len(traffic.strata) - _STRATA_SHOWN) > 0:
        strata.add_row(f"and {more:,} more")
    warning = (
        f"Both {built.path} and {built.manifest} (a sample of {built.snapshot:,} queries) hold "
        "users' text. Redaction can miss names and addresses: read them before you commit."
    )
    return paragraphs(
        heading,
        [strata],
        (note_line(Note(note)) for note in (*built.notes, warning)),
        [plain("Next: doryang run · doryang cases label", "dim")],
    )


def labelling_view(found: Labelling, *, named: bool) -> RenderableType:
    """`named` says whether the next command must name the set, as this one did."""
    command = f"doryang cases label {shlex.quote(found.path)}" if named else "doryang cases label"
    heading = [
        plain(
            f"{found.labelled:,} of {counted(found.cases, 'case')} in {found.path} have gold. "
            f"They hold {found.share:.0%} of the weight.",
            "bold",
        )
    ]
    if found.changed:
        heading.insert(0, plain(f"Labelled {counted(len(found.changed), 'case')}."))
    listing = table("Case", "Segment", "Weight", "Needs", "Chunks", "Question")
    listing.columns[0].no_wrap = True
    for item in found.next:
        listing.add_row(
            plain(item.case.id, limit=24),
            plain(item.case.segment or "", limit=24),
            f"{item.share:.1%}",
            "both" if len(item.needs) > 1 else item.needs[0],
            str(len(item.candidates) or ""),
            plain(item.case.question or "", limit=120),
        )
    advice = []
    if found.sheet:
        advice = [
            f"Wrote {found.sheet}. Put yes under `relevant` beside each chunk that answers the "
            "question, and the right answer under `reference`. Then:",
            f"{command} --from {shlex.quote(found.sheet)}",
        ]
    elif found.next:
        advice = [f"For a sheet to fill in: {command} --to gold.xlsx"]
    return paragraphs(
        heading,
        [listing] if found.next else [],
        (note_line(Note(note)) for note in found.notes),
        map(plain, advice),
    )
