"""An application that is a command: one process for each case, in the project folder, no shell.

Standard input holds the request as one line of JSON. Standard output holds the reply in UTF-8,
perhaps among log lines. The latency includes start-up. When a call ends in any way, the command's
whole process group is killed; on Windows, only the process.
"""

import asyncio
import json
import os
import re
import shutil
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from doryang.files import output_layout
from doryang.records.cases import OUTPUT_FIELDS
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs.applications.base import (
    MAX_REPLY_BYTES,
    OUTPUT_KEY,
    Application,
    ApplicationFailed,
    AppReply,
    AppRequest,
    InvalidJson,
    ReplyTooLarge,
)
from doryang.text import possible_secrets

_STDERR_TAIL_BYTES = 800
_DRAIN_SECONDS = 1.0
_JSON_START = re.compile(r'\{\s*+["}]')
_LINE_STARTS_OBJECT = re.compile(r"""^\{\s*+["'}]""", re.MULTILINE)
_LINE_END = re.compile(r"[ \t\r]*+$", re.MULTILINE)
_LOG_KEYS = ("level", "levelname", "severity")
_MAX_BROKEN_OBJECTS = 200
"""Each costs a pass over the text before it, as the parser's error counts the lines."""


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
        super().__init__(" ".join(shown), settings, possible_secrets(hidden))

    async def _call(self, request: AppRequest) -> AppReply:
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
            await _end_process(transport, process)
        if process.oversized:
            raise ReplyTooLarge
        if status := transport.get_returncode():
            how = f"exit status {status}" if status > 0 else f"killed by signal {-status}"
            tail = process.stderr.decode(errors="replace").strip()
            raise ApplicationFailed(f"{how}: {tail}" if tail else how)
        return AppReply(_read_stdout(process.stdout), seconds)

    async def _start(self) -> tuple[asyncio.SubprocessTransport, "_ProcessOutput"]:
        starting = asyncio.create_task(
            asyncio.get_running_loop().subprocess_exec(
                _ProcessOutput,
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
            await _end_process(*await starting)
            raise

    async def close(self) -> None:
        """Each call has ended its own processes."""


class _ProcessOutput(asyncio.SubprocessProtocol):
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


async def _end_process(transport: asyncio.SubprocessTransport, process: _ProcessOutput) -> None:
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


class _PrintedObject(NamedTuple):
    value: dict[str, Any]
    starts_line: bool
    end: int


def _read_stdout(output: bytearray) -> object:
    """The reply: all output as JSON, else its last JSON object with reply fields, else its text."""
    try:
        text = output.decode("utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise ApplicationFailed(
            f"malformed reply: standard output is not UTF-8 ({error})"
        ) from error
    with suppress(ValueError):
        value = json.loads(text)
        # 42 and true are valid JSON, but here they are short answers.
        return text if isinstance(value, int | float) else value
    objects = list(_objects(text))
    replies = [printed for printed in objects if _is_reply(printed, text)]
    if replies:
        reply = max(replies, key=lambda printed: (printed.starts_line, printed.end))
        for broken in _LINE_STARTS_OBJECT.finditer(text, objects[-1].end):
            if OUTPUT_KEY.match(text, broken.start()):
                raise InvalidJson(text[broken.start() :])
        return reply.value
    brace = text.find("{")
    if brace >= 0 and OUTPUT_KEY.search(text, brace):
        raise InvalidJson(text[brace:])
    if on_own_line := [printed for printed in objects if printed.starts_line]:
        return on_own_line[-1].value
    if unread := _LINE_STARTS_OBJECT.search(text):
        raise InvalidJson(text[unread.start() :])
    return text


def _objects(text: str) -> Iterator[_PrintedObject]:
    """The outermost JSON objects, in order."""
    decoder = json.JSONDecoder()
    position = broken = 0
    while found := _JSON_START.search(text, position):
        start = found.start()
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            broken += 1
            if broken > _MAX_BROKEN_OBJECTS:
                raise InvalidJson(text[start:]) from error
            position = max(error.pos, start + 1)
        else:
            yield _PrintedObject(value, start == 0 or text[start - 1] in "\r\n", position)


def _is_reply(printed: _PrintedObject, text: str) -> bool:
    """An object with a log level and no `answer` is a log line. A reply starts or ends a line."""
    keys = printed.value.keys()
    if "answer" not in keys and not keys.isdisjoint(_LOG_KEYS):
        return False
    fields = output_layout(printed.value).headers
    if printed.starts_line:
        return bool(fields)
    # Prose and log messages quote objects too, with keys such as `error` and `context`.
    has_output = "answer" in fields or not keys.isdisjoint(OUTPUT_FIELDS)
    return has_output and _LINE_END.match(text, printed.end) is not None
