"""Is the set representative and fresh?"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from doryang.actions import open_events
from doryang.datasets import WINDOW_DAYS, CaseSet, Drift, check_age, drift_check, stored_drift
from doryang.health.checks.sets import REFRESH, current_set, drift_watch, set_changed
from doryang.health.records import Evidence
from doryang.project import Project
from doryang.records.cases import Case, stated_or_usual_weights
from doryang.samples import current_setup
from doryang.store import Database

_MOST_SYNTHETIC = 0.1
"""Of the weight of a set drawn from traffic, where such cases stand for queries really asked."""


def examine(project: Project, database: Database) -> Iterator[Evidence]:
    log = "production" if current_setup(database) else "LOG"
    refresh = REFRESH.replace("production", log)
    if (case_set := current_set(project)) is None:
        yield Evidence("no", "There is no set of cases.", (f"doryang cases build {log}",))
        return
    drift = _recent_drift(project, database)
    yield _origin(case_set, drift, refresh)
    age = check_age(case_set, project.settings.refresh, datetime.now(UTC).date(), refresh)
    if age.outcome == "passed":
        yield Evidence("yes", age.message)
    else:
        yield Evidence("no" if age.outcome == "warning" else "unknown", age.message, (refresh,))
    yield from _drift(project, database, drift, refresh)


def _origin(case_set: CaseSet, drift: Drift | None, refresh: str) -> Evidence:
    cases, traffic = case_set.cases, case_set.manifest.traffic
    weights = stated_or_usual_weights(cases)
    synthetic = [weights[at] for at, case in enumerate(cases) if _is_synthetic(case)]
    if synthetic and (not traffic or sum(synthetic) > _MOST_SYNTHETIC * sum(weights)):
        message = (
            f"{len(synthetic):,} of {len(cases):,} cases are synthetic, so the set is not yet "
            "representative."
        )
        return Evidence("no", message, (f"{refresh} --redraw --retire-hand-written",))
    if traffic:
        return Evidence("yes", f"{len(cases):,} cases stand for {traffic.queries:,.0f} queries.")
    message = f"Its {len(cases):,} cases were not drawn from traffic."
    if drift and not drift.drifted:
        return Evidence("yes", message.replace("traffic.", "traffic, but are like it."))
    return Evidence("unknown", message, (refresh,))


def _drift(
    project: Project, database: Database, drift: Drift | None, refresh: str
) -> Iterator[Evidence]:
    with database.transaction() as connection:
        episodes = open_events(connection, "drift").values()
    watch = drift_watch(database)
    if drift is None:
        if watch and watch.set_changed == set_changed(project):
            yield from (Evidence("no", event.message, (refresh,)) for event in episodes)
    elif not drift.drifted:
        yield Evidence("yes", drift_check(drift, refresh).message)
    elif episodes:
        yield Evidence("no", drift_check(drift, refresh).message, (refresh,))
    else:
        message = "The last check found drift, which is not yet confirmed."
        yield Evidence("unknown", message, ("doryang cases check --traffic production",))


def _recent_drift(project: Project, database: Database) -> Drift | None:
    """Of the set as it is now."""
    check = stored_drift(database)
    since = max(set_changed(project), datetime.now(UTC) - timedelta(WINDOW_DAYS))
    if check and check.time > since and check.drift and check.drift.verdict != "too_few":
        return check.drift
    return None


def _is_synthetic(case: Case) -> bool:
    """A file's column is metadata, and so is an object that the file itself calls that."""
    places = case.metadata, case.metadata.get("metadata")
    return any(isinstance(p, dict) and str(p.get("synthetic")).lower() == "true" for p in places)
