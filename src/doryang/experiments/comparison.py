"""Any two runs, case by case."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations

import numpy as np
from msgspec import Struct

from doryang.experiments.causes import causes_since
from doryang.experiments.changes import paired_changes
from doryang.experiments.percentile_changes import notable_moves
from doryang.experiments.score_matrix import APP_FAILED, JUDGE_FAILED, ScoreMatrix, no_scores
from doryang.experiments.tallies import ROUNDING, ratio
from doryang.records.cases import Case
from doryang.records.runs import Note
from doryang.records.scores import Change, Score, Status
from doryang.runs import (
    NO_SEGMENT,
    STATUS_CODES,
    CaseDiagnosis,
    Results,
    calibration_note,
    case_hash,
    group_positions,
    same_ruler,
    scorer_differences,
)
from doryang.stats import Floats


class StatusChange(Struct, frozen=True):
    before: Status
    after: Status
    metrics: tuple[str, ...]
    cases: tuple[str, ...]


class ScorePair(Struct, frozen=True):
    before: Score
    after: Score


class MovedCase(Struct, frozen=True):
    id: str
    segment: str
    gain: float
    """The sum of its moves towards better, each as a share of its scale. Failing counts as -1."""
    scores: dict[str, ScorePair]
    """Only those whose value or status changed, furthest first."""


class RunComparison:
    """B less A, over the cases that both have with the same question and gold data.

    Segments follow B's column `by`.
    """

    def __init__(self, a: Results, b: Results) -> None:
        self.a, self.b, self.by = a, b, b.by
        self._in_a = {id: at for at, id in enumerate(a.ids)}
        self._in_b = {id: at for at, id in enumerate(b.ids)}
        self.only_in_a = tuple(id for id in a.ids if id not in self._in_b)
        self.only_in_b = tuple(id for id in b.ids if id not in self._in_a)
        self.relabelled = _relabelled(a, b)
        relabelled = set(self.relabelled)
        self.ids = [id for id in b.ids if id in self._in_a and id not in relabelled]
        """The cases that are compared."""
        self.metrics = tuple(metric for metric in b.record.metrics if metric.name in a.scores)
        self.incomparable = tuple(
            metric.name
            for metric in self.metrics
            if not same_ruler(metric, a.fingerprint, b.fingerprint)
        )
        """Metrics that were measured with different rulers."""
        self.ruler_differences = scorer_differences(a.fingerprint, b.fingerprint)

        self._labels = [b.labels[self._in_b[id]] for id in self.ids]
        positions = [self._in_b[id] for id in self.ids]
        weights = b.weights[positions].tolist()
        clusters = None if b.clusters is None else b.clusters[positions]
        cases = no_scores(self.metrics, self.ids, self._labels, weights, clusters)
        self._before = self._trials(cases, a, self._in_a)
        self._after = self._trials(cases, b, self._in_b)

    @cached_property
    def changes(self) -> dict[str, Change]:
        return paired_changes(self._before, self._after) if self.ids and self.metrics else {}

    @cached_property
    def segments(self) -> dict[str, dict[str, Change]]:
        """Those that lost most come first. Empty where the cases have no segments."""
        groups = group_positions(self._labels)
        if set(groups) == {NO_SEGMENT} or not self.changes:
            return {}
        gains = self._gains.sum(axis=0)
        return {
            label: paired_changes(self._before.take(positions), self._after.take(positions))
            for label, positions in sorted(groups.items(), key=lambda group: gains[group[1]].mean())
        }

    @cached_property
    def status_changes(self) -> list[StatusChange]:
        """Such cases are in no mean difference, which needs a score on both sides."""
        found = []
        for was, now in permutations(STATUS_CODES, 2):
            changed = self._before.statuses[0] == STATUS_CODES[was]
            changed &= self._after.statuses[0] == STATUS_CODES[now]
            if changed.any():
                names = tuple(self.metrics[row].name for row in np.flatnonzero(changed.any(axis=1)))
                cases = tuple(self._after.ids[changed.any(axis=0)])
                found.append(StatusChange(was, now, names, cases))
        return found

    @cached_property
    def moved(self) -> list[MovedCase]:
        """The cases on which any score changed, from the greatest loss to the greatest gain."""
        changed = (self._gains != 0) | (self._before.statuses[0] != self._after.statuses[0])
        totals = self._gains.sum(axis=0).round(9)
        furthest = np.argsort(-np.abs(self._gains), axis=0, kind="stable")
        moved = []
        for at in np.flatnonzero(changed.any(axis=0)).tolist():
            id = self.ids[at]
            names = (self.metrics[row].name for row in furthest[:, at].tolist() if changed[row, at])
            scores = {
                name: ScorePair(
                    self.a.scores[name][self._in_a[id]], self.b.scores[name][self._in_b[id]]
                )
                for name in names
            }
            moved.append(MovedCase(id, self._labels[at], float(totals[at]), scores))
        return sorted(moved, key=lambda case: case.gain)

    @cached_property
    def causes(self) -> dict[str, CaseDiagnosis]:
        """By id, why a case got clearly worse. A change of ruler is no cause."""
        alike = [metric.name for metric in self.metrics if metric.name not in self.incomparable]
        return causes_since(self._before.of_metrics(alike), self.b)

    def read_pairs(self, cases: Sequence[MovedCase]) -> Iterator[tuple[MovedCase, Case, Case]]:
        """Each of these cases with what A and B made of it."""
        earlier = self.a.read_cases([self._in_a[case.id] for case in cases])
        later = self.b.read_cases([self._in_b[case.id] for case in cases])
        for moved, before, after in zip(cases, earlier, later, strict=True):
            yield moved, before.case, after.case

    @cached_property
    def doubts(self) -> list[str]:
        """Why the comparison cannot be relied on. Empty where it can."""
        doubts = []
        if self.incomparable:
            doubts.append(
                f"Measured with different rulers: {'; '.join(self.ruler_differences)}. A change in "
                f"{', '.join(self.incomparable)} may come from that. Score both alike."
            )
        if not self.metrics:
            doubts.append("The runs share no metric. Score both with the same --metrics.")
        elif not self.ids:
            doubts.append("The runs share no case with the same id, question and gold data.")
        elif all(change.difference is None for change in self.changes.values()):
            doubts.append("No case has a score in both runs.")
        statuses = np.concatenate([self._before.statuses[0], self._after.statuses[0]])
        if failed := int((statuses == JUDGE_FAILED).any(axis=0).sum()):
            share = f"{failed:,} of {len(self.ids):,} cases"
            doubts.append(f"The judge failed on {share}. Repeat the run to ask for them again.")
        return doubts

    @cached_property
    def notes(self) -> list[Note]:
        a, b = self.a, self.b
        left_out = {
            "Only in A, so left out": self.only_in_a,
            "Only in B, so left out": self.only_in_b,
            "With another question, gold data, segment or weight, so left out": self.relabelled,
        }
        notes = [Note(f"{why}: {len(ids):,}.", ids) for why, ids in left_out.items() if ids]
        for side, own, other in (("A", a, b), ("B", b, a)):
            if names := [name for name in own.scores if name not in other.scores]:
                notes.append(Note(f"Only {side} has {', '.join(names)}."))
        prompts = a.fingerprint.prompts.items() ^ b.fingerprint.prompts.items()
        if names := sorted({name for name, _ in prompts}):
            notes.append(Note(f"The application's prompts differ: {', '.join(names)}."))
        notes += calibration_note(b.standings)
        return notes + [Note(text) for text in dict.fromkeys(a.record.caveats + b.record.caveats)]

    @cached_property
    def _gains(self) -> Floats:
        """By metric and case, the move towards better as a share of the scale."""
        scales = [
            (m.bounds[1] - m.bounds[0]) * (1 if m.higher_is_better else -1) for m in self.metrics
        ]
        moves = self._after.values[0] - self._before.values[0]
        gains: Floats = np.where(np.abs(moves) > ROUNDING, moves / np.array(scales)[:, None], 0.0)
        for row in np.flatnonzero(~self._after.bounded).tolist():
            was, now = self._before.values[0, row], self._after.values[0, row]
            # Without an end to the scale, a move counts as a share of the larger value.
            gains[row] = ratio(-notable_moves(self.metrics[row], was, now), np.fmax(was, now))
        gains += self._before.statuses[0] == APP_FAILED
        gains -= self._after.statuses[0] == APP_FAILED
        return gains

    def _trials(self, cases: ScoreMatrix, run: Results, places: dict[str, int]) -> ScoreMatrix:
        positions = [places[id] for id in self.ids]
        scores = {name: [run.scores[name][at] for at in positions] for name in cases.rows}
        return cases.with_scores([scores])


def _relabelled(a: Results, b: Results) -> tuple[str, ...]:
    if a.fingerprint.cases == b.fingerprint.cases:
        return ()
    earlier = {result.id: case_hash(result.case) for result in a.read_cases()}
    shared = (result for result in b.read_cases() if result.id in earlier)
    return tuple(result.id for result in shared if case_hash(result.case) != earlier[result.id])
