"""Worker processes, and a project for them whose judge is a scripted server."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.commands import COMMAND, write_jsonl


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
def workers(count, *arguments):
    """Processes that are ready for tasks. What they report goes to workers.log."""
    with Path("workers.log").open("a") as log:
        command = [*COMMAND, "worker", *arguments]
        started = [
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
            for _ in range(count)
        ]
    try:
        for process in started:
            assert "is ready" in process.stdout.readline(), Path("workers.log").read_text()
        yield started
    finally:
        for process in started:
            process.kill()
            process.communicate()
