"""Whether the judge is calibrated and trusted, as `[gate] trusted_judge` may require.

In a pull request, the target branch's calibration applies until another is accepted.
"""

from doryang.gate.records import TRUSTED_JUDGE, Finding
from doryang.gate.rules.stated import metric_name
from doryang.gate.terms.governing import GateTerms, Target
from doryang.gate.versions.history import read_at
from doryang.project import Project
from doryang.records.calibrations import CalibrationRecord, CalibrationStatus
from doryang.records.errors import InputError, did_you_mean
from doryang.records.hashes import value_hash
from doryang.records.runs import Note
from doryang.records.settings import Settings
from doryang.runs import (
    CALIBRATION_FILE,
    Results,
    calibration_note,
    calibration_status,
    parse_calibrations,
)
from doryang.store import Database, stored_calibrations

_CALIBRATE = "Label answers from `doryang sheet`, run `doryang calibrate`, and commit its file."


def check_trust(
    terms: GateTerms, run: Results
) -> tuple[list[Finding], list[str], tuple[Note, ...]]:
    """The gated metrics that lack the trusted judge they need, any change to accept, and notes."""
    project, target, own = terms.project, terms.target, run.calibration_statuses
    statuses, required, changes = own, _required(project.settings, terms), []
    if target:
        path, before = project.root / CALIBRATION_FILE, _required(target.settings, terms)
        statuses = _from_file(read_at(project.root, target.tip, path), target, project, run)
        # A requirement that the change itself adds can be met by the calibration that it brings.
        required -= {name for name in own if own[name].trusted and name not in before}
        if path.is_file() and (lacking := _untrusted(statuses, required)):
            brought = _from_file(content := path.read_bytes(), target, project, run)
            if _untrusted(brought, required) != lacking:
                statuses = brought
                changes.append(f"{CALIBRATION_FILE} now {value_hash(content.decode().split())}")
    findings = [
        Finding(
            rule=TRUSTED_JUDGE,
            verdict="undecided",
            metric=name,
            message=f"[gate] trusted_judge asks for a trusted judge of {name}, but its calibration "
            f"is: {statuses[name].reason}. {_CALIBRATE}",
        )
        for name in _untrusted(statuses, required)
    ]
    notes = calibration_note(statuses)
    if own != statuses:
        message = "That is the target branch's calibration. The one here differs."
        notes = (*notes, Note(message))
    return findings, changes, notes


def _untrusted(statuses: dict[str, CalibrationStatus], required: set[str]) -> list[str]:
    return [name for name, status in statuses.items() if name in required and not status.trusted]


def _from_file(
    content: bytes | None, target: Target, project: Project, run: Results
) -> dict[str, CalibrationStatus]:
    """The status from this `calibration.json`, and from a shared store.

    A change could commit a SQLite store or name another store, so neither of those counts.
    """

    def read(database: Database) -> list[CalibrationRecord]:
        known = parse_calibrations(content or b"[]", CALIBRATION_FILE)
        same_store = project.store or project.settings.store == target.settings.store
        return [*stored_calibrations(database), *known] if database.shared and same_store else known

    return calibration_status(run.record, project.database, read)


def _required(settings: Settings, terms: GateTerms) -> set[str]:
    """The gated metrics for which these settings ask for a trusted judge."""
    asked = settings.gate.trusted_judge
    named = set() if isinstance(asked, bool) else set(map(metric_name, asked))
    baselines = filter(
        None, (terms.baseline, terms.own, terms.target.baseline if terms.target else None)
    )
    known = {metric.name for baseline in baselines for metric in baseline.metrics}
    for name in sorted(named - known):
        raise InputError(
            f"[gate] trusted_judge: the baseline does not measure '{name}'."
            f"{did_you_mean(name, known)}"
        )
    gated = {metric.name for metric in terms.baseline.metrics} - {*terms.baseline.excluded}
    return gated if asked is True else gated & named
