"""The review queue in the terminal."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from doryang.render.terminal_parts import paragraphs, plain
from doryang.review.records import Flagged, Progress

_SHOWN = 20


def progress_view(progress: Progress) -> RenderableType:
    if not progress.queued:
        return Text("Nothing is queued. `doryang review add RUN` queues answers of a run.")
    total = (
        f"{progress.waiting:,} waiting, {progress.flagged:,} flagged, "
        f"{progress.promoted:,} sent to the evaluation set."
    )
    return paragraphs(
        (
            Text(f"{each.run}: {each.labelled:,} of {each.queued:,} labelled")
            for each in progress.runs
        ),
        (plain(f"{name} labelled {count:,}") for name, count in progress.reviewers.items()),
        [Text(total)],
    )


def flagged_view(found: Sequence[Flagged], written: Path | None) -> RenderableType:
    closing = f"Flagged: {len(found):,}."
    if written:
        closing += f" Wrote them to {written}."
    elif found[_SHOWN:]:
        closing += f" These are the newest {_SHOWN}; --to FILE writes all."
    blocks = (
        [
            plain(f"{each.case.id} in {each.run}, {each.time:%Y-%m-%d}"),
            plain(each.case.question or "", limit=200),
            plain(f"{each.reviewer}: {each.note or 'no note'}", limit=400),
        ]
        for each in found[:_SHOWN]
    )
    return paragraphs(*blocks, [Text(closing)])
