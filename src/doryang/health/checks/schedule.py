"""When each check runs."""

from datetime import UTC, datetime

from doryang.actions import Check, record_results
from doryang.health.checks import judges, reviews, sets
from doryang.monitor import read_state, save_state
from doryang.project import Project
from doryang.records.settings import EventKind

_EVERY_SECONDS = 60
_LAST = "scheduled checks"
# Drift comes last, as it may take seconds.
_CHECKS: dict[EventKind, Check] = {
    "stale_set": sets.age_results,
    "calibration": judges.calibration_results,
    "flagged": reviews.flag_results,
    "drift": sets.drift_results,
}


def run_due_checks(project: Project, now: datetime | None = None) -> None:
    """Cheap to call often. A check that fails holds up no other; its error is raised at the end."""
    database, now = project.database, now or datetime.now(UTC)
    with database.try_lock("checks") as held:
        if not held:
            return
        with database.exclusive("alerts") as connection:
            last = read_state(connection, _LAST, datetime)
            if last and abs((now - last).total_seconds()) < _EVERY_SECONDS:
                return
            save_state(connection, _LAST, now)
        errors = []
        for kind, check in _CHECKS.items():
            try:
                record_results(project, kind, check(project, now), now)
            except Exception as error:
                errors.append(error)
    if errors:
        raise errors[0]
