"""The result of `compare`: two runs' scores, case by case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from msgspec import Struct

from doryang.experiments.changes import causes_since, notable_moves, paired_changes
from doryang.experiments.score_matrix import (
    APP_FAILED,
    JUDGE_FAILED,
    ROUNDING,
    ScoreMatrix,
    empty_matrix,
    ratio_or_zero,
)
from doryang.experiments.views import comparison_page, comparison_view
from doryang.files import write_text
from doryang.project import Location, Project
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
    check_report_name,
    default_judge_advice,
    group_positions,
    same_scorer,
    scorer_differences,
)
from doryang.stats import Floats

if TYPE_CHECKING:
    from doryang.datasets import Reweighted
    from doryang.files import Rows


class StatusChange(Struct, frozen=True):
    """Cases whose scores went from one status to another, such as `scored` to `app_failed`."""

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
    """The sum of its improvements, each as a share of its metric's range. A new failure is -1."""
    scores: dict[str, ScorePair]
    """By metric, the scores whose value or status changed, largest change first."""


class Comparison:
    """How run B's scores differ from run A's. Every difference is B less A.

    Cases are matched by id. A case is left out if only one run has it (`only_in_a`, `only_in_b`),
    or if its question, history, gold data, segment or weight differs (`relabelled`).
    """

    reweighted: "Reweighted | None" = None
    """The changes with the cases weighted as in a traffic log, if one was given."""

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
            if not same_scorer(metric, a.fingerprint, b.fingerprint)
        )
        """Metrics for which the runs had different scorers. Neither run is called better on them.

        Another judge, or a change to one, affects the judged metrics. Another version of a metric
        affects that metric, and another split affects all. The application's prompts are what is
        measured, so a change in them gives only a note.
        """
        self.scorer_differences = scorer_differences(a.fingerprint, b.fingerprint)

        self._segments = [b.labels[self._in_b[id]] for id in self.ids]
        positions = [self._in_b[id] for id in self.ids]
        weights = b.weights[positions].tolist()
        clusters = None if b.clusters is None else b.clusters[positions]
        cases = empty_matrix(self.metrics, self.ids, self._segments, weights, clusters)
        self._before = self._matrix(cases, a, self._in_a)
        self._after = self._matrix(cases, b, self._in_b)

    @cached_property
    def changes(self) -> dict[str, Change]:
        """By metric, the weighted means over the cases scored in both runs, and their difference.

        These means can differ from each run's own, which is over all the cases that it scored.
        """
        return paired_changes(self._before, self._after) if self.ids and self.metrics else {}

    @cached_property
    def segments(self) -> dict[str, dict[str, Change]]:
        """The changes for each value of B's column `by`, greatest loss first. May be empty."""
        groups = group_positions(self._segments)
        if set(groups) == {NO_SEGMENT} or not self.changes:
            return {}
        gains = self._gains.sum(axis=0)
        return {
            name: paired_changes(self._before.take(positions), self._after.take(positions))
            for name, positions in sorted(groups.items(), key=lambda group: gains[group[1]].mean())
        }

    @cached_property
    def status_changes(self) -> list[StatusChange]:
        """These cases are in no mean difference, which needs a score on both sides."""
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
            moved.append(MovedCase(id, self._segments[at], float(totals[at]), scores))
        return sorted(moved, key=lambda case: case.gain)

    @cached_property
    def causes(self) -> dict[str, CaseDiagnosis]:
        """By id, why a case got clearly worse. Incomparable metrics are ignored."""
        comparable = [
            metric.name for metric in self.metrics if metric.name not in self.incomparable
        ]
        return causes_since(self._before.of_metrics(comparable), self.b)

    def read_pairs(self, cases: Sequence[MovedCase]) -> Iterator[tuple[MovedCase, Case, Case]]:
        """Each of these cases, with its full record in A and in B."""
        earlier = self.a.read_cases([self._in_a[case.id] for case in cases])
        later = self.b.read_cases([self._in_b[case.id] for case in cases])
        for moved, before, after in zip(cases, earlier, later, strict=True):
            yield moved, before.case, after.case

    @cached_property
    def doubts(self) -> list[str]:
        """Why the comparison cannot be relied on. Empty if it can."""
        doubts = []
        if self.incomparable:
            doubts.append(
                f"The runs had different scorers: {'; '.join(self.scorer_differences)}. A change "
                f"in {', '.join(self.incomparable)} may come from that. Score both the same way."
            )
            if advice := default_judge_advice(self.a.fingerprint, self.b.fingerprint.judges):
                doubts.append(advice)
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
        """What was left out, and what else to know when reading the figures."""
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
        notes += calibration_note(b.calibration_statuses)
        return notes + [Note(text) for text in dict.fromkeys(a.record.caveats + b.record.caveats)]

    @property
    def exit_status(self) -> int:
        """3 if there are doubts or the cases cover none of the traffic, and otherwise 0."""
        uncovered = self.reweighted and not any(self.reweighted.covered.values())
        return 3 if self.doubts or uncovered else 0

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints.

        Its keys are named as the attributes are, except that `metrics` holds `changes`,
        `ruler_differences` holds `scorer_differences`, and `compared` counts `ids`.
        """
        document = {
            "a": self.a.id,
            "b": self.b.id,
            "comparable": not self.doubts,
            "doubts": self.doubts,
            "ruler_differences": self.scorer_differences,
            "incomparable": self.incomparable,
            "compared": len(self.ids),
            "weighted": self.b.weighted,
            "metrics": self.changes,
            "by": self.by,
            "segments": self.segments,
            "status_changes": self.status_changes,
            "only_in_a": self.only_in_a,
            "only_in_b": self.only_in_b,
            "relabelled": self.relabelled,
            "notes": self.notes,
            "moved": self.moved,
            "causes": self.causes,
            "reweighted": self.reweighted,
        }
        return dict(msgspec.to_builtins(document))

    def report(self, path: Location) -> Path:
        """Write one self-contained HTML file, with both answers of the cases that moved most."""
        check_report_name(path)
        write_text(Path(path), comparison_page(self))
        return Path(path)

    def __repr__(self) -> str:
        from doryang.render.terminal import plain_text

        return plain_text(comparison_view(self))

    async def reweight(
        self, log: "Rows", by: str | None, columns: Mapping[str, str] | None, project: Project
    ) -> None:
        """Set `reweighted`: each group of cases counts as much as that group does in the log.

        Within a group, cases keep their relative weights. Traffic in groups without a case is
        left out. The intervals take the log's shares as exact.
        """
        from doryang.datasets import (  # Late: it loads scipy.
            Reweighted,
            find_weighting,
            manifest_of,
            read_traffic,
            resolve_log,
        )
        from doryang.runs import open_redactor, project_embedder

        redactor = open_redactor(project)
        traffic = read_traffic(resolve_log(log, project), redactor, columns)
        if not self.changes:
            return
        cases = [result.case for result in self.b.read_cases([self._in_b[id] for id in self.ids])]
        manifest = manifest_of(cases, project)
        async with project_embedder(project) as embedder:
            weighting, column = await find_weighting(
                cases, traffic, by, redactor, embedder, manifest
            )
        changes, covered = dict[str, Change](), {}
        for metric in self.metrics:
            before, after = (side.of_metrics([metric.name]) for side in (self._before, self._after))
            # Weighted anew for each metric, so that a partly scored group keeps its whole share.
            weights = weighting.weights(~np.isnan(after.values - before.values)[0, 0])
            changes |= paired_changes(before, replace(after, weights=weights))
            covered[metric.name] = min(float(weights.sum()), 1.0)
        groups = weighting.groups()
        self.reweighted = Reweighted(
            source=traffic.source,
            queries=round(traffic.counts.sum()),
            by=column,
            groups=tuple(groups),
            uncovered=sum((group.traffic_share for group in groups if not group.cases), 0.0),
            metrics=changes,
            covered=covered,
            reversed=tuple(
                name
                for name, change in changes.items()
                if name not in self.incomparable and _reverses(self.changes[name], change)
            ),
        )

    @cached_property
    def _gains(self) -> Floats:
        """By metric and case, the improvement as a share of the metric's range."""
        scales = [
            (m.bounds[1] - m.bounds[0]) * (1 if m.higher_is_better else -1) for m in self.metrics
        ]
        moves = self._after.values[0] - self._before.values[0]
        gains: Floats = np.where(np.abs(moves) > ROUNDING, moves / np.array(scales)[:, None], 0.0)
        for row in np.flatnonzero(~self._after.bounded).tolist():
            was, now = self._before.values[0, row], self._after.values[0, row]
            # Latency and cost have no upper bound, so a move is a share of the larger value.
            gains[row] = ratio_or_zero(
                -notable_moves(self.metrics[row], was, now), np.fmax(was, now)
            )
        gains += self._before.statuses[0] == APP_FAILED
        gains -= self._after.statuses[0] == APP_FAILED
        return gains

    def _matrix(self, cases: ScoreMatrix, run: Results, places: dict[str, int]) -> ScoreMatrix:
        positions = [places[id] for id in self.ids]
        scores = {name: [run.scores[name][at] for at in positions] for name in cases.rows}
        return cases.with_scores([scores])


def _relabelled(a: Results, b: Results) -> tuple[str, ...]:
    if a.fingerprint.cases == b.fingerprint.cases:
        return ()
    earlier = {result.id: case_hash(result.case) for result in a.read_cases()}
    shared = (result for result in b.read_cases() if result.id in earlier)
    return tuple(result.id for result in shared if case_hash(result.case) != earlier[result.id])


def _reverses(before: Change, after: Change) -> bool:
    """Whether the change has the other sign now, and at least one interval leaves out 0."""
    clear = any((change.low or 0) * (change.high or 0) > 0 for change in (before, after))
    return clear and (before.difference or 0) * (after.difference or 0) < 0
