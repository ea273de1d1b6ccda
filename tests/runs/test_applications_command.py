import asyncio
import fcntl
import json
import sys
import time
from pathlib import Path

import pytest
from support.applications import ask

from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs.applications import open_application


def script(source):
    Path("app.py").write_text(source, encoding="utf-8")
    return (sys.executable, "app.py")


def printing(output):
    return script(f"import sys; sys.stdout.buffer.write({output.encode()!r})")


def test_the_command_gets_the_question_as_data_and_no_gold():
    command = script("import json, sys; print(json.dumps({'answer': sys.stdin.read()}))")
    question = '언제? $(echo x) "quoted"\n' * 20_000
    case = ask(None, Case(id="1", question=question, reference="gold"), command=command)
    assert json.loads(case.answer) == {"question": question, "history": []}
    assert case.latency is not None


def test_the_command_need_not_read_its_input():
    assert ask(None, "x" * 500_000, command=printing("fine")).answer == "fine"


def test_the_command_runs_in_the_project_folder(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "app.sh").write_text("#!/bin/sh\npwd -P\n")
    (project / "app.sh").chmod(0o755)
    application = open_application(AppSettings(command=("./app.sh",)), project)
    case = asyncio.run(application.answer(Case(id="1", question="Where?")))
    assert case.answer == str(project.resolve())


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ('{"answer": "아홉 시"}\n', "아홉 시"),
        ('loading\n{"level": "info"}\n{"answer": "Nine."}\nbye\n', "Nine."),
        ('[info] ready\n{\n  "answer": "Nine.",\n  "contexts": [\n    {"text": "a"}\n]}', "Nine."),
        ('Loading...{"answer": "Nine."}', "Nine."),
        ('{"answer": "Nine."}\n{"msg": "done"}', "Nine."),
        ('{"answer": "Nine."}\n{"level": "warn", "error": "no telemetry"}', "Nine."),
        ('{"answer": "Nine."}\nINFO sent {"answer": "Ni..."}', "Nine."),
        ('It returns {"error": "none"}', 'It returns {"error": "none"}'),
        ("At nine.\nOr ten.\n", "At nine.\nOr ten."),
        ('"Nine."', "Nine."),
        ("4.50\n", "4.50"),
        ("[1] see annex", "[1] see annex"),
    ],
)
def test_json_and_text_are_read(output, answer):
    assert ask(command=printing(output)).answer == answer


@pytest.mark.parametrize(
    ("source", "failure"),
    [
        ("", "empty answer"),
        ("""print('log\\n{"answer": "cut')""", "invalid JSON"),
        ("print({'answer': 'a Python dict'})", "invalid JSON"),
        ("""print("ready\\n{ id: 1, answer: 'Node' }")""", "invalid JSON"),
        ("""print('{"answer": "draft"}\\n{"answer": "cut')""", "invalid JSON"),
        ("""print('log\\n{"error": "no index"}')""", "reported: no index"),
        ("import os; os.write(1, b'\\xff')", "not UTF-8"),
        ("while True: print('x' * 100_000)", "limit of 16 MiB"),
        ("import os; os.kill(os.getpid(), 9)", "killed by signal 9"),
    ],
)
def test_a_bad_outcome_is_a_failure(source, failure):
    assert failure in ask(command=script(source)).failure


def test_a_non_zero_exit_shows_the_tail_of_stderr():
    case = ask(command=script("print('answer'); raise SystemExit('x' * 500_000 + ' no index')"))
    assert case.error.startswith("exit status 1: xxx")
    assert case.error.endswith(" no index")
    assert case.answer is None


WITH_CHILD = """
import fcntl, os, sys, time
lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
if os.fork() == 0:
    time.sleep(60)
    open("survived", "w")
    os._exit(0)
open("started", "w")
if "hang" in sys.stdin.read():
    time.sleep(60)
print("done")
"""


def assert_child_was_killed():
    # The child shares the lock, so getting it proves that the child has ended.
    with Path("lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    assert Path("started").exists()
    assert not Path("survived").exists()


def test_a_timeout_kills_the_commands_children():
    assert ask(None, "hang", command=script(WITH_CHILD), timeout=1.5).error.startswith("timed out")
    assert_child_was_killed()


def test_a_child_that_holds_the_pipes_does_not_delay_the_answer():
    assert ask(command=script(WITH_CHILD), timeout=20).answer == "done"
    assert_child_was_killed()


@pytest.mark.parametrize("in_mid_start", [False, True])
def test_cancelling_kills_the_commands_children(in_mid_start):
    async def main():
        application = open_application(AppSettings(command=script(WITH_CHILD)), Path.cwd())
        call = asyncio.create_task(application.answer(Case(id="1", question="hang")))
        while not (Path("started").exists() or call.done()):
            # Holding up the loop lets the command run before asyncio has finished starting it.
            await asyncio.sleep(0 if in_mid_start else 0.01)
            time.sleep(0.5 if in_mid_start else 0)
        call.cancel()
        await call

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert_child_was_killed()


@pytest.mark.parametrize("rest", [("--key", "hush-hush"), ("--key=hush-hush",), ("hush-hush",)])
def test_a_key_among_the_arguments_is_not_recorded(rest):
    Path("app.sh").write_text('echo "refused $*" >&2; exit 1')
    command = ("sh", "app.sh", *rest)
    assert open_application(AppSettings(command=command), Path.cwd()).name == "sh app.sh"
    echoed = " ".join(rest).replace("hush-hush", "***")
    assert ask(command=command).error == f"exit status 1: refused {echoed}"


@pytest.mark.parametrize("command", [(), ("absent-program",), ("./absent.sh",), ("sh app.sh",)])
def test_a_command_that_cannot_start_is_refused(command):
    with pytest.raises(InputError, match=r"\[app\] command"):
        open_application(AppSettings(command=command), Path.cwd())
