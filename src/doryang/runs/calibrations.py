"""Whether a run's judges are calibrated today, from the stored calibration records.

A record holds for one metric and one scorer. It is due for new labels after 30 days and void after
90. Records are kept in the store and in `calibration.json`, which is committed for CI.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from doryang.files import atomic_path, locked
from doryang.records.calibrations import CalibrationRecord, CalibrationStatus
from doryang.records.errors import InputError
from doryang.records.runs import Fingerprint, Note, RunRecord
from doryang.runs.fingerprints import default_judge_advice, scorer_differences, scorer_of
from doryang.store import Database, stored_calibrations

CALIBRATION_FILE = "calibration.json"
_DUE_DAYS = 30
VOID_DAYS = 90
FRESH_LABELS = 30
"""A calibration's age is that of its 30th newest label, so that one new label does not renew it."""


def known_calibrations(database: Database) -> list[CalibrationRecord]:
    """The records in the store, and those in its project's `calibration.json`."""
    return [*stored_calibrations(database), *_read_calibrations(database.project_root)]


def calibration_status(
    record: RunRecord,
    database: Database,
    read: Callable[[Database], Sequence[CalibrationRecord]] = known_calibrations,
) -> dict[str, CalibrationStatus]:
    """Whether the judge of each judged metric is calibrated today. Every view asks this function.

    In a pull request, the gate passes a `read` that gives the base branch's records.
    """
    judged = [metric.name for metric in record.metrics if metric.judged]
    try:
        known = read(database) if judged else []
    except InputError as error:
        # A damaged file must not keep anyone from reading a run, or from merging its repair.
        reason = f"void, as {str(error).removesuffix('.')}"
        return dict.fromkeys(judged, CalibrationStatus(state="void", reason=reason))
    return {name: _status(name, scorer_of(record.fingerprint, name), known) for name in judged}


def calibration_in_force(
    metric: str, scorer: Fingerprint, known: Sequence[CalibrationRecord]
) -> CalibrationRecord | None:
    """The newest record for this metric and scorer."""
    own = (c for c in known if c.metric == metric and not scorer_differences(c.scorer, scorer))
    return max(own, key=lambda each: each.issued, default=None)


def calibration_note(found: Mapping[str, CalibrationStatus]) -> tuple[Note, ...]:
    """One note to show under any table of judged scores; none if no metric is judged."""
    if not found:
        return ()
    if all(status.state == "uncalibrated" for status in found.values()):
        advice = "`doryang sheet` draws answers to label, and `doryang calibrate` reads them."
        return (Note(f"The judge is uncalibrated: no person has checked it. {advice}"),)
    by_reason: dict[str, list[str]] = {}
    for metric, status in found.items():
        by_reason.setdefault(status.reason, []).append(metric)
    sentences = (f"{', '.join(metrics)}: {reason}." for reason, metrics in by_reason.items())
    return (Note(f"Calibration. {' '.join(sentences)}"),)


def age_in_days(as_of: datetime) -> float:
    return (datetime.now(UTC) - as_of).total_seconds() / 86_400


def write_calibrations(root: Path, added: Sequence[CalibrationRecord]) -> Path:
    """Add records to `calibration.json`, which keeps the newest for each metric."""
    with locked(root / CALIBRATION_FILE), atomic_path(root / CALIBRATION_FILE) as draft:
        newest = {each.metric: each for each in (*_read_calibrations(root), *added)}
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(list(newest.values()))) + b"\n")
    return root / CALIBRATION_FILE


def parse_calibrations(content: bytes, source: str) -> list[CalibrationRecord]:
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=list[CalibrationRecord])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _unreadable(source, error) from None


def _read_calibrations(root: Path) -> list[CalibrationRecord]:
    path = root / CALIBRATION_FILE
    try:
        return parse_calibrations(path.read_bytes(), CALIBRATION_FILE)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _unreadable(CALIBRATION_FILE, error.strerror) from None


def _unreadable(source: str, cause: object) -> InputError:
    return InputError(f"{source} cannot be read: {cause}. Restore it, or remove it.")


def _status(
    metric: str, scorer: Fingerprint, known: Sequence[CalibrationRecord]
) -> CalibrationStatus:
    if not (of_metric := [each for each in known if each.metric == metric]):
        return CalibrationStatus(state="uncalibrated", reason="uncalibrated")
    if (own := calibration_in_force(metric, scorer, known)) is None:
        newest = max(of_metric, key=lambda each: each.issued)
        changed = scorer_differences(newest.scorer, scorer)[0]
        reason = f"void, as the scorer changed ({changed})"
        if advice := default_judge_advice(newest.scorer, scorer.judges):
            reason += f". {advice.removesuffix('.')}"
        return CalibrationStatus(state="void", reason=reason)
    age = age_in_days(own.as_of)
    labels = f"{own.labels:,} labels as of {own.as_of:%Y-%m-%d}"
    if age > VOID_DAYS:
        return CalibrationStatus(state="void", reason=f"void after {VOID_DAYS} days ({labels})")
    verdict = own.verdict.replace("need_labels", "needs more labels")
    due = age > _DUE_DAYS
    return CalibrationStatus(
        state="due" if due else "current",
        verdict=own.verdict,
        reason=f"{verdict}, {'and due for new labels' if due else 'current'} ({labels})",
        shortfall=own.shortfall,
    )
