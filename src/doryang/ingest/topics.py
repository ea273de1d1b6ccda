"""The segment of a question that names none: that of the project's cases most like it."""

import asyncio
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from doryang.files import read_cases
from doryang.project import Project
from doryang.records.errors import InputError

if TYPE_CHECKING:
    from doryang.datasets import Topics

_FEWEST_TO_CLUSTER = 20
_log = logging.getLogger(__name__)


class SetTopics:
    """Goes by words, never by an embedder: it reads all traffic, and does so before redaction."""

    def __init__(self, project: Project) -> None:
        self._topics: Topics | None = None
        if project.settings.cases and project.cases_file.exists():
            try:
                self._topics = asyncio.run(_learn(project))
            except InputError as error:
                _log.warning("Traffic is not sorted into the cases' topics. %s", error)

    def of(self, questions: Sequence[str]) -> list[str | None]:
        if self._topics is None or not questions:
            return [None] * len(questions)
        from doryang.datasets import NO_TOPIC, UNASSIGNED

        places = asyncio.run(self._topics.assign(questions))
        return [UNASSIGNED if at == NO_TOPIC else self._topics.names[at] for at in places]


async def _learn(project: Project) -> "Topics | None":
    from doryang.datasets import find_topics, topics_from_examples

    cases = read_cases(project.cases_file, project.columns())
    asked = [(case.question, case.segment) for case in cases if case.question]
    if examples := [(question, segment) for question, segment in asked if segment]:
        return await topics_from_examples([q for q, _ in examples], [s for _, s in examples], None)
    if len(asked) < _FEWEST_TO_CLUSTER:
        return None
    return await find_topics([question for question, _ in asked], [1] * len(asked), None)
