"""A run's calibration with the newest label in it, quickly enough for a page."""

import math
import random
import time
from functools import lru_cache

from msgspec.structs import replace

from doryang.calibration.calibrating import calibrate_labelled, certificates
from doryang.calibration.labelled import stored_flags
from doryang.calibration.queued import reviewed_runs
from doryang.project import Project
from doryang.records.calibrations import Calibration, CalibrationRecord
from doryang.records.runs import PRODUCTION, Note
from doryang.runs import Results, calibration_in_force, find_run, known_calibrations, production_run
from doryang.samples import count_samples, sample_span, sample_weights
from doryang.store import (
    Database,
    add_calibrations,
    labels_mark,
    stored_labels,
    withdraw_calibrations,
)

# They put the judge's mean within about 0.015, which the corrected interval allows for.
_OTHERS = 1500
_FRESH_SECONDS = 60
"""How long new scores may go unnoticed. New labels never do."""


def current_calibration(project: Project, run: str = PRODUCTION) -> Calibration | None:
    """`None` while no answer of the run has a label. The judge's standing follows from it."""
    return calibrated_run(project, run)[0]


def calibrated_run(project: Project, run: str = PRODUCTION) -> tuple[Calibration | None, Results]:
    """With the cases that it was made from: for production, the labelled ones and some others."""
    database = project.database
    name = run if run == PRODUCTION else find_run(database, run).record.id
    mark = labels_mark(database), time.time() // _FRESH_SECONDS
    result, cases = _calibrated(database, name, mark)
    if result is None:
        return None, cases
    states = {name: state for name, state in cases.standings.items() if name in result.metrics}
    return replace(result, standings=states), cases


def read_ahead(project: Project) -> None:
    """Calibrate production once, as that reads all over the store: too slow from a cold disk."""
    if PRODUCTION in reviewed_runs(project.database):
        calibrated_run(project)


@lru_cache(maxsize=4)
def _calibrated(database: Database, name: str, _: object) -> tuple[Calibration | None, Results]:
    run, notes = (
        _thinned(database) if name == PRODUCTION else (Results(find_run(database, name)), [])
    )
    result = calibrate_labelled(database, run, list(run.columns), notes)
    undone, _time = reviewed_runs(database).get(name, (0, 0))
    if undone:  # Labels that are deleted with their samples were true, and leave it in force.
        withdraw_calibrations(database, run.id, keep=result.metrics if result else ())
    if result is None:
        return None, run
    known, made = known_calibrations(database), certificates(run, result)
    pairs = [(each, calibration_in_force(each.metric, each.ruler, known)) for each in made]
    issued = [(new, last) for new, last in pairs if not _outweighed(new, last)]
    add_calibrations(database, [new for new, last in issued if _gist(new) != _gist(last)])
    return result, run


def _thinned(database: Database) -> tuple[Results, list[Note]]:
    """The labelled samples, and a random part of the others that is weighted to stand for all."""
    flagged = {flag.case for flag in stored_flags(database)}
    ids = list(flagged.union(label.case for label in stored_labels(database)))
    labelled, span = sample_weights(database, ids=ids), sample_span(database)
    # Keys have gaps, left by deletion and, in PostgreSQL, by inserts that were undone.
    wanted = math.ceil(_OTHERS * len(span) / max(count_samples(database), 1))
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
        f"The judge's means rest on {len(weights):,} samples, which stand for all. "
        f"`doryang calibrate --run {PRODUCTION}` reads every one."
    )
    return run, [Note(message)]


def _outweighed(certificate: CalibrationRecord, last: CalibrationRecord | None) -> bool:
    """A run's first few labels do not undo what more labels of another run decided."""
    return (
        last is not None
        and certificate.verdict == "need_labels"
        and last.run != certificate.run
        and last.labels > certificate.labels
    )


def _gist(certificate: CalibrationRecord | None) -> object:
    """Coarse from 100 labels on, so that not every label leaves a certificate."""
    if certificate is None:
        return None
    labels = certificate.labels if certificate.labels < 100 else round(certificate.labels, -1)
    outcome = certificate.verdict, certificate.shortfall is None
    return certificate.run, certificate.ruler, outcome, certificate.as_of.date(), labels
