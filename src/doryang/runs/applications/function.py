"""An application that is a Python function, sync or async."""

import inspect
from collections.abc import Callable
from contextlib import suppress

from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs.applications.base import Application, Request
from doryang.runs.applications.loops import ApplicationLoop, LoopStuck
from doryang.runs.applications.replies import Reply
from doryang.runs.applications.threads import DaemonThreads


class FunctionApplication(Application):
    def __init__(
        self, function: Callable[..., object], settings: AppSettings, imported_as: str | None = None
    ) -> None:
        super().__init__(imported_as or _name_of(function), settings)
        self._ask = _asker(function, self.name)
        self._threads = DaemonThreads()
        # A function handed over in Python may use clients that are bound to its caller's loop.
        self._own_loop = imported_as is not None
        self._loop: ApplicationLoop | None = None

    async def _call(self, request: Request) -> Reply:
        while True:
            # Only the result tells sync from async: a lambda or a decorator hides a coroutine.
            reply = await self._threads.call(lambda: self._ask(request), self._timeout)
            if not inspect.isawaitable(reply.value):
                return reply
            with suppress(LoopStuck):
                rest = await self._working_loop().call(reply.value, self._timeout - reply.seconds)
                return Reply(rest.value, reply.seconds + rest.seconds)

    async def close(self) -> None:
        self._threads.shutdown()
        self._close_loop()

    def _working_loop(self) -> ApplicationLoop:
        if self._loop is None or self._loop.stuck:
            self._close_loop()
            self._loop = ApplicationLoop(own_thread=self._own_loop)
        return self._loop

    def _close_loop(self) -> None:
        if self._loop is not None:
            self._loop.close()
            self._loop = None


def _name_of(function: object) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', '')}:{getattr(named, '__qualname__', '')}"


def _asker(function: Callable[..., object], name: str) -> Callable[[Request], object]:
    """Passes a request in the way that the function's signature allows."""
    if not callable(function):
        raise InputError(f"The application {name} is not a function. Name one that answers.")
    try:
        signature = inspect.signature(function)
    except ValueError:  # Compiled functions may not have one.
        return lambda request: function(request["question"])
    parameters = signature.parameters
    by_name = "question" in parameters and (
        parameters["question"].kind is not inspect.Parameter.POSITIONAL_ONLY
    )

    def arguments(request: Request) -> inspect.BoundArguments:
        history = {"history": request["history"]} if "history" in parameters else {}
        if by_name:
            return signature.bind(question=request["question"], **history)
        return signature.bind(request["question"], **history)

    try:
        arguments({"question": "", "history": []})
    except TypeError as error:
        raise InputError(
            f"The application {name} cannot be called with a question alone ({error}). "
            "It must take (question) or (question, history); give other parameters defaults."
        ) from error

    def ask(request: Request) -> object:
        bound = arguments(request)
        return function(*bound.args, **bound.kwargs)

    return ask
