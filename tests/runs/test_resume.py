import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.commands import COMMAND, doryang, doryang_json, wait_until, write_jsonl

APP = """
import pathlib, time

def answer(question):
    with open("calls.log", "a") as log:
        log.write(question + "\\n")
    if question == "q6" and pathlib.Path("stall").exists():
        time.sleep(100)
    return {"answer": "It is " + question, "contexts": ["It is " + question]}
"""


def calls():
    return Path("calls.log").read_text().split() if Path("calls.log").exists() else []


@contextmanager
def stalled_run():
    write_jsonl("cases.jsonl", [{"question": f"q{number}"} for number in range(10)])
    Path("doryang.toml").write_text(
        'cases = "cases.jsonl"\n[app]\npython = "app:answer"\nconcurrency = 1'
    )
    Path("app.py").write_text(APP)
    Path("stall").touch()
    with subprocess.Popen([*COMMAND, "run"], stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: "q6" in calls())
            Path("calls.log").unlink()
            yield process
        finally:
            process.kill()


@pytest.mark.usefixtures("each_store")
@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_the_same_command_resumes(interruption):
    with stalled_run() as process:
        process.send_signal(interruption)
        process.wait(30)
    Path("stall").unlink()
    assert "no finished run" in doryang("show", status=2).stderr
    assert doryang_json("run")["metrics"]["faithfulness"]["scored"] == 10
    assert calls() == ["q6", "q7", "q8", "q9"]
    doryang("run")
    assert len(calls()) == 14


@pytest.mark.parametrize(
    ("file", "addition"),
    [("app.py", "# changed"), ("doryang.toml", "\ntimeout = 9"), ("cases.jsonl", '{"input": "z"}')],
)
def test_after_a_change_it_starts_over(file, addition):
    with stalled_run():
        pass
    Path("stall").unlink()
    Path(file).write_text(Path(file).read_text() + addition)
    doryang("run")
    assert "q0" in calls()


@pytest.mark.usefixtures("each_store")
def test_a_run_that_is_still_alive_is_left_alone():
    with stalled_run():
        Path("stall").unlink()
        doryang("run")
    assert len(calls()) == 10


def test_after_a_later_edit_of_any_file_it_starts_over():
    with stalled_run():
        pass
    Path("stall").unlink()
    Path("index.json").write_text("{}")
    os.utime("index.json", (time.time() + 10,) * 2)
    doryang("run")
    assert "q0" in calls()


def test_ctrl_c_is_noticed_although_it_does_not_wake_the_loop():
    """A signal that another thread takes is like one that comes just before the loop sleeps."""
    script = """
import asyncio, signal, threading
from doryang.runs import wait_for

async def work():
    threading.Timer(0.1, lambda: signal.pthread_kill(threading.get_ident(), signal.SIGINT)).start()
    await asyncio.sleep(600)

signal.signal(signal.SIGINT, signal.default_int_handler)
wait_for(work())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30)
    assert b"KeyboardInterrupt" in done.stderr
