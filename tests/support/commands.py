"""Run the real command, as a user would.

Importing takes most of a short command's time. So `doryang()` forks a process that has loaded
Doryang and done nothing else. Each command still gets its own process, folder and environment.
Use `COMMAND` where starting, signalling or ending the process is the point.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

COMMAND = [sys.executable, "-m", "doryang"]

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["support.preloaded"])
_STARTING = threading.Lock()


class Forked:
    """A running command that appends to two files. It has the methods of `subprocess.Popen`."""

    def __init__(self, arguments, outputs, cwd=".", env=None):
        with _STARTING:
            _start_fork_server()
        settings = arguments, Path(cwd).absolute(), dict(env or os.environ), outputs
        self._process = _FORKS.Process(target=_run, args=settings, daemon=True)
        self._process.start()
        self.pid = self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("doryang", timeout)
        return self.poll()


@cache
def _start_fork_server():
    # The fork server does not get this process's `sys.path`, and it has to find `support`.
    with patch.dict(
        os.environ, PYTHONPATH=os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    ):
        forkserver.ensure_running()


def doryang(*arguments, status=0, cwd=".", env=None):
    arguments = list(map(str, arguments))
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = Forked(arguments, outputs, cwd, env)
        try:
            process.wait(120)
        finally:
            process.kill()
        texts = [path.read_text(encoding="utf-8") for path in outputs]
    done = subprocess.CompletedProcess(arguments, process.poll(), *texts)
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
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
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
