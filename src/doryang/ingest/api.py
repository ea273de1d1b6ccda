"""Plan how much traffic to sample, and delete a user's samples or a run."""

import re
from collections.abc import Sequence
from datetime import timedelta
from math import inf

from doryang.ingest import retention
from doryang.ingest.plan_records import Plan
from doryang.ingest.planning import Planner
from doryang.ingest.retention import DeletedRun, Forgotten, forget
from doryang.ingest.usual import Level, usual_cost, usual_levels, usual_traffic
from doryang.metrics import refuse_percentiles
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION
from doryang.runs import Run, find_run, wait_for
from doryang.samples import ALL_TRAFFIC, SEGMENT

_DAYS_IN = {"m": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7}
_ASSUMED_SHARE_OF_BEST = 0.85


def forget_user(
    user: str | Sequence[str], *, config: Location | None = None, store: Location | None = None
) -> Forgotten:
    """Erase a user's samples and every copy of them in the store, as `doryang forget` does.

    `user` is the id that the application sends. The store is rewritten once for all ids given.
    """
    return forget(Project.open(config, store), [user] if isinstance(user, str) else user)


def delete_run(
    run: str | Run,
    *,
    labels: bool = False,
    config: Location | None = None,
    store: Location | None = None,
) -> DeletedRun:
    """Delete a run with its cases, scores and review items, as `doryang delete` does.

    `run` is a run, its id or `latest`. It is refused if people have labelled answers that no other
    run or sample holds, unless `labels` allows those labels to be deleted too.
    """
    name = run if isinstance(run, str) else run.id
    if name == PRODUCTION:
        raise InputError(
            "The run production is the sampled traffic. `doryang forget` erases a user's samples, "
            "and retention_days under [production] the old ones."
        )
    if not name.strip():
        raise InputError("The run's id is empty. `doryang runs` lists the runs.")
    if isinstance(run, str):
        stored = find_run(Project.open(config, store).existing_database(), run, finished=False)
    else:
        stored = run.stored
    return retention.delete_run(stored, with_labels=labels)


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
    """The rate and cost of noticing that a mean got worse by `drop`, as `doryang plan` gives them.

    What is not given is taken from the last two weeks of stored traffic. `share` is that of one
    segment to plan for, in place of the stored segments.
    """
    project = Project.open(config, store)
    settings, notes = project.settings.production, []
    info = project.metrics([metric or (settings.metrics or ("faithfulness",))[0]])[0].info
    refuse_percentiles([info], "plan")
    low, high = info.bounds
    _check("--drop", drop, 0.0001, high - low)
    _check("--mean", mean, low, high)
    _check("--share", share, 1e-9, 1)
    _check("--queries-per-day", queries_per_day, 0.001, 1e12)
    _check("--cost-per-sample", cost_per_sample, 0, 1000)
    days = _days(within)

    database = project.open_database(create=False)
    traffic, measured_days = usual_traffic(database)
    if queries_per_day is None:
        if ALL_TRAFFIC not in traffic:
            raise InputError("The store holds no recent traffic. Give --queries-per-day.")
        queries_per_day = traffic[ALL_TRAFFIC]
        if measured_days < 1:
            notes.append("Traffic is extrapolated from less than a day. Try --queries-per-day.")
    if share is None:
        traffic = {
            group: size * queries_per_day / traffic[ALL_TRAFFIC] for group, size in traffic.items()
        }
    else:
        traffic = {(SEGMENT, f"{share * 100:g}% of traffic"): share * queries_per_day}

    levels = usual_levels(database, info.name) if mean is None else {}
    if ALL_TRAFFIC not in levels:
        if mean is None:
            best, worst = (high, low) if info.higher_is_better else (low, high)
            mean = worst + _ASSUMED_SHARE_OF_BEST * (best - worst)
            notes.append(f"Too few scores are stored, so the mean is taken as {mean:g} (--mean).")
        notes.append("Scores are taken to be all or nothing. Finer ones may need fewer samples.")
        levels = {ALL_TRAFFIC: Level(mean, (mean - low) * (high - mean))}
    if drop > (
        levels[ALL_TRAFFIC].mean - low if info.higher_is_better else high - levels[ALL_TRAFFIC].mean
    ):
        raise InputError(
            f"--mean is {levels[ALL_TRAFFIC].mean:.3g}, which cannot worsen by --drop {drop:g}."
        )

    if cost_per_sample is None:
        cost_per_sample = wait_for(usual_cost(project, database))
    if cost_per_sample is None:
        notes.append("A model's price is unknown. Set its price, or give --cost-per-sample.")
    planner = Planner(
        settings=settings,
        metric=info,
        drop=drop,
        days=days,
        traffic={**traffic, ALL_TRAFFIC: queries_per_day},
        levels=levels,
        cost=cost_per_sample,
        boosted=share is None,
    )
    return planner.plan(notes)


def _check(option: str, value: float | None, least: float, most: float) -> None:
    if value is not None and not least <= value <= most:
        raise InputError(f"{option} lies between {least:g} and {most:g}, and this is {value:g}.")


def _days(within: str | timedelta) -> float:
    if isinstance(within, timedelta):
        days = within / timedelta(days=1)
    else:
        found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mhdw])", within.strip().lower())
        days = float(found[1]) * _DAYS_IN[found[2]] if found else 0
    if not 0 < days < inf:
        raise InputError(f"--within is a time such as 30m, 12h, 2d or 1w, not '{within}'.")
    return days
