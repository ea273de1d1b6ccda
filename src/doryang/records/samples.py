"""Questions that the application answered in production."""

from msgspec import Struct

from doryang.records.cases import Case

SEGMENT = "segment"
"""The dimension whose values are the cases' `segment`."""


class Exchange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One question and its answer. The case's id is the trace's or the event's."""

    case: Case
    user: str | None = None
    aliases: tuple[str, ...] = ()
    """Further ids of the user, to be taken out of the texts. They are never stored."""
    version: str | None = None
    """Of the application."""
    segments: dict[str, str] = {}
    """Its segment in each dimension, such as query type or customer tier."""


class Sample(Exchange, frozen=True, kw_only=True, omit_defaults=True):
    """An exchange as it is stored: redacted, with a time, and with a pseudonym for its user."""

    probability: float
    """That it had of being kept."""
