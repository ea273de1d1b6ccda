"""Whether people's labels still vouch for the judge."""

from datetime import UTC, datetime, timedelta

from doryang.actions import CheckResult, open_metrics
from doryang.project import Project
from doryang.records.calibrations import CalibrationStatus
from doryang.records.runs import PRODUCTION, RunRecord
from doryang.runs import calibration_status, stored_runs
from doryang.samples import current_setup
from doryang.store import Database

_RUNS_SEARCHED = 50
_GONE_AFTER = timedelta(7)
"""One run with fewer metrics does not mean that the others were given up."""


def judged_runs(database: Database) -> list[RunRecord]:
    """Production as it is scored now, then the newest run that a judge scored."""
    records = (stored.record for stored in stored_runs(database, _RUNS_SEARCHED))
    judged = [r for r in records if r.finished and any(metric.judged for metric in r.metrics)]
    if (setup := current_setup(database)) is None:
        return judged[:1]
    production = RunRecord(
        id=PRODUCTION,
        kind="production",
        source=PRODUCTION,
        started=datetime.now(UTC),
        size=0,
        fingerprint=setup.fingerprint,
        metrics=setup.metrics,
    )
    return [production, *judged[:1]]


def judged_metrics(database: Database) -> dict[str, tuple[RunRecord, CalibrationStatus]]:
    """Each metric's standing, in the first of those runs that has it."""
    found: dict[str, tuple[RunRecord, CalibrationStatus]] = {}
    for record in judged_runs(database):
        for metric, standing in calibration_status(record, database).items():
            found.setdefault(metric, (record, standing))
    return found


def is_doubted(standing: CalibrationStatus) -> bool:
    """An estimate under its bar is reason to investigate, even while more labels are needed."""
    lapsed = standing.state in ("due", "void")
    return lapsed or standing.verdict == "untrusted" or standing.shortfall is not None


def described(standing: CalibrationStatus) -> str:
    under = standing.shortfall and f", and agreement is {standing.shortfall:.2f} under its bar"
    return f"{standing.reason}{under or ''}"


def calibration_results(project: Project, now: datetime) -> list[CheckResult]:
    """Only trust or disuse ends an episode, so an estimate that hovers around its bar is one."""
    judged = judged_metrics(project.database)
    return _given_up(project, open_metrics(project, "calibration") - judged.keys(), now) + [
        CheckResult(
            failing=is_doubted(standing),
            message=f"The judge of {metric}: {described(standing)}.",
            metric=metric,
            size=standing.shortfall,
            remedy=f"doryang calibrate --run {record.id}"
            if standing.shortfall
            else f"doryang sheet {record.id} --to labels.csv --metrics {metric}",
        )
        for metric, (record, standing) in judged.items()
        if is_doubted(standing) or standing.trusted or standing.state == "uncalibrated"
    ]


def _given_up(project: Project, metrics: set[str], now: datetime) -> list[CheckResult]:
    if not metrics:
        return []
    records = (stored.record for stored in stored_runs(project.database, _RUNS_SEARCHED))
    lately = {m.name for r in records if now - r.started < _GONE_AFTER for m in r.metrics}
    return [
        CheckResult(failing=False, message=f"{metric} is no longer judged.", metric=metric)
        for metric in sorted(metrics - lately)
    ]
