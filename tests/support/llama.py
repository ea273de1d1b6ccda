"""A real llama.cpp server on loopback, with the small model that `.ci/llama` provides."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from support.needs import require

_SECONDS_TO_START = 120


@contextmanager
def llama_server(log, context_tokens):
    """Yields the base URL of a server that takes one request at a time."""
    program, model = shutil.which("llama-server"), os.environ.get("DORYANG_TEST_GGUF", "")
    require(program, "llama-server is not on PATH; `source .ci/llama` installs it")
    require(Path(model).is_file(), "DORYANG_TEST_GGUF names no model; `source .ci/llama` makes one")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [program, "--model", model, "--host", "127.0.0.1", "--port", str(port)]
    # Several threads wait for each other, which is far slower than one where cores are busy.
    command += ["--ctx-size", str(context_tokens), "--parallel", "1", "--threads", "1"]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as server,
    ):
        try:
            _wait_until_ready(server, f"http://127.0.0.1:{port}/health", log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _wait_until_ready(server, url, log):
    deadline = time.monotonic() + _SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(url, trust_env=False).is_success:
                return
        time.sleep(0.1)
    raise RuntimeError(f"llama-server did not start:\n{log.read_text(errors='replace')[-2000:]}")
