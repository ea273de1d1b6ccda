"""A Python application in a process of its own."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from doryang.gate.versions.worker import Job, receive, send
from doryang.records.cases import Case
from doryang.runs import Application, ApplicationFailed, AppReply, AppRequest

PACKAGE = Path(__file__).resolve().parents[2]
# The worker must be this very Doryang, whatever the old version has on its path.
_START_WORKER = (
    "import sys; sys.path.insert(0, sys.argv.pop()); import doryang; del sys.path[0]; "
    "from doryang.gate.versions.worker import main; main()"
)
_START_SECONDS = 600
_EXIT_SECONDS = 3
_OUTPUT_TAIL_BYTES = 800


class WorkerApplication(Application):
    """A Python function in a long-lived process. After a crash, the next case starts another."""

    def __init__(self, job: Job, folder: Path, environment: Mapping[str, str]) -> None:
        super().__init__(job.settings.python or "", job.settings)
        self._job = job
        self._folder = folder
        self._environment = environment
        self._worker: _Worker | None = None
        self._starting = asyncio.Lock()
        self._failure = ApplicationFailed()

    async def start(self) -> "_Worker":
        """Raises `ApplicationFailed` where the application cannot start."""
        async with self._starting:
            if self._worker is None or self._worker.ended:
                await self.close()
                self._worker = _Worker()
                await self._worker.start(self._job, self._folder, self._environment)
            return self._worker

    async def answer(self, case: Case) -> Case:
        # The worker keeps the real timeout, which leaves out time spent behind other calls.
        patience = self._timeout * (self.concurrency + 1) + _EXIT_SECONDS
        try:
            return await (await self.start()).answer(case, patience)
        except ApplicationFailed as failure:
            self._failure = failure
            return await super().answer(case)

    async def close(self) -> None:
        if self._worker is not None:
            await self._worker.close()

    async def _call(self, request: AppRequest) -> AppReply:
        """Only reached to record why the worker gave no answer."""
        raise self._failure


class _Worker:
    def __init__(self) -> None:
        self.ended = False
        self._numbers = count()
        self._waiting: dict[int, asyncio.Future[Case]] = {}
        self._watch: asyncio.Task[str] | None = None

    async def start(self, job: Job, folder: Path, environment: Mapping[str, str]) -> None:
        ours, theirs = socket.socketpair()
        self._reader, self._writer = await asyncio.open_connection(sock=ours)
        self._output = TemporaryFile()  # noqa: SIM115 (closed when the process ends)
        with theirs:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-c", _START_WORKER, PACKAGE.parent),
                stdin=theirs.fileno(),
                stdout=self._output,
                stderr=self._output,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        self._watch = asyncio.create_task(self._watch_process())
        send(self._writer, job)
        try:
            problem = await asyncio.wait_for(receive(self._reader), _START_SECONDS)
        except TimeoutError:
            problem = f"importing it took more than {_START_SECONDS} s"
        except (EOFError, OSError):
            problem = await self.close()
        if problem is not None:
            await self.close()
            raise ApplicationFailed(problem)
        self._replies = asyncio.create_task(self._read_replies())

    async def answer(self, case: Case, patience: float) -> Case:
        number = next(self._numbers)
        reply: asyncio.Future[Case] = asyncio.get_running_loop().create_future()
        self._waiting[number] = reply
        send(self._writer, (number, case))
        ends: list[asyncio.Future[Any]] = [reply, self._replies]
        await asyncio.wait(ends, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        if reply.done():
            return reply.result()
        hangs = not self._replies.done()
        how = await self.close()
        raise ApplicationFailed("timed out, and its process no longer responds" if hangs else how)

    async def close(self) -> str:
        """End the process, and say how it ended."""
        self.ended = True
        if self._watch is None:
            return "its process did not start"
        self._writer.close()
        await asyncio.wait([self._watch], timeout=_EXIT_SECONDS)
        if not self._watch.done():
            self._kill()
        return await asyncio.shield(self._watch)

    async def _read_replies(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, case = await receive(self._reader)
                self._waiting.pop(number).set_result(case)
        self.ended = True

    async def _watch_process(self) -> str:
        try:
            status = await self._process.wait()
        finally:
            # Its children may hold the socket open.
            self._kill()
        self.ended = True
        with self._output as output:
            output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_TAIL_BYTES))
            tail = output.read().decode(errors="replace").strip()
        how = f"exit status {status}" if status >= 0 else f"signal {-status}"
        return f"its process ended with {how}: {tail}".removesuffix(": ")

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
