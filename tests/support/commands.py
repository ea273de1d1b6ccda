"""Run the real command, as a user would."""

import json
import subprocess
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "doryang"]


def doryang(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def doryang_json(*arguments, status=0, **options):
    return json.loads(doryang(*arguments, "--json", status=status, **options).stdout)


def write_jsonl(path, rows):
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    Path(path).write_text("".join(lines), encoding="utf-8")
    return Path(path)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
