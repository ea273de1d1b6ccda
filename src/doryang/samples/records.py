"""Questions that the application answered in production, and their scores."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from doryang.records.cases import Case
from doryang.records.runs import Fingerprint, MetricInfo
from doryang.records.scores import Score
from doryang.records.verdicts import Verdicts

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


HOUR = 3600
DAY = 86_400
ALL = ""
"""The dimension, and its one segment, under which every exchange is counted."""
ALL_TRAFFIC = (ALL, ALL)


def sample_weight(probability: float, chance: float) -> float:
    """From its probability of being kept, and its chance of then being scored."""
    return 1 / (probability * (chance or 1))


class ScoredSample(Struct, frozen=True):
    key: int
    sample: Sample
    scores: dict[str, Score]
    """Empty until it is scored."""
    verdicts: dict[str, Verdicts]
    """By judge, then by aspect."""
    rulers: dict[str, int] = {}
    """The key of each score's ruler."""
    chance: float = 1.0
    """That it had of being scored: under 1 where the budget was short, and 0 if passed over."""

    @property
    def weight(self) -> float:
        """How many exchanges its scores stand for."""
        return sample_weight(self.sample.probability, self.chance)


class Setup(Struct, frozen=True, kw_only=True):
    """How the newest samples were scored."""

    fingerprint: Fingerprint
    metrics: tuple[MetricInfo, ...]
    rulers: dict[str, int]
    """The key of each metric's ruler."""
    caveats: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()


class Total(Struct, frozen=True, gc=False):
    """One metric's scores in one segment, by one ruler, over an hour or a day (UTC)."""

    metric: str
    dimension: str
    """Empty, like `segment`, for all traffic."""
    segment: str
    start: float
    """In seconds since the epoch."""
    ruler: int
    scored: int
    not_applicable: int
    app_failed: int
    judge_failed: int
    sum: float
    squares: float
    weight: float
    """The sum of the scored samples' weights."""
    weighted_sum: float
    weighted_squares: float
    squared_weights: float

    @property
    def mean(self) -> float | None:
        """An estimate of the mean over all traffic, sampled or not."""
        return self.weighted_sum / self.weight if self.scored else None


def weighted_moments(totals: Sequence[Total]) -> tuple[float, float]:
    """The mean and the variance of the scores in these totals, which must hold some."""
    weight = sum(total.weight for total in totals)
    mean = sum(total.weighted_sum for total in totals) / weight
    return mean, max(sum(total.weighted_squares for total in totals) / weight - mean**2, 0)


class Spending(Struct, frozen=True):
    """What judging took in one day (UTC)."""

    samples: int = 0
    dollars: float = 0.0
    passed_over: int = 0
    """Samples that the budget did not reach."""


class Trouble(Struct, frozen=True):
    """Why samples are not being scored."""

    message: str
    since: datetime
    last: datetime
    budget_spent: bool = False
