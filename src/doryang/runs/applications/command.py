"""An application that is a command: one process for each case, and no shell."""

import asyncio
import json
import os
import shutil
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs.applications.base import Application, Request
from doryang.runs.applications.replies import (
    MAX_REPLY_BYTES,
    ApplicationFailed,
    Reply,
    ReplyTooLarge,
)
from doryang.runs.applications.stdout import read_stdout
from doryang.text import suspects

_STDERR_TAIL_BYTES = 800
_DRAIN_SECONDS = 1.0


class CommandApplication(Application):
    def __init__(
        self,
        command: tuple[str, ...],
        settings: AppSettings,
        root: Path,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._environment = environment
        self._program = _find_program(command, root)
        self._arguments = command[1:]
        self._root = root
        # Any argument may be a key, so only those that name the code to run are shown.
        shown = [command[0]]
        hidden: list[str] = []
        for before, word in pairwise(command):
            # Path.is_file raises on a word that is too long for a file's name.
            if "-m" in (before, word) or os.path.isfile(root / word):  # noqa: PTH113
                shown.append(word)
            else:
                hidden.append(word.partition("=")[2] if word.startswith("-") else word)
        super().__init__(" ".join(shown), settings, suspects(hidden))

    async def _call(self, request: Request) -> Reply:
        started = time.perf_counter()
        transport, process = await self._start()
        try:
            stdin = transport.get_pipe_transport(0)
            if isinstance(stdin, asyncio.WriteTransport):
                stdin.write(json.dumps(request).encode() + b"\n")
                stdin.write_eof()
            await asyncio.wait_for(process.over.wait(), self._timeout)
            seconds = time.perf_counter() - started
        finally:
            await _end(transport, process)
        if process.oversized:
            raise ReplyTooLarge
        if status := transport.get_returncode():
            how = f"exit status {status}" if status > 0 else f"killed by signal {-status}"
            tail = process.stderr.decode(errors="replace").strip()
            raise ApplicationFailed(f"{how}: {tail}" if tail else how)
        return Reply(read_stdout(process.stdout), seconds)

    async def _start(self) -> tuple[asyncio.SubprocessTransport, "_Process"]:
        starting = asyncio.create_task(
            asyncio.get_running_loop().subprocess_exec(
                _Process,
                self._program,
                *self._arguments,
                cwd=self._root,
                env=self._environment,
                start_new_session=True,
            )
        )
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            # Cancelled in mid-start, asyncio would kill the command but not its children.
            await _end(*await starting)
            raise

    async def close(self) -> None:
        """Each call has ended its own processes."""


class _Process(asyncio.SubprocessProtocol):
    """Collects bounded output, and sees the exit even while a child holds the pipes open."""

    def __init__(self) -> None:
        self.stdout = bytearray()
        self.stderr = b""
        self.oversized = False
        self.over = asyncio.Event()
        self.drained = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != 1:
            self.stderr = (self.stderr + data)[-_STDERR_TAIL_BYTES:]
        elif len(self.stdout) + len(data) <= MAX_REPLY_BYTES:
            self.stdout += data
        else:
            self.oversized = True
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def _end(transport: asyncio.SubprocessTransport, process: _Process) -> None:
    """Kill what is left of the command's process group, and read the rest of its output."""
    try:
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(transport.get_pid(), signal.SIGKILL)
        with suppress(TimeoutError):
            await asyncio.wait_for(process.drained.wait(), _DRAIN_SECONDS)
    finally:
        transport.close()


def _find_program(command: tuple[str, ...], root: Path) -> str:
    example = 'Give the program and each argument separately, as in ["node", "app.js"].'
    if not command:
        raise InputError(f"[app] command is empty. {example}")
    program = command[0]
    is_path = "/" in program or os.sep in program
    if found := shutil.which(root / program if is_path else program):
        return str(Path(found).absolute())
    where = f"from {root}" if is_path else "on PATH"
    raise InputError(f"[app] command: found no executable '{program}' {where}. {example}")
