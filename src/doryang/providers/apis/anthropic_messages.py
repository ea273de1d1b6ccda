"""Anthropic's Messages API. Its OpenAI-compatible layer would ignore the schema."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from doryang.providers.apis.base import CONNECT_SECONDS, Api, Completion, Dialect, Ending
from doryang.providers.calls import ChatRequest, Tokens
from doryang.records.settings import JudgeSettings

if TYPE_CHECKING:
    import anthropic

_ENDINGS: dict[str | None, Ending] = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refused",
}


class _Block(Struct):
    type: str
    text: str = ""


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None

    def tokens(self) -> Tokens:
        read, written = self.cache_read_input_tokens or 0, self.cache_creation_input_tokens or 0
        total = (self.input_tokens or 0) + read + written
        return Tokens(total, self.output_tokens or 0, read, written)


class _Message(Struct):
    content: list[_Block]
    model: str | None = None
    stop_reason: str | None = None
    usage: _Usage | None = None


class AnthropicApi(Api):
    _client: "anthropic.AsyncAnthropic | None" = None
    _options: "anthropic.RequestOptions"

    def first_dialect(self, settings: JudgeSettings) -> Dialect:
        return Dialect(options=settings.options)  # The API has no temperature.

    def connect(self) -> None:
        if self._client:
            return
        import anthropic

        self._options = {"follow_redirects": False}
        if self.endpoint.key is None:
            omitted = dict.fromkeys(("Authorization", "X-Api-Key"), anthropic.Omit())
            self._options["headers"] = omitted
        self._client = anthropic.AsyncAnthropic(
            api_key=self.endpoint.key or "unused",
            base_url=self.endpoint.address,
            default_query=self.endpoint.query,
            max_retries=0,
            timeout=anthropic.Timeout(None, connect=CONNECT_SECONDS),
        )

    async def complete(self, request: ChatRequest, dialect: Dialect, limit: int) -> Completion:
        import anthropic

        assert self._client
        body: dict[str, Any] = {
            "model": self.endpoint.model,
            "system": request.system,
            "messages": [{"role": "user", "content": request.user}],
            "max_tokens": limit,
            **dialect.options,
        }
        if dialect.format == "json_schema":
            shape = {"type": "json_schema", "schema": anthropic.transform_schema(request.schema)}
            body["output_config"] = {**body.get("output_config", {}), "format": shape}
        try:
            content = await self._client.post(
                "/v1/messages", body=body, cast_to=bytes, options=self._options
            )
        except anthropic.APIStatusError as error:
            response = error.response
            raise self.failure(response.status_code, response.headers, response.text) from None
        except anthropic.APIConnectionError as error:
            raise self.unreachable(error.__cause__ or error) from None
        message = self.decode(content, _Message)
        return Completion(
            model=message.model or self.endpoint.model,
            text="".join(block.text for block in message.content if block.type == "text"),
            ending=_ENDINGS.get(message.stop_reason, "broken"),
            tokens=(message.usage or _Usage()).tokens(),
            has_reasoned=any("thinking" in block.type for block in message.content),
        )

    async def close(self) -> None:
        if self._client:
            await self._client.close()
