"""Score cases through the real command, with a model server as the judge."""

import json
import subprocess
import threading
from collections import Counter
from pathlib import Path

from support.commands import COMMAND, write_jsonl
from support.scripts import subject, varied

CORE = "faithfulness,answer_relevancy,context_precision,context_recall"
SCORE = [*COMMAND, "score", "cases.jsonl", "--metrics", CORE, "--json"]
IN_FLIGHT = 16


def make_project(folder, server, rows, judge=""):
    """`judge` holds further lines of the judge's settings."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    address = f'base_url = "{server.base_url}"\nconcurrency = {IN_FLIGHT}\n'
    (folder / "doryang.toml").write_text(
        f'[[judges]]\nmodel = "openai:gpt-4o-mini"\n{address}{judge}\n'
        f'[embedder]\nmodel = "openai:text-embedding-3-small"\n{address}'
    )
    write_jsonl(folder / "cases.jsonl", rows)
    return folder


def scores_in(folder):
    """Runs the command. Gives each score's value by case and metric; `None` where it has none."""
    done = subprocess.run(SCORE, cwd=folder, capture_output=True, text=True, timeout=600)
    assert done.returncode in (0, 3), done.stdout + done.stderr
    return {
        (case["id"], metric): score["value"]
        for case in json.loads(done.stdout)["cases"]
        for metric, score in case["scores"].items()
    }


def kill_after(calls, folder, server):
    """Starts the command, and sends it SIGKILL once the server has had this many chats."""
    reached = threading.Event()

    def watch(call):
        if len(server.chats) >= calls:
            reached.set()
        return varied(call)

    server.hook = watch
    with subprocess.Popen(SCORE, cwd=folder, stdout=subprocess.DEVNULL) as process:
        in_time = reached.wait(120)
        process.kill()
    server.hook = varied
    assert in_time and process.returncode == -9, "the command was not at work"


def repeats(calls):
    return sum(count - 1 for count in Counter(map(subject, calls)).values())
