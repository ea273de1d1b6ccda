"""Checks of the judges: whether people's labels agree with them, and what reviewers flag.

A metric's judge is the one that scores production, or else that of the newest run.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from doryang.actions import open_events
from doryang.health.records import Evidence, HealthContext
from doryang.health.scorer import changes_since
from doryang.records.calibrations import CalibrationStatus
from doryang.records.runs import PRODUCTION, RunRecord
from doryang.review import flag_counts
from doryang.runs import calibration_status, stored_runs
from doryang.samples import current_setup
from doryang.store import Database

_RUNS_SEARCHED = 50
_DROPPED_AFTER = timedelta(7)
"""One run with fewer metrics does not mean that the others were given up."""


_FLAG_WINDOW = timedelta(30)
_NEWEST_LABELS = 200
_LEAST_LABELS = 20
_LEAST_FLAGS = 5
_RESOLVED_AT = 0.75
"""As a share of the bar. Flags that hover around the bar then raise one event, not many."""


def is_calibrated(context: HealthContext) -> Iterator[Evidence]:
    """Yes if every judged metric is trusted and current, and the settings are unchanged."""
    project, found = context.project, _judged_metrics(context.database)
    if not found:
        yield Evidence("unknown", "No judge has scored anything here yet.", ("doryang run",))
    alike: dict[tuple[str, CalibrationStatus], list[str]] = {}
    for metric, (record, status) in found.items():
        alike.setdefault((record.id, status), []).append(metric)
    for record in {record.id: record for record, _ in found.values()}.values():
        if changes := changes_since(project, record.fingerprint):
            live = record.id == PRODUCTION
            scored = "samples were last scored" if live else f"run {record.id}"
            message = f"The settings have changed since {scored}: {changes}"
            yield Evidence("unknown", message, ("doryang serve" if live else "doryang run",))
    names = (f"labels-{number}.csv" if number > 1 else "labels.csv" for number in count(1))
    sheets = (name for name in names if not (project.root / name).exists())
    for (run, status), metrics in alike.items():
        yield _calibration_evidence(run, status, metrics, sheets)


def _calibration_evidence(
    run: str, status: CalibrationStatus, metrics: list[str], sheets: Iterator[str]
) -> Evidence:
    message = f"{', '.join(metrics)}: {_describe(status)}."
    if status.trusted and not _is_doubted(status):
        return Evidence("yes", message)
    if status.verdict == "untrusted":
        advice = "See why, change the judge, and score the same answers again."
        commands = (f"doryang calibrate --run {run}",)
        return Evidence("no", f"{message} {advice}", commands)
    sheet = next(sheets)
    labelling = (
        f"doryang sheet {run} --to {sheet} --metrics {','.join(metrics)}",
        f"doryang calibrate {sheet} --run {run}",
    )
    failing = _is_doubted(status) or status.state == "uncalibrated"
    return Evidence(
        "no" if failing else "unknown", f"{message} Have people fill in a sheet.", labelling
    )


def is_still_trusted(context: HealthContext) -> Iterator[Evidence]:
    """Scheduled. Only trust is a yes, so agreement that hovers at its bar raises one event."""
    judged = _judged_metrics(context.database)
    for metric in _no_longer_judged(context, judged):
        yield Evidence("yes", f"{metric} is no longer judged.", metric=metric)
    for metric, (record, status) in judged.items():
        settled = status.trusted or status.state == "uncalibrated"
        command = f"doryang sheet {record.id} --to labels.csv --metrics {metric}"
        yield Evidence(
            "no" if _is_doubted(status) else "yes" if settled else "unknown",
            f"The judge of {metric}: {_describe(status)}.",
            (f"doryang calibrate --run {record.id}" if status.shortfall else command,),
            metric=metric,
            size=status.shortfall,
        )


def _no_longer_judged(context: HealthContext, judged: Iterable[str]) -> list[str]:
    """The metrics with an open event that neither production nor a recent run has."""
    with context.database.transaction() as connection:
        open_now = open_events(connection, "calibration").values()
    absent = {event.metric for event in open_now if event.metric}.difference(judged)
    for run in stored_runs(context.database, _RUNS_SEARCHED) if absent else ():
        if context.now - run.record.started < _DROPPED_AFTER:
            absent -= {metric.name for metric in run.record.metrics}
    return sorted(absent)


def flags_are_rare(context: HealthContext) -> Iterator[Evidence]:
    """Scheduled. No if reviewers keep flagging failures that the rubric does not ask about."""
    since = (context.now - _FLAG_WINDOW).timestamp()
    flagged, labels = flag_counts(context.database, since, _NEWEST_LABELS)
    if labels < _LEAST_LABELS:
        return
    share, bar = flagged / labels, context.project.settings.review.flag_bar
    failing = share > bar and flagged >= _LEAST_FLAGS
    yield Evidence(
        "no" if failing else "unknown" if share > _RESOLVED_AT * bar else "yes",
        f"Reviewers flagged {flagged} of the last {labels} answers ({share:.0%}) for failures that "
        f"the rubric does not cover. The bar is {bar:.0%}.",
        ("doryang review flagged",),
        size=share,
    )


def _judged_metrics(database: Database) -> dict[str, tuple[RunRecord, CalibrationStatus]]:
    """Each metric's calibration status, in the first of the judged runs that has it."""
    found: dict[str, tuple[RunRecord, CalibrationStatus]] = {}
    for record in _judged_runs(database):
        for metric, status in calibration_status(record, database).items():
            found.setdefault(metric, (record, status))
    return found


def _judged_runs(database: Database) -> list[RunRecord]:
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


def _is_doubted(status: CalibrationStatus) -> bool:
    """An estimate under its bar is reason to investigate, even while more labels are needed."""
    lapsed = status.state in ("due", "void")
    return lapsed or status.verdict == "untrusted" or status.shortfall is not None


def _describe(status: CalibrationStatus) -> str:
    under = status.shortfall and f", and agreement is {status.shortfall:.2f} under its bar"
    return f"{status.reason}{under or ''}"
