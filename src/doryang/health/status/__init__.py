"""Five questions on whether the numbers can be trusted. No model is called, and nothing written."""

from collections.abc import Callable, Iterable

from doryang.health.records import Evidence, Question, Status, Topic, worst
from doryang.health.status import actions, case_set, gate, judge, segments
from doryang.project import Project
from doryang.records.errors import DoryangError
from doryang.store import Database

_Examine = Callable[[Project, Database], Iterable[Evidence]]

_QUESTIONS: dict[Topic, tuple[str, _Examine]] = {
    "set": ("Is the set representative and fresh?", case_set.examine),
    "judge": ("Is the judge calibrated?", judge.examine),
    "gate": ("Is the gate proven?", gate.examine),
    "segments": ("Are segments healthy?", segments.examine),
    "actions": ("Does every watched metric lead to an action?", actions.examine),
}
_ORDER = ("no", "unknown", "yes")


def project_status(project: Project, database: Database) -> Status:
    questions = tuple(_ask(topic, project, database) for topic in _QUESTIONS)
    return Status(answer=worst(each.answer for each in questions), questions=questions)


def _ask(topic: Topic, project: Project, database: Database) -> Question:
    question, examine = _QUESTIONS[topic]
    found: list[Evidence] = []
    try:
        found.extend(examine(project, database))
    except DoryangError as error:  # One damaged file should not hide the other answers.
        found.append(Evidence("unknown", str(error)))
    evidence = tuple(sorted(found, key=lambda each: _ORDER.index(each.answer)))
    answer = worst(each.answer for each in evidence)
    return Question(topic=topic, question=question, answer=answer, evidence=evidence)
