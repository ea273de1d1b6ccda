"""How a window of traffic differs from a reference."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from doryang.records.runs import Note


class Side(Struct, frozen=True, kw_only=True):
    source: str
    queries: float
    """How many independent queries it was counted as, which repeats and weights reduce."""
    first: datetime | None
    last: datetime | None


class Share(Struct, frozen=True):
    name: str
    reference: float
    window: float


class Mix(Struct, frozen=True, kw_only=True):
    """Both sides' shares of the topics, or of one column's values."""

    by: str
    clustered: bool
    """Whether the topics were found in the text rather than given."""
    drifted: bool
    broad: bool
    """Whether the mix as a whole moved, beyond chance and by enough."""
    kl: float
    """KL(window ‖ reference) in nats, with half a query added to every count."""
    chance_kl: float
    """The mean of `kl` where nothing has changed."""
    excess_kl: float
    """The divergence without what sampling adds. The floor for broad drift applies to it."""
    p_value: float
    """Of broad drift, allowing for every mix that was tested."""
    shares: list[Share]


class TopicChange(Struct, frozen=True, kw_only=True):
    """A topic, or a column's value, whose share at least doubled or halved."""

    topic: str
    by: str
    reference: float
    window: float
    new: bool
    """The reference has next to nothing of the kind."""
    repeated: bool
    """Most of it is one query, asked again and again."""
    p_value: float
    examples: list[str]
    """From the window; for a shrinking topic, from the reference."""


class Drift(Struct, frozen=True, kw_only=True):
    drifted: bool
    verdict: Literal["drifted", "steady", "too_few"]
    by: str
    """The mix that `kl` and `chance_kl` are of: the one that drifted most, else the topics."""
    kl: float
    chance_kl: float
    detectable: float
    """About the smallest share at which a distinct new topic would have been found."""
    growing: list[TopicChange]
    shrinking: list[TopicChange]
    mixes: list[Mix]
    reference: Side
    window: Side
    embedder: str | None
    notes: list[Note]

    @property
    def exit_status(self) -> int:
        return {"steady": 0, "drifted": 1, "too_few": 3}[self.verdict]
