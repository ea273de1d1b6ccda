"""The sampling rate, and its cost, that it takes to notice a drop in time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, floor, log10

from msgspec.structs import replace

from doryang.ingest.plan_records import Need, Plan
from doryang.ingest.rates import Rates
from doryang.ingest.usual import Group, Level
from doryang.records.runs import MetricInfo
from doryang.records.settings import ProductionSettings
from doryang.samples import ALL_TRAFFIC
from doryang.stats import FALSE_ALARMS, POWER, scores_needed

_HALVINGS = 30


@dataclass(frozen=True, kw_only=True)
class Planner:
    settings: ProductionSettings
    metric: MetricInfo
    drop: float
    days: float
    traffic: Mapping[Group, float]
    """Queries a day."""
    levels: Mapping[Group, Level]
    """A group that has none of its own is taken to be like all traffic."""
    cost: float | None
    boosted: bool
    """Whether all segments are known, so that the higher rates of the rare ones are too."""

    def plan(self, notes: list[str]) -> Plan:
        groups = sorted(self.traffic, key=lambda group: (group[0], -self.traffic[group]))
        needs = tuple(map(self._need, groups))
        dearest = max(needs, key=lambda need: need.setting or 0)
        return Plan(
            metric=self.metric.name,
            drop=self.drop,
            within_days=self.days,
            power=POWER,
            false_alarms=FALSE_ALARMS,
            dollars_per_sample=self.cost,
            feasible=all(need.rate for need in needs if need.samples),
            setting=dearest.setting,
            samples_per_day=dearest.samples_per_day,
            dollars_per_day=dearest.dollars_per_day,
            needs=needs,
            notes=(*notes, *self._beyond_budget(dearest)),
        )

    def _need(self, group: Group) -> Need:
        level, queries = self.levels.get(group, self.levels[ALL_TRAFFIC]), self.traffic[group]
        need = Need(
            dimension=group[0],
            segment=group[1],
            queries_per_day=queries,
            mean=level.mean,
            samples=None,
        )
        low, high = self.metric.bounds
        room = level.mean - low if self.metric.higher_is_better else high - level.mean
        if self.drop > room:
            return need
        scale = high - low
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

    def _setting_for(self, group: Group, rate: float) -> float:
        if group == ALL_TRAFFIC or not self.boosted:
            return rate
        short, enough = 0.0, rate
        for _ in range(_HALVINGS):
            middle = (short + enough) / 2
            if self._rates(middle).probability(dict([group])) >= rate:
                enough = middle
            else:
                short = middle
        return enough

    def _kept_a_day(self, setting: float) -> float:
        """At most, as a query that is rare in two dimensions is counted twice."""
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

    def _beyond_budget(self, need: Need) -> list[str]:
        limits = {
            "daily_budget": (need.dollars_per_day, self.settings.daily_budget),
            "daily_samples": (need.samples_per_day, self.settings.daily_samples),
        }
        return [
            f"That is more than {name} = {limit:g} allows. Raise it under [production]."
            for name, (wanted, limit) in limits.items()
            if wanted and limit is not None and wanted > limit
        ]


def _rounded_up(share: float) -> float:
    """To two significant digits."""
    digits = 1 - floor(log10(share))
    return min(round(ceil(round(share * 10.0**digits, 9)) / 10.0**digits, digits), 1.0)
