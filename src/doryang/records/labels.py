"""Labels: people's ratings of answers."""

from datetime import datetime

from msgspec import Struct

from doryang.records.cases import Case
from doryang.records.hashes import value_hash


class Label(Struct, frozen=True, kw_only=True):
    """One reviewer's rating of one answer on one metric."""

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
    """The chance that the item had of being drawn. `None` if it was picked by hand."""
    draw: str | None = None
    """Names a random sample of a whole run, to which `probability` then refers."""
    population: str | None = None
    """A hash of all the answers that it was drawn from. `probability` holds only among these."""
    source: str | None = None
    """A hash of the file that it came in."""
    note: str | None = None
    queued: int | None = None
    """The key of its item in the review queue, from which its probability is brought up to date."""
    seen_judge: bool = False
    """Whether the reviewer had seen the judge's score."""


def item_hash(run: str, case: Case) -> str:
    """Names the exact answer that a label is about. It is the same in any run of that answer."""
    if not case.has_output:
        # Imported scores may come without the text, and then only their run tells answers apart.
        return "i" + value_hash([run, case.id])
    chunks = [chunk.text for chunk in case.contexts or ()] or case.retrieved_ids
    shown = [case.id, case.question, case.history, case.answer, chunks, case.reference]
    # The letter keeps spreadsheets from reading a hash such as 12e345678901 as a number.
    return "i" + value_hash(shown)
