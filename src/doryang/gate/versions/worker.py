"""The process in which the old version's Python function answers, and the messages to and from it.

Its standard input is a socket, so nothing that the application prints can get in the way.
"""

import asyncio
import os
import pickle
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from doryang.gate.versions.redirect import Redirect
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs import Application, open_application

_LENGTH_BYTES = 8


class Job(Struct, frozen=True):
    """The first message. The reply is why the application cannot start, or `None`."""

    settings: AppSettings
    root: Path
    import_path: list[str]
    redirect: tuple[str, str, str, str] | None


def send(writer: asyncio.StreamWriter, message: object) -> None:
    content = pickle.dumps(message)
    writer.write(len(content).to_bytes(_LENGTH_BYTES) + content)


async def receive(reader: asyncio.StreamReader) -> Any:
    """Raises `EOFError` or `OSError` once the other side has gone."""
    length = int.from_bytes(await reader.readexactly(_LENGTH_BYTES))
    return pickle.loads(await reader.readexactly(length))


def main() -> None:
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with asyncio.Runner() as runner, suppress(EOFError, ConnectionError):
        reader, writer = runner.run(asyncio.open_connection(sock=channel))
        job: Job = runner.run(receive(reader))
        sys.path[:] = job.import_path
        redirect = Redirect(*job.redirect) if job.redirect else None
        try:
            application = open_application(job.settings, job.root)
            if redirect:
                redirect.check()
                _require_in_checkout(application.name.partition(":")[0], redirect)
        except InputError as error:
            send(writer, str(error))
            runner.run(writer.drain())
        else:
            send(writer, None)
            runner.run(_serve(application, redirect, reader, writer))


def _require_in_checkout(module: str, redirect: Redirect) -> None:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and not Path(file).resolve().is_relative_to(redirect.checkout):
        raise InputError(f"'{module}' is imported from {Path(file).resolve()}, not from the commit")


async def _serve(
    application: Application,
    redirect: Redirect | None,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    async def answer(number: int, case: Case) -> None:
        answered = await application.answer(case)
        # Before each reply, because a later crash would leave no chance to.
        if redirect:
            redirect.check()
        send(writer, (number, answered))

    async with asyncio.TaskGroup() as calls:
        with suppress(EOFError, ConnectionError):
            while True:
                calls.create_task(answer(*await receive(reader)))
        await application.close()
