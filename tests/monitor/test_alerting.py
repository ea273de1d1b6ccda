"""From traffic to a roll-back, through the real server and the built-in judge."""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

from support.commands import doryang_json, wait_until
from support.incidents import project_with
from support.receivers import WEBHOOK_SECRET, Receiver
from support.server import Server

import doryang
from doryang.actions import pending_deliveries
from doryang.monitor import read_monitor_status
from doryang.samples import backlog, daily_totals

SETTINGS = """
[production]
sample = 1.0
segments = ["topic"]

[[receivers]]
name = "on call"
kind = "webhook"
url = "{url}"

[[actions]]
name = "undo the release"
drop = 0.2
means = "roll_back"
notify = ["on call"]
command = {command}
"""
ROLL_BACK = "import sys; print(sys.stdin.read().strip(), file=open('rolled-back', 'a'))"
ENVIRONMENT = {"DORYANG_WEBHOOK_SECRET": WEBHOOK_SECRET}
A_DAY = 80
INVENTED = "Our partner bank in Lisbon pays 75 euros by cheque after 90 days."


def exchanges(now, first, last, version):
    """One in twenty asks for a refund. Version 2 fails those, and serves the others better."""
    for number in range(round(first * A_DAY), round(last * A_DAY)):
        rare = number % 20 == 0
        fact = "A refund takes five days." if rare else "A parcel takes three days."
        wrong = (rare or number % 40 == 1) if version == "2" else number % 13 == 1
        yield {
            "id": f"q{number}",
            "time": (now + timedelta(days=number / A_DAY)).isoformat(),
            "topic": "refunds" if rare else "shipping",
            "version": version,
            "question": f"How long does {'a refund' if rare else 'a parcel'} take?",
            "contexts": [fact],
            "answer": INVENTED if wrong else fact,
        }


def post(server, project, cases):
    server.client.post("/api/cases", json=list(cases)).raise_for_status()
    wait_until(lambda: not backlog(project.database), 180)
    checked_again(project)


def checked_again(project):
    now = datetime.now(UTC)
    wait_until(lambda: (read_monitor_status(project).checked or now) > now, 120)
    wait_until(lambda: not pending_deliveries(project.database))


def test_a_rare_segment_degrades_and_the_release_is_rolled_back_once(each_store):
    now, log = datetime.now(UTC), Path("rolled-back")
    with Receiver() as receiver:
        command = json.dumps([sys.executable, "-c", ROLL_BACK])
        project = project_with(SETTINGS.format(url=receiver.url, command=command))
        with Server(env=ENVIRONMENT) as server:
            post(server, project, exchanges(now, -26, -4, "1"))
            post(server, project, exchanges(now, -4, -0.02, "2"))
            alerts = doryang.list_alerts(all=True)

            def commands():
                shown = [doryang_json("alerts", "show", alert.id) for alert in alerts]
                tasks = [task for each in shown for task in each["actions"]]
                return sorted(task["state"] for task in tasks if not task["receiver"])

            wait_until(lambda: commands() == ["done", "skipped"])
            server.kill()

        days = daily_totals(project.database, metric="faithfulness", dimension="")
        assert mean(day.mean for day in days[-4:-1]) > mean(day.mean for day in days[1:21]) - 0.01
        assert sorted(alert.metric for alert in alerts) == ["answer_relevancy", "faithfulness"]
        for alert in alerts:
            assert (alert.dimension, alert.segment, alert.version) == ("topic", "refunds", "2")
            assert abs(now - timedelta(4) - alert.since) < timedelta(hours=7) and alert.drop > 0.8
            worst = doryang_json("alerts", "show", alert.id)["queries"]
            assert {query["answer"] for query in worst} == {INVENTED}
        for told in receiver.bodies:
            assert told["data"]["means"] == ["roll_back"]
            questions = {query["question"] for query in told["data"]["queries"]}
            assert questions == {"How long does a refund take?"}

        with Server(env=ENVIRONMENT) as server:
            post(server, project, exchanges(now, -0.02, 0.01, "2"))
            post(server, project, exchanges(now, -28, -26, "1"))
            assert [each.id for each in doryang.list_alerts(all=True)] == [a.id for a in alerts]
            for alert in alerts:
                server.client.post(f"/alerts/{alert.id}/acknowledge").raise_for_status()
                doryang_json("alerts", "resolve", alert.id)
            checked_again(project)

    for alert in alerts:
        told = [body["type"] for body in receiver.bodies if body["data"]["subject"] == alert.id]
        assert told == ["drop.opened", "drop.acknowledged", "drop.resolved"]
    assert doryang.list_alerts() == []
    [given] = map(json.loads, log.read_text().splitlines())
    assert given["data"]["alert"]["version"] == "2"
