"""Whether the judge is calibrated and trusted, as `[gate] trusted_judge` may require.

In a pull request, the target branch's setting and calibration apply.
"""

from doryang.gate.records import TRUSTED_JUDGE, Finding
from doryang.gate.rules.stated import metric_name
from doryang.gate.terms.governing import GateTerms
from doryang.gate.versions.history import read_at
from doryang.project import Project
from doryang.records.calibrations import CalibrationRecord, CalibrationStatus
from doryang.records.errors import InputError, did_you_mean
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

_CALIBRATE = "Label answers from `doryang sheet`, and `doryang calibrate`."
_MERGE = (
    f"A new calibration applies once it is merged. Merge {CALIBRATION_FILE} in a pull request "
    "of its own, which stays undecided."
)


def check_trust(
    project: Project, terms: GateTerms, run: Results
) -> tuple[list[Finding], tuple[Note, ...]]:
    """The gated metrics that lack the trusted judge they need, and notes on the calibration."""
    own = run.calibration_statuses
    governing = _on_target(project, terms, run) if terms.target else own
    required = _required(terms.settings, terms)
    # A requirement that the change itself adds can be met by the calibration that it brings.
    added = _required(project.settings, terms) - {name for name in own if own[name].trusted}
    findings = [
        Finding(
            rule=TRUSTED_JUDGE,
            verdict="undecided",
            metric=name,
            message=f"[gate] trusted_judge asks for a trusted judge of {name}, but its calibration "
            f"is: {status.reason}. {_MERGE if own[name].trusted else _CALIBRATE}",
        )
        for name, status in governing.items()
        if name in required | added and not status.trusted
    ]
    notes = calibration_note(governing)
    if own != governing:
        message = (
            "That is the target branch's calibration. The one here differs, and applies once it "
            f"is merged in {CALIBRATION_FILE}."
        )
        notes = (*notes, Note(message))
    return findings, notes


def _on_target(project: Project, terms: GateTerms, run: Results) -> dict[str, CalibrationStatus]:
    """The status from the target's `calibration.json`, and from a shared store.

    A change could edit that file, commit a SQLite store or name another store, so none of those
    count.
    """

    def read(database: Database) -> list[CalibrationRecord]:
        assert terms.tip
        content = read_at(project.root, terms.tip, project.root / CALIBRATION_FILE)
        known = parse_calibrations(content or b"[]", f"{CALIBRATION_FILE} on the target branch")
        same_store = project.store or project.settings.store == terms.settings.store
        return [*stored_calibrations(database), *known] if database.shared and same_store else known

    return calibration_status(run.record, project.database, read)


def _required(settings: Settings, terms: GateTerms) -> set[str]:
    """The gated metrics for which these settings ask for a trusted judge."""
    asked = settings.gate.trusted_judge
    named = set() if isinstance(asked, bool) else set(map(metric_name, asked))
    baselines = filter(None, (terms.baseline, terms.upcoming))
    known = {metric.name for baseline in baselines for metric in baseline.metrics}
    for name in sorted(named - known):
        raise InputError(
            f"[gate] trusted_judge: the baseline does not measure '{name}'."
            f"{did_you_mean(name, known)}"
        )
    gated = {metric.name for metric in terms.baseline.metrics} - {*terms.baseline.excluded}
    return gated if asked is True else gated & named
