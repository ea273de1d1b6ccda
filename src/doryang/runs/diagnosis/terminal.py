"""A run's causes in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.render import wording
from doryang.render.terminal_parts import WORST, plain, table
from doryang.runs.diagnosis.causes import CAUSES, also
from doryang.runs.diagnosis.records import CauseCost
from doryang.runs.results import Results
from doryang.runs.terminal import cause_table, heading

_MOST_SEGMENTS = 20
_CAUSES_A_SEGMENT = 3


def diagnosis_view(run: Results) -> RenderableType:
    diagnosis = run.diagnosis
    parts: list[RenderableType] = [heading(run.record, run.weighted), ""]
    if diagnosis.causes:
        parts.append(cause_table(diagnosis))
        parts.append(Text("Score lost: from a perfect 1, as the mean over all metrics.", "dim"))
    else:
        parts.append("No case scores badly.")
    for cost in diagnosis.causes:
        parts += ["", Text(CAUSES[cost.cause].title, "bold")]
        parts += [Padding(line, (0, 0, 0, 2), expand=False) for line in _explained(run, cost)]
    if diagnosis.segments:
        parts += ["", *_segments(run)]
    if missing := run.failures.get("judge_failed"):
        count = wording.counted(len(missing.cases), "case")
        parts += ["", Text(f"Judgements are missing for {count}, which may hide causes.", "yellow")]
    return Group(*parts)


def _explained(run: Results, cost: CauseCost) -> Iterator[RenderableType]:
    yield Text.assemble(("Try: ", "green"), CAUSES[cost.cause].advice)
    for example in cost.examples:
        result = run.case(example.id)
        question = plain(f" {result.case.question or ''}", limit=90)
        yield Text.assemble("• ", plain(result.id, WORST), question)
        found = run.diagnose(result) or example
        evidence = plain(f"{found.evidence} {also(found.further)}".rstrip(), "dim", 600)
        yield Padding(evidence, (0, 0, 0, 2), expand=False)


def _segments(run: Results) -> Iterator[RenderableType]:
    segments = run.diagnosis.segments
    listing = table("", "Bad", "Cause", "Cases", "Score lost", "Example", title=f"By {run.by}")
    for label, costs in list(segments.items())[:_MOST_SEGMENTS]:
        lead: Sequence[Text | str] = (
            plain(label, "bold", 40),
            f"{sum(cost.cases for cost in costs):,}/{len(run.groups[label]):,}",
        )
        for cost in costs[:_CAUSES_A_SEGMENT]:
            figures = f"{cost.cases:,}", wording.number(cost.lost)
            example = plain(cost.examples[0].id, limit=40)
            listing.add_row(*lead, CAUSES[cost.cause].title, *figures, example)
            lead = ("", "")
    yield listing
    if len(segments) > _MOST_SEGMENTS or max(map(len, segments.values())) > _CAUSES_A_SEGMENT:
        yield Text("These are the costliest; --json has all.", "dim")
