"""What the three ways of calling share: the request, and turning an outcome into a case."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, TypedDict

from msgspec.structs import replace

from doryang.records.cases import OUTPUT_FIELDS, Case
from doryang.records.settings import AppSettings
from doryang.runs.applications.extras import storable_extras, with_extras
from doryang.runs.applications.replies import (
    ApplicationFailed,
    Reply,
    as_mapping,
    describe,
    read_reply,
)
from doryang.text import masked

MAX_ERROR_CHARACTERS = 1000


class Request(TypedDict):
    """All that an application learns about a case. Gold fields are never part of it."""

    question: str
    history: list[dict[str, str]]


class Application(ABC):
    """The system under test. The caller keeps at most `concurrency` answers under way."""

    def __init__(self, name: str, settings: AppSettings, secrets: Collection[str] = ()) -> None:
        self.name = name
        self.concurrency = settings.concurrency
        self._timeout = settings.timeout
        self._secrets = secrets

    async def answer(self, case: Case) -> Case:
        """The case with fresh outputs and their latency, or with the error instead."""
        fresh: dict[str, Any] = dict.fromkeys((*OUTPUT_FIELDS, "error", "latency", "cost"))
        extras: dict[str, Any] = {}
        try:
            reply = await self._call(_request(case))
            content = as_mapping(reply.value)
            extras = storable_extras(content, self._secrets)
            fresh |= read_reply(content) | {"latency": reply.seconds}
        except TimeoutError:
            fresh["error"] = f"timed out after {self._timeout:g} s"
        except ApplicationFailed as failure:
            fresh["error"] = self._storable(str(failure))
        except Exception as error:  # Reading a reply can run the application's own code.
            fresh["error"] = self._storable(describe(error))
        return replace(case, metadata=with_extras(case, extras), **fresh)

    @abstractmethod
    async def close(self) -> None:
        """Release connections and threads, without waiting for calls that hang."""

    @abstractmethod
    async def _call(self, request: Request) -> Reply:
        """Raises `TimeoutError` or `ApplicationFailed` where there is no reply."""

    def _storable(self, message: str) -> str:
        message = masked(message, self._secrets).encode(errors="replace").decode()
        if len(message) > MAX_ERROR_CHARACTERS:
            return message[: MAX_ERROR_CHARACTERS - 1] + "…"
        return message


def _request(case: Case) -> Request:
    if case.question is None:
        raise ApplicationFailed("the case has no question")
    history = [{"role": turn.role, "content": turn.content} for turn in case.history]
    return {"question": case.question, "history": history}
