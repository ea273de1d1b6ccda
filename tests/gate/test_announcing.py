import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import gated
from support.commands import doryang
from support.receivers import WEBHOOK_SECRET, Receiver

from doryang import check_gate
from doryang.actions import all_events, raise_events
from doryang.actions.records import Event
from doryang.gate import announce as gates
from doryang.project import Project

BROKEN = gated.app(broken=range(15))


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("DORYANG_WEBHOOK_SECRET", WEBHOOK_SECRET)
    with Receiver() as started:
        yield started


def hook(url):
    return f'[[receivers]]\nname = "hook"\nkind = "webhook"\nurl = "{url}"\n'


def touching(name, on):
    command = json.dumps([sys.executable, "-c", f"open('{name}', 'a').write('x')"])
    return f'[[actions]]\nname = "{name}"\non = "{on}"\ncommand = {command}\n'


def test_failures_on_a_branch_are_told_once_and_a_pass_resolves_them(repository, receiver):
    repository.write(gated.settings(hook(receiver.url)) | BROKEN)
    doryang("gate", status=1)
    assert b"gate_failed" in receiver.requests[0].body
    doryang("gate", status=1)
    repository.write(gated.app())
    doryang("gate")
    assert [b"resolved" in request.body for request in receiver.requests][1:] == [True]


def test_nothing_is_raised_where_nothing_is_configured(repository):
    repository.write(BROKEN)
    doryang("gate", status=1)
    assert all_events(Project.open().database) == []


def test_a_pull_request_cannot_choose_who_is_told(repository, receiver):
    target = repository.commit(gated.settings(hook(f"{receiver.url}/target")))
    repository.branch("change")
    own = hook(f"{receiver.url}/own") + touching("ran", "gate_failed")
    repository.commit(gated.settings(own) | BROKEN)
    doryang("gate", "--base", target, status=1)
    assert [request.path for request in receiver.requests] == ["/target"]
    assert not Path("ran").exists()


def test_the_plugin_runs_the_gates_command_and_none_of_productions(repository):
    actions = touching("told", "gate_failed") + touching("rolled-back", "drop")
    repository.write(gated.settings(actions) | BROKEN)
    project, now = Project.open(), datetime.now(UTC)
    with project.database.transaction() as connection:
        drop = Event(subject="a", kind="drop", time=now, message="It fell.")
        raise_events(connection, project.settings, [drop])
    done = subprocess.run([sys.executable, "-m", "pytest", "--doryang"], capture_output=True)
    assert (done.returncode, Path("told").read_text()) == (1, "x")
    assert not Path("rolled-back").exists()


def test_a_silent_receiver_leaves_a_note_and_the_verdict(repository, receiver, monkeypatch):
    monkeypatch.setattr(gates, "PATIENCE_SECONDS", 0.5)
    receiver.answering.clear()
    repository.write(gated.settings(hook(receiver.url)) | BROKEN)
    result = check_gate(progress=False)
    assert result.exit_status == 1
    assert "had not ended" in result.notes[-1].message
