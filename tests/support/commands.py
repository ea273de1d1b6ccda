"""Run the real command, as a user would.

Importing takes most of a short command's time. So `doryang()` forks a process that has imported
Doryang and done nothing else. Each command still gets its own process, folder and environment.
Use `COMMAND` where starting, signalling or ending the process is the point.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

COMMAND = [sys.executable, "-m", "doryang"]

_SOURCE = Path(find_spec("doryang").origin).parent
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("pytest", "alembic.command", "openai", "scipy.special", "sqlalchemy.dialects.sqlite"),
        *(f"doryang.{file.parent.name}.api" for file in _SOURCE.glob("*/api.py")),
        *("doryang.cli", "doryang.render.html", "doryang.render.terminal"),
    ]
)


def doryang(*arguments, status=0, cwd=".", env=None):
    arguments = list(map(str, arguments))
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        settings = arguments, Path(cwd).absolute(), dict(env or os.environ), outputs
        process = _FORKS.Process(target=_run, args=settings)
        process.start()
        try:
            process.join(120)
        finally:
            process.kill()
        texts = [path.read_text(encoding="utf-8") for path in outputs]
    done = subprocess.CompletedProcess(arguments, process.exitcode, *texts)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def _run(arguments, cwd, env, outputs):
    from doryang.cli import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["doryang", *arguments]
    main()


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
