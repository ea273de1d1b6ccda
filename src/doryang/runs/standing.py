"""Calibration expires: it belongs to one judge fingerprint, and ages with its labels."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from doryang.records.calibrations import Certificate, Standing
from doryang.records.runs import Fingerprint, Note, RunRecord
from doryang.runs.rulers import ruler_differences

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


def standings(record: RunRecord, certificates: Sequence[Certificate]) -> dict[str, Standing]:
    """Today's state of each judged metric."""
    newest_first = sorted(certificates, key=lambda each: each.issued, reverse=True)
    return {
        metric.name: _standing(
            ruler_of(record.fingerprint, metric.name),
            [each for each in newest_first if each.metric == metric.name],
        )
        for metric in record.metrics
        if metric.judged
    }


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


def _standing(ruler: Fingerprint, newest_first: Sequence[Certificate]) -> Standing:
    if not newest_first:
        return Standing(state="uncalibrated", reason="uncalibrated")
    own = next((each for each in newest_first if not ruler_differences(each.ruler, ruler)), None)
    if own is None:
        changed = ruler_differences(newest_first[0].ruler, ruler)[0]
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
