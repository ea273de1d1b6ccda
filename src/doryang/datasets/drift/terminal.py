"""Drift in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from doryang.datasets import drift_wording as words
from doryang.datasets.drift.records import Drift, Mix, TopicChange
from doryang.render.terminal_parts import note_line, paragraphs, plain, table

_TONES = {"drifted": "red", "steady": "green", "too_few": "yellow"}
_CHANGES = 8
_ROWS = 8
_BAR = 14


def drift_view(drift: Drift) -> RenderableType:
    step = words.next_step(drift)
    return paragraphs(
        [
            Text(words.HEADLINES[drift.verdict], f"bold {_TONES[drift.verdict]}"),
            plain(words.conclusion(drift)),
            plain(f"Reference: {words.side(drift.reference)}", "dim"),
            plain(f"Window: {words.side(drift.window)}", "dim"),
        ],
        _changes(drift.growing, examples=3),
        _changes(drift.shrinking, examples=1),
        *(_mix(mix, drift) for mix in drift.mixes),
        map(note_line, drift.notes),
        [Text(f"Next: {step}", "dim")] if step else [],
    )


def _changes(changes: Sequence[TopicChange], examples: int) -> Iterator[Text]:
    for change in changes[:_CHANGES]:
        yield Text.assemble(
            (f"{words.kind(change).capitalize()}: ", "yellow"),
            plain(words.title(change), "bold", 60),
            f"  {words.movement(change)}",
        )
        for example in change.examples[:examples]:
            yield Text.assemble("  · ", plain(example, limit=104))
    if len(changes) > _CHANGES:
        yield Text(f"And {len(changes) - _CHANGES} more; see --html or --json.", "dim")


def _mix(mix: Mix, drift: Drift) -> Iterator[RenderableType]:
    yield Text.assemble(
        plain(f"By {words.subject(mix)}", "bold", 60),
        plain(f", {words.origin(mix, drift)}: {words.divergence(mix)}"),
    )
    moved = sorted(mix.shares, key=lambda share: -abs(share.window - share.reference))[:_ROWS]
    top = max(max(share.reference, share.window) for share in moved)
    hidden = len(mix.shares) > len(moved)
    rows = table(f"{len(moved)} of {len(mix.shares)}, by change" if hidden else "")
    rows.add_column("Reference")
    rows.add_column("Window")
    for share in moved:
        bars = (
            Text.assemble(f"{words.share(value):>6} ", ("▇" * round(_BAR * value / top), style))
            for value, style in ((share.reference, "dim"), (share.window, "blue"))
        )
        rows.add_row(plain(share.name, limit=44), *bars)
    yield rows
