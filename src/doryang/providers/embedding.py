"""An embedder that batches texts, caches each one, and never mixes two models' vectors.

No call is spent on learning the served model. A fully cached run uses the model last seen, and a
change is noticed at the first uncached text. If the run has already used the former model's
vectors, the affected scores fail, and the next run uses the new model throughout.
"""

import asyncio
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from doryang.providers.apis import open_api
from doryang.providers.apis.base import EmbeddingApi, Vectors
from doryang.providers.caller import ModelCaller
from doryang.providers.calls import (
    Cache,
    CallFailed,
    Embedder,
    Tokens,
    estimate_tokens,
    most_tokens,
)
from doryang.providers.endpoints import find_endpoint
from doryang.providers.failures import Rejected, Transient
from doryang.providers.meter import DRY_RUN, Meter
from doryang.records.batches import batches_within
from doryang.records.errors import InputError
from doryang.records.settings import ModelSettings

_BATCH_TEXTS = 100
"""Gemini's limit, the lowest among the hosted providers."""
_BATCH_BYTES = 250_000
"""Keeps a request under OpenAI's 300,000 tokens."""

Matrix = NDArray[np.float32]


def open_embedder(settings: ModelSettings, meter: Meter, cache: Cache | None) -> Embedder:
    """Sends nothing yet."""
    return _ApiEmbedder(settings, meter, cache)


class _ApiEmbedder:
    def __init__(self, settings: ModelSettings, meter: Meter, cache: Cache | None) -> None:
        if settings.model.startswith("anthropic:"):
            raise InputError("Anthropic has no embeddings. Choose another [embedder], or local.")
        self.name = settings.model
        self._endpoint = find_endpoint(settings, needs_key=not meter.dry_run)
        api = open_api(self._endpoint)
        assert isinstance(api, EmbeddingApi)
        self._api = api
        self._caller = ModelCaller(
            self.name, settings, self._endpoint, meter, self._probe, self._stop_judges
        )
        self._meter = meter
        self._cache = cache
        self._is_dry_run = meter.dry_run
        self._batch_texts = _BATCH_TEXTS
        self._last_seen_key = self._endpoint.cache_key("embedder")
        last_seen = {} if cache is None else cache.get([self._last_seen_key])
        self._model = last_seen.get(self._last_seen_key, b"").decode()
        """The served model and its dimensions."""
        self._model_is_fixed = False
        """Whether this run has used `_model`, after which no other will do."""

    @property
    def served(self) -> str | None:
        return self._model if self._model_is_fixed else None

    def hold_to(self, served: str) -> None:
        self._model, self._model_is_fixed = served, True

    async def embed(self, texts: Sequence[str]) -> Matrix:
        if not texts:
            return np.empty((0, 0), np.float32)
        distinct = list(dict.fromkeys(texts))
        model = self._model
        cached = self._cached(distinct)
        fresh = await self._fetch([text for text in distinct if text not in cached])
        if self._model != model and cached:  # The cached vectors are from the former model.
            fresh |= await self._fetch(list(cached))
            cached = {}
        self._model_is_fixed = True
        self._caller.account.cached += len(cached)
        vectors = cached | fresh
        return np.stack([vectors[text] for text in texts])

    async def close(self) -> None:
        await self._caller.close()
        await self._api.close()

    def _stop_judges(self, reason: str) -> None:
        """The run cannot be completed, so the judges spend no more on it either."""
        self._meter.stopped = self._meter.stopped or (
            f"The embedder {self.name} cannot be used, so nothing more is sent. {reason} "
            "See [embedder] in the settings, which has its own api_key_env and base_url."
        )

    def _key(self, text: str) -> str:
        return self._endpoint.cache_key("embedding", self._model, text)

    def _cached(self, texts: list[str]) -> dict[str, Matrix]:
        if self._cache is None:
            return {}
        keyed = {self._key(text): text for text in texts}
        found = self._cache.get(list(keyed))
        return {keyed[key]: np.frombuffer(value, "<f4") for key, value in found.items()}

    async def _fetch(self, texts: list[str]) -> dict[str, Matrix]:
        batches = list(batches_within(texts, self._batch_texts, _BATCH_BYTES, most_tokens))
        if self._is_dry_run and batches:
            for batch in batches:
                self._caller.account.charge(Tokens(sum(map(estimate_tokens, batch))))
            raise CallFailed(DRY_RUN)
        vectors: dict[str, Matrix] = {}
        # A failed batch lets the others finish, so that what is paid for is cached.
        for outcome in await asyncio.gather(*map(self._batch, batches), return_exceptions=True):
            if isinstance(outcome, CallFailed):
                raise self._naming_embedder(outcome)
            if isinstance(outcome, BaseException):
                raise outcome
            vectors |= outcome
        return vectors

    def _naming_embedder(self, failure: CallFailed) -> CallFailed:
        """The failure with the embedder's name, as it would otherwise look like the judge's."""
        if self._meter.stopped:
            return CallFailed(self._meter.stopped)
        return type(failure)(f"The embedder {self.name} failed. {failure}")

    async def _batch(self, texts: list[str]) -> dict[str, Matrix]:
        async def attempt() -> tuple[str, Matrix]:
            reply = await self._send(texts)
            return reply.model, _unit_rows(reply, len(texts))

        try:
            name, matrix = await self._caller.retrying(attempt)
        except Rejected:
            if len(texts) == 1:
                raise
            half = (len(texts) + 1) // 2  # Self-hosted servers have lower limits of their own.
            vectors = await self._batch(texts[:half]) | await self._batch(texts[half:])
            self._batch_texts = min(self._batch_texts, half)
            return vectors
        self._accept(f"{name} ({matrix.shape[1]} dimensions)")
        vectors = dict(zip(texts, matrix, strict=True))
        if self._cache is not None:
            self._cache.put({self._key(t): v.astype("<f4").tobytes() for t, v in vectors.items()})
        return vectors

    def _accept(self, model: str) -> None:
        if model != self._model and self._cache is not None:
            self._cache.put({self._last_seen_key: model.encode()})
        if not self._model_is_fixed:
            self._model, self._model_is_fixed = model, True
        self._caller.expect_model(self._model, model)

    async def _probe(self) -> Vectors:
        return await self._send(["check"])

    async def _send(self, texts: list[str]) -> Vectors:
        async def call() -> Vectors:
            reply = await self._api.embed([text or " " for text in texts])  # "" is rejected.
            if reply.tokens.input:
                return reply
            return replace(reply, tokens=Tokens(sum(map(estimate_tokens, texts))))

        self._api.connect()
        return await self._caller.send(call, Tokens(sum(most_tokens(text) + 2 for text in texts)))


def _unit_rows(reply: Vectors, count: int) -> Matrix:
    if len(reply.rows) != count or len({len(row) for row in reply.rows}) != 1:
        raise Transient(f"The server did not send {count} vectors of one length")
    matrix = np.array(reply.rows, np.float64)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise Transient("The server sent a vector that has no direction")
    units: Matrix = (matrix / lengths).astype(np.float32)
    return units
