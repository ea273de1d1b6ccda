"""The figures of a finished run: means, segments, worst cases, causes and notes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from doryang.metrics import find_metric, lower_bound_note
from doryang.records.calibrations import CalibrationStatus
from doryang.records.errors import InputError, did_you_mean
from doryang.records.runs import PRODUCTION, Fingerprint, Note, RunRecord
from doryang.records.scores import PanelSummary, Score, Summary
from doryang.runs.calibrations import calibration_note, calibration_status
from doryang.runs.diagnosis import CaseCauses, diagnose_case, rank_causes
from doryang.runs.production import production_run
from doryang.runs.records import CaseDiagnosis, CaseResult, Diagnosis
from doryang.runs.store import IndexEntry, StoredRun, find_stored_run
from doryang.runs.summaries import (
    NO_SEGMENT,
    ScoreColumn,
    group_positions,
    segment_name,
    segments_of,
    summarise_panel,
)
from doryang.stats import Clusters, Floats, number_clusters
from doryang.store import Database


class Results:
    """A finished run. Each part is read or computed on first use. Lists have the order of `ids`."""

    def __init__(self, stored: StoredRun, by: str | None = None) -> None:
        self.stored = stored
        self.record: RunRecord = stored.record
        self.by = by or "segment"
        """The column that `segments` splits on."""

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def fingerprint(self) -> Fingerprint:
        return self.record.fingerprint

    @cached_property
    def ids(self) -> list[str]:
        return [entry.id for entry in self._index]

    @cached_property
    def weights(self) -> Floats:
        return np.array([1.0 if entry.weight is None else entry.weight for entry in self._index])

    @cached_property
    def clusters(self) -> Clusters | None:
        """Each case's conversation, as a number. `None` where no two cases share one."""
        return number_clusters([entry.conversation for entry in self._index])

    @property
    def weighted(self) -> bool:
        return any(entry.weight is not None for entry in self._index)

    @cached_property
    def labels(self) -> list[str]:
        """Each case's segment: its value in the column `by`."""
        if self.by == "segment":
            return [segment_name(entry.segment) for entry in self._index]
        return segments_of(self.stored.cases(range(len(self.ids))), self.by)

    @cached_property
    def scores(self) -> dict[str, list[Score]]:
        """For each metric, the score of every case."""
        stored = ((metric.name, self.stored.scores(metric.name)) for metric in self.record.metrics)
        return {name: [found[at] for at in range(len(found))] for name, found in stored}

    @cached_property
    def columns(self) -> dict[str, ScoreColumn]:
        return {
            metric.name: ScoreColumn(metric, self.scores[metric.name], self.weights, self.clusters)
            for metric in self.record.metrics
        }

    def column(self, metric: str) -> ScoreColumn:
        """A metric's scores, by any spelling of its name."""
        known = None if metric in self.columns else find_metric(metric)
        name = known.name if known else metric
        if name not in self.columns:
            raise InputError(f"Run {self.id} has no {name}.{did_you_mean(name, self.columns)}")
        return self.columns[name]

    @cached_property
    def metrics(self) -> dict[str, Summary]:
        """For each metric, the mean, its 95% interval, and how many cases have each status."""
        return {name: column.summary() for name, column in self.columns.items()}

    @cached_property
    def groups(self) -> dict[str, Any]:
        """The positions of each segment's cases. Empty if the cases have no segments."""
        groups = group_positions(self.labels)
        return {} if set(groups) == {NO_SEGMENT} else groups

    @cached_property
    def segments(self) -> dict[str, dict[str, Summary]]:
        """For each segment, the summary of each metric. Empty if the cases have no segments."""
        return {
            label: {name: column.summary(positions) for name, column in self.columns.items()}
            for label, positions in self.groups.items()
        }

    @cached_property
    def panels(self) -> dict[str, PanelSummary]:
        """For each metric that several judges scored, each one's mean and where they disagree."""
        panels = {
            name: summarise_panel(
                column.metric, self.ids, self.scores[name], self.weights, self.clusters
            )
            for name, column in self.columns.items()
            if column.metric.judged and len(self.fingerprint.judges) > 1
        }
        return {name: panel for name, panel in panels.items() if panel}

    @cached_property
    def ranked_by(self) -> list[str]:
        """The metrics that rank cases and segments. Latency and cost count only if alone."""
        bounded = [metric.name for metric in self.record.metrics if not metric.percentile]
        return bounded or list(self.columns)

    @cached_property
    def shortfalls(self) -> Floats:
        """Each case's mean distance from the best score, from 0 to 1. A failed case has 1."""
        table = np.array([self.columns[name].shortfalls() for name in self.ranked_by])
        table = table.reshape(len(self.ranked_by), len(self.ids))
        counts = (~np.isnan(table)).sum(axis=0)
        shortfalls: Floats = np.nansum(table, axis=0) / np.maximum(counts, 1)
        for scores in self.scores.values():
            shortfalls[[score.status == "app_failed" for score in scores]] = 1.0
        return shortfalls

    @cached_property
    def findings(self) -> CaseCauses:
        # Cases are read only to see whether they are marked unanswerable, and no sample is.
        sampled = self.record.kind == "production"
        read_cases = (lambda _: ()) if sampled else self.stored.cases
        return CaseCauses(self.ids, self.scores, self.columns, read_cases)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """The causes of the bad cases, ranked by what they cost, overall and in each segment."""
        return rank_causes(self.findings, self.shortfalls, self.weights, self.groups)

    def diagnose(self, result: CaseResult) -> CaseDiagnosis | None:
        """Why one case scores badly; `None` if it does not."""
        return diagnose_case(self.record.metrics, result)

    def worst_segments(self, metric: str | None = None) -> list[str]:
        """Segments, the furthest behind the overall mean first. Empty if all are equal.

        Without `metric`, the gaps on all metrics are averaged.
        """
        names = [metric] if metric else self.ranked_by
        behind: dict[str, list[float]] = {}
        for name in names:
            info, overall = self.columns[name].metric, self.metrics[name].mean
            scale = (info.bounds[1] - info.bounds[0]) * (1 if info.higher_is_better else -1)
            for label, summaries in self.segments.items():
                if overall is not None and (mean := summaries[name].mean) is not None:
                    behind.setdefault(label, []).append((overall - mean) / scale)
        gaps = {label: round(sum(values) / len(values), 9) for label, values in behind.items()}
        return sorted(gaps, key=lambda label: -gaps[label]) if len(set(gaps.values())) > 1 else []

    def worst_segment_mean(self, metric: str) -> float | None:
        """The mean of the metric's worst segment; `None` if all are equal."""
        ranked = self.worst_segments(metric)
        return self.segments[ranked[0]][metric].mean if ranked else None

    def worst_cases(self, limit: int = 5, metric: str | None = None) -> list[CaseResult]:
        """The cases furthest from the best score, on one metric or on all together."""
        shortfalls = self.column(metric).shortfalls() if metric else self.shortfalls
        order = np.argsort(-shortfalls, kind="stable")[:limit]
        return list(self.read_cases([at for at in order.tolist() if shortfalls[at] > 0]))

    @cached_property
    def cases(self) -> list[CaseResult]:
        """Every case, with its `scores` and `verdicts`."""
        return list(self.read_cases())

    def case(self, id: str) -> CaseResult:
        """One case, with its `scores` and `verdicts`."""
        if id not in self.ids:
            raise InputError(f"Run {self.id} has no case '{id}'.")
        return next(self.read_cases([self.ids.index(id)]))

    def read_cases(self, positions: Sequence[int] | None = None) -> Iterator[CaseResult]:
        """Cases in full, read page by page: all, or those at some positions in `ids`."""
        positions = range(len(self.ids)) if positions is None else positions
        stored = zip(self.stored.cases(positions), self.stored.verdicts(positions), strict=True)
        for position, (case, verdicts) in zip(positions, stored, strict=True):
            scores = {name: column[position] for name, column in self.scores.items()}
            yield CaseResult(case, scores, verdicts)

    @property
    def complete(self) -> bool:
        """Whether no score is `judge_failed`."""
        return not any(summary.judge_failed for summary in self.metrics.values())

    @cached_property
    def failures(self) -> dict[str, Note]:
        """The cases with `app_failed` and with `judge_failed`, each with the commonest reason."""
        failures = {}
        for status, subject in (("app_failed", "application"), ("judge_failed", "judge")):
            reasons = {
                self.ids[position]: score.reason
                for name, scores in self.scores.items()
                if getattr(self.metrics[name], status)
                for position, score in enumerate(scores)
                if score.status == status
            }
            if reasons:
                [(commonest, _)] = Counter(reasons.values()).most_common(1)
                share = f"{len(reasons)} of {len(self.ids)} cases"
                message = f"The {subject} failed on {share}, most often with: {commonest}"
                failures[status] = Note(message, tuple(reasons))
        return failures

    @property
    def calibration_statuses(self) -> dict[str, CalibrationStatus]:
        """For each judged metric, whether its calibration holds today."""
        return calibration_status(self.record, self.stored.database)

    @cached_property
    def notes(self) -> list[Note]:
        """What was noted during the run, why scores are missing, and the calibration status."""
        notes = [*map(Note, self.record.caveats), *self.record.notes]
        notes += self.failures.values()
        if review := tuple(dict.fromkeys(id for p in self.panels.values() for id in p.review)):
            message = f"The judges disagree on {len(review)} of {len(self.ids)} cases"
            notes.append(Note(f"{message}, which are marked for human review.", review))
        for name, summary in self.metrics.items():
            if self.columns[name].metric.percentile:
                notes += lower_bound_note(name, summary, self.ids, self.scores[name])
            if summary.not_applicable and not summary.scored:
                skipped = (s.reason for s in self.scores[name] if s.status == "not_applicable")
                notes.append(
                    Note(f"{name} applies to no case: {Counter(skipped).most_common(1)[0][0]}")
                )
        if self.clusters is not None:
            count = len(np.unique(self.clusters))
            message = f"The {len(self.ids):,} cases form {count:,} conversations."
            notes.append(Note(f"{message} Intervals count each conversation once."))
        return [*notes, *calibration_note(self.calibration_statuses)]

    @cached_property
    def _index(self) -> list[IndexEntry]:
        return self.stored.index()


def find_run(database: Database, name: str, *, finished: bool = True) -> StoredRun:
    """The run that `name` stands for: an id, the start of one, `latest`, or `production`.

    `latest` never means the sampled traffic.
    """
    if name != PRODUCTION:
        return find_stored_run(database, name, finished=finished)
    run = production_run(database)
    if not run.record.size:
        raise InputError(
            f"The store {database.name} holds no sampled traffic. `doryang serve` collects it."
        )
    return run
