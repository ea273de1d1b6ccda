"""Ollama's own API, the only one where it can be told never to cut a prompt."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from doryang.providers.apis.base import (
    CONNECT_SECONDS,
    Completion,
    Dialect,
    EmbeddingApi,
    Ending,
    Vectors,
    messages,
)
from doryang.providers.calls import ChatRequest, Tokens
from doryang.records.settings import JudgeSettings

if TYPE_CHECKING:
    import ollama

_CONTEXT_TOKENS = 16_384
"""Ollama's own default can be 4,096, which ten chunks and a reply already exceed."""
_OUTSIDE_OPTIONS = ("think", "keep_alive")
_ENDINGS: dict[str, Ending] = {"stop": "complete", "length": "length"}


class _Message(Struct):
    content: str = ""
    thinking: str | None = None


class _Chat(Struct):
    message: _Message
    model: str = ""
    done: bool = True
    done_reason: str = "stop"
    prompt_eval_count: int = 0
    eval_count: int = 0


class _Embeddings(Struct):
    embeddings: list[list[float]]
    model: str = ""
    prompt_eval_count: int = 0


class _Tag(Struct):
    name: str
    digest: str


class _Tags(Struct):
    models: list[_Tag]


class OllamaApi(EmbeddingApi):
    _client: "ollama.AsyncClient | None" = None

    def first_dialect(self, settings: JudgeSettings) -> Dialect:
        context = settings.context_tokens or _CONTEXT_TOKENS
        return Dialect(options={"temperature": 0, "num_ctx": context, **settings.options})

    def connect(self) -> None:
        if self._client:
            return
        import httpx
        import ollama

        key = self.endpoint.key
        self._client = ollama.AsyncClient(
            self.endpoint.address,
            headers={"authorization": f"Bearer {key}"} if key else None,
            params=self.endpoint.query,
            follow_redirects=False,
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None),
        )

    async def complete(self, request: ChatRequest, dialect: Dialect, limit: int) -> Completion:
        options = {**dialect.options, "num_predict": limit}
        body = {name: options.pop(name) for name in _OUTSIDE_OPTIONS if name in options}
        body |= {"messages": messages(request), "options": options, "stream": False, "shift": False}
        if dialect.format != "text":
            body["format"] = request.schema if dialect.format == "json_schema" else "json"
        chat = self.decode(await self._post("/api/chat", body), _Chat)
        return Completion(
            model=await self._with_digest(chat.model),
            text=chat.message.content,
            ending=_ENDINGS.get(chat.done_reason, "broken") if chat.done else "broken",
            tokens=Tokens(chat.prompt_eval_count, chat.eval_count),
            has_reasoned=bool(chat.message.thinking),
        )

    async def embed(self, texts: Sequence[str]) -> Vectors:
        reply = self.decode(await self._post("/api/embed", {"input": texts}), _Embeddings)
        model = await self._with_digest(reply.model)
        return Vectors(model, reply.embeddings, Tokens(reply.prompt_eval_count))

    async def close(self) -> None:
        if self._client:
            await self._client.close()  # type: ignore[no-untyped-call]

    async def _with_digest(self, reported: str) -> str:
        """A pull changes the weights behind a name at any time, so each reply is checked."""
        name = reported or self.endpoint.model
        tags = self.decode(await self._request("GET", "/api/tags"), _Tags)
        spellings = (name.lower(), f"{name.lower()}:latest")
        digest = next((tag.digest for tag in tags.models if tag.name.lower() in spellings), None)
        return f"{name}@{digest[:12]}" if digest else name

    async def _post(self, path: str, body: dict[str, Any]) -> bytes:
        body |= {"model": self.endpoint.model, "truncate": False}
        return await self._request("POST", path, body)

    async def _request(self, method: str, path: str, body: object = None) -> bytes:
        import httpx

        assert self._client
        try:
            # The SDK's `chat` cannot send `truncate` or `shift`, and its errors lose the headers.
            response: httpx.Response = await self._client._client.request(method, path, json=body)
        except httpx.RequestError as error:
            raise self.unreachable(error) from None
        if not response.is_success:
            raise self.failure(response.status_code, response.headers, response.text)
        return response.content
