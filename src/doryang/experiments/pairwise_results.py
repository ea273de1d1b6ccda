"""The outcome of comparing two runs' answers, as its readers see it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from doryang.experiments.pairing import A_FAILED, B_FAILED, Pair
from doryang.records.runs import JudgeIdentity, MetricInfo, Note, RunRecord, Usage
from doryang.records.scores import PanelScore, Score, Summary, not_applicable, scored
from doryang.records.verdicts import Rating, Unjudged
from doryang.runs import NO_SEGMENT, Positions, ScoreColumn, group_positions
from doryang.stats import number_clusters

_SHARE = MetricInfo("share", "A share of the cases.")


class JudgedOrders(Struct, frozen=True):
    """One judge on one case. A rating is 1 for the answer that was shown first."""

    score: Score
    order_changed: bool | None
    a_first: Rating | Unjudged
    b_first: Rating | Unjudged


class PairResult(Struct, frozen=True):
    pair: Pair
    score: Score
    """1 where B's answer is better, 0 where A's is."""
    judges: dict[str, JudgedOrders] = {}
    """Empty where no judge was asked."""

    @property
    def id(self) -> str:
        return self.pair.case.id


class Bench(Struct, frozen=True):
    """Who judged, and at what cost."""

    judges: tuple[JudgeIdentity, ...] = ()
    usage: tuple[Usage, ...] = ()
    caveats: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()
    """Judges in the settings that cannot compare answers."""


class Standing(Struct, frozen=True):
    """How B fares on a group of cases. Only the win rate is weighted."""

    win_rate: Summary
    wins: int
    ties: int
    losses: int
    order_changed: Summary
    """The share of verdicts that changed with the order, over the cases that judges were given."""


class PairwiseResults:
    def __init__(
        self,
        a: RunRecord,
        b: RunRecord,
        cases: Sequence[PairResult],
        bench: Bench,
        by: str,
        labels: Sequence[str],
    ) -> None:
        self.a, self.b, self.cases, self.by = a, b, cases, by
        self.judges, self.usage, self.caveats = bench.judges, bench.usage, bench.caveats
        self.labels = labels
        """Each case's value in the column `by`."""
        weights = [result.pair.case.weight for result in cases]
        self.weighted = any(weight is not None for weight in weights)
        self._weights = np.array([1.0 if weight is None else weight for weight in weights])
        self._clusters = number_clusters([result.pair.case.conversation for result in cases])
        self._idle = bench.idle
        self._all = self._columns(None)
        self.overall = _standing(*self._all)

    @property
    def win_rate(self) -> Summary:
        """B's, with ties as half a win."""
        return self.overall.win_rate

    @property
    def complete(self) -> bool:
        """Whether there is a win rate, and no judgement is missing from it."""
        return self.win_rate.mean is not None and not self.win_rate.judge_failed

    @property
    def better(self) -> Literal["a", "b"] | None:
        """The run that the whole interval favours; none while judgements are missing."""
        low, high = self.win_rate.low, self.win_rate.high
        if not self.complete or low is None or high is None or low <= 0.5 <= high:
            return None
        return "b" if low > 0.5 else "a"

    @cached_property
    def segments(self) -> dict[str, Standing]:
        """Empty where the cases have no segments."""
        groups = {} if set(self.labels) == {NO_SEGMENT} else group_positions(self.labels)
        return {label: _standing(*self._all, positions) for label, positions in groups.items()}

    @cached_property
    def by_judge(self) -> dict[str, Standing]:
        """What each judge would have found alone."""
        return {judge.name: _standing(*self._columns(judge.name)) for judge in self.judges}

    def clearest(self, side: Literal["a", "b"], limit: int = 3) -> list[PairResult]:
        """The cases that the judges gave to one side most firmly; among equals, the heaviest."""
        sign = 1 if side == "b" else -1
        ranked = sorted(
            (-sign * (result.score.value - 0.5), -self._weights[at], at)
            for at, result in enumerate(self.cases)
            if result.judges and result.score.value is not None
        )
        return [self.cases[at] for behind, _, at in ranked[:limit] if behind < 0]

    @cached_property
    def notes(self) -> list[Note]:
        """Doubts about the judges, then each case that was not simply judged, by cause."""
        notes = list(map(Note, self.caveats))
        if self._idle:
            notes.append(Note(f"{', '.join(self._idle)} cannot compare answers and took no part."))
        settled: dict[Score, list[PairResult]] = {}
        for result in self.cases:
            if not result.judges:
                settled.setdefault(result.score, []).append(result)
        for score, results in settled.items():
            fate = "Left out" if score.value is None else "Counted without a judge"
            notes.append(self._note(fate, results, f"{score.reason}{_commonest_error(results)}"))
        if A_FAILED in settled or B_FAILED in settled:
            rest = [result.score not in (A_FAILED, B_FAILED) for result in self.cases]
            if (mean := self._all[0].summary(np.flatnonzero(rest)).mean) is not None:
                notes.append(Note(f"Where both runs answered, B's win rate is {mean:.3f}."))
        if failed := [each for each in self.cases if each.score.status == "judge_failed"]:
            reason = _commonest(result.score.reason for result in failed)
            notes.append(self._note("A judge failed", failed, f"most often with: {reason}"))
        if split := [r for r in self.cases if isinstance(r.score, PanelScore) and r.score.review]:
            notes.append(self._note("The judges disagree", split, "a person should look"))
        pairs = ((result, result.pair.a, result.pair.b) for result in self.cases)
        if moved := [result for result, a, b in pairs if a and b and a.weight != b.weight]:
            notes.append(self._note("The runs' weights differ", moved, "B's are used"))
        return notes

    def _note(self, subject: str, results: Sequence[PairResult], cause: str) -> Note:
        message = f"{subject} ({len(results):,} of {len(self.cases):,} cases): {cause}"
        return Note(message, tuple(result.id for result in results))

    def _columns(self, judge: str | None) -> tuple[ScoreColumn, ScoreColumn]:
        """B's scores, and the changes with order: of one judge, or of the whole panel."""
        scores, changes = [], []
        for result in self.cases:
            given = [each for name, each in result.judges.items() if judge in (None, name)]
            score = given[0].score if judge and given else result.score
            scores.append(score)
            if given and score.value is not None:
                changes.append(scored(sum(bool(each.order_changed) for each in given) / len(given)))
            else:
                changes.append(score if given else not_applicable("no judge was asked"))
        level = np.ones(len(scores))
        return ScoreColumn(_SHARE, scores, self._weights, self._clusters), ScoreColumn(
            _SHARE, changes, level, self._clusters
        )


def _standing(scores: ScoreColumn, changes: ScoreColumn, at: Positions = slice(None)) -> Standing:
    values = scores.values[at]
    wins, ties, losses = (int(found.sum()) for found in (values > 0.5, values == 0.5, values < 0.5))
    return Standing(scores.summary(at), wins, ties, losses, changes.summary(at))


def _commonest_error(results: Sequence[PairResult]) -> str:
    cases = (case for result in results for case in (result.pair.a, result.pair.b) if case)
    error = results[0].score.status != "not_applicable" and _commonest(c.failure for c in cases)
    return f"; most often with: {error}" if error else ""


def _commonest(reasons: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, reasons))
    return counts.most_common(1)[0][0] if counts else None
