"""A user's Python function as the judge of one rubric."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, SupportsFloat

from doryang.judges.function_hashes import function_hash
from doryang.judges.protocol import Task
from doryang.records.cases import Case
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import Rating, Unjudged, Verdict, Verdicts, rubric_aspect

RubricFunction = Callable[[Case], Any]
"""Returns a score from 0 to 1, a bool, a score with its reasoning, or `None` for "not applicable".
It may be async."""


class FunctionJudge:
    batch_size = 256
    concurrency = 1

    def __init__(self, rubric: str, function: RubricFunction) -> None:
        self.name = f"python:{rubric}"
        self._function = function
        self._aspect = rubric_aspect(rubric)
        self.aspects: dict[str, tuple[str, ...]] = {self._aspect: ()}

    async def identify(self) -> JudgeIdentity:
        return JudgeIdentity(self.name, function_hash(self._function))

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        return [{self._aspect: await self._verdict(case)} for case, _ in tasks]

    async def close(self) -> None:
        """There is nothing to release."""

    async def _verdict(self, case: Case) -> Verdict:
        try:
            result = self._function(case)
            if inspect.isawaitable(result):
                result = await result
        except Exception as error:
            return Unjudged("judge_failed", f"{type(error).__name__}: {error}")
        value, reasoning = (
            result if isinstance(result, tuple) and len(result) == 2 else (result, "")
        )
        if value is None:
            return Unjudged("not_applicable", str(reasoning) or "the function returned None")
        if not isinstance(value, SupportsFloat):
            return Unjudged("judge_failed", f"the function returned {value!r:.80}, not a number")
        return Rating(float(value), str(reasoning))
