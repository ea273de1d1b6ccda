"""Is the judge calibrated?"""

from collections.abc import Iterator
from itertools import count

from doryang.health.checks.judges import described, is_doubted, judged_metrics
from doryang.health.records import Evidence
from doryang.health.status.rulers import changes_since
from doryang.project import Project
from doryang.records.calibrations import CalibrationStatus
from doryang.records.runs import PRODUCTION
from doryang.store import Database


def examine(project: Project, database: Database) -> Iterator[Evidence]:
    found = judged_metrics(database)
    if not found:
        yield Evidence("unknown", "No judge has scored anything here yet.", ("doryang run",))
    alike: dict[tuple[str, CalibrationStatus], list[str]] = {}
    for metric, (record, standing) in found.items():
        alike.setdefault((record.id, standing), []).append(metric)
    for record in {record.id: record for record, _ in found.values()}.values():
        if changes := changes_since(project, record.fingerprint):
            live = record.id == PRODUCTION
            scored = "samples were last scored" if live else f"run {record.id}"
            message = f"The settings have changed since {scored}: {'; '.join(changes)}."
            yield Evidence("unknown", message, ("doryang serve" if live else "doryang run",))
    names = (f"labels-{number}.csv" if number > 1 else "labels.csv" for number in count(1))
    sheets = (name for name in names if not (project.root / name).exists())
    for (run, standing), metrics in alike.items():
        yield _evidence(run, standing, metrics, sheets)


def _evidence(
    run: str, standing: CalibrationStatus, metrics: list[str], sheets: Iterator[str]
) -> Evidence:
    message = f"{', '.join(metrics)}: {described(standing)}."
    if standing.trusted and not is_doubted(standing):
        return Evidence("yes", message)
    if standing.verdict == "untrusted":
        advice = "See why, change the judge, and score the same answers again."
        commands = (f"doryang calibrate --run {run}",)
        return Evidence("no", f"{message} {advice}", commands)
    sheet = next(sheets)
    labelling = (
        f"doryang sheet {run} --to {sheet} --metrics {','.join(metrics)}",
        f"doryang calibrate {sheet} --run {run}",
    )
    failing = is_doubted(standing) or standing.state == "uncalibrated"
    return Evidence(
        "no" if failing else "unknown", f"{message} Have people fill in a sheet.", labelling
    )
