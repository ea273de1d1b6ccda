import base64
import threading
from itertools import pairwise
from pathlib import Path

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from support.commands import doryang as command, doryang_json, wait_until
from support.events import fall, happen, project_with, tasks
from support.receivers import WEBHOOK_SECRET, Receiver
from support.samples import add_scored, sample

import doryang
from doryang.actions import dispatch as dispatch
from doryang.actions.dispatch import dispatch_due
from doryang.project import Project

SLACK_PATH = "/services/T1/B2/very-secret-part"
ROUTING_KEY = "r0uting" * 4


@pytest.fixture
def receiver(monkeypatch):
    with Receiver() as listening:
        monkeypatch.setenv("SLACK_WEBHOOK_URL", listening.url + SLACK_PATH)
        monkeypatch.setenv("PAGERDUTY_ROUTING_KEY", ROUTING_KEY)
        monkeypatch.setenv("DORYANG_WEBHOOK_SECRET", WEBHOOK_SECRET)
        yield listening


def table(kind, receiver, name="team"):
    url = "" if kind == "slack" else f'url = "{receiver.url}"\n'
    return f'[[receivers]]\nname = "{name}"\nkind = "{kind}"\n{url}'


def with_queries(settings, question="Is it legal?"):
    project = project_with('public_url = "https://rag.example/"\n' + settings)
    add_scored(project.database, [(sample("q/1", question=question), {"faithfulness": 0.0})])
    return project


def test_a_webhook_is_verified_by_the_reference_library(receiver):
    project = with_queries(table("webhook", receiver), "합법인가요?")
    happen(project, fall(cases=("deleted", "q/1"), version="2.0", stage="retrieval"))
    dispatch_due(project)
    dispatch_due(project)
    [request] = receiver.requests
    document = Webhook(WEBHOOK_SECRET).verify(request.body, request.headers)
    assert document["type"] == "drop.opened"
    assert document["data"]["alert"]["version"] == "2.0"
    assert document["data"]["queries"] == [
        {"id": "q/1", "question": "합법인가요?", "link": "https://rag.example/samples?id=q%2F1"}
    ]
    with pytest.raises(WebhookVerificationError):
        Webhook(base64.b64encode(b"x" * 32).decode()).verify(request.body, request.headers)


def test_questions_can_be_kept_back(receiver):
    project = with_queries(table("slack", receiver) + "questions = false")
    happen(project, fall(cases=("q/1",)))
    dispatch_due(project)
    assert b"q%2F1" in receiver.requests[0].body
    assert b"Is it legal" not in receiver.requests[0].body


def test_slack_gets_escaped_text_within_its_limits_once_a_second(receiver):
    project = with_queries(table("slack", receiver), "<!channel> & <http://a|b>")
    happen(project, fall(cases=("q/1",), version="2.0", stage="retrieval", message="<&" * 5000))
    dispatch_due(project)
    happen(project, fall(change="resolved"))
    dispatch_due(project)
    first, second = receiver.requests
    texts = [block["text"]["text"] for block in first.json["blocks"] if "text" in block]
    assert max(map(len, texts)) <= 3000
    assert texts[0].endswith(";…")
    assert "<" not in "".join([*texts, first.json["text"]])
    for fact in ("segment = legal", "0.3 (from 0.9 to 0.6", "Since", "2.0", "retrieval"):
        assert fact in texts[1]
    assert "&lt;!channel&gt; &amp;" in texts[2]
    assert second.json["text"].startswith("Resolved")
    assert second.time - first.time >= 1


@pytest.mark.usefixtures("each_store")
def test_pagerduty_gets_its_changes_in_order_after_a_refusal_and_a_restart(receiver):
    receiver.replies = [(429, {"Retry-After": 3}, "")]
    project = with_queries(table("pagerduty", receiver))
    opened = fall(message="x" * 2000, cases=("q/1",))
    happen(project, opened, fall(change="acknowledged"), fall(change="resolved"), fall("other"))
    dispatch_due(project)
    assert len(receiver.requests) == 1
    restarted = Project.open()
    wait_until(lambda: dispatch_due(restarted) or len(receiver.requests) == 5)
    assert receiver.requests[1].time - receiver.requests[0].time >= 3
    first = receiver.bodies[0]
    same = [body for body in receiver.bodies if body["dedup_key"] == first["dedup_key"]]
    assert [b["event_action"] for b in same] == ["trigger", "trigger", "acknowledge", "resolve"]
    assert (first["routing_key"], len(first["payload"]["summary"])) == (ROUTING_KEY, 1024)
    assert first["payload"]["custom_details"]["Failing queries"] == ["Is it legal?"]


def test_a_passing_failure_is_retried_with_the_same_id_until_attempts_are_spent(
    receiver, monkeypatch
):
    monkeypatch.setattr(dispatch, "MOST_ATTEMPTS", 2)
    receiver.replies = [(503, {}, "")] * 3
    project = project_with(table("webhook", receiver))
    happen(project, fall())
    wait_until(lambda: dispatch_due(project) or tasks(project)[0].state == "failed")
    [(first, second)] = pairwise(receiver.requests)
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert second.time - first.time >= 2


@pytest.mark.usefixtures("each_store")
def test_a_permanent_failure_is_recorded_without_secrets_and_can_be_retried(receiver, caplog):
    caplog.set_level("INFO")
    receiver.replies = [(404, {}, f"channel_not_found at {SLACK_PATH}, very-secret-part")]
    project = project_with(table("slack", receiver))
    happen(project, fall())
    dispatch_due(project)
    listed = command("actions", "list").stdout
    assert "failed. HTTP 404 channel_not_found" in listed
    assert "very-secret" not in command("actions", "list", "--json").stdout + caplog.text
    assert [each["state"] for each in doryang_json("actions", "retry")["messages"]] == ["done"]
    assert len(receiver.requests) == 2


@pytest.mark.usefixtures("each_store")
def test_a_retry_does_not_reopen_what_is_resolved(receiver):
    receiver.replies = [(400, {}, "")]
    project = project_with(table("pagerduty", receiver))
    happen(project, fall(), fall(change="resolved"))
    dispatch_due(project)
    assert doryang.retry_messages() == []
    assert [body["event_action"] for body in receiver.bodies] == ["trigger", "resolve"]


def test_a_redirect_is_not_followed(receiver):
    with Receiver() as elsewhere:
        receiver.replies = [(307, {"Location": elsewhere.url}, "")]
        project = project_with(table("webhook", receiver))
        happen(project, fall())
        dispatch_due(project)
    assert (elsewhere.requests, tasks(project)[0].state) == ([], "failed")


@pytest.mark.usefixtures("each_store")
def test_a_receiver_that_hangs_holds_up_no_other(receiver):
    with Receiver() as slow:
        slow.answering.clear()
        stuck = table("webhook", slow, "slow") + "timeout = 100\n"
        project = project_with(stuck + table("webhook", receiver))
        happen(project, fall("a"))
        dispatcher = threading.Thread(target=dispatch_due, args=(project,))
        dispatcher.start()
        wait_until(lambda: receiver.requests and slow.requests)
        happen(project, fall("b"))
        wait_until(lambda: len(receiver.requests) == 2)
        assert len(slow.requests) == 1
        slow.answering.set()
        dispatcher.join()
    assert [task.state for task in tasks(project)] == ["done"] * 4


def test_silence_and_a_closed_port_leave_a_message_waiting(receiver):
    with Receiver() as gone:
        pass
    receiver.answering.clear()
    project = project_with(table("webhook", gone, "a") + table("webhook", receiver) + "timeout = 1")
    happen(project, fall())
    dispatch_due(project)
    ends = [(task.state, task.detail[:11]) for task in tasks(project)]
    assert ends == [("pending", "Not reached"), ("pending", "No reply wi")]


def test_history_that_is_long_over_pages_nobody(receiver):
    project = project_with(table("pagerduty", receiver))
    happen(project, fall(hours_ago=100), fall(change="resolved", hours_ago=50))
    dispatch_due(project)
    assert (receiver.requests, [task.state for task in tasks(project)]) == ([], ["skipped"])


def test_a_receiver_can_be_tested(receiver):
    project_with(table("pagerduty", receiver))
    assert "done" in command("actions", "test", "team").stdout
    assert [body["event_action"] for body in receiver.bodies] == ["trigger", "resolve"]
    receiver.replies = [(400, {}, f"Invalid key {ROUTING_KEY}")]
    assert "Invalid key ***" in command("actions", "test", "team", status=1).stdout
    assert "Did you mean 'team'" in command("actions", "test", "teem", status=2).stderr
    assert not Path(".doryang").exists()


def test_messages_to_a_removed_receiver_do_not_fail_the_status_for_ever(receiver):
    def undelivered():
        evidence = doryang.check_status().questions[-1].evidence
        return any("not delivered" in each.message for each in evidence)

    receiver.replies = [(404, {}, "")]
    project = project_with(table("webhook", receiver))
    happen(project, fall())
    dispatch_due(project)
    assert undelivered()
    project_with("")
    assert (doryang.retry_messages(), undelivered()) == ([], False)
