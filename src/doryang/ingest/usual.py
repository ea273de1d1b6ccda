"""What traffic, scores and costs have lately been, as a plan's starting point."""

import time
from collections import Counter
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from doryang.ingest.scoring import TYPICAL, production_metrics
from doryang.ingest.store import traffic_counts
from doryang.project import Project
from doryang.runs import Evaluation, JudgeSet
from doryang.samples import (
    DAY,
    HOUR,
    Total,
    current_setup,
    daily_totals,
    spending_on,
    weighted_moments,
)
from doryang.stats import FEWEST
from doryang.store import Database

Group = tuple[str, str]
"""A dimension and one of its segments."""

_DAYS = 14


class Level(Struct, frozen=True):
    mean: float
    variance: float
    scored_share: float = 1.0
    """Of the samples, those that get a value."""


def usual_traffic(database: Database) -> tuple[dict[Group, float], float]:
    """Queries a day, and the days that this was measured over."""
    now = time.time()
    counts = traffic_counts(database, now - _DAYS * DAY)
    seen: Counter[Group] = Counter()
    for count in counts:
        seen[count.dimension, count.segment] += count.exchanges
    days = max(now - counts[0].hour, HOUR) / DAY if counts else 0.0
    return {group: size / days for group, size in seen.most_common() if size}, days


def usual_levels(database: Database, metric: str) -> dict[Group, Level]:
    """By the present ruler, for the groups that have enough scores."""
    setup = current_setup(database)
    groups: dict[Group, list[Total]] = {}
    for total in daily_totals(database, datetime.now(UTC) - timedelta(_DAYS), metric=metric):
        if setup and total.ruler == setup.rulers.get(metric):
            groups.setdefault((total.dimension, total.segment), []).append(total)
    levels = {}
    for group, totals in groups.items():
        if (scored := sum(t.scored for t in totals)) >= FEWEST:
            others = sum(t.not_applicable + t.app_failed + t.judge_failed for t in totals)
            levels[group] = Level(*weighted_moments(totals), scored / (scored + others))
    return levels


async def usual_cost(project: Project, database: Database) -> float | None:
    """Dollars a sample: as lately spent, or else as estimated for a typical one."""
    days = [spending_on(database, datetime.now(UTC) - timedelta(ago)) for ago in range(_DAYS)]
    dollars, samples = sum(day.dollars for day in days), sum(day.samples for day in days)
    if dollars and samples >= FEWEST:
        return dollars / samples
    return await _estimate(project.with_settings(cache=False, budget=None))


async def _estimate(project: Project) -> float | None:
    judge_set = JudgeSet(project, dry_run=True)
    try:
        metrics = production_metrics(project, judge_set)
        evaluation = Evaluation(project=project, judge_set=judge_set, metrics=metrics)
        usage = await evaluation.estimate([TYPICAL], "a typical sample")
    finally:
        await judge_set.aclose()
    prices = [each.dollars for each in usage]
    return None if None in prices else sum(filter(None, prices), 0.0)
