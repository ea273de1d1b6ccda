"""What keeping a set of cases true to traffic finds and proposes."""

from typing import Literal

from msgspec import Struct

from doryang.records.scores import Change


class Group(Struct, frozen=True, kw_only=True):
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
    groups: tuple[Group, ...]
    uncovered: float
    """The share of traffic in groups without a case."""
    metrics: dict[str, Change]
    covered: dict[str, float]
    """By metric, the share of traffic in groups with a case that both runs scored."""
    reversed: tuple[str, ...]
    """Metrics whose change has the other sign after reweighting."""


CheckName = Literal["overdue", "drift", "strata", "size", "failures", "production"]


class Check(Struct, frozen=True, omit_defaults=True):
    name: CheckName
    outcome: Literal["passed", "warning", "not_checked"]
    message: str
    command: str | None = None
    """What mends a warning, or lets the check be made."""
    figures: dict[str, dict[str, float]] = {}
    """By metric or stratum."""


class Checkup(Struct, frozen=True, kw_only=True):
    path: str
    cases: int
    run: str | None
    """The run whose scores were used."""
    warnings: tuple[Check, ...]
    not_checked: tuple[Check, ...]
    passed: tuple[Check, ...]

    @property
    def exit_status(self) -> int:
        return 1 if self.warnings else 0


class Named(Struct, frozen=True):
    """A case that a refresh concerns, and why."""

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


class Refresh(Struct, frozen=True, kw_only=True):
    path: str
    applied: bool = False
    cases_before: int
    cases_after: int
    added: tuple[Named, ...] = ()
    retired: tuple[Named, ...] = ()
    spared: tuple[Named, ...] = ()
    """Nobody asks these any more, but they are hand-written or a stated minimum needs them."""
    relabel: tuple[Named, ...] = ()
    strata: tuple[StratumChange, ...] = ()
    needs_baseline: bool
    """Whether the gate's baseline no longer describes the cases."""
    notes: tuple[str, ...] = ()
