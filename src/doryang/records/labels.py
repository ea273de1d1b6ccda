"""What people said about answers."""

from datetime import datetime

from msgspec import Struct


class Label(Struct, frozen=True, kw_only=True):
    """One reviewer's score of one answer on one metric."""

    item: str
    """A hash of what was shown: question, answer, chunks and reference."""
    case: str
    metric: str
    value: float
    """From 0 to 1, in the metric's own direction."""
    binary: bool
    """Whether it was given on a scale of two values."""
    reviewer: str | None = None
    time: datetime
    probability: float | None = None
    """That the item had of being picked for review. `None` for an item picked by hand."""
    draw: str | None = None
    """Names a random sample of a whole run, to which `probability` then refers."""
    population: str | None = None
    """A hash of all the answers that it was drawn from. Among others, it has no probability."""
    source: str | None = None
    """A hash of the file that it came in."""
    note: str | None = None
    queued: int | None = None
    """The key of its item in the review queue, which knows its probability as of today."""
    seen_judge: bool = False
    """Whether the reviewer had seen the judge's score."""
