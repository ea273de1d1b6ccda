"""Calibration that keeps up with the review queue, for the server.

Pages call `calibration_with_cases`, which only reads. A background thread stores the calibration
records as labels arrive, so that reports and the gate see them within seconds.
"""

import math
import random
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache

from msgspec.structs import replace

from doryang.calibration.labels import stored_flags
from doryang.calibration.records import Calibration
from doryang.calibration.review_queue import reviewed_runs
from doryang.calibration.run_calibration import calibrate_run, calibration_records
from doryang.periodic import PeriodicJob
from doryang.project import Project
from doryang.records.calibrations import CalibrationRecord
from doryang.records.runs import PRODUCTION, Note
from doryang.runs import (
    Results,
    calibration_in_force,
    calibration_status,
    find_run,
    known_calibrations,
    production_run,
)
from doryang.samples import count_samples, sample_key_range, sample_weights
from doryang.store import (
    Database,
    add_calibrations,
    labels_version,
    stored_calibrations,
    stored_labels,
    withdraw_calibrations,
)

_UNLABELLED_SAMPLES = 1500
"""This many put the judge's mean within about 0.015, which the corrected interval allows for."""
_CACHE_SECONDS = 60
"""How long new scores may go unnoticed. New labels count at once."""
_POLL_SECONDS = 3
_LONGEST_LAG_SECONDS = 60
_WARM_UP_SECONDS = 1
"""How long the server's start waits for the first calibration, which would slow the first pages."""


def current_calibration(project: Project, run: str = PRODUCTION) -> Calibration | None:
    """The run's calibration up to the newest label. `None` while it has no label."""
    return calibration_with_cases(project, run)[0]


def calibration_with_cases(project: Project, run: str) -> tuple[Calibration | None, Results]:
    """`current_calibration`, and the cases that it was computed from."""
    result, cases = _calibrate(project.database, run)
    if result is None:
        return None, cases

    def records(database: Database) -> list[CalibrationRecord]:
        known = known_calibrations(database)
        return [*known, *_new_records(cases, result, known)]

    # The records may not be stored yet, and the statuses must fit the figures beside them.
    statuses = calibration_status(cases.record, project.database, records)
    labelled = {name: status for name, status in statuses.items() if name in result.metrics}
    return replace(result, calibration_statuses=labelled), cases


def store_calibration(project: Project, run: str = PRODUCTION) -> None:
    """Bring the run's stored calibration records up to the newest label."""
    database = project.database
    result, cases = _calibrate(database, run)
    undone, _time = reviewed_runs(database).get(cases.id, (0, 0))
    if undone:  # Labels that are deleted with their samples were true, so their records stay.
        withdraw_calibrations(database, cases.id, keep=result.metrics if result else ())
    if result:
        add_calibrations(database, _new_records(cases, result, known_calibrations(database)))


@contextmanager
def storing_calibrations(project: Project) -> Iterator[None]:
    """Call `store_calibration` for each run whose labels change, and once more on leaving.

    It runs in a thread, so that no reviewer waits for it.
    """
    warmed_up, stopping = threading.Event(), threading.Event()
    done = _up_to_date_runs(project.database)

    def store_changed() -> None:
        if not warmed_up.is_set():
            # Calibrating production reads all over the store, which is slow from a cold disk.
            with suppress(Exception):  # The first page that needs it will report the error.
                if PRODUCTION in reviewed_runs(project.database):
                    store_calibration(project)
            warmed_up.set()
        for run, version in reviewed_runs(project.database).items():
            if done.get(run) != version:
                done[run] = version  # First, so that a run that fails does not block the others.
                store_calibration(project, run)

    job = PeriodicJob(
        work=store_changed,
        every=_POLL_SECONDS,
        failure="A run's calibration will not be stored until its next label",
        on_failure=lambda error, message: _POLL_SECONDS,
    )
    thread = job.start(stopping)
    try:
        warmed_up.wait(_WARM_UP_SECONDS)
        yield
    finally:
        stopping.set()
        thread.join()
        job.run_once()


def _up_to_date_runs(database: Database) -> dict[str, tuple[int, float]]:
    """Those of `reviewed_runs` whose last label is older than their record, or than a later one."""
    issued = {each.run: each.issued.timestamp() for each in stored_calibrations(database)}
    superseded = max(issued.values(), default=0) - _LONGEST_LAG_SECONDS
    return {
        run: (undone, changed)
        for run, (undone, changed) in reviewed_runs(database).items()
        if changed < max(issued.get(run, 0) - _POLL_SECONDS, superseded)
    }


def _calibrate(database: Database, run: str) -> tuple[Calibration | None, Results]:
    name = run if run == PRODUCTION else find_run(database, run).record.id
    return _cached(database, name, (labels_version(database), time.time() // _CACHE_SECONDS))


@lru_cache(maxsize=4)
def _cached(database: Database, name: str, _version: object) -> tuple[Calibration | None, Results]:
    if name == PRODUCTION:
        run, notes = _production_subset(database)
    else:
        run, notes = Results(find_run(database, name)), []
    return calibrate_run(run, list(run.columns), notes), run


def _production_subset(database: Database) -> tuple[Results, list[Note]]:
    """The labelled samples, and a random part of the others that is weighted to represent all."""
    flagged = {flag.case for flag in stored_flags(database)}
    ids = list(flagged.union(label.case for label in stored_labels(database)))
    labelled, span = sample_weights(database, ids=ids), sample_key_range(database)
    # Keys have gaps, left by deletion and, in PostgreSQL, by inserts that were rolled back.
    wanted = math.ceil(_UNLABELLED_SAMPLES * len(span) / max(count_samples(database), 1))
    tried = random.Random(0).sample(span, min(wanted, len(span)))
    weights = {
        key: len(span) / len(tried) * weight
        for key, weight in sample_weights(database, keys=tried).items()
    }
    weights |= labelled
    keys = sorted(weights)
    run = Results(production_run(database, keys, [weights[key] for key in keys]))
    if len(tried) == len(span):
        return run, []
    message = (
        f"The judge's means are estimated from {len(weights):,} samples. "
        f"`doryang calibrate --run {PRODUCTION}` reads every one."
    )
    return run, [Note(message)]


def _new_records(
    run: Results, result: Calibration, known: Sequence[CalibrationRecord]
) -> list[CalibrationRecord]:
    return [
        record
        for record in calibration_records(run, result)
        if _should_replace(calibration_in_force(record.metric, record.scorer, known), record)
    ]


def _should_replace(old: CalibrationRecord | None, new: CalibrationRecord) -> bool:
    if old is None:
        return True
    # A run's first few labels do not undo what more labels of another run decided.
    if new.verdict == "need_labels" and old.run != new.run and old.labels > new.labels:
        return False
    return _essentials(old) != _essentials(new)


def _essentials(record: CalibrationRecord) -> object:
    """From 100 labels on, the count is rounded, so that not every label adds a record."""
    labels = record.labels if record.labels < 100 else round(record.labels, -1)
    outcome = record.verdict, record.shortfall is None
    return record.run, record.scorer, outcome, record.as_of.date(), labels
