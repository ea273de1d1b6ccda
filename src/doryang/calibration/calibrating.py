"""Hold a run's scores to people's labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from msgspec.structs import asdict

from doryang.calibration.agreement import assess
from doryang.calibration.case_groups import CaseGroup
from doryang.calibration.causes import likely_causes
from doryang.calibration.evidence import CauseEvidence
from doryang.calibration.labelled import Labelled, people_scores_by_metric
from doryang.calibration.reached import within_reach
from doryang.records.calibrations import (
    Calibration,
    CalibrationRecord,
    Disagreement,
    MetricCalibration,
    PeopleAgreement,
    Period,
    Point,
    Trust,
)
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION, Note
from doryang.runs import (
    FRESH_LABELS,
    VOID_DAYS,
    Results,
    age_in_days,
    member_columns,
    reasoning,
    scorer_of,
)
from doryang.store import Database

_WORST_FIRST: tuple[Trust, ...] = ("untrusted", "need_labels", "trusted")
_DISAGREEMENTS = 10


def calibrate_run(
    database: Database, run: Results, metrics: Sequence[str], notes: Sequence[Note] = ()
) -> Calibration:
    """Calibrate each of these metrics that has labels for the run's answers."""
    if found := calibrate_labelled(database, run, metrics, notes):
        return found
    raise InputError(
        f"No label is stored for the answers of run {run.id}. Draw some to label with "
        "`doryang sheet --to labels.xlsx`, then pass that file."
    )


def calibrate_labelled(
    database: Database, run: Results, metrics: Sequence[str], notes: Sequence[Note] = ()
) -> Calibration | None:
    """`None` where none has."""
    labelled = people_scores_by_metric(database, run, metrics)
    groups = {name: _sample(run, name, found) for name, found in labelled.items()}
    samples = {name: group for name, group in groups.items() if group.labelled}
    if not samples:
        return None
    calibrated = {name: _calibrate(run, sample) for name, sample in samples.items()}
    if run.id == PRODUCTION:
        calibrated, behind = within_reach(database, calibrated)
        notes = (*notes, *behind)
    verdicts = [each.verdict for each in calibrated.values()]
    if any(age_in_days(each.as_of) > VOID_DAYS for each in calibrated.values()):
        verdicts.append("need_labels")
    return Calibration(
        run=run.id,
        judges=run.fingerprint.judge_names,
        by=run.by,
        verdict=min(verdicts, key=_WORST_FIRST.index),
        metrics=calibrated,
        notes=(*notes, *(note for sample in samples.values() for note in _notes(run, sample))),
    )


def certificates(run: Results, calibration: Calibration) -> list[CalibrationRecord]:
    """Hand-picked labels can show that a judge fails, but cannot vouch for the other answers."""
    return [
        CalibrationRecord(
            metric=name,
            ruler=scorer_of(run.fingerprint, name),
            verdict="need_labels"
            if found.hand_picked and found.verdict == "trusted"
            else found.verdict,
            labels=found.labels,
            as_of=found.as_of,
            issued=datetime.now(UTC),
            run=run.id,
            shortfall=found.shortfall,
        )
        for name, found in calibration.metrics.items()
    ]


def _sample(run: Results, metric: str, found: Mapping[int, Labelled]) -> CaseGroup:
    labelled = {at: each for at, each in found.items() if each.labels}
    flagged = {at: e.probability for at, e in found.items() if e.probability and not e.labels}
    binary = all(each.binary for each in labelled.values())
    among = np.arange(len(run.ids))
    return CaseGroup(run.columns[metric], run.weights, labelled, binary, among, flagged)


def _calibrate(run: Results, sample: CaseGroup) -> MetricCalibration:
    metric, overall, positions = sample.column.metric, sample.calibrated(), sample.positions
    members = member_columns(metric, run.scores[metric.name], run.weights, run.clusters)
    items = [sample.labelled[position] for position in positions]
    people = _people_agreement(sample, items)
    by_reviewer: dict[str, dict[int, float]] = {}
    for index, item in enumerate(items):
        values = sample.oriented(np.array([label.value for label in item.labels])).tolist()
        for label, value in zip(item.labels, values, strict=True):
            by_reviewer.setdefault(label.reviewer or "unnamed", {})[index] = value
    evidence = CauseEvidence(
        ids=[run.ids[position] for position in positions],
        segments=[run.labels[position] for position in positions],
        judge=sample.oriented(sample.judge),
        people=sample.oriented(sample.people),
        probabilities=sample.probabilities,
        times=[item.time for item in items],
        all_segments=[run.labels[at] for at in np.flatnonzero(~np.isnan(sample.column.values))],
        reviewers=people,
        by_reviewer=by_reviewer,
        overall=overall,
    )
    times = sorted((item.time for item in items or sample.labelled.values()), reverse=True)
    values = evidence.ids, evidence.segments, sample.judge.tolist(), sample.people.tolist()
    return MetricCalibration(
        **asdict(overall),
        judges={
            name: replace(sample, column=column).calibrated() for name, column in members.items()
        },
        segments={label: sample.part(group).calibrated() for label, group in run.groups.items()},
        people=people,
        causes=likely_causes(evidence),
        disagreements=tuple(_disagreements(run, sample)),
        points=tuple(map(Point, *values)),
        periods=tuple(_periods(sample)),
        as_of=times[:FRESH_LABELS][-1],
    )


def _people_agreement(sample: CaseGroup, items: Sequence[Labelled]) -> PeopleAgreement | None:
    """One label of each shared item, taken in turn, against the mean of its others."""
    shared = [item for item in items if len(item.labels) > 1]
    if not shared:
        return None
    one = np.array([item.labels[at % len(item.labels)].value for at, item in enumerate(shared)])
    counts = np.array([len(item.labels) for item in shared])
    # Rounded, so that equal means stay tied.
    rest = ((np.array([item.value for item in shared]) * counts - one) / (counts - 1)).round(9)
    return PeopleAgreement(
        items=len(shared),
        reviewers=len({label.reviewer for item in shared for label in item.labels}),
        agreement=assess(sample.oriented(rest), sample.oriented(one), binary=sample.binary),
    )


def _disagreements(run: Results, sample: CaseGroup) -> Iterator[Disagreement]:
    metric, gaps = sample.column.metric.name, np.abs(sample.judge - sample.people)
    sharpest = [at for at in np.argsort(-gaps, kind="stable")[:_DISAGREEMENTS] if gaps[at] >= 0.25]
    results = run.read_cases([sample.positions[at] for at in sharpest])
    for at, result in zip(sharpest, results, strict=True):
        labels = sample.labelled[sample.positions[at]].labels
        yield Disagreement(
            case=result.id,
            judge=float(sample.judge[at]),
            people=float(sample.people[at]),
            reasoning=reasoning(result, metric),
            notes=tuple(label.note for label in labels if label.note),
        )


def _periods(sample: CaseGroup) -> Iterator[Period]:
    times = {position: sample.labelled[position].time for position in sample.positions}
    days = (max(times.values()) - min(times.values())).days if times else 0
    unit = "%Y-%m-%d" if days <= 14 else "%G-%V" if days <= 120 else "%Y-%m"
    groups: dict[str, list[int]] = {}
    for position in sorted(times, key=times.__getitem__):
        groups.setdefault(times[position].strftime(unit), []).append(position)
    for group in groups.values():
        agreement = sample.part(group).agreement()
        yield Period(start=times[group[0]], end=times[group[-1]], agreement=agreement)


def _notes(run: Results, sample: CaseGroup) -> Iterator[Note]:
    name = sample.column.metric.name
    if unscored := sorted(sample.labelled.keys() - set(sample.positions)):
        message = f"{name}: labelled answers that the judge did not score are left out"
        yield Note(f"{message}: {len(unscored):,}.", tuple(run.ids[at] for at in unscored))
    if flagged := tuple(run.ids[at] for at in sample.flagged_positions):
        message = (
            f"{name}: answers that were flagged and not rated: {len(flagged):,}. The corrected "
            "mean gives them the worst score, and its interval allows for any. To narrow it, rate "
            "them in a file of labels."
        )
        yield Note(message, flagged)
    if swayed := tuple(
        run.ids[at]
        for at in sample.positions
        if any(e.seen_judge for e in sample.labelled[at].labels)
    ):
        message = f"{name}: answers that were labelled anew after the judge's score was shown"
        yield Note(f"{message}, which can flatter the judge: {len(swayed):,}.", swayed)
    picked = tuple(run.ids[at] for at in sample.positions if not sample.labelled[at].probability)
    if picked and sample.probabilities is None:
        yield Note(
            f"{name}: labels that were picked by hand can mislead the verdict. They give no "
            "corrected mean, and no trust that a gate or `status` would rely on. If these were "
            "drawn at random, pass the file with --random. `doryang sheet` draws such labels."
        )
    elif picked:
        message = f"{name}: labels without a probability stay out of the corrected mean"
        yield Note(f"{message}: {len(picked):,}.", picked)
