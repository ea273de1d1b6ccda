"""What is kept of events, and how surely."""

import pytest
from msgspec.structs import replace
from sqlalchemy import event
from support.events import fall, happen, project_with, tasks

from doryang.actions.dispatch import dispatch_due
from doryang.actions.messages import build_message
from doryang.actions.store import all_events, claim_command, firings_of, tasks_about
from doryang.ingest import delete_expired

RULE = '[[actions]]\nname = "rule"\ncommand = ["true"]\non = ["drop", "gate_failed"]\n'
LONG_AGO = 100 * 24


@pytest.mark.usefixtures("each_store")
def test_only_findings_that_are_long_over_are_deleted():
    project = project_with(RULE)
    happen(project, *(fall(id, hours_ago=LONG_AGO) for id in ("over", "open", "lately")))
    happen(project, replace(fall("gate", hours_ago=LONG_AGO), kind="gate_failed", alert=None))
    happen(project, fall("over", "resolved", hours_ago=LONG_AGO), fall("lately", "resolved"))
    dispatch_due(project)
    happen(project, *(fall("waits", each, hours_ago=LONG_AGO) for each in ("opened", "resolved")))
    delete_expired(project)
    assert {each.subject for each in all_events(project.database)} == {"open", "lately", "waits"}
    with project.database.transaction() as connection:
        assert firings_of(connection, ["over", "open"]) == {("open", "rule")}
        assert tasks_about(connection, "over") == []


def test_a_claim_is_committed_with_a_sync_to_disk():
    project, levels = project_with(RULE), []
    happen(project, fall())
    [task] = tasks(project)
    with project.database.transaction() as connection:
        engine = connection.engine
    event.listen(
        engine, "commit", lambda c: levels.append(c.exec_driver_sql("PRAGMA synchronous").scalar())
    )
    assert claim_command(project.database, task) and levels == [2]
    assert not claim_command(project.database, task)


def test_a_message_links_to_its_alert():
    project = project_with('public_url = "https://doryang.example.com/"\n' + RULE)
    happen(project, fall("a1"))
    message = build_message(project, tasks(project)[0], questions=False)
    assert message.link == "https://doryang.example.com/alerts/a1"
