"""The result of `pairwise`: how often B's answers beat A's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from doryang.experiments.pairs import A_FAILED, B_FAILED, PairResult, PanelReport
from doryang.experiments.views import pairwise_view
from doryang.records.runs import MetricInfo, Note, RunRecord
from doryang.records.scores import PanelScore, Score, Summary, not_applicable, scored
from doryang.runs import NO_SEGMENT, Positions, ScoreColumn, group_positions
from doryang.stats import number_clusters

_SHARE = MetricInfo("share", "A share of the cases.")


class WinRecord(Struct, frozen=True):
    """How B fares on a group of cases. Only the win rate is weighted."""

    win_rate: Summary
    wins: int
    ties: int
    losses: int
    order_changed: Summary
    """The share of verdicts that changed with the order, over the cases that judges saw.

    Such changes pull the win rate towards 0.5. A high share means that the judge cannot tell these
    answers apart.
    """


class Pairwise:
    """How run B's answers fare against run A's.

    `cases` holds each pair with its score and every judge's reasoning in both orders. `overall`,
    `segments` and `by_judge` sum them up. `judges` and `usage` say who judged and at what cost.
    """

    def __init__(
        self,
        a: RunRecord,
        b: RunRecord,
        cases: Sequence[PairResult],
        panel: PanelReport,
        by: str,
        segments: Sequence[str],
    ) -> None:
        self.a, self.b, self.cases, self.by = a, b, cases, by
        self.judges, self.usage, self.caveats = panel.judges, panel.usage, panel.caveats
        self._segments = segments
        weights = [result.pair.case.weight for result in cases]
        self.weighted = any(weight is not None for weight in weights)
        self._weights = np.array([1.0 if weight is None else weight for weight in weights])
        self._clusters = number_clusters([result.pair.case.conversation for result in cases])
        self._idle = panel.idle
        self._all = self._columns(None)
        self.overall = _win_record(*self._all)

    @property
    def win_rate(self) -> Summary:
        """The weighted mean of B's scores, where a tie is half a win."""
        return self.overall.win_rate

    @property
    def complete(self) -> bool:
        """Whether there is a win rate, and no judgement is missing from it."""
        return self.win_rate.mean is not None and not self.win_rate.judge_failed

    @property
    def better(self) -> Literal["a", "b"] | None:
        """The run that the whole interval favours. `None` if neither, or if not `complete`."""
        low, high = self.win_rate.low, self.win_rate.high
        if not self.complete or low is None or high is None or low <= 0.5 <= high:
            return None
        return "b" if low > 0.5 else "a"

    @cached_property
    def segments(self) -> dict[str, WinRecord]:
        """The result for each value of the column `by`. Empty if the cases have none."""
        groups = {} if set(self._segments) == {NO_SEGMENT} else group_positions(self._segments)
        return {name: _win_record(*self._all, positions) for name, positions in groups.items()}

    @cached_property
    def by_judge(self) -> dict[str, WinRecord]:
        """What each judge would have found alone."""
        return {judge.name: _win_record(*self._columns(judge.name)) for judge in self.judges}

    def clearest(self, side: Literal["a", "b"], limit: int = 3) -> list[PairResult]:
        """The cases that this side won most clearly. Among equals, higher weights come first."""
        sign = 1 if side == "b" else -1
        ranked = sorted(
            (-sign * (result.score.value - 0.5), -self._weights[at], at)
            for at, result in enumerate(self.cases)
            if result.judges and result.score.value is not None
        )
        return [self.cases[at] for behind, _, at in ranked[:limit] if behind < 0]

    @cached_property
    def notes(self) -> list[Note]:
        """Caveats about the judges, then the cases that were not judged normally, by cause."""
        notes = list(map(Note, self.caveats))
        if self._idle:
            notes.append(Note(f"{', '.join(self._idle)} cannot compare answers and took no part."))
        settled: dict[Score, list[PairResult]] = {}
        for result in self.cases:
            if not result.judges:
                settled.setdefault(result.score, []).append(result)
        for score, results in settled.items():
            outcome = "Left out" if score.value is None else "Counted without a judge"
            notes.append(self._note(outcome, results, f"{score.reason}{_commonest_error(results)}"))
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

    @property
    def exit_status(self) -> int:
        """0 whichever run wins, and 3 if the result is not `complete`."""
        return 0 if self.complete else 3

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        document = {
            "a": self.a.id,
            "b": self.b.id,
            "better": self.better,
            **msgspec.structs.asdict(self.overall),
            "weighted": self.weighted,
            "by": self.by,
            "segments": self.segments,
            "judges": self.judges,
            "by_judge": self.by_judge,
            "usage": self.usage,
            "caveats": self.caveats,
            "notes": self.notes,
            "clearest": {
                "a": [result.id for result in self.clearest("a")],
                "b": [result.id for result in self.clearest("b")],
            },
            "cases": list(map(_case_document, self.cases, self._segments)),
        }
        return dict(msgspec.to_builtins(document))

    def __repr__(self) -> str:
        from doryang.render.terminal import plain_text

        return plain_text(pairwise_view(self))

    def _note(self, subject: str, results: Sequence[PairResult], cause: str) -> Note:
        message = f"{subject} ({len(results):,} of {len(self.cases):,} cases): {cause}"
        return Note(message, tuple(result.id for result in results))

    def _columns(self, judge: str | None) -> tuple[ScoreColumn, ScoreColumn]:
        """B's scores, and the share of verdicts that changed with order. `None` is the panel."""
        scores, changes = [], []
        for result in self.cases:
            given = [each for name, each in result.judges.items() if judge in (None, name)]
            score = given[0].score if judge and given else result.score
            scores.append(score)
            if given and score.value is not None:
                changes.append(scored(sum(bool(each.order_changed) for each in given) / len(given)))
            else:
                changes.append(score if given else not_applicable("no judge was asked"))
        return (
            ScoreColumn(_SHARE, scores, self._weights, self._clusters),
            ScoreColumn(_SHARE, changes, np.ones(len(changes)), self._clusters),
        )


def _win_record(
    scores: ScoreColumn, changes: ScoreColumn, at: Positions = slice(None)
) -> WinRecord:
    values = scores.values[at]
    wins, ties, losses = (int(found.sum()) for found in (values > 0.5, values == 0.5, values < 0.5))
    return WinRecord(scores.summary(at), wins, ties, losses, changes.summary(at))


def _commonest_error(results: Sequence[PairResult]) -> str:
    cases = (case for result in results for case in (result.pair.a, result.pair.b) if case)
    error = results[0].score.status != "not_applicable" and _commonest(c.failure for c in cases)
    return f"; most often with: {error}" if error else ""


def _commonest(reasons: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, reasons))
    return counts.most_common(1)[0][0] if counts else None


def _case_document(result: PairResult, segment: str) -> dict[str, Any]:
    sides = {"a": result.pair.a, "b": result.pair.b}
    return {
        "id": result.id,
        "segment": segment,
        "question": result.pair.case.question,
        **{
            name: case and {"answer": case.answer, "error": case.failure}
            for name, case in sides.items()
        },
        "score": result.score,
        "judges": result.judges,
    }
