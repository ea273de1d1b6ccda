"""The sampling rate, and its cost, that it takes to notice a drop in time.

The plan is for one look at the end of the period, against a usual mean that is known: a one-sided
test with 5% false alarms, which notices the drop 80% of the time. Looking continually, or at many
segments, with as few false alarms takes more samples. The drop is assumed to come from answers
that fall to the worst score.
"""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil, floor, log10

from msgspec import Struct
from msgspec.structs import replace

from doryang.ingest.sampling import Rates
from doryang.ingest.scoring import TYPICAL_CASE, production_metrics
from doryang.ingest.store import traffic_counts
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo
from doryang.records.settings import ProductionSettings
from doryang.runs import Evaluation, JudgeSet
from doryang.samples import (
    ALL_TRAFFIC,
    DAY,
    HOUR,
    SEGMENT,
    Total,
    current_setup,
    daily_totals,
    spending_on,
    weighted_moments,
)
from doryang.stats import FALSE_ALARMS, FEWEST_SCORES, POWER, scores_needed
from doryang.store import Database

_Group = tuple[str, str]
"""A dimension and one of its segments."""

_RECENT_DAYS = 14
_ASSUMED_SHARE_OF_BEST = 0.85
"""The mean that is assumed, as a share of the metric's range, when too few scores are stored."""
_BISECTION_STEPS = 30


class SegmentNeed(Struct, frozen=True, kw_only=True):
    """What one segment needs. All traffic has the empty dimension and segment."""

    dimension: str
    segment: str
    queries_per_day: float
    mean: float
    samples: int | None
    """How many to score within the time. `None` if the mean cannot get worse by so much."""
    rate: float | None = None
    """The share of these queries to keep. If no rate suffices, it and the next three are `None`."""
    setting: float | None = None
    """The lowest `sample` that keeps that share, given that rare segments get more."""
    samples_per_day: float | None = None
    """From all traffic, at that setting."""
    dollars_per_day: float | None = None
    """Also `None` where the price is unknown."""
    shortest_days: float | None = None
    """The time that it takes with every query scored."""


class Plan(Struct, frozen=True, kw_only=True):
    """The result of `plan_sampling`: the setting to use, and what each segment needs."""

    metric: str
    drop: float
    within_days: float
    power: float
    """How often the drop is noticed."""
    false_alarms: float
    """How often one look finds a drop that is not there."""
    dollars_per_sample: float | None
    feasible: bool
    """Whether some rate suffices for every need."""
    setting: float | None
    """The lowest `sample` that meets every need that can be met."""
    samples_per_day: float | None
    dollars_per_day: float | None
    needs: tuple[SegmentNeed, ...]
    notes: tuple[str, ...]


class UsualLevel(Struct, frozen=True):
    mean: float
    variance: float
    scored_share: float = 1.0
    """The share of the samples that get a value."""


@dataclass(frozen=True, kw_only=True)
class Planner:
    settings: ProductionSettings
    metric: MetricInfo
    drop: float
    days: float
    traffic: Mapping[_Group, float]
    """Queries a day."""
    levels: Mapping[_Group, UsualLevel]
    """A group that has none is assumed to be like all traffic."""
    cost: float | None
    """Dollars a sample."""
    boosted: bool
    """Whether all segments are known, so that the higher rates of the rare ones are too."""

    def plan(self, notes: list[str]) -> Plan:
        groups = sorted(self.traffic, key=lambda group: (group[0], -self.traffic[group]))
        needs = tuple(map(self._need, groups))
        highest = max(needs, key=lambda need: need.setting or 0)
        return Plan(
            metric=self.metric.name,
            drop=self.drop,
            within_days=self.days,
            power=POWER,
            false_alarms=FALSE_ALARMS,
            dollars_per_sample=self.cost,
            feasible=all(need.rate for need in needs if need.samples),
            setting=highest.setting,
            samples_per_day=highest.samples_per_day,
            dollars_per_day=highest.dollars_per_day,
            needs=needs,
            notes=(*notes, *self._beyond_budget(highest)),
        )

    def _need(self, group: _Group) -> SegmentNeed:
        level, queries = self.levels.get(group, self.levels[ALL_TRAFFIC]), self.traffic[group]
        need = SegmentNeed(
            dimension=group[0],
            segment=group[1],
            queries_per_day=queries,
            mean=level.mean,
            samples=None,
        )
        room = _room_to_worsen(self.metric, level.mean)
        if self.drop > room:
            return need
        scale = self.metric.bounds[1] - self.metric.bounds[0]
        scores = scores_needed(room / scale, level.variance / scale**2, self.drop / scale)
        samples = ceil(scores / level.scored_share)
        need = replace(need, samples=samples, shortest_days=samples / queries)
        if (rate := samples / (queries * self.days)) > 1:
            return need
        setting = _rounded_up(self._setting_for(group, rate))
        kept = self._kept_a_day(setting)
        dollars = None if self.cost is None else kept * self.cost
        return replace(
            need, rate=rate, setting=setting, samples_per_day=kept, dollars_per_day=dollars
        )

    def _setting_for(self, group: _Group, rate: float) -> float:
        """The lowest `sample` setting that keeps this share of the group, found by bisection."""
        if group == ALL_TRAFFIC or not self.boosted:
            return rate
        short, enough = 0.0, rate
        for _ in range(_BISECTION_STEPS):
            middle = (short + enough) / 2
            if self._rates(middle).probability(dict([group])) >= rate:
                enough = middle
            else:
                short = middle
        return enough

    def _kept_a_day(self, setting: float) -> float:
        """An upper bound, as a query that is rare in two dimensions is counted twice."""
        rates, everything = self._rates(setting), self.traffic[ALL_TRAFFIC]
        extra = sum(
            queries * (rates.probability(dict([group])) - setting)
            for group, queries in self.traffic.items()
            if self.boosted and group != ALL_TRAFFIC
        )
        return min(everything * setting + extra, everything)

    def _rates(self, setting: float) -> Rates:
        sizes: dict[str, Counter[str]] = {}
        for (dimension, segment), queries in self.traffic.items():
            sizes.setdefault(dimension, Counter())[segment] = ceil(queries)
        return Rates(setting, self.settings.max_segments, sizes)

    def _beyond_budget(self, need: SegmentNeed) -> list[str]:
        limits = {
            "daily_budget": (need.dollars_per_day, self.settings.daily_budget),
            "daily_samples": (need.samples_per_day, self.settings.daily_samples),
        }
        return [
            f"That is more than {name} = {limit:g} allows. Raise it under [production]."
            for name, (wanted, limit) in limits.items()
            if wanted and limit is not None and wanted > limit
        ]


def expected_traffic(
    database: Database, queries_per_day: float | None, share: float | None, notes: list[str]
) -> dict[_Group, float]:
    """Queries a day in each group, as given or as recently stored. Adds caveats to `notes`."""
    recent, days = _recent_traffic(database)
    if queries_per_day is None:
        if ALL_TRAFFIC not in recent:
            raise InputError("The store holds no recent traffic. Give --queries-per-day.")
        queries_per_day = recent[ALL_TRAFFIC]
        if days < 1:
            notes.append("Traffic is extrapolated from less than a day. Try --queries-per-day.")
    if share is None:
        groups = {
            group: size * queries_per_day / recent[ALL_TRAFFIC] for group, size in recent.items()
        }
    else:
        groups = {(SEGMENT, f"{share * 100:g}% of traffic"): share * queries_per_day}
    return groups | {ALL_TRAFFIC: queries_per_day}


def expected_levels(
    database: Database, metric: MetricInfo, mean: float | None, drop: float, notes: list[str]
) -> dict[_Group, UsualLevel]:
    """The usual level of each group, as given or as recently stored. Adds caveats to `notes`."""
    levels = _recent_levels(database, metric.name) if mean is None else {}
    if ALL_TRAFFIC not in levels:
        low, high = metric.bounds
        if mean is None:
            best, worst = (high, low) if metric.higher_is_better else (low, high)
            mean = worst + _ASSUMED_SHARE_OF_BEST * (best - worst)
            notes.append(f"Too few scores are stored, so the mean is taken as {mean:g} (--mean).")
        notes.append("Scores are taken to be all or nothing. Finer ones may need fewer samples.")
        levels = {ALL_TRAFFIC: UsualLevel(mean, (mean - low) * (high - mean))}
    overall = levels[ALL_TRAFFIC].mean
    if drop > _room_to_worsen(metric, overall):
        raise InputError(f"--mean is {overall:.3g}, which cannot worsen by --drop {drop:g}.")
    return levels


async def expected_cost(project: Project, database: Database) -> float | None:
    """Dollars a sample: as recently spent, or else as estimated for a typical one."""
    days = [
        spending_on(database, datetime.now(UTC) - timedelta(ago)) for ago in range(_RECENT_DAYS)
    ]
    dollars, samples = sum(day.dollars for day in days), sum(day.samples for day in days)
    if dollars and samples >= FEWEST_SCORES:
        return dollars / samples
    return await _estimated_cost(project.with_settings(cache=False, budget=None))


def _recent_traffic(database: Database) -> tuple[dict[_Group, float], float]:
    """Queries a day in each group, and the number of days that this was measured over."""
    now = time.time()
    counts = traffic_counts(database, now - _RECENT_DAYS * DAY)
    seen: Counter[_Group] = Counter()
    for count in counts:
        seen[count.dimension, count.segment] += count.exchanges
    days = max(now - counts[0].hour, HOUR) / DAY if counts else 0.0
    return {group: size / days for group, size in seen.most_common() if size}, days


def _recent_levels(database: Database, metric: str) -> dict[_Group, UsualLevel]:
    """The levels by the current scorer, of the groups that have enough scores."""
    setup = current_setup(database)
    groups: dict[_Group, list[Total]] = {}
    for total in daily_totals(database, datetime.now(UTC) - timedelta(_RECENT_DAYS), metric=metric):
        if setup and total.scorer == setup.scorers.get(metric):
            groups.setdefault((total.dimension, total.segment), []).append(total)
    levels = {}
    for group, totals in groups.items():
        if (scored := sum(t.scored for t in totals)) >= FEWEST_SCORES:
            others = sum(t.not_applicable + t.app_failed + t.judge_failed for t in totals)
            levels[group] = UsualLevel(*weighted_moments(totals), scored / (scored + others))
    return levels


async def _estimated_cost(project: Project) -> float | None:
    judge_set = JudgeSet(project, dry_run=True)
    try:
        metrics = production_metrics(project, judge_set)
        evaluation = Evaluation(project=project, judge_set=judge_set, metrics=metrics)
        usage = await evaluation.estimate([TYPICAL_CASE], "a typical sample")
    finally:
        await judge_set.aclose()
    prices = [each.dollars for each in usage]
    return None if None in prices else sum(filter(None, prices), 0.0)


def _room_to_worsen(metric: MetricInfo, mean: float) -> float:
    low, high = metric.bounds
    return mean - low if metric.higher_is_better else high - mean


def _rounded_up(share: float) -> float:
    """To two significant digits."""
    digits = 1 - floor(log10(share))
    return min(round(ceil(round(share * 10.0**digits, 9)) / 10.0**digits, digits), 1.0)
