"""Samples, their scores and totals, and the periods over which pages show them."""

from collections.abc import Sequence
from datetime import UTC, datetime

import msgspec
from msgspec import Struct, field

from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import Fingerprint, MetricInfo
from doryang.records.scores import Score
from doryang.records.verdicts import Verdicts

HOUR = 3600
DAY = 86_400

SEGMENT = "segment"
"""The dimension whose values are the cases' `segment`."""
ALL = ""
"""The dimension, and its one segment, under which every exchange is counted."""
ALL_TRAFFIC = (ALL, ALL)

RECENT_PERIODS = {"24h": (HOUR, 24), "7d": (DAY, 7), "30d": (DAY, 30), "90d": (DAY, 90)}
"""The step and number of steps of each named period. It ends with the current hour or day."""
_FORMATS = {DAY: "%Y-%m-%d", HOUR: "%Y-%m-%dT%H"}


class Exchange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One question and its answer, as they came in. The case's id is the trace's or posted id."""

    case: Case
    user: str | None = None
    aliases: tuple[str, ...] = ()
    """Further ids of the user, to be masked in the texts. They are never stored."""
    version: str | None = None
    """The application's version."""
    segments: dict[str, str] = {}
    """Its segment in each dimension, such as query type or customer tier."""


class Sample(Exchange, frozen=True, kw_only=True, omit_defaults=True):
    """An exchange as it is stored: redacted, with a time, and with a pseudonym for its user."""

    probability: float
    """The probability that it had of being kept."""


decode_sample = msgspec.json.Decoder(Sample).decode


def seconds_of(sample: Sample) -> float:
    if sample.case.time is None:
        raise ValueError(f"Sample {sample.case.id} has no time.")
    return sample.case.time.timestamp()


def segments_of(sample: Sample) -> dict[str, str]:
    """The sample's segment in each dimension, including the case's own `segment`."""
    own = sample.case.segment
    return {**sample.segments, SEGMENT: own} if own else sample.segments


def segment_rows(key: int, sample: Sample) -> list[tuple[str, str, float, int]]:
    """The sample's rows in the table `sample_segments`."""
    time = seconds_of(sample)
    return [(dimension, name, time, key) for dimension, name in segments_of(sample).items()]


class ScoredSample(Struct, frozen=True):
    key: int
    sample: Sample
    scores: dict[str, Score]
    """Empty until it is scored."""
    verdicts: dict[str, Verdicts]
    """By judge, then by aspect."""
    scorers: dict[str, int] = {}
    """The key of each score's scorer, by metric."""
    chance: float = 1.0
    """Its chance of being scored: under 1 where the budget was short, and 0 if passed over."""

    @property
    def weight(self) -> float:
        """How many exchanges its scores stand for."""
        return sample_weight(self.sample.probability, self.chance)


def sample_weight(probability: float, chance: float) -> float:
    """How many exchanges a sample stands for, from its chances of being kept and then scored."""
    return 1 / (probability * (chance or 1))


class Total(Struct, frozen=True, gc=False):
    """The sums of one metric's scores in one segment, by one scorer, over an hour or a day."""

    metric: str
    dimension: str
    """Empty, like `segment`, for all traffic."""
    segment: str
    start: float
    """In seconds since the epoch."""
    scorer: int = field(name="ruler")
    """The scorer's key. Totals of different scorers must not be added up."""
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


class ScoringSetup(Struct, frozen=True, kw_only=True):
    """How the newest samples were scored."""

    fingerprint: Fingerprint
    metrics: tuple[MetricInfo, ...]
    scorers: dict[str, int] = field(name="rulers")
    """The key of each metric's scorer."""
    caveats: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()


class Spending(Struct, frozen=True):
    """What was scored and spent in one day."""

    samples: int = 0
    dollars: float = 0.0
    passed_over: int = 0
    """Samples that the budget did not reach."""


class ScoringFailure(Struct, frozen=True):
    """Why samples are not being scored."""

    message: str
    since: datetime
    last: datetime
    budget_spent: bool = False


class ReportPeriod(Struct, frozen=True):
    """A span of time, cut into `steps` of `step` seconds."""

    name: str
    since: float
    step: int
    steps: int

    @property
    def until(self) -> float:
        return self.since + self.step * self.steps

    def bounds(self) -> tuple[datetime, datetime]:
        return utc_time(self.since), utc_time(self.until)

    def starts(self) -> list[float]:
        return [self.since + self.step * place for place in range(self.steps)]

    def step_name(self, start: float) -> str:
        """The name, as `read_period` takes it, of the hour or day that starts then."""
        return utc_time(start).strftime(_FORMATS[self.step])


def read_period(name: str, now: float) -> ReportPeriod:
    """The period with this name: one of `RECENT_PERIODS`, a day, or an hour."""
    if name in RECENT_PERIODS:
        step, steps = RECENT_PERIODS[name]
        return ReportPeriod(name, (now // step - steps + 1) * step, step, steps)
    length = HOUR if "T" in name else DAY
    try:
        start = datetime.strptime(name, _FORMATS[length]).replace(tzinfo=UTC)
    except ValueError:
        raise InputError(
            f"period: '{name[:40]}' is none of {', '.join(RECENT_PERIODS)}, "
            "a day such as 2026-03-31, "
            "or an hour such as 2026-03-31T09."
        ) from None
    if not 1970 <= start.year <= 2999:
        raise InputError(f"period: the year must be from 1970 to 2999, not {start.year}.")
    return ReportPeriod(name, start.timestamp(), HOUR, length // HOUR)


def day_of(time: float) -> ReportPeriod:
    return read_period(utc_time(time).strftime(_FORMATS[DAY]), time)


def utc_time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
