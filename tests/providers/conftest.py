import asyncio
import json
import os

import pytest
from support.model_server import ModelServer

from doryang.providers.calls import BadReply, ChatRequest
from doryang.providers.chat import open_chat_model
from doryang.providers.embedding import open_embedder
from doryang.providers.failures import Throttled, Transient
from doryang.providers.meter import Meter
from doryang.records.settings import JudgeSettings
from doryang.store import Database, StoredCache

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


@pytest.fixture(autouse=True)
def no_keys_and_short_waits(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_", "GEMINI_", "GOOGLE_", "ANTHROPIC_", "OLLAMA_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(Transient, "first_wait", 0.005)
    monkeypatch.setattr(Throttled, "first_wait", 0.02)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def cache(tmp_path):
    return StoredCache(Database("cache.db", tmp_path))


def read(text):
    try:
        return json.loads(text)["n"]
    except ValueError:
        raise BadReply("It is not JSON.") from None


@pytest.fixture
def ask(server):
    """One run: each text's result or exception. `ask.served` is what was served at its end."""

    def run(texts, *, meter=None, cache=None, model="openai:judge", **fields):
        async def main():
            settings = JudgeSettings(model=model, **{"base_url": server.base_url, **fields})
            chat = open_chat_model(settings, meter or Meter(None), cache)
            try:
                await chat.served()
                asks = [
                    chat.ask(
                        ChatRequest(
                            purpose="p", system="s", user=t, schema=SCHEMA, output_tokens=100
                        ),
                        read,
                    )
                    for t in texts
                ]
                results = await asyncio.gather(*asks, return_exceptions=True)
                run.served = await chat.served()
                return results
            finally:
                await chat.close()

        return asyncio.run(main())

    return run


@pytest.fixture
def embed(server):
    def run(*lists, meter=None, cache=None, model="openai:judge"):
        async def main():
            settings = JudgeSettings(model=model, base_url=server.base_url)
            embedder = open_embedder(settings, meter or Meter(None), cache)
            try:
                return [await embedder.embed(texts) for texts in lists][-1]
            finally:
                await embedder.close()

        return asyncio.run(main())

    return run
