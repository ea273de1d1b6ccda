"""The age of the set, and its drift from sampled traffic."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from doryang.actions import CheckResult
from doryang.datasets import (
    WINDOW_DAYS,
    CaseSet,
    Drift,
    check_age,
    drift_check,
    manifest_path,
    read_set,
    refresh_drift,
    stored_drift,
)
from doryang.monitor import read_state, save_state
from doryang.project import Project
from doryang.store import Database

REFRESH = "doryang cases refresh production --apply"

_NO_SET = CheckResult(failing=False, message="There is no longer a set of cases.")
_STATE = "drift check"
_DAY = timedelta(1)
_RETRY = timedelta(hours=1)
_SURE = 0.003
"""Beyond every reshuffle. At the usual level, a test made every day would pile up false alarms."""


class DriftWatch(Struct, frozen=True):
    checked: datetime
    set_changed: datetime
    decided: bool
    suspected: datetime | None = None
    """Since when every check has found drift."""


def current_set(project: Project) -> CaseSet | None:
    """`None` where there is none. It is read again only when it has changed."""
    if not project.set_file.is_file():
        return None
    files = (project.set_file, manifest_path(project.set_file))
    version = tuple((s.st_mtime_ns, s.st_size) for s in (f.stat() for f in files if f.exists()))
    return _read(project.set_file, tuple(project.columns().items()), version)


def set_changed(project: Project) -> datetime:
    return datetime.fromtimestamp(project.set_file.stat().st_mtime, UTC)


def drift_watch(database: Database) -> DriftWatch | None:
    with database.transaction() as connection:
        return read_state(connection, _STATE, DriftWatch)


def age_results(project: Project, now: datetime) -> list[CheckResult]:
    if (case_set := current_set(project)) is None:
        return [_NO_SET]
    age = check_age(case_set, project.settings.refresh, now.date(), REFRESH)
    message = f"{project.set_file.name}: {age.message}"
    return [CheckResult(failing=age.outcome == "warning", message=message, remedy=REFRESH)]


def drift_results(project: Project, now: datetime) -> list[CheckResult]:
    """Once a day. Drift counts when it is beyond doubt, or lasts into a window of new samples."""
    if project.settings.cases is None or not project.set_file.is_file():
        return [_NO_SET]
    changed, last = set_changed(project), drift_watch(project.database)
    if last and last.set_changed != changed:
        last = None
    if last and now - last.checked < (_DAY if last.decided else _RETRY):
        return []
    started = datetime.now(UTC)
    refresh_drift(project)
    measured = stored_drift(project.database)
    if measured is None or measured.time < started:
        return []  # Another process is measuring.
    drift = measured.drift if measured.drift and measured.drift.verdict != "too_few" else None
    suspected = ((last and last.suspected) or now) if drift and drift.drifted else None
    with project.database.transaction() as connection:
        save_state(connection, _STATE, DriftWatch(now, changed, drift is not None, suspected))
    if drift is None:
        return []
    if suspected and not _beyond_doubt(drift) and now - suspected < timedelta(WINDOW_DAYS):
        return []
    return [CheckResult(failing=drift.drifted, message=_told(drift), size=drift.kl, remedy=REFRESH)]


def _beyond_doubt(drift: Drift) -> bool:
    changes = (change.p_value for change in (*drift.growing, *drift.shrinking))
    return min((*changes, *(mix.p_value for mix in drift.mixes if mix.broad)), default=1) <= _SURE


def _told(drift: Drift) -> str:
    """Without the names of topics, which are words of samples that may have to be deleted."""
    return drift_check(replace(drift, growing=[]), REFRESH).message


@lru_cache(maxsize=1)
def _read(path: Path, columns: tuple[tuple[str, str], ...], _: object) -> CaseSet:
    return read_set(path, dict(columns))
