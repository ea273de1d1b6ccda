"""A set of cases drawn from traffic, and the manifest that stands beside it."""

import datetime as dt

from msgspec import Struct

from doryang.records.cases import Case, Chunk

FORMAT = 1
TOPIC = "topic"
"""In `Recipe.by`, the topics found by clustering, unless the log has such a column."""
PROVENANCE = ("origin", "date", "reason", "asked", "split")
"""The columns that say why a case is in the set."""


def was_drawn(case: Case) -> bool:
    """From a log, rather than written by hand."""
    return {"origin", "reason", "asked"} <= case.metadata.keys()


class Recipe(Struct, frozen=True, kw_only=True):
    """How a set is drawn, so that a refresh can repeat it."""

    size: int = 200
    by: tuple[str, ...] = ()
    """The stratifying columns. Empty: the log's segments, or else topics."""
    clustered: bool = False
    """Whether `TOPIC` in `by` was found by clustering. Set by the build."""
    minimums: dict[str, float] = {}
    """By stratum: a number of cases, or below 1 a share of the set."""
    risks: dict[str, float] = {}
    """By stratum: how many times its share of traffic it counts when cases are handed out."""
    seed: int = 0
    columns: dict[str, str] = {}
    """Field to header, in the log."""
    without: tuple[str, ...] = ()
    """Columns of the log that are to stay out of both files."""


class Stratum(Struct, frozen=True):
    name: str
    queries: float
    share: float
    """Of traffic."""
    cases: int


class TrafficSummary(Struct, frozen=True, kw_only=True):
    """The traffic that a set was last drawn from."""

    source: str
    queries: float
    distinct: int
    """After near-duplicates are merged."""
    blank: int = 0
    since: dt.datetime | None = None
    first: dt.datetime | None = None
    last: dt.datetime | None = None
    strata: tuple[Stratum, ...] = ()
    columns: dict[str, dict[str, float]] = {}
    """For each categorical column, the queries with each value."""


class SnapshotQuery(Struct, frozen=True, omit_defaults=True):
    question: str
    segment: str
    """Its stratum, as the cases name it."""
    count: float = 1
    columns: dict[str, str] = {}


class Snapshot(Struct, frozen=True):
    """A redacted random sample of the traffic."""

    size: float
    """How many independent queries its shares are as certain as."""
    queries: tuple[SnapshotQuery, ...]


class Retired(Struct, frozen=True):
    date: dt.date
    reason: str
    case: Case


class Revision(Struct, frozen=True, omit_defaults=True):
    date: dt.date
    action: str
    """`build`, `generate`, `label`, `redact`, `refresh` or `review`."""
    summary: str
    cases: tuple[str, ...] = ()
    unbiased: bool = False
    """Of a refresh: its weights are those of a random sample, so the next one may keep them."""


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    built: dt.date | None = None
    refreshed: dt.date | None = None
    recipe: Recipe | None = None
    traffic: TrafficSummary | None = None
    history: tuple[Revision, ...] = ()
    """Oldest first. Its length is the set's version."""
    retired: tuple[Retired, ...] = ()
    snapshot: Snapshot | None = None


class CaseSet(Struct, frozen=True):
    cases: tuple[Case, ...]
    manifest: Manifest = Manifest()
    """Empty for a file made by hand."""
    columns: dict[str, str] = {}
    """Field to header, where the file has headers of its own."""


class Built(Struct, frozen=True, kw_only=True):
    path: str
    manifest: str
    cases: int
    smoke: int
    by: tuple[str, ...]
    traffic: TrafficSummary
    snapshot: int
    """How many different queries the manifest holds."""
    notes: tuple[str, ...]


class ToLabel(Struct, frozen=True, kw_only=True):
    case: Case
    needs: tuple[str, ...]
    """`relevant_ids`, `reference` or both."""
    share: float
    """Of the set's weight."""
    candidates: tuple[Chunk, ...] = ()
    """What the application last retrieved for it."""


class Labelling(Struct, frozen=True, kw_only=True):
    """How far a set is labelled, and what to label next."""

    path: str
    cases: int
    labelled: int
    """Cases with gold chunks, a reference or both."""
    share: float
    """Of the set's weight, which those cases hold."""
    next: tuple[ToLabel, ...] = ()
    changed: tuple[str, ...] = ()
    """The cases that a sheet has just changed."""
    sheet: str | None = None
    notes: tuple[str, ...] = ()
