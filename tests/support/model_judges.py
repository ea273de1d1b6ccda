"""A language-model judge wired to a server, and replies for a scripted one to give."""

import asyncio
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from doryang.judges import ModelJudge
from doryang.metrics import BUILT_IN_RUBRICS
from doryang.providers import Meter, open_chat_model, open_embedder
from doryang.records import verdicts
from doryang.records.cases import Case, Chunk
from doryang.records.settings import JudgeSettings, ModelSettings
from support.model_server import example

CASE = Case(
    id="ferry",
    question="When does the ferry leave?",
    contexts=(Chunk("The first boat departs at 06:40."), Chunk("Tickets cost 9 euros, pets 2.")),
    answer="The ferry leaves daily at 06:40. Pets ride free.",
    reference="It sails at twenty to seven.",
)
CORE = frozenset(
    {
        verdicts.ANSWER_SUPPORT,
        verdicts.REFERENCE_SUPPORT,
        verdicts.CHUNK_USEFULNESS,
        verdicts.RELEVANCY,
        verdicts.ABSTENTION,
    }
)
_KEY = "DORYANG_TEST_KEY"


def using(server, work, *, rubrics=BUILT_IN_RUBRICS, embeds=True, meter=None, **settings):
    """The result of `await work(judge)`. The server also embeds; `settings` are the judge's."""
    shared = {"base_url": server.base_url, "api_key_env": _KEY}
    judging = replace(JudgeSettings(model="openai:judge", **shared), **settings)
    embedding = ModelSettings(model="openai:words", attempts=judging.attempts, **shared)

    meter = meter or Meter(None)

    async def run():
        embedder = open_embedder(embedding, meter, None) if embeds else None
        model = open_chat_model(judging, meter, None)
        judge = ModelJudge("judge", judging, model, embedder, rubrics, Path())
        try:
            return await work(judge)
        finally:
            await judge.close()
            if embedder:
                await embedder.close()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(_KEY, "unused")
        return asyncio.run(run())


def judged(server, case=CASE, aspects=CORE, **settings):
    return using(server, lambda judge: judge.judge([(case, frozenset(aspects))]), **settings)[0]


def only_chats(hook):
    return lambda call: hook(call) if call.kind == "chat" and not call.is_probe else None


def replying(**by_purpose):
    """A hook that gives the simplest valid reply, but with these keys for these purposes."""
    return only_chats(lambda call: example(call.schema) | by_purpose.get(call.purpose, {}))


def claim(verdict, chunks=(), text=""):
    return {"claim": text, "reasoning": "why", "chunks": list(chunks), "verdict": verdict}


def tagged_texts(call, kind):
    return re.findall(rf"<{kind}_\d+>(.*?)</{kind}_\d+>", call.user, re.S)
