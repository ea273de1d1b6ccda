"""Calibrates a run: each metric's agreement and means, overall and by judge, segment and period."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TypeVar

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import NDArray

from doryang.calibration.agreement import assess, estimate_means, oriented
from doryang.calibration.causes import CauseEvidence, likely_causes
from doryang.calibration.labels import LabelledItem, labels_and_flags
from doryang.calibration.records import (
    Agreement,
    AgreementPeriod,
    Calibrated,
    Calibration,
    Disagreement,
    Estimate,
    MetricCalibration,
    PeopleAgreement,
    Point,
)
from doryang.calibration.review_queue import share_since_last_label
from doryang.records.calibrations import CalibrationRecord, Trust
from doryang.records.runs import PRODUCTION, Note
from doryang.runs import (
    FRESH_LABELS,
    VOID_DAYS,
    Results,
    ScoreColumn,
    age_in_days,
    member_columns,
    score_reasoning,
    scorer_of,
)
from doryang.stats import Floats

WORST_FIRST: tuple[Trust, ...] = ("untrusted", "need_labels", "trusted")

_MOST_DISAGREEMENTS = 10
_NOTED_BACKLOG, _MOST_BACKLOG = 0.02, 0.2
"""Shares of production's queue that came after the last label. No label represents that traffic,
so it can move the true mean by its share. Above the second, there is no corrected mean."""

_C = TypeVar("_C", bound=Calibrated)


def calibrate_run(
    run: Results, metrics: Sequence[str], notes: Sequence[Note] = ()
) -> Calibration | None:
    """Calibrate each of these metrics that has labels for the run's answers. `None` if none has."""
    database = run.stored.database
    groups = {
        name: _CaseGroup.whole_run(run, name, items)
        for name, items in labels_and_flags(database, run, metrics).items()
        if any(item.labels for item in items.values())
    }
    if not groups:
        return None
    calibrated = {name: _calibrate_metric(run, group) for name, group in groups.items()}
    backlog = share_since_last_label(database) if run.id == PRODUCTION else 0
    behind = f"{backlog:.0%} of the queued samples came after the last label"
    if backlog > _MOST_BACKLOG:
        calibrated = {name: _without_means(each) for name, each in calibrated.items()}
        message = f"{behind}, so there is no corrected mean. It returns when people label again."
        notes = [*notes, Note(message)]
    elif backlog >= _NOTED_BACKLOG:
        notes = [*notes, Note(f"{behind}. The judge is taken to err on them as on the rest.")]
    own = (note for name, group in groups.items() for note in _notes(run, group, calibrated[name]))
    statuses = [each.verdict for each in calibrated.values()]
    if any(age_in_days(each.as_of) > VOID_DAYS for each in calibrated.values()):
        statuses.append("need_labels")
    return Calibration(
        run=run.id,
        judges=run.fingerprint.judge_names,
        by=run.by,
        verdict=min(statuses, key=WORST_FIRST.index),
        metrics=calibrated,
        notes=(*notes, *own),
    )


def calibration_records(run: Results, calibration: Calibration) -> list[CalibrationRecord]:
    """What is stored of a calibration, for reports, the gate and `status`.

    Labels that were picked by hand can show that a judge fails, but not that it is right on the
    other answers. So their `trusted` is recorded as `need_labels`.
    """
    return [
        CalibrationRecord(
            metric=name,
            scorer=scorer_of(run.fingerprint, name),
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


@dataclass(frozen=True)
class _CaseGroup:
    """One judge's scores beside people's labels, on a whole run or on a part of it.

    Cases are named by their position in the run. All fields but `among` describe the whole run.
    """

    column: ScoreColumn
    weights: Floats
    labelled: Mapping[int, LabelledItem]
    binary: bool
    flagged: Mapping[int, float]
    """The probability of each drawn case that was flagged and not rated."""
    among: NDArray[np.intp]
    """The group's cases, labelled or not."""

    @classmethod
    def whole_run(
        cls, run: Results, metric: str, items: Mapping[int, LabelledItem]
    ) -> "_CaseGroup":
        labelled = {at: each for at, each in items.items() if each.labels}
        flagged = {at: e.probability for at, e in items.items() if e.probability and not e.labels}
        binary = all(each.binary for each in labelled.values())
        among = np.arange(len(run.ids))
        return cls(run.columns[metric], run.weights, labelled, binary, flagged, among)

    @cached_property
    def positions(self) -> list[int]:
        """The cases that have both a score and a label."""
        return [position for position in self._scored.tolist() if position in self.labelled]

    @cached_property
    def flagged_positions(self) -> list[int]:
        return [position for position in self._scored.tolist() if position in self.flagged]

    @property
    def judge(self) -> Floats:
        return self.column.values[self.positions]

    @cached_property
    def people(self) -> Floats:
        return np.array([self.labelled[position].value for position in self.positions])

    @cached_property
    def probabilities(self) -> Floats | None:
        """`None` if no label was drawn at random. One that was picked by hand counts once."""
        chances = [self.labelled[position].probability for position in self.positions]
        return np.array([chance or 1.0 for chance in chances]) if any(chances) else None

    def oriented(self, values: Floats) -> Floats:
        return oriented(self.column.metric, values)

    def part(self, positions: Sequence[int] | NDArray[np.intp]) -> "_CaseGroup":
        return dataclasses.replace(self, among=np.asarray(positions, dtype=np.intp))

    def agreement(self) -> Agreement:
        found = assess(
            self.oriented(self.people),
            self.oriented(self.judge),
            binary=self.binary,
            probabilities=self.probabilities,
        )
        if found.threshold is None or self.column.metric.higher_is_better:
            return found
        return replace(found, threshold=1 - found.threshold)

    def calibrated(self) -> Calibrated:
        """The agreement, and the means from those labels that were drawn at random.

        Reviewers flag bad answers, so leaving out the unrated ones would make the mean too high.
        They count with the worst score. Their fault may lie in another metric, so the interval
        also covers their having the best. Flags play no part in the agreement.
        """
        drawn = self.part([at for at in self.positions if self.labelled[at].probability])
        worst, best = self.oriented(np.array([0.0, 1.0]))
        labels_only, corrected = self._means(drawn, worst)
        if self.flagged_positions:
            at_best = self._means(drawn, best)
            labels_only, corrected = map(_widened, (labels_only, corrected), at_best)
        return Calibrated(
            **asdict(self.agreement()),
            judge_mean=self.column.summary(self.among),
            drawn=len(drawn.positions),
            labels_only=labels_only,
            corrected=corrected,
        )

    def _means(self, drawn: "_CaseGroup", flag: float) -> tuple[Estimate | None, Estimate | None]:
        """From the drawn labels, with `flag` as the label of each case that was only flagged."""
        flagged, clusters = self.flagged_positions, self.column.clusters
        sample = [*drawn.positions, *flagged]
        if not sample:
            return None, None
        chances = [self.labelled[at].probability for at in drawn.positions]
        others = np.setdiff1d(self._scored, sample)
        return estimate_means(
            np.append(drawn.people, [flag] * len(flagged)),
            self.column.values[sample],
            np.array([*chances, *(self.flagged[at] for at in flagged)]),
            self.weights[sample],
            self.column.values[others],
            self.weights[others],
            None if clusters is None else clusters[[*sample, *others]],
        )

    @property
    def _scored(self) -> NDArray[np.intp]:
        return self.among[~np.isnan(self.column.values[self.among])]


def _widened(estimate: Estimate | None, other: Estimate | None) -> Estimate | None:
    if estimate is None or other is None:
        return estimate
    return Estimate(estimate.mean, min(estimate.low, other.low), max(estimate.high, other.high))


def _calibrate_metric(run: Results, group: _CaseGroup) -> MetricCalibration:
    metric, overall = group.column.metric, group.calibrated()
    members = member_columns(metric, run.scores[metric.name], run.weights, run.clusters)
    evidence = _cause_evidence(run, group, overall)
    times = sorted(evidence.times or (item.time for item in group.labelled.values()), reverse=True)
    points = evidence.ids, evidence.segments, group.judge.tolist(), group.people.tolist()
    return MetricCalibration(
        **asdict(overall),
        judges={
            name: dataclasses.replace(group, column=column).calibrated()
            for name, column in members.items()
        },
        segments={name: group.part(cases).calibrated() for name, cases in run.groups.items()},
        people=evidence.reviewers,
        causes=likely_causes(evidence),
        disagreements=tuple(_disagreements(run, group)),
        points=tuple(map(Point, *points)),
        periods=tuple(_periods(group)),
        as_of=times[:FRESH_LABELS][-1],
    )


def _cause_evidence(run: Results, group: _CaseGroup, overall: Agreement) -> CauseEvidence:
    items = [group.labelled[position] for position in group.positions]
    by_reviewer: dict[str, dict[int, float]] = {}
    for index, item in enumerate(items):
        values = group.oriented(np.array([label.value for label in item.labels])).tolist()
        for label, value in zip(item.labels, values, strict=True):
            by_reviewer.setdefault(label.reviewer or "unnamed", {})[index] = value
    return CauseEvidence(
        ids=[run.ids[position] for position in group.positions],
        segments=[run.labels[position] for position in group.positions],
        judge=group.oriented(group.judge),
        people=group.oriented(group.people),
        probabilities=group.probabilities,
        times=[item.time for item in items],
        all_segments=[run.labels[at] for at in np.flatnonzero(~np.isnan(group.column.values))],
        reviewers=_people_agreement(group, items),
        by_reviewer=by_reviewer,
        overall=overall,
    )


def _people_agreement(group: _CaseGroup, items: Sequence[LabelledItem]) -> PeopleAgreement | None:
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
        agreement=assess(group.oriented(rest), group.oriented(one), binary=group.binary),
    )


def _disagreements(run: Results, group: _CaseGroup) -> Iterator[Disagreement]:
    metric, gaps = group.column.metric.name, np.abs(group.judge - group.people)
    widest = [
        at for at in np.argsort(-gaps, kind="stable")[:_MOST_DISAGREEMENTS] if gaps[at] >= 0.25
    ]
    results = run.read_cases([group.positions[at] for at in widest])
    for at, result in zip(widest, results, strict=True):
        labels = group.labelled[group.positions[at]].labels
        yield Disagreement(
            case=result.id,
            judge=float(group.judge[at]),
            people=float(group.people[at]),
            reasoning=score_reasoning(result, metric),
            notes=tuple(label.note for label in labels if label.note),
        )


def _periods(group: _CaseGroup) -> Iterator[AgreementPeriod]:
    """The agreement by day, week or month, depending on how long people have been labelling."""
    times = {position: group.labelled[position].time for position in group.positions}
    days = (max(times.values()) - min(times.values())).days if times else 0
    unit = "%Y-%m-%d" if days <= 14 else "%G-%V" if days <= 120 else "%Y-%m"
    periods: dict[str, list[int]] = {}
    for position in sorted(times, key=times.__getitem__):
        periods.setdefault(times[position].strftime(unit), []).append(position)
    for cases in periods.values():
        agreement = group.part(cases).agreement()
        yield AgreementPeriod(start=times[cases[0]], end=times[cases[-1]], agreement=agreement)


def _without_means(found: MetricCalibration) -> MetricCalibration:
    def cleared(part: _C) -> _C:
        return replace(part, labels_only=None, corrected=None)

    return replace(
        cleared(found),
        judges={name: cleared(part) for name, part in found.judges.items()},
        segments={name: cleared(part) for name, part in found.segments.items()},
    )


def _notes(run: Results, group: _CaseGroup, found: Calibrated) -> Iterator[Note]:
    name = group.column.metric.name
    if unscored := sorted(group.labelled.keys() - set(group.positions)):
        message = f"{name}: labelled answers that the judge did not score are left out"
        yield Note(f"{message}: {len(unscored):,}.", tuple(run.ids[at] for at in unscored))
    if flagged := tuple(run.ids[at] for at in group.flagged_positions):
        message = (
            f"{name}: answers that were flagged and not rated: {len(flagged):,}. The corrected "
            "mean gives them the worst score, and its interval allows for any. To narrow it, rate "
            "them in a file of labels."
        )
        yield Note(message, flagged)
    if not_blind := tuple(
        run.ids[at]
        for at in group.positions
        if any(e.seen_judge for e in group.labelled[at].labels)
    ):
        message = f"{name}: answers that were labelled again after the judge's score was shown"
        yield Note(f"{message}, which can flatter the judge: {len(not_blind):,}.", not_blind)
    picked = tuple(run.ids[at] for at in group.positions if not group.labelled[at].probability)
    if picked and found.hand_picked:
        yield Note(
            f"{name}: labels that were picked by hand can give a wrong status. They give no "
            "corrected mean, and no trust that a gate or `status` would rely on. If these were "
            "drawn at random, pass the file with --random. `doryang sheet` draws such labels."
        )
    elif picked:
        message = f"{name}: labels without a probability stay out of the corrected mean"
        yield Note(f"{message}: {len(picked):,}.", picked)
