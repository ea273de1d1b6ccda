"""Generated cases, and what was rejected on the way, in the terminal."""

from rich.console import RenderableType

from doryang.datasets.generating.records import REASONS, Generated
from doryang.records.runs import Note
from doryang.render.terminal_parts import note_line, paragraphs, plain, spent_lines, table
from doryang.render.wording import counted


def generated_view(made: Generated) -> RenderableType:
    outcome = "No question passed its checks, so nothing was written."
    if made.path:
        outcome = f"Wrote {counted(made.cases, 'synthetic case')} to {made.path}."
    heading = [
        plain(outcome, "bold"),
        plain(
            f"{made.gold_chunks:,} of {counted(made.chunks, 'chunk')} are gold. "
            f"Rejected: {counted(len(made.rejections), 'question')}."
        ),
    ]
    kinds = table("Kind", "Wanted", "Written")
    for each in made.kinds:
        kinds.add_row(each.kind, f"{each.wanted:,}", f"{each.written:,}")
    reasons = table("Rejected", "Because", "Such as")
    for reason, count in made.rejected.items():
        example = next(each.detail for each in made.rejections if each.reason == reason)
        reasons.add_row(f"{count:,}", REASONS[reason], plain(example, limit=100))
    return paragraphs(
        heading,
        [kinds],
        [reasons] if made.rejected else [],
        spent_lines(made.usage),
        (note_line(Note(note)) for note in made.notes),
    )
