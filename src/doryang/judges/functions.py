"""A user's function as the judge of its metric. `metrics/own.py` explains why it is a judge."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from doryang.judges.function_hashes import function_hash
from doryang.judges.protocol import Judge, Task
from doryang.records.cases import Case
from doryang.records.runs import JudgeIdentity
from doryang.records.scores import as_score
from doryang.records.verdicts import Rating, Unjudged, Verdict, Verdicts, rubric_aspect

MetricFunction = Callable[[Case], Any]
"""A user's metric. `doryang.metric` says what it may return."""


class FunctionJudge(Judge):
    batch_size = 256

    def __init__(self, metric: str, function: MetricFunction, bounds: tuple[float, float]) -> None:
        self.name = f"python:{metric}"
        self.bounds = bounds
        self._function = function
        self._aspect = rubric_aspect(metric)
        self.aspects = {self._aspect: ()}

    async def identify(self) -> JudgeIdentity:
        return JudgeIdentity(self.name, function_hash(self._function))

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        return [{self._aspect: await self._verdict(case)} for case, _ in tasks]

    async def _verdict(self, case: Case) -> Verdict:
        try:
            result = self._function(case)
            score = as_score(await result if inspect.isawaitable(result) else result, self.bounds)
        except Exception as error:
            return Unjudged("judge_failed", f"{type(error).__name__}: {error}")
        if score.status == "scored" and score.value is not None:
            return Rating(score.value, score.reason or "")
        if score.status == "not_applicable":
            return Unjudged("not_applicable", score.reason or "")
        return Unjudged("judge_failed", score.reason or "")
