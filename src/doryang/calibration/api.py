"""The documented functions: calibrate a judge, try another, and fit a panel's weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from doryang.calibration.candidates import compare_called, compare_stored, estimate_called
from doryang.calibration.comparison import LabelledAnswers, labelled_answers
from doryang.calibration.label_files import Scale, read_labels, sheet_rows, store_labels
from doryang.calibration.labels import why_no_labels
from doryang.calibration.records import Calibration, Improvement, PanelWeights
from doryang.calibration.run_calibration import calibrate_run, calibration_records
from doryang.calibration.weights import panel_weights
from doryang.files import Rows, write_rows
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.records.runs import Note, Usage
from doryang.runs import (
    Names,
    Options,
    Results,
    Runs,
    blocking,
    calibration_note,
    listed_names,
    load_run,
    open_project,
    resolve_run,
    resolve_runs,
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
    """Store `labels`, and check the run's judge against all labels of its answers.

    `labels` is a file, a data frame or mappings, with `id`, `metric` and `value`. Without it, the
    stored labels are used. `scale` is the lowest and highest rating, for all metrics or by metric.
    `random` declares that labels without a probability were drawn at random. `by` names the column
    that gives the segments, and `columns` maps fields to other headers.

    The result's `verdict` is `trusted`, `untrusted` or `need_labels`. Its `metrics` hold each
    metric's agreement, corrected mean and likely causes of disagreement.
    """
    found = _load(run, by, config, store)
    found.labels  # noqa: B018 (a mistyped column is refused before anything is stored)
    metrics, notes = list(found.columns), []
    if labels is not None:
        given = scale if isinstance(scale, Mapping) else {None: scale} if scale else {}
        scales = {name and found.column(name).metric.name: ends for name, ends in given.items()}
        rows, blank = read_labels(labels, lambda name: found.column(name).metric, scales, columns)
        notes.append(store_labels(found, rows, random=random))
        metrics = list(dict.fromkeys(row.metric for row in rows))
        notes += [Note(f"Rows left blank: {blank:,}.")] if blank else []
    elif random:
        raise InputError("--random describes a file of labels. Pass that file again with it.")
    result = calibrate_run(found, metrics, notes)
    if result is None:
        raise InputError(
            f"No label is stored for the answers of run {found.id}. Draw some to label with "
            "`doryang sheet --to labels.xlsx`, then pass that file. If another run's answers are "
            "labelled, score them again with `doryang score RUN`, then calibrate."
        )
    records = calibration_records(found, result)
    add_calibrations(found.stored.database, records)
    statuses = {
        name: each for name, each in found.calibration_statuses.items() if name in result.metrics
    }
    closing = list(calibration_note(statuses))
    project = Project.open(config, store)
    if project.settings.gate.trusted_judge:
        closing.append(Note(f"Commit {write_calibrations(project.root, records)} for the gate."))
    return replace(result, calibration_statuses=statuses, notes=(*result.notes, *closing))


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
    """Write `size` randomly drawn answers to a new file for people to label.

    There is a row for each answer and each of `metrics`, by default the run's first judged metric.
    Answers are drawn within the segments that `by` gives. Returns the number of rows.
    """
    if Path(path).exists():
        raise InputError(f"{path} exists, and may hold someone's labels. Choose another name.")
    if size < 1:
        raise InputError("A sheet needs at least one answer.")
    found = _load(run, by, config, store)
    judged = [metric.name for metric in found.record.metrics if metric.judged]
    named = (found.column(name).metric.name for name in listed_names(metrics))
    names = list(dict.fromkeys(named)) or judged[:1]
    if not names:
        raise InputError(f"Run {found.id} has no judged metric. Name one with --metrics.")
    for name in names:
        if why := why_no_labels(found.columns[name].metric):
            raise InputError(why)
    rows = sheet_rows(found, names, size, seed)
    write_rows(rows, Path(path))
    return len(rows)


async def acompare_judges(
    run: str | Results = "latest",
    *,
    candidate: Runs = (),
    candidate_config: Location | None = None,
    metrics: Names = None,
    cluster: str | None = None,
    **options: Unpack[Options],
) -> Improvement:
    """Compare a candidate with a run's judge on its labelled answers, as `doryang improve` does.

    The candidate is one of: `judges`, the judges in the settings file `candidate_config`, or the
    scores in the run `candidate`. Several judges or runs make a panel. `metrics` defaults to all
    that have labels and that the candidate scores. Cases with the same value in the column
    `cluster`, such as answers about one document, are resampled together.

    The result's `verdict` is `better`, `worse` or `unclear`. No run is stored.
    """
    present, labelled = _labelled(run, candidate, candidate_config, metrics, cluster, options)
    if candidate:
        others = resolve_runs(candidate, options.get("config"), options.get("store"))
        return compare_stored(present, labelled, others, named=bool(metrics))
    return await compare_called(present, labelled, candidate_config, options, named=bool(metrics))


async def aestimate_candidate_cost(
    run: str | Results = "latest",
    *,
    candidate: Runs = (),
    candidate_config: Location | None = None,
    metrics: Names = None,
    cluster: str | None = None,
    **options: Unpack[Options],
) -> tuple[Usage, ...]:
    """What `compare_judges` would spend, without calling anything, as `--dry-run` does."""
    _, labelled = _labelled(run, candidate, candidate_config, metrics, cluster, options)
    if candidate:
        return ()
    return await estimate_called(labelled, candidate_config, options, named=bool(metrics))


compare_judges = blocking(acompare_judges)
estimate_candidate_cost = blocking(aestimate_candidate_cost)


def fit_panel_weights(
    runs: Runs = "latest",
    *,
    metrics: Names = None,
    cluster: str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> PanelWeights:
    """Fit a panel's weights to the labels of the first run's answers, as `doryang weights` does.

    The members are the judges of `runs`: one run of a panel, or a run for each judge. `metrics`
    and `cluster` are as in `compare_judges`. The result has weights and advice for each metric,
    and in `settings` the lines to paste into `doryang.toml`.
    """
    project, found = Project.open(config, store), resolve_runs(runs or "latest", config, store)
    database = project.open_database(create=False)
    labelled = labelled_answers(database, found[0], listed_names(metrics), cluster)
    return panel_weights(labelled, found, project.settings, named=bool(metrics))


def _load(
    run: Results | str, by: str | None, config: Location | None, store: Location | None
) -> Results:
    if isinstance(run, str):
        return load_run(run, by=by, config=config, store=store)
    return Results(run.stored, by) if by else run


def _labelled(
    run: str | Results,
    candidate: Runs,
    candidate_config: Location | None,
    metrics: Names,
    cluster: str | None,
    options: Options,
) -> tuple[Results, dict[str, LabelledAnswers]]:
    if sum(map(bool, (options.get("judges"), candidate_config, candidate))) != 1:
        raise InputError(
            "Name the candidate in exactly one way: --judge MODEL, --candidate-config FILE "
            "or --candidate RUN."
        )
    present = resolve_run(run, options.get("config"), options.get("store"))
    database = open_project(options).open_database(create=False)
    return present, labelled_answers(database, present, listed_names(metrics), cluster)
