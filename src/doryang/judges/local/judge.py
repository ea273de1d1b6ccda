"""The local judge, as a run sees it."""

import asyncio
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from doryang.judges.builtin.judge import ASPECTS, judge_case
from doryang.judges.local.download import MODEL, REVISION
from doryang.judges.protocol import Judge, Task
from doryang.judges.registry import JUDGE_KINDS
from doryang.records.runs import JudgeIdentity
from doryang.records.settings import JudgeSettings
from doryang.records.verdicts import Verdicts

if TYPE_CHECKING:
    from doryang.providers import Embedder

_MOST_THREADS = 8
"""Each needs about 100 MB."""


def open_local_judge(settings: JudgeSettings, embedder: "Embedder | None", root: Path) -> Judge:
    if name := settings.model.partition(":")[2]:
        from doryang.judges.local.named import NamedJudge

        return NamedJudge(settings.called, name, embedder, root)
    return LocalJudge(settings.called)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalJudge:
    """Judges one case on each core. The model is loaded when a verdict first needs it."""

    aspects = ASPECTS
    batch_size = 1
    concurrency = min(_MOST_THREADS, _cores())

    def __init__(self, name: str = "local") -> None:
        self.name = name

    async def identify(self) -> JudgeIdentity:
        return JudgeIdentity(self.name, JUDGE_KINDS["local"].version, model=MODEL, served=REVISION)

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        # Every run opens its judges, and many never ask them.
        from doryang.judges.local.trained import TrainedModel

        judge = TrainedModel(stop := threading.Event()).case_judge
        try:
            return [await asyncio.to_thread(judge_case, *task, judge) for task in tasks]
        finally:
            stop.set()

    async def close(self) -> None:
        """The model stays loaded, for the process's next run."""
