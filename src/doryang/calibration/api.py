"""Check a judge against people."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from doryang.calibration.calibrating import calibrate_run, certificates
from doryang.calibration.intake import take_in
from doryang.calibration.label_files import Scale, read_labels
from doryang.calibration.sheets import draw_sheet
from doryang.files import Rows, write_rows
from doryang.project import Location, Project
from doryang.records.calibrations import Calibration
from doryang.records.errors import InputError
from doryang.records.runs import Note
from doryang.runs import (
    Names,
    Results,
    calibration_note,
    listed_names,
    load_run,
    write_calibrations,
)
from doryang.store import add_calibrations


def calibrate(
    labels: Rows | None = None,
    run: Results | str = "latest",
    *,
    scale: Scale | Mapping[str | None, Scale] | None = None,
    random: bool = False,
    by: str | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Calibration:
    """Store `labels` and hold the run's judge to all labels of its answers, as `calibrate` does.

    `scale` is the lowest and highest rating, for all metrics or by metric. `random` declares
    that labels without a probability were drawn at random.
    """
    found = _found(run, by, config, store)
    found.labels  # noqa: B018 (a mistyped column is refused before anything is stored)
    database, metrics, notes = found.stored.database, list(found.columns), []
    if labels is not None:
        given = scale if isinstance(scale, Mapping) else {None: scale} if scale else {}
        scales = {name and found.column(name).metric.name: ends for name, ends in given.items()}
        rows, blank = read_labels(labels, lambda name: found.column(name).metric, scales, columns)
        notes.append(take_in(database, found, rows, random=random))
        metrics = list(dict.fromkeys(row.metric for row in rows))
        notes += [Note(f"Rows left blank: {blank:,}.")] if blank else []
    elif random:
        raise InputError("--random describes a file of labels. Pass that file again with it.")
    result = calibrate_run(database, found, metrics, notes)
    issued = certificates(found, result)
    add_calibrations(database, issued)
    states = {name: state for name, state in found.standings.items() if name in result.metrics}
    closing = list(calibration_note(states))
    project = Project.open(config, store)
    if project.settings.gate.trusted_judge:
        closing.append(Note(f"Commit {write_calibrations(project.root, issued)} for the gate."))
    return replace(result, standings=states, notes=(*result.notes, *closing))


def write_sheet(
    path: Location,
    run: Results | str = "latest",
    metrics: Names = None,
    *,
    size: int = 100,
    seed: int | None = None,
    by: str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> int:
    """Draw answers for people to label, as `doryang sheet` does, and return the number of rows.

    `metrics` defaults to the run's first judged metric.
    """
    if Path(path).exists():
        raise InputError(f"{path} exists, and may hold someone's labels. Choose another name.")
    if size < 1:
        raise InputError("A sheet needs at least one answer.")
    found = _found(run, by, config, store)
    judged = [metric.name for metric in found.record.metrics if metric.judged]
    named = (found.column(name).metric.name for name in listed_names(metrics))
    names = list(dict.fromkeys(named)) or judged[:1]
    if not names:
        raise InputError(f"Run {found.id} has no judged metric. Name one with --metrics.")
    if measured := [name for name in names if found.columns[name].metric.percentile]:
        raise InputError(f"{measured[0]} is measured, not judged: it takes no labels.")
    if scaled := [name for name in names if not found.columns[name].metric.takes_labels]:
        raise InputError(f"{scaled[0]} is not from 0 to 1, so it takes no labels.")
    rows = draw_sheet(found.stored.database, found, names, size, seed)
    write_rows(rows, Path(path))
    return len(rows)


def _found(
    run: Results | str, by: str | None, config: Location | None, store: Location | None
) -> Results:
    if isinstance(run, str):
        return load_run(run, by=by, config=config, store=store)
    return Results(run.stored, by) if by else run
