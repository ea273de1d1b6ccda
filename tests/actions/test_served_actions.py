import sys
from pathlib import Path

from support.commands import doryang as command, wait_until
from support.events import fall, happen, project_with, tasks
from support.receivers import WEBHOOK_SECRET, Receiver
from support.samples import add_scored, sample
from support.server import Server


def test_the_server_sends_what_waited_and_its_links_lead_to_the_queries():
    with Receiver((500, {}, "")) as receiver:
        project = project_with(f"""
            public_url = "http://127.0.0.1:1"
            [[receivers]]
            name = "team"
            kind = "webhook"
            url = "{receiver.url}"
            [[actions]]
            name = "undo"
            means = "roll_back"
            notify = ["team"]
            command = ['{sys.executable}', "-c", "open('ran', 'a').write('x')"]
        """)
        add_scored(project.database, [(sample("a&b", question="Lawful?"), {"faithfulness": 0.0})])
        happen(project, fall(cases=("a&b",)))
        with Server(env={"DORYANG_WEBHOOK_SECRET": WEBHOOK_SECRET}) as server:
            wait_until(lambda: [task.state for task in tasks(project)] == ["done", "done"])
            [query] = receiver.bodies[1]["data"]["queries"]
            page = server.client.get(query["link"].removeprefix("http://127.0.0.1:1"))
            assert "Lawful?" in page.text
    assert Path("ran").read_text() == "x"
    assert "undo: message to team: done after 2 attempts" in command("actions", "list").stdout
