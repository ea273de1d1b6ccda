"""Whether today's numbers can be trusted."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Answer = Literal["yes", "no", "unknown"]
Topic = Literal["set", "judge", "gate", "segments", "actions"]


def worst(answers: Iterable[Answer]) -> Answer:
    given = set(answers)
    return "no" if "no" in given else "yes" if given == {"yes"} else "unknown"


class Evidence(Struct, frozen=True):
    """One fact, and what it says of the question."""

    answer: Answer
    message: str
    commands: tuple[str, ...] = ()
    """What mends or settles it, in order."""


class Question(Struct, frozen=True, kw_only=True):
    topic: Topic
    question: str
    answer: Answer
    evidence: tuple[Evidence, ...]
    """The worst first."""


class Status(Struct, frozen=True, kw_only=True):
    answer: Answer
    questions: tuple[Question, ...]

    def __getitem__(self, topic: Topic) -> Question:
        return {question.topic: question for question in self.questions}[topic]

    @property
    def exit_status(self) -> int:
        return {"yes": 0, "no": 1, "unknown": 3}[self.answer]
