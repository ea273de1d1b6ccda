"""What is shown with an alert: its worst queries, and what it triggered."""

from msgspec import Struct

from doryang.actions import ActionTask, Alert, tasks_about
from doryang.samples import find_sample
from doryang.store import Database


class WorstQuery(Struct, frozen=True):
    id: str
    question: str | None
    answer: str | None
    score: float | None


class AlertDetails(Struct, frozen=True):
    alert: Alert
    queries: list[WorstQuery]
    """Without those that have been deleted."""
    actions: list[ActionTask]


def alert_details(database: Database, alert: Alert) -> AlertDetails:
    queries = []
    for id in alert.cases:
        if found := find_sample(database, id):
            case, score = found.sample.case, found.scores.get(alert.metric or "")
            queries.append(
                WorstQuery(id, case.question, case.answer, score.value if score else None)
            )
    with database.transaction() as connection:
        return AlertDetails(alert, queries, tasks_about(connection, alert.id))
