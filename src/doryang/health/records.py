"""The model of a health check, and the result of `status`."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from doryang.project import Project
from doryang.store import Database

Answer = Literal["yes", "no", "unknown"]
Topic = Literal["set", "judge", "gate", "segments", "actions"]


class HealthContext(Struct, frozen=True):
    """What a health check looks at."""

    project: Project
    database: Database
    """For `status` in a project without a store, an empty one in memory."""
    now: datetime


class Evidence(Struct, frozen=True):
    """One fact, and whether it shows that all is well. Missing data is never a yes."""

    answer: Answer
    message: str
    commands: tuple[str, ...] = ()
    """What to run, in order, to fix it or find out. `LOG` and `WHY` are for the user to fill in."""
    metric: str | UnsetType = UNSET
    """Only scheduled checks set this and `size`, for action rules to match on."""
    size: float | UnsetType | None = UNSET


HealthCheck = Callable[[HealthContext], Iterable[Evidence]]


class Question(Struct, frozen=True, kw_only=True):
    topic: Topic
    question: str
    answer: Answer
    evidence: tuple[Evidence, ...]
    """The worst first."""


class Status(Struct, frozen=True, kw_only=True):
    """The five questions, and the worst of their answers. `status["gate"]` gives one question."""

    answer: Answer
    questions: tuple[Question, ...]

    def __getitem__(self, topic: Topic) -> Question:
        return {question.topic: question for question in self.questions}[topic]

    @property
    def exit_status(self) -> int:
        return {"yes": 0, "no": 1, "unknown": 3}[self.answer]


def worst(answers: Iterable[Answer]) -> Answer:
    given = set(answers)
    return "no" if "no" in given else "yes" if given == {"yes"} else "unknown"
