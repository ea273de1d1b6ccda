"""What judges ask of language models and embedders, whoever provides them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Read = TypeVar("Read")


class Request(Struct, frozen=True, kw_only=True):
    purpose: str
    """The prompt's name, which also names the schema."""
    system: str
    user: str
    schema: dict[str, Any]
    output_tokens: int
    """About how long a full reply is. It feeds estimates and sizes the limit on the reply."""


class Served(Struct, frozen=True):
    """What stands behind a model's name."""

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


class ChatModel(Protocol):
    name: str
    concurrency: int

    async def served(self) -> Served:
        """Learnt with one small call, the first time."""
        ...

    async def ask(self, request: Request, read: Callable[[str], Read]) -> Read:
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
    """Keeps replies between runs. What is put is safe from a kill at once."""

    def get(self, keys: Sequence[str]) -> Mapping[str, bytes]: ...

    def put(self, entries: Mapping[str, bytes]) -> None: ...
