"""What the providers' APIs have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from doryang.providers.calls import ChatRequest, Tokens
from doryang.providers.endpoints import Endpoint
from doryang.providers.failures import Dropped, Garbled, Unreachable, http_failure, shortened
from doryang.records.http import check_proxies
from doryang.records.settings import JudgeSettings
from doryang.text import possible_secrets

Body = TypeVar("Body")
Ending = Literal["complete", "length", "refused", "broken"]
CONNECT_SECONDS = 10.0
_NEVER_SENT = ("ConnectError", "ConnectTimeout", "PoolTimeout", "ProxyError")


class Dialect(Struct, frozen=True, kw_only=True):
    """The parameters of one model's requests. They change when the server rejects one."""

    options: dict[str, Any]
    format: Literal["json_schema", "json_object", "text"] = "json_schema"
    limit_name: str = "max_tokens"
    is_limit_renamed: bool = False
    declines_storage: bool = False


class Completion(Struct, frozen=True, kw_only=True):
    model: str
    text: str
    ending: Ending
    tokens: Tokens
    has_reasoned: bool


class Vectors(Struct, frozen=True):
    model: str
    rows: Sequence[Sequence[float] | NDArray[np.float32]]
    tokens: Tokens


class Api(ABC):
    def __init__(self, endpoint: Endpoint) -> None:
        check_proxies()
        self.endpoint = endpoint

    @abstractmethod
    def first_dialect(self, settings: JudgeSettings) -> Dialect: ...

    @abstractmethod
    def connect(self) -> None:
        """Imports the SDK and makes its client, once. This does not count towards a timeout."""

    @abstractmethod
    async def complete(self, request: ChatRequest, dialect: Dialect, limit: int) -> Completion: ...

    @abstractmethod
    async def close(self) -> None: ...

    def decode(self, content: bytes, shape: type[Body]) -> Body:
        for key in possible_secrets([self.endpoint.key or ""]):
            content = content.replace(key.encode(), b"***")
        try:
            return msgspec.json.decode(content, type=shape)
        except (ValueError, msgspec.DecodeError, RecursionError):
            start = shortened(self.endpoint.masked(content.decode(errors="replace")))
            raise Garbled(f"The server's reply is not in the API's format ({start})") from None

    def failure(self, status: int, headers: Mapping[str, str], body: str) -> Exception:
        return http_failure(status, headers, self.endpoint.masked(body))

    def unreachable(self, error: BaseException) -> Unreachable:
        cause = self.endpoint.masked(
            f"{self.endpoint.address} ({str(error) or type(error).__name__})"
        )
        # By name, as each SDK may bring its own copy of the HTTP client.
        kind = Unreachable if type(error).__name__ in _NEVER_SENT else Dropped
        return kind(f"No connection to {shortened(cause)}")


class EmbeddingApi(Api):
    @abstractmethod
    async def embed(self, texts: Sequence[str]) -> Vectors: ...


def messages(request: ChatRequest) -> list[dict[str, str]]:
    return [
        {"role": "system", "content": request.system},
        {"role": "user", "content": request.user},
    ]
