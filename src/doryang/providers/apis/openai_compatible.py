"""Chat Completions and Embeddings: OpenAI, Azure, Gemini, vLLM, llama.cpp and gateways."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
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
from doryang.providers.failures import Garbled
from doryang.records.settings import JudgeSettings

if TYPE_CHECKING:
    import openai

_ENDINGS: dict[str | None, Ending] = {
    "length": "length",
    "model_length": "length",
    "content_filter": "refused",
    "error": "broken",
    "abort": "broken",
}


class _Details(Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None

    def tokens(self) -> Tokens:
        read, details = self.prompt_tokens or 0, self.prompt_tokens_details or _Details()
        # Gemini counts thinking in the total alone.
        written = max(self.completion_tokens or 0, (self.total_tokens or 0) - read)
        return Tokens(read, written, details.cached_tokens or 0, details.cache_write_tokens or 0)

    def shows_reasoning(self) -> bool:
        stated = (self.completion_tokens_details or _Details()).reasoning_tokens
        return bool(stated) or self.tokens().output > (self.completion_tokens or 0)


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Chat(Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: _Usage | None = None


class _Embedding(Struct):
    embedding: list[float] | bytes
    index: int = 0


class _Embeddings(Struct):
    data: list[_Embedding]
    model: str | None = None
    usage: _Usage | None = None


class OpenAiApi(EmbeddingApi):
    _client: "openai.AsyncOpenAI | None" = None
    _options: "openai.RequestOptions"

    @property
    def _is_openai_itself(self) -> bool:
        return self.endpoint.provider == "azure" or self.endpoint.price_list == "openai"

    def first_dialect(self, settings: JudgeSettings) -> Dialect:
        return Dialect(
            options={"temperature": 0, **settings.options},
            # Some compatible servers ignore the newer name without a word.
            limit_name="max_completion_tokens" if self._is_openai_itself else "max_tokens",
            declines_storage=self.endpoint.provider != "gemini",
        )

    def connect(self) -> None:
        if self._client:
            return
        import openai

        endpoint = self.endpoint
        headers: dict[str, str | openai.Omit] = {}
        if endpoint.provider != "openai":  # The SDK adds these from OpenAI's own variables.
            lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in lines if ":" in line]
            headers = dict.fromkeys(
                [*names, "OpenAI-Organization", "OpenAI-Project"], openai.Omit()
            )
        if endpoint.key and endpoint.provider == "azure":
            headers |= {"Authorization": openai.Omit(), "api-key": endpoint.key}
        else:
            headers["Authorization"] = f"Bearer {endpoint.key}" if endpoint.key else openai.Omit()
        self._options = {"headers": headers, "follow_redirects": False}
        self._client = openai.AsyncOpenAI(
            api_key=endpoint.key or "unused",
            base_url=endpoint.address,
            default_query=endpoint.query,
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
        )

    async def complete(self, request: ChatRequest, dialect: Dialect, limit: int) -> Completion:
        body = {"messages": messages(request), dialect.limit_name: limit, **dialect.options}
        if dialect.declines_storage:
            body.setdefault("store", False)
        if dialect.format == "json_schema":
            schema = {"name": request.purpose, "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif dialect.format == "json_object":
            body["response_format"] = {"type": "json_object"}
        chat = self.decode(await self._post("/chat/completions", body), _Chat)
        usage = chat.usage or _Usage()
        if not chat.choices:
            raise Garbled("The server's reply holds no completion", usage.tokens())
        choice = chat.choices[0]
        message = choice.message or _Message()
        content = message.refusal or message.content or ""
        return Completion(
            model=chat.model or self.endpoint.model,
            text=content if isinstance(content, str) else "".join(part.text for part in content),
            ending="refused" if message.refusal else _ENDINGS.get(choice.finish_reason, "complete"),
            tokens=usage.tokens(),
            has_reasoned=usage.shows_reasoning()
            or bool(message.reasoning or message.reasoning_content),
        )

    async def embed(self, texts: Sequence[str]) -> Vectors:
        body: dict[str, Any] = {"input": texts}
        if self._is_openai_itself:
            body["encoding_format"] = "base64"
        reply = self.decode(await self._post("/embeddings", body), _Embeddings)
        rows = [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
        if any(isinstance(row, bytes) and len(row) % 4 for row in rows):
            raise Garbled("The server sent a broken vector")
        return Vectors(
            reply.model or self.endpoint.model,
            [np.frombuffer(row, "<f4") if isinstance(row, bytes) else row for row in rows],
            Tokens((reply.usage or _Usage()).prompt_tokens or 0),
        )

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _post(self, path: str, body: dict[str, Any]) -> bytes:
        """The SDK's typed methods would cost more CPU than all the rest of a call."""
        import openai

        assert self._client
        body["model"] = self.endpoint.model
        try:
            return await self._client.post(path, body=body, cast_to=bytes, options=self._options)
        except openai.APIStatusError as error:
            response = error.response
            raise self.failure(response.status_code, response.headers, response.text) from None
        except openai.APIConnectionError as error:
            raise self.unreachable(error.__cause__ or error) from None
