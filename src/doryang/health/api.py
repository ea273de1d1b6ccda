"""Runs the health checks: the five questions of `status`, and those that the server schedules."""

from datetime import UTC, datetime

from msgspec import UNSET

from doryang.actions import ProblemState, record_problem_states
from doryang.health import case_set, gate, judges, production
from doryang.health.records import (
    Evidence,
    HealthCheck,
    HealthContext,
    Question,
    Status,
    Topic,
    worst,
)
from doryang.monitor import read_state, save_state
from doryang.project import Location, Project
from doryang.records.errors import DoryangError
from doryang.records.settings import EventKind
from doryang.store import Database

_QUESTIONS: dict[Topic, tuple[str, HealthCheck]] = {
    "set": ("Is the set representative and fresh?", case_set.is_representative),
    "judge": ("Is the judge calibrated?", judges.is_calibrated),
    "gate": ("Is the gate proven?", gate.is_proven),
    "segments": ("Are segments healthy?", production.segments_are_healthy),
    "actions": ("Does every watched metric lead to an action?", production.metrics_have_actions),
}
_SCHEDULED: dict[EventKind, HealthCheck] = {
    "stale_set": case_set.is_fresh,
    "calibration": judges.is_still_trusted,
    "flagged": judges.flags_are_rare,
    "drift": case_set.has_not_drifted,  # Last, as it may take seconds.
}
"""A "no" opens an event of that kind, a "yes" resolves it, and "unknown" changes nothing."""
_EVERY_SECONDS = 60
_LAST_RUN = "scheduled checks"
_WORST_FIRST = ("no", "unknown", "yes")


def check_status(*, config: Location | None = None, store: Location | None = None) -> Status:
    """Whether today's numbers can be trusted, as `doryang status` answers it.

    The result has an `answer` ("yes", "no" or "unknown") and five `questions`, on the topics
    "set", "judge", "gate", "segments" and "actions". Each has its own `answer`, and `evidence` with
    the `commands` that fix it. No model is called, and nothing is written.
    """
    project = Project.open(config, store)
    return project_status(project, project.open_database(create=False))


def project_status(project: Project, database: Database) -> Status:
    context = HealthContext(project, database, datetime.now(UTC))
    questions = tuple(_ask(topic, context) for topic in _QUESTIONS)
    return Status(answer=worst(each.answer for each in questions), questions=questions)


def _ask(topic: Topic, context: HealthContext) -> Question:
    question, check = _QUESTIONS[topic]
    found: list[Evidence] = []
    try:
        found.extend(check(context))
    except DoryangError as error:  # One damaged file should not hide the other answers.
        found.append(Evidence("unknown", str(error)))
    evidence = tuple(sorted(found, key=lambda each: _WORST_FIRST.index(each.answer)))
    answer = worst(each.answer for each in evidence)
    return Question(topic=topic, question=question, answer=answer, evidence=evidence)


def run_due_checks(project: Project, now: datetime | None = None) -> None:
    """Run the scheduled checks, unless a server on this store has done so in the last minute.

    An error in one check does not stop the others. It is raised at the end.
    """
    database, now = project.database, now or datetime.now(UTC)
    with database.try_lock("checks") as held:
        if not held:
            return
        with database.exclusive("alerts") as connection:
            last = read_state(connection, _LAST_RUN, datetime)
            if last and abs((now - last).total_seconds()) < _EVERY_SECONDS:
                return
            save_state(connection, _LAST_RUN, now)
        context, errors = HealthContext(project, database, now), []
        for kind, check in _SCHEDULED.items():
            try:
                decided = [each for each in check(context) if each.answer != "unknown"]
                record_problem_states(project, kind, [*map(_for_action_rules, decided)], now)
            except Exception as error:
                errors.append(error)
    if errors:
        raise errors[0]


def _for_action_rules(evidence: Evidence) -> ProblemState:
    return ProblemState(
        failing=evidence.answer == "no",
        message=evidence.message,
        metric=evidence.metric or None,
        size=None if evidence.size is UNSET else evidence.size,
        remedy=next(iter(evidence.commands), None),
    )
