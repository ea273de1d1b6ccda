"""A case set with its manifest, and the result of each command."""

import datetime as dt
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from doryang.records.cases import Case, Chunk
from doryang.records.runs import Note, Usage
from doryang.records.scores import Change

FORMAT = 1
"""Of the manifest. A newer one is refused."""
TOPIC = "topic"
"""In `Recipe.by`, the topics found by clustering, unless the log has such a column."""
PROVENANCE = ("origin", "date", "reason", "asked", "split")
"""The columns of a drawn case: the log's name, the day on which it was added, why it was drawn,
how often it was asked (near-duplicates included), and `smoke` or `full`."""


def was_drawn(case: Case) -> bool:
    """Whether the case was drawn from a log, rather than written by hand or generated."""
    return {"origin", "reason", "asked"} <= case.metadata.keys()


# The case set and its manifest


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
    """By stratum: the factor by which its share of the cases exceeds its share of traffic."""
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


class TrafficSnapshot(Struct, frozen=True):
    """A redacted random sample of the traffic."""

    size: float
    """Its effective size, in independent queries."""
    queries: tuple[SnapshotQuery, ...]


class RetiredCase(Struct, frozen=True):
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
    """How a case set was made and changed. It is stored beside the cases."""

    format: int = FORMAT
    built: dt.date | None = None
    refreshed: dt.date | None = None
    recipe: Recipe | None = None
    traffic: TrafficSummary | None = None
    history: tuple[Revision, ...] = ()
    """Oldest first. Its length is the set's version."""
    retired: tuple[RetiredCase, ...] = ()
    snapshot: TrafficSnapshot | None = None


class CaseSet(Struct, frozen=True):
    cases: tuple[Case, ...]
    manifest: Manifest = Manifest()
    """Empty for a file made by hand."""
    columns: dict[str, str] = {}
    """Field to header, where the file has headers of its own."""


# Building and labelling


class BuildResult(Struct, frozen=True, kw_only=True):
    """What `build_cases` wrote."""

    path: str
    manifest: str
    cases: int
    smoke: int
    by: tuple[str, ...]
    traffic: TrafficSummary
    snapshot: int
    """How many different queries the manifest holds."""
    notes: tuple[str, ...]


class CaseToLabel(Struct, frozen=True, kw_only=True):
    case: Case
    needs: tuple[str, ...]
    """`relevant_ids`, `reference` or both."""
    share: float
    """Of the set's weight."""
    candidates: tuple[Chunk, ...] = ()
    """What the application last retrieved for it."""


class LabellingProgress(Struct, frozen=True, kw_only=True):
    """How far a set is labelled, and what to label next."""

    path: str
    cases: int
    labelled: int
    """Cases with gold chunks, a reference or both."""
    share: float
    """The share of the set's weight that those cases hold."""
    next: tuple[CaseToLabel, ...] = ()
    changed: tuple[str, ...] = ()
    """The cases that a sheet has just changed."""
    sheet: str | None = None
    notes: tuple[str, ...] = ()


# Generating

ModelChoice = str | Mapping[str, Any] | None
"""A model, a judge's name, or a `[[judges]]` table."""
TRIES_PER_CASE = 3
"""How many questions may be written for each case that is wanted."""
SINGLE, MULTI, UNANSWERABLE = "single-chunk", "multi-chunk", "unanswerable"
REJECTION_REASONS = {
    "declined": "the model found no such question in the chunks",
    "personal_data": "it holds or needs personal data",
    "wrong_language": "it is not in the language of its chunks",
    "not_standalone": "it makes no sense without the chunks at hand",
    "duplicate": "an earlier question asks the same",
    "unsupported": "its chunks do not support its reference",
    "not_answered": "its chunks or its reference do not answer it",
    "one_chunk_suffices": "one chunk answers a multi-chunk question",
    "ambiguous": "another chunk answers it differently",
    "answerable": "the corpus answers an unanswerable question",
    "call_failed": "a model or judge gave no usable reply",
}


class Rejection(Struct, frozen=True):
    kind: str
    reason: str
    """A key of `REJECTION_REASONS`."""
    detail: str = ""
    """The redacted question, or why the call failed."""


class KindCount(Struct, frozen=True):
    kind: str
    wanted: int
    written: int


class GenerationResult(Struct, frozen=True, kw_only=True):
    """What `generate_cases` wrote, and which questions it rejected."""

    path: str | None
    """`None` where no question passed, so that nothing was written."""
    model: str
    cases: int
    shortfall: int
    kinds: tuple[KindCount, ...]
    chunks: int
    gold_chunks: int
    """How many different chunks are gold for some case."""
    chunks_file: str | None
    """The chunks that a folder was cut into."""
    rejected: dict[str, int]
    """By reason, commonest first."""
    rejections: tuple[Rejection, ...]
    usage: tuple[Usage, ...]
    notes: tuple[str, ...]

    @property
    def exit_status(self) -> int:
        return 1 if self.shortfall else 0


# Drift


class DriftSide(Struct, frozen=True, kw_only=True):
    source: str
    queries: float
    """How many independent queries it was counted as, which repeats and weights reduce."""
    first: dt.datetime | None
    last: dt.datetime | None


class MixShare(Struct, frozen=True):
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
    """The divergence without what sampling adds. Broad drift needs at least 0.05."""
    p_value: float
    """Of broad drift, allowing for every mix that was tested."""
    shares: list[MixShare]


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
    """How a window of traffic differs from the reference log."""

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
    """At most 20 of each for a mix. Shrinking is reported, but is not drift by itself."""
    mixes: list[Mix]
    reference: DriftSide
    window: DriftSide
    embedder: str | None
    notes: list[Note]

    @property
    def exit_status(self) -> int:
        return {"steady": 0, "drifted": 1, "too_few": 3}[self.verdict]


# Checking and reweighting


class TrafficGroup(Struct, frozen=True, kw_only=True):
    """One topic, or one value of a column, in a set and in traffic."""

    name: str
    cases: int
    set_share: float
    """Of the cases' weight."""
    traffic_share: float
    examples: tuple[str, ...] = ()
    """Its commonest queries, where it has no case."""


class Reweighted(Struct, frozen=True, kw_only=True):
    """A comparison in which each group of cases counts as much as it does in traffic."""

    source: str
    queries: int
    by: str | None
    """The shared column; `None` for topics found in the text."""
    groups: tuple[TrafficGroup, ...]
    uncovered: float
    """The share of traffic in groups without a case."""
    metrics: dict[str, Change]
    covered: dict[str, float]
    """By metric, the share of traffic in groups with a case that both runs scored."""
    reversed: tuple[str, ...]
    """Metrics whose change has the other sign after reweighting."""


class SetCheck(Struct, frozen=True, omit_defaults=True):
    name: Literal["overdue", "drift", "strata", "size", "failures", "production"]
    outcome: Literal["passed", "warning", "not_checked"]
    message: str
    command: str | None = None
    """The command that fixes a warning, or that gives the check what it needs."""
    figures: dict[str, dict[str, float]] = {}
    """By metric or stratum."""


class SetChecks(Struct, frozen=True, kw_only=True):
    """The checks of `check_cases`, by outcome."""

    path: str
    cases: int
    run: str | None
    """The run whose scores were used."""
    warnings: tuple[SetCheck, ...]
    not_checked: tuple[SetCheck, ...]
    passed: tuple[SetCheck, ...]

    @property
    def exit_status(self) -> int:
        return 1 if self.warnings else 0


# Refreshing


class ListedCase(Struct, frozen=True):
    """A case that a refresh adds, retires, spares or sends for new labels, and why."""

    id: str
    question: str | None
    segment: str | None
    reason: str


class StratumChange(Struct, frozen=True, kw_only=True):
    name: str
    new: bool
    cases_before: int
    cases_after: int
    share_before: float
    share_after: float
    """Both are shares of the set's weight."""


class RefreshResult(Struct, frozen=True, kw_only=True):
    """The changes that `refresh_cases` proposes, or has applied."""

    path: str
    applied: bool = False
    cases_before: int
    cases_after: int
    added: tuple[ListedCase, ...] = ()
    retired: tuple[ListedCase, ...] = ()
    spared: tuple[ListedCase, ...] = ()
    """Nobody asks these any more, but they are hand-written or a stated minimum needs them."""
    relabel: tuple[ListedCase, ...] = ()
    strata: tuple[StratumChange, ...] = ()
    needs_baseline: bool
    """Whether cases or weights changed, so that the gate's rules lag behind the set."""
    notes: tuple[str, ...] = ()
