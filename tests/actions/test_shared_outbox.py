"""What a server does with the tasks of a gate that shares its store, and with its own secrets."""

import pytest
from msgspec.structs import replace
from support.events import fall, happen, project_with, tasks

from doryang.actions.dispatch import dispatch_due

OF_THE_GATE = """
[[receivers]]
name = "ci"
kind = "slack"
[[actions]]
name = "of the gate"
on = "gate_failed"
means = "roll_back"
notify = ["ci"]
command = ["true"]
"""
OF_THE_SERVER = '[[actions]]\nname = "own"\nmeans = "roll_back"\ncommand = ["true"]\n'
WITH_SECRETS = """
[app]
url = "http://me:app-password@127.0.0.1/ask?key=key-in-query"
headers = { Authorization = "Bearer key-in-header" }
[cluster]
broker = "redis://:broker%40password@127.0.0.1/0"
[[actions]]
name = "talkative"
command = ["sh", "-c", "cat doryang.toml; echo broker@password $DATABASE_URL"]
"""


@pytest.mark.parametrize(
    ("hours_ago", "states"), [(0, ["pending", "pending"]), (1, ["failed", "skipped"])]
)
def test_a_gate_is_left_its_own_tasks_for_a_while(hours_ago, states):
    failure = replace(fall("gate", hours_ago=hours_ago), kind="gate_failed", alert=None)
    happen(project_with(OF_THE_GATE), failure)
    server = project_with(OF_THE_SERVER)
    happen(server, fall())
    dispatch_due(server)
    assert [task.state for task in tasks(server)] == [*states, "done"]


def test_secrets_in_the_settings_stay_out_of_recorded_output(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://me:database-password@127.0.0.1/app")
    project = project_with(WITH_SECRETS)
    happen(project, fall())
    dispatch_due(project)
    [task] = tasks(project)
    assert "redis://:***@" in task.detail
    assert "password" not in task.detail
    assert "key-in" not in task.detail
