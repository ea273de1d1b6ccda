"""Erase a user's samples, change the redaction key, and plan how much traffic to sample."""

import re
from collections.abc import Sequence
from datetime import timedelta
from math import inf

from doryang.ingest.masking import key_mark
from doryang.ingest.planning import (
    Plan,
    Planner,
    expected_cost,
    expected_levels,
    expected_traffic,
)
from doryang.ingest.retention import Forgotten, forget
from doryang.metrics import refuse_percentiles
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.runs import wait_for
from doryang.samples import record_key_use

_DAYS_IN = {"m": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7}


def forget_user(
    user: str | Sequence[str], *, config: Location | None = None, store: Location | None = None
) -> Forgotten:
    """Erase a user's samples and every copy of them in the store, as `doryang forget` does.

    `user` is one or more ids, as the application sends them. It needs the server's redaction key.
    If the key has changed, call it once with each key: it erases what it finds, and then raises
    `StoreError` for as long as samples from the time of another key are stored.

    Your files, the runs of a case set and other stores are not changed; the result names those that
    are known to hold the user's text. The user's later traffic is sampled as before.

    A SQLite store is then rewritten, which needs free space of twice its size. On a large store the
    server answers 503 meanwhile, so give several users at once.
    """
    return forget(Project.open(config, store), [user] if isinstance(user, str) else user)


def adopt_key(*, config: Location | None = None, store: Location | None = None) -> None:
    """Make this host's redaction key the one that every server on the store must have."""
    project = Project.open(config, store)
    record_key_use(project.existing_database(), key_mark(project), adopt=True)


def plan_sampling(
    drop: float = 0.05,
    within: str | timedelta = "1d",
    *,
    metric: str | None = None,
    queries_per_day: float | None = None,
    share: float | None = None,
    mean: float | None = None,
    cost_per_sample: float | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Plan:
    """Find the sampling rate, and its cost, that notices a drop in time, as `doryang plan` does.

    `drop` is by how much the mean of `metric` gets worse, and `within` is a time such as "12h" or
    "2d". `metric` defaults to the first under [production], or faithfulness. `queries_per_day`,
    the usual `mean` and `cost_per_sample` (dollars) default to the last two weeks in the store.
    `share` is the share of traffic of one segment to plan for, in place of the stored segments.

    The plan is for one look at the end of the period, with 5% false alarms and 80% power.
    """
    project = Project.open(config, store)
    settings = project.settings.production
    info = project.metrics([metric or (settings.metrics or ("faithfulness",))[0]])[0].info
    refuse_percentiles([info], "plan")
    low, high = info.bounds
    _check_range("--drop", drop, 0.0001, high - low)
    _check_range("--mean", mean, low, high)
    _check_range("--share", share, 1e-9, 1)
    _check_range("--queries-per-day", queries_per_day, 0.001, 1e12)
    _check_range("--cost-per-sample", cost_per_sample, 0, 1000)
    days = _as_days(within)

    database = project.open_database(create=False)
    notes: list[str] = []
    traffic = expected_traffic(database, queries_per_day, share, notes)
    levels = expected_levels(database, info, mean, drop, notes)
    if cost_per_sample is None:
        cost_per_sample = wait_for(expected_cost(project, database))
    if cost_per_sample is None:
        notes.append("A model's price is unknown. Set its price, or give --cost-per-sample.")
    planner = Planner(
        settings=settings,
        metric=info,
        drop=drop,
        days=days,
        traffic=traffic,
        levels=levels,
        cost=cost_per_sample,
        boosted=share is None,
    )
    return planner.plan(notes)


def _check_range(option: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise InputError(f"{option} lies between {least:g} and {most:g}, and this is {value:g}.")


def _as_days(within: str | timedelta) -> float:
    if isinstance(within, timedelta):
        days = within / timedelta(days=1)
    else:
        found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mhdw])", within.strip().lower())
        days = float(found[1]) * _DAYS_IN[found[2]] if found else 0
    if not 0 < days < inf:
        raise InputError(f"--within is a time such as 30m, 12h, 2d or 1w, not '{within}'.")
    return days
