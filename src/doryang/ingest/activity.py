"""What has come in today, and how scoring keeps up with it."""

from collections import Counter

from msgspec import Struct

from doryang.ingest.store import traffic_counts
from doryang.samples import (
    ALL,
    DAY,
    Period,
    Spending,
    Trouble,
    backlog,
    count_between,
    daily_totals,
    oldest_time,
    scoring_trouble,
    spending_on,
)
from doryang.store import Database


class Activity(Struct, frozen=True, kw_only=True):
    started: bool
    """Whether any traffic is known, of today or before."""
    by_day: Counter[float]
    seen: int
    kept: int
    waiting: int
    spent: Spending
    judge_failed: int
    trouble: Trouble | None


def activity_on(database: Database, day: Period, since: float) -> Activity:
    """`by_day` starts at `since`."""
    by_day = Counter[float]()
    for count in traffic_counts(database, since, ALL):
        by_day[count.hour // DAY * DAY] += count.exchanges
    start, end = day.bounds()
    totals = daily_totals(database, start, until=end, dimension=ALL)
    return Activity(
        started=bool(by_day) or oldest_time(database) is not None,
        by_day=by_day,
        seen=by_day[day.since],
        kept=count_between(database, day.since, day.until),
        waiting=backlog(database),
        spent=spending_on(database, start),
        judge_failed=sum(total.judge_failed for total in totals),
        trouble=scoring_trouble(database),
    )
