"""Calibration expires: it belongs to one judge fingerprint, and ages with its labels."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from doryang.files.certificates import read_certificates
from doryang.records.calibrations import Certificate, Standing
from doryang.records.errors import InputError
from doryang.records.runs import Fingerprint, Note, RunRecord
from doryang.runs.rulers import ruler_differences

if TYPE_CHECKING:
    from doryang.store.database import Database

DUE_DAYS = 30
VOID_DAYS = 90
FRESH_LABELS = 30
"""A calibration is as old as the oldest of this many newest labels. One label renews nothing."""


def ruler_of(fingerprint: Fingerprint, metric: str) -> Fingerprint:
    """The part of a fingerprint that one metric's scores depend on."""
    function = tuple(judge for judge in fingerprint.judges if judge.sole_metric == metric)
    others = tuple(judge for judge in fingerprint.judges if not judge.sole_metric)
    return Fingerprint("", {metric: fingerprint.metrics[metric]}, function or others)


def age_in_days(as_of: datetime) -> float:
    return (datetime.now(UTC) - as_of).total_seconds() / 86_400


def known_certificates(database: "Database") -> list[Certificate]:
    """Those in the store, and those in its project's `calibration.json`."""
    from doryang.store.labels import stored_certificates

    return [*stored_certificates(database), *read_certificates(database.project_root)]


def certificate_in_force(
    metric: str, ruler: Fingerprint, known: Sequence[Certificate]
) -> Certificate | None:
    """The newest one for this metric and judge, wherever it is kept."""
    own = (c for c in known if c.metric == metric and not ruler_differences(c.ruler, ruler))
    return max(own, key=lambda each: each.issued, default=None)


def calibration_status(
    record: RunRecord,
    database: "Database",
    read: Callable[["Database"], Sequence[Certificate]] = known_certificates,
) -> dict[str, Standing]:
    """Whether the judge of each judged metric is calibrated today. Every view asks this function.

    The gate passes its own `read` in a pull request, where the target's calibrations count.
    """
    judged = [metric.name for metric in record.metrics if metric.judged]
    try:
        known = read(database) if judged else []
    except InputError as error:
        # A damaged file must not keep anyone from reading a run, or from merging its repair.
        reason = f"void, as {str(error).removesuffix('.')}"
        return dict.fromkeys(judged, Standing(state="void", reason=reason))
    return {name: _standing(name, ruler_of(record.fingerprint, name), known) for name in judged}


def standing_note(found: Mapping[str, Standing]) -> tuple[Note, ...]:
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


def _standing(metric: str, ruler: Fingerprint, known: Sequence[Certificate]) -> Standing:
    if not (of_metric := [each for each in known if each.metric == metric]):
        return Standing(state="uncalibrated", reason="uncalibrated")
    if (own := certificate_in_force(metric, ruler, known)) is None:
        newest = max(of_metric, key=lambda each: each.issued)
        changed = ruler_differences(newest.ruler, ruler)[0]
        return Standing(state="void", reason=f"void, as the ruler changed ({changed})")
    age = age_in_days(own.as_of)
    labels = f"{own.labels:,} labels as of {own.as_of:%Y-%m-%d}"
    if age > VOID_DAYS:
        return Standing(state="void", reason=f"void after {VOID_DAYS} days ({labels})")
    verdict = own.verdict.replace("need_labels", "needs more labels")
    if age > DUE_DAYS:
        reason = f"{verdict}, and due for new labels ({labels})"
        return Standing(state="due", verdict=own.verdict, reason=reason, shortfall=own.shortfall)
    reason = f"{verdict}, current ({labels})"
    return Standing(state="current", verdict=own.verdict, reason=reason, shortfall=own.shortfall)
