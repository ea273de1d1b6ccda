"""Checks of the case set: where its cases came from, its age, and its drift from live traffic."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from doryang.actions import open_events
from doryang.datasets import (
    DRIFT_WINDOW_DAYS,
    CaseSet,
    Drift,
    check_age,
    drift_as_check,
    manifest_path,
    measure_production_drift,
    read_set,
    stored_drift,
)
from doryang.health.records import Answer, Evidence, HealthContext
from doryang.monitor import read_state, save_state
from doryang.project import Project
from doryang.records.cases import Case, stated_or_usual_weights
from doryang.samples import current_setup
from doryang.store import Database

_REFRESH = "doryang cases refresh production --apply"
_NO_SET = Evidence("yes", "There is no longer a set of cases.")
"""Removing the case set resolves its events."""
_ANSWERS: dict[str, Answer] = {"passed": "yes", "warning": "no", "not_checked": "unknown"}
"""The outcomes of `doryang cases check` as answers."""
_MOST_SYNTHETIC = 0.1
"""The share of the weight that synthetic cases may hold in a set that was drawn from traffic."""
_DRIFT_STATE = "drift check"
_DRIFT_EVERY, _DRIFT_RETRY = timedelta(days=1), timedelta(hours=1)
_SURE = 0.003
"""A p-value beyond every permutation. Daily tests at the usual level would raise false alarms."""


class _LastDriftCheck(Struct, frozen=True):
    checked: datetime
    set_changed: datetime
    decided: bool
    suspected: datetime | None = None
    """Since when every check has found drift."""


def is_representative(context: HealthContext) -> Iterator[Evidence]:
    """Yes if the set was drawn from traffic or measured to be like it, and is not overdue."""
    log = "production" if current_setup(context.database) else "LOG"
    refresh = _REFRESH.replace("production", log)
    if (case_set := current_set(context.project)) is None:
        yield Evidence("no", "There is no set of cases.", (f"doryang cases build {log}",))
        return
    drift = _recent_drift(context)
    yield _origin(case_set, drift, refresh)
    yield _age(context, case_set, refresh)
    yield from _known_drift(context, drift, refresh)


def is_fresh(context: HealthContext) -> Iterator[Evidence]:
    """Scheduled. No if the set is past its `refresh` date."""
    if (case_set := current_set(context.project)) is None:
        yield _NO_SET
        return
    age = _age(context, case_set, _REFRESH)
    # An undated set in place of an overdue one must resolve the event too.
    answer: Answer = "no" if age.answer == "no" else "yes"
    yield Evidence(answer, f"{context.project.set_file.name}: {age.message}", age.commands)


def has_not_drifted(context: HealthContext) -> Iterator[Evidence]:
    """Scheduled. Measures drift once a day, and whenever the set changes.

    Drift counts if it is beyond doubt, or if every check finds it until all samples are new.
    """
    project, database, now = context.project, context.database, context.now
    if project.settings.cases is None or not project.set_file.is_file():
        yield _NO_SET
        return
    changed, last = _changed_at(project), _last_drift_check(project, database)
    if last and now - last.checked < (_DRIFT_EVERY if last.decided else _DRIFT_RETRY):
        return
    started = datetime.now(UTC)
    measure_production_drift(project)
    measured = stored_drift(database)
    if measured is None or measured.time < started:
        return  # Another process is measuring.
    drift = measured.drift if measured.drift and measured.drift.verdict != "too_few" else None
    suspected = ((last and last.suspected) or now) if drift and drift.drifted else None
    with database.transaction() as connection:
        this = _LastDriftCheck(now, changed, drift is not None, suspected)
        save_state(connection, _DRIFT_STATE, this)
    if drift is None:
        return
    if not suspected or _beyond_doubt(drift) or now - suspected >= timedelta(DRIFT_WINDOW_DAYS):
        # The names of topics are words of samples, which an event would keep after their deletion.
        yield replace(_drift(replace(drift, growing=[]), _REFRESH), size=drift.kl)


def current_set(project: Project) -> CaseSet | None:
    """The project's case set, if it has one. It is read again only when it has changed."""
    if not project.set_file.is_file():
        return None
    files = (project.set_file, manifest_path(project.set_file))
    version = tuple((s.st_mtime_ns, s.st_size) for s in (f.stat() for f in files if f.exists()))
    return _read(project.set_file, tuple(project.columns().items()), version)


@lru_cache(maxsize=1)
def _read(path: Path, columns: tuple[tuple[str, str], ...], _version: object) -> CaseSet:
    return read_set(path, dict(columns))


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
    not_drawn = f"Its {len(cases):,} cases were not drawn from traffic"
    if drift and not drift.drifted:
        return Evidence("yes", f"{not_drawn}, but are like it.")
    return Evidence("unknown", f"{not_drawn}.", (refresh,))


def _is_synthetic(case: Case) -> bool:
    """`synthetic` may be a column of the file, or a key in a column called `metadata`."""
    places = case.metadata, case.metadata.get("metadata")
    return any(isinstance(p, dict) and str(p.get("synthetic")).lower() == "true" for p in places)


def _age(context: HealthContext, case_set: CaseSet, refresh: str) -> Evidence:
    age = check_age(case_set, context.project.settings.refresh, context.now.date(), refresh)
    return _as_evidence(age.outcome, age.message, age.command)


def _drift(drift: Drift, refresh: str) -> Evidence:
    checked = drift_as_check(drift, refresh)
    return _as_evidence(checked.outcome, checked.message, checked.command)


def _as_evidence(outcome: str, message: str, command: str | None) -> Evidence:
    return Evidence(_ANSWERS[outcome], message, (command,) if command else ())


def _known_drift(context: HealthContext, drift: Drift | None, refresh: str) -> Iterator[Evidence]:
    """From the stored measurement. Drift is a "no" only once the scheduled check confirms it."""
    with context.database.transaction() as connection:
        confirmed = open_events(connection, "drift").values()
    if drift is None:
        if _last_drift_check(context.project, context.database):
            yield from (Evidence("no", event.message, (refresh,)) for event in confirmed)
    elif confirmed or not drift.drifted:
        yield _drift(drift, refresh)
    else:
        message = "The last check found drift, which is not yet confirmed."
        yield Evidence("unknown", message, ("doryang cases check --traffic production",))


def _recent_drift(context: HealthContext) -> Drift | None:
    """The stored measurement, if it is decided, recent, and of the set as it is now."""
    measured = stored_drift(context.database)
    since = max(_changed_at(context.project), context.now - timedelta(DRIFT_WINDOW_DAYS))
    drift = measured.drift if measured and measured.time > since else None
    return drift if drift and drift.verdict != "too_few" else None


def _last_drift_check(project: Project, database: Database) -> _LastDriftCheck | None:
    """None if the set has changed since."""
    with database.transaction() as connection:
        last = read_state(connection, _DRIFT_STATE, _LastDriftCheck)
    return last if last and last.set_changed == _changed_at(project) else None


def _changed_at(project: Project) -> datetime:
    return datetime.fromtimestamp(project.set_file.stat().st_mtime, UTC)


def _beyond_doubt(drift: Drift) -> bool:
    changes = (change.p_value for change in (*drift.growing, *drift.shrinking))
    return min((*changes, *(mix.p_value for mix in drift.mixes if mix.broad)), default=1) <= _SURE
