"""The gate's rules, with the evidence for each."""

import datetime as dt
from typing import Literal

from msgspec import Struct

RuleKind = Literal["floor", "ceiling", "max_drop"]
RuleVerdict = Literal["sound", "too_tight", "decoration", "unproven"]
LooseningKind = Literal["rule", "level", "tolerance", "exclusion", "lost_record"]


class Rule(Struct, frozen=True, kw_only=True):
    """A bound on one metric's weighted mean over some segments together, or over all cases.

    A value exactly at the limit passes. `max_drop` bounds the move from the baseline's mean in
    the metric's worse direction.
    """

    metric: str
    kind: RuleKind
    limit: float
    segments: tuple[str, ...] = ()
    stated: bool = False
    """Whether a user stated it in the settings; otherwise it was proposed."""
    reason: str = ""
    """The user's reason, or the basis of the proposal."""
    anchor: float | None = None
    """For a `max_drop`, the best mean that a baseline has had under it."""

    @property
    def name(self) -> str:
        within = f" in {', '.join(self.segments)}" if self.segments else ""
        return f"{self.metric} {self.kind} {self.limit:g}{within}"


class MeasuredRule(Rule, frozen=True, kw_only=True):
    """A rule, with what healthy runs and planted defects do to the quantity that it gates."""

    values: tuple[float, ...]
    """One for each healthy run that has a value."""
    mean: float | None
    spread: float | None
    worst: float | None
    red_chance: float | None
    """The chance that another healthy run trips the rule."""
    more_runs: str
    """Whether more healthy runs could change the decision on this rule, and why."""

    verdict: RuleVerdict = "unproven"
    caught: tuple[str, ...] = ()
    """The defects that trip it."""
    missed: tuple[str, ...] = ()
    """The defects that it should see, and does not."""
    under_defects: dict[str, float] = {}
    """The gated quantity under each defect that was planted."""
    smallest_share: float | None = None
    """The smallest share of damaged cases that trips it."""


class Loosening(Struct, frozen=True, kw_only=True):
    """One way in which a baseline lets more through than the one before it."""

    kind: LooseningKind
    metric: str | None = None
    change: str
    """In words that follow "would", such as "take mrr out of the gate"."""
    was: Rule | None = None
    now: Rule | None = None
    reason: str
    date: dt.date


class Defect(Struct, frozen=True, kw_only=True):
    """A defect that was planted in stored answers."""

    name: str
    description: str
    damaged: int
    """How many cases it was planted in. None, where the cases lack what it damages."""
    caught_by: tuple[str, ...] = ()
    """Names of rules."""
    smallest_share: float | None = None
    """The smallest share of damaged cases that any rule catches."""
