"""What it takes to notice a drop in production."""

from msgspec import Struct


class Need(Struct, frozen=True, kw_only=True):
    """Of one segment, or of all traffic, which has the empty dimension and segment."""

    dimension: str
    segment: str
    queries_per_day: float
    mean: float
    samples: int | None
    """To score within the time. `None` where the mean cannot get worse by so much."""
    rate: float | None = None
    """The share of these queries to keep. `None`, like what follows, where no rate suffices."""
    setting: float | None = None
    """The lowest `sample` that keeps that share, given that rare segments get more."""
    samples_per_day: float | None = None
    """From all traffic, at that setting."""
    dollars_per_day: float | None = None
    """Also `None` where the price is unknown."""
    shortest_days: float | None = None
    """The time that it takes with every query scored."""


class Plan(Struct, frozen=True, kw_only=True):
    metric: str
    drop: float
    within_days: float
    power: float
    false_alarms: float
    dollars_per_sample: float | None
    feasible: bool
    """Whether some rate suffices for every need."""
    setting: float | None
    """The lowest `sample` that meets every need that can be met."""
    samples_per_day: float | None
    dollars_per_day: float | None
    needs: tuple[Need, ...]
    notes: tuple[str, ...]
