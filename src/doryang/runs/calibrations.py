"""Calibration expires: it belongs to one judge fingerprint, and ages with its labels."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from doryang.files import locked, replacing
from doryang.records.calibrations import CalibrationRecord, CalibrationStatus
from doryang.records.errors import InputError
from doryang.records.runs import Fingerprint, Note, RunRecord
from doryang.runs.fingerprints import scorer_differences

if TYPE_CHECKING:
    from doryang.store import Database

DUE_DAYS = 30
VOID_DAYS = 90
FRESH_LABELS = 30
"""A calibration is as old as the oldest of this many newest labels. One label renews nothing."""


def scorer_of(fingerprint: Fingerprint, metric: str) -> Fingerprint:
    """The part of a fingerprint that one metric's scores depend on."""
    function = tuple(judge for judge in fingerprint.judges if judge.sole_metric == metric)
    others = tuple(judge for judge in fingerprint.judges if not judge.sole_metric)
    return Fingerprint("", {metric: fingerprint.metrics[metric]}, function or others)


def age_in_days(as_of: datetime) -> float:
    return (datetime.now(UTC) - as_of).total_seconds() / 86_400


def known_calibrations(database: "Database") -> list[CalibrationRecord]:
    """Those in the store, and those in its project's `calibration.json`."""
    from doryang.store import stored_calibrations

    return [*stored_calibrations(database), *read_calibrations(database.project_root)]


def calibration_in_force(
    metric: str, ruler: Fingerprint, known: Sequence[CalibrationRecord]
) -> CalibrationRecord | None:
    """The newest one for this metric and judge, wherever it is kept."""
    own = (c for c in known if c.metric == metric and not scorer_differences(c.ruler, ruler))
    return max(own, key=lambda each: each.issued, default=None)


def calibration_status(
    record: RunRecord,
    database: "Database",
    read: Callable[["Database"], Sequence[CalibrationRecord]] = known_calibrations,
) -> dict[str, CalibrationStatus]:
    """Whether the judge of each judged metric is calibrated today. Every view asks this function.

    The gate passes its own `read` in a pull request, where the target's calibrations count.
    """
    judged = [metric.name for metric in record.metrics if metric.judged]
    try:
        known = read(database) if judged else []
    except InputError as error:
        # A damaged file must not keep anyone from reading a run, or from merging its repair.
        reason = f"void, as {str(error).removesuffix('.')}"
        return dict.fromkeys(judged, CalibrationStatus(state="void", reason=reason))
    return {name: _standing(name, scorer_of(record.fingerprint, name), known) for name in judged}


def calibration_note(found: Mapping[str, CalibrationStatus]) -> tuple[Note, ...]:
    """One line for any table of judged scores."""
    if all(standing.state == "uncalibrated" for standing in found.values()):
        advice = "`doryang sheet` draws answers to label, and `doryang calibrate` reads them."
        return (
            (Note(f"The judge is uncalibrated: no person has checked it. {advice}"),)
            if found
            else ()
        )
    groups: dict[str, list[str]] = {}
    for metric, standing in found.items():
        groups.setdefault(standing.reason, []).append(metric)
    return (
        Note("Calibration. " + " ".join(f"{', '.join(m)}: {why}." for why, m in groups.items())),
    )


def _standing(
    metric: str, ruler: Fingerprint, known: Sequence[CalibrationRecord]
) -> CalibrationStatus:
    if not (of_metric := [each for each in known if each.metric == metric]):
        return CalibrationStatus(state="uncalibrated", reason="uncalibrated")
    if (own := calibration_in_force(metric, ruler, known)) is None:
        newest = max(of_metric, key=lambda each: each.issued)
        changed = scorer_differences(newest.ruler, ruler)[0]
        return CalibrationStatus(state="void", reason=f"void, as the ruler changed ({changed})")
    age = age_in_days(own.as_of)
    labels = f"{own.labels:,} labels as of {own.as_of:%Y-%m-%d}"
    if age > VOID_DAYS:
        return CalibrationStatus(state="void", reason=f"void after {VOID_DAYS} days ({labels})")
    verdict = own.verdict.replace("need_labels", "needs more labels")
    if age > DUE_DAYS:
        reason = f"{verdict}, and due for new labels ({labels})"
        return CalibrationStatus(
            state="due", verdict=own.verdict, reason=reason, shortfall=own.shortfall
        )
    reason = f"{verdict}, current ({labels})"
    return CalibrationStatus(
        state="current", verdict=own.verdict, reason=reason, shortfall=own.shortfall
    )


CERTIFICATES_FILE = "calibration.json"


def read_calibrations(root: Path) -> list[CalibrationRecord]:
    path = root / CERTIFICATES_FILE
    try:
        return parse_calibrations(path.read_bytes(), CERTIFICATES_FILE)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _unreadable(CERTIFICATES_FILE, error.strerror) from None


def parse_calibrations(content: bytes, source: str) -> list[CalibrationRecord]:
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=list[CalibrationRecord])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _unreadable(source, error) from None


def _unreadable(source: str, cause: object) -> InputError:
    return InputError(f"{source} cannot be read: {cause}. Restore it, or remove it.")


def write_calibrations(root: Path, added: Sequence[CalibrationRecord]) -> Path:
    """Keep the newest for each metric."""
    with locked(root / CERTIFICATES_FILE), replacing(root / CERTIFICATES_FILE) as draft:
        newest = {each.metric: each for each in (*read_calibrations(root), *added)}
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(list(newest.values()))) + b"\n")
    return root / CERTIFICATES_FILE
