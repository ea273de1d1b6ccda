"""Worker processes, and a project for them whose judge is a scripted server."""

import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support.commands import COMMAND, wait_until, write_jsonl


def settings_for(judge, broker, *, cluster="", judging="", production="", model="openai:judge"):
    return f"""
        metrics = ["faithfulness"]
        cache = false
        [cluster]
        broker = "{broker}"
        {cluster}
        [production]
        metrics = ["faithfulness"]
        {production}
        [[judges]]
        name = "judge"
        model = "{model}"
        base_url = "{judge.base_url}"
        {judging}
    """


def write_answers(count, name="answers.jsonl"):
    rows = (
        {
            "id": f"case-{number}",
            "question": f"How long does order {number} take?",
            "answer": f"Order {number} arrives within {2 + number % 3} days.",
            "contexts": [f"Order {number} arrives within 3 days. Returns are free."],
        }
        for number in range(count)
    )
    return write_jsonl(name, rows)


@contextmanager
def running(*arguments):
    """A command that is killed on leaving. What it prints goes to workers.log."""
    with Path("workers.log").open("a") as log:
        process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=log, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait(60)


@contextmanager
def workers(count, *arguments):
    """Processes that are ready for tasks."""
    log = Path("workers.log")
    log.touch()
    expected = log.read_text().count("is ready") + count

    def ready():
        assert all(process.poll() is None for process in started), log.read_text()
        return log.read_text().count("is ready") >= expected

    with ExitStack() as stack:
        started = [stack.enter_context(running("worker", *arguments)) for _ in range(count)]
        wait_until(ready)
        yield started
