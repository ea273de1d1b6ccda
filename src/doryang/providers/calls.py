"""What judges ask of language models and embedders, whoever provides them, and token counts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Read = TypeVar("Read")


class ChatRequest(Struct, frozen=True, kw_only=True):
    purpose: str
    """The prompt's name, which also names the schema."""
    system: str
    user: str
    schema: dict[str, Any]
    output_tokens: int
    """About how long a full reply is. It feeds estimates and sizes the limit on the reply."""


class Served(Struct, frozen=True):
    """The model and settings that a server really uses for a model's name."""

    model: str | None
    """As the server reports it; `None` where it could not be reached."""
    settings: dict[str, Any] = {}
    """The sampling settings that the server accepted."""


class CallFailed(Exception):
    """No usable reply came, after every retry. The text is the reason shown to users."""


class TooLong(CallFailed):
    """The request or its reply does not fit the model. A smaller request may."""


class BadReply(Exception):
    """A reply is not what was asked for. Raised by its reader, so that it is asked for again."""

    most_tries = 4


class ChatModel(Protocol):
    name: str
    concurrency: int

    async def served(self) -> Served:
        """Learnt with one small call, the first time."""
        ...

    async def ask(self, request: ChatRequest, read: Callable[[str], Read]) -> Read:
        """What `read` makes of the reply. Only replies that it accepts are cached."""
        ...

    async def close(self) -> None: ...


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def served(self) -> str | None:
        """The model that a server says made the vectors given so far; `None` before any."""
        ...

    def hold_to(self, served: str) -> None:
        """From now on, give vectors of this served model or none."""
        ...

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text, or `CallFailed`."""
        ...

    async def close(self) -> None: ...


class Cache(Protocol):
    """Keeps replies between runs. Once `put` returns, its entries survive a crash."""

    def get(self, keys: Sequence[str]) -> Mapping[str, bytes]: ...

    def put(self, entries: Mapping[str, bytes]) -> None: ...


class Tokens(Struct, frozen=True):
    input: int = 0
    """Including those read from, or written to, the provider's prefix cache."""
    output: int = 0
    """Including reasoning."""
    cache_read: int = 0
    cache_write: int = 0


def estimate_tokens(text: str) -> int:
    """A token for four ASCII characters, and nearly one for a Korean or Chinese character."""
    further_bytes = most_tokens(text) - len(text)
    return int(len(text) * 0.25 + further_bytes * 0.3) + 1


def most_tokens(text: str) -> int:
    """An upper bound, as no token is shorter than a byte."""
    return len(text.encode())
