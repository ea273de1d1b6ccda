import json
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.commands import doryang as command, doryang_json, wait_until, write_jsonl
from support.events import fall, happen, project_with, tasks
from support.receivers import WEBHOOK_SECRET, Receiver

import doryang
from doryang.actions.dispatch import dispatch_due

RECORD = "import os, sys, time; open('ran', 'a').write(sys.stdin.read())\n"
DISPATCH = [
    sys.executable,
    "-c",
    "from doryang.actions import dispatch_due\n"
    "from doryang.project import Project\n"
    "dispatch_due(Project.open())",
]


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("HOOK", WEBHOOK_SECRET)
    with Receiver() as listening:
        yield listening


def rolling_back(receiver, script="", more=""):
    Path("undo.py").write_text(RECORD + script)
    return project_with(f"""
        [[receivers]]
        name = "team"
        kind = "webhook"
        url = "{receiver.url}"
        secret_env = "HOOK"
        [[actions]]
        name = "undo"
        means = "roll_back"
        command = ['{sys.executable}', "undo.py", "$HOME; x"]
        {more}
    """)


def runs():
    lines = Path("ran").read_text().splitlines() if Path("ran").exists() else []
    return [json.loads(line)["data"]["subject"] for line in lines]


@pytest.mark.usefixtures("each_store")
def test_a_command_runs_once_among_several_processes(receiver):
    project = rolling_back(receiver, "print(sys.argv[1:]); time.sleep(1)")
    happen(project, fall())
    assert [each.wait() for each in [subprocess.Popen(DISPATCH) for _ in range(3)]] == [0, 0, 0]
    [task] = tasks(project)
    assert (runs(), task.state, receiver.requests) == (["a"], "done", [])
    assert "['$HOME; x']" in task.detail


def test_own_secrets_are_withheld_and_output_is_masked(receiver, monkeypatch):
    names = ("DORYANG_TOKEN", "JUDGE", "DEPLOY_TOKEN", "DORYANG_REDACTION_KEY")
    for name in names:
        monkeypatch.setenv(name, f"hidden-{name}-value")
    script = f"print('x' * 10**6, *(os.environ.get(name) for name in {(*names, 'HOOK')}))"
    more = 'keep_env = ["DORYANG_REDACTION_KEY"]\n'
    more += '[[judges]]\nmodel = "openai:x"\napi_key_env = "JUDGE"'
    project = rolling_back(receiver, script, more)
    happen(project, fall())
    dispatch_due(project)
    detail = tasks(project)[0].detail
    assert detail.endswith("x None None *** *** None")
    assert len(detail) < 4100


@pytest.mark.parametrize(
    ("script", "more", "said"),
    [("sys.exit(3)", "", "status 3"), ("time.sleep(60)", "timeout = 2", "stopped after 2")],
)
def test_a_failure_is_notified_and_not_repeated(receiver, script, more, said):
    project = rolling_back(receiver, script, more)
    happen(project, fall())
    dispatch_due(project)
    [notice] = receiver.bodies
    assert notice["type"] == "command.trouble"
    assert said in notice["data"]["message"]
    doryang.retry_messages()
    dispatch_due(project)
    assert (runs(), tasks(project)[0].state) == (["a"], "failed")


@pytest.mark.usefixtures("each_store")
def test_a_command_cut_off_by_a_crash_is_unknown(receiver):
    waiting = "for _ in range(600):\n if not os.path.exists('go'): time.sleep(0.1)\n"
    project = rolling_back(receiver, waiting + "print('on'); open('finished', 'w')")
    happen(project, fall())
    with subprocess.Popen(DISPATCH) as process:
        wait_until(runs)
        dispatch_due(project)
        assert tasks(project)[0].state == "running"
        process.kill()
    Path("go").touch()
    wait_until(Path("finished").exists)
    wait_until(lambda: dispatch_due(project) or receiver.requests)
    assert (runs(), tasks(project)[0].state) == (["a"], "unknown")
    assert "was cut off" in receiver.bodies[0]["data"]["message"]


def test_no_roll_back_for_what_is_resolved_or_long_past(receiver):
    project = rolling_back(receiver)
    happen(project, fall("old", hours_ago=25), fall("over"), fall("over", "resolved"))
    dispatch_due(project)
    assert runs() == []
    assert [task.state for task in tasks(project) if not task.receiver] == ["skipped"] * 2
    assert [body["data"]["subject"] for body in receiver.bodies] == ["old"]


@pytest.mark.usefixtures("each_store")
def test_one_fault_is_rolled_back_once(receiver):
    project = rolling_back(receiver)
    steps = [
        [fall("first", version="2"), fall("other metric", metric="mrr", version="2")],
        [fall("same version", version="2", onset_hours=-1)],
        [fall("first", "resolved"), fall("found late", segment="rare")],
        [fall("next release", version="3", onset_hours=-1)],
    ]
    for events in steps:
        happen(project, *events)
        dispatch_due(project)
    assert runs() == ["first", "next release"]


def test_a_trial_runs_nothing(receiver):
    happen(project_with(""), fall("a"), fall("b", metric="mrr"))
    rolling_back(receiver, more='notify = ["team"]')
    shown = command("actions", "try").stdout
    assert "undo (roll back) would notify team and run" in shown
    assert "not run its command" in shown
    assert (runs(), receiver.requests) == ([], [])


def test_rules_are_tried_on_a_file_of_history(receiver):
    generator, start = random.Random(0), datetime(2026, 1, 1, tzinfo=UTC)
    rows = []
    for number in range(40 * 240):
        segment = "legal" if number % 4 == 0 else "billing"
        level = 0.4 if segment == "legal" and number > 35 * 240 else 0.85
        time = (start + timedelta(minutes=6 * number)).isoformat()
        score = level + generator.uniform(-0.15, 0.15)
        rows.append({"id": number, "time": time, "segment": segment, "faithfulness": score})
    rolling_back(receiver, more='segments = ["legal"]\ndrop = 0.2')
    trial = doryang_json("actions", "try", write_jsonl("history.jsonl", rows))
    assert [(each["action"], each["event"]["segment"]) for each in trial["firings"]] == [
        ("undo", "legal")
    ]
    assert (runs(), Path(".doryang").exists()) == ([], False)


@pytest.mark.usefixtures("each_store")
def test_rules_that_share_a_roll_back_run_it_once(receiver):
    more = 'metric = "faithfulness"\n'
    for name, arguments in (("same", '"$HOME; x"'), ("other", '"index"')):
        more += f'[[actions]]\nname = "{name}"\nmetric = "mrr"\nmeans = "roll_back"\n'
        more += f"command = ['{sys.executable}', 'undo.py', {arguments}]\n"
    project = rolling_back(receiver, more=more)
    happen(project, fall("a"), fall("b", metric="mrr"))
    dispatch_due(project)
    states = {task.actions[0]: task.state for task in tasks(project)}
    assert states == {"undo": "done", "same": "skipped", "other": "done"}
    assert [each.action for each in doryang.try_actions().firings if each.withheld] == ["same"]


def test_a_roll_back_that_could_not_start_holds_back_no_other(receiver):
    rolling_back(receiver)
    settings = Path("doryang.toml").read_text()
    for id, program in (("a", "./misspelt"), ("b", sys.executable)):
        project = project_with(settings.replace(sys.executable, program))
        happen(project, fall(id))
        dispatch_due(project)
    assert runs() == ["b"]
