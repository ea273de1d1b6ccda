import numpy as np
import pytest
from support.model_server import Reply

from doryang.providers.calls import CallFailed
from doryang.providers.chat import open_chat_model
from doryang.providers.meter import Meter
from doryang.records.errors import InputError, require_extra
from doryang.records.settings import JudgeSettings

KEY = "sk-test-0123456789"


@pytest.mark.parametrize("name", ["temperature", "store", "max_tokens"])
@pytest.mark.parametrize("spares_probe", [False, True])
def test_a_rejected_parameter_is_dropped(server, ask, name, spares_probe):
    def hook(call):
        if name in call.body and not (spares_probe and call.is_probe):
            return Reply(status=400, error={"message": "Unsupported", "param": name})
        return None

    server.hook = hook
    assert ask(list("abcde")) == [1] * 5
    assert ask.served.settings == ({} if name == "temperature" else {"temperature": 0})


def test_a_rejected_schema_moves_into_the_prompt(server, ask):
    server.hook = lambda c: Reply(status=400, error="No json_schema") if c.schema else {"n": 3}
    assert ask(["a"]) == [3]
    assert '"required":["n"]' in server.chats[0].user
    assert ask.served.settings["response_format"] == "json_object"


def test_a_model_that_reasons_gets_room(server, ask):
    server.hook = lambda call: (
        Reply("", finish="length") if not call.is_probe and call.body["max_tokens"] < 5000 else None
    )
    assert ask(["a"]) == [1]


def test_a_small_context_gets_a_lower_limit(server, ask):
    too_high = Reply(status=400, error="'max_tokens' is too large: maximum context length is 300")
    server.hook = lambda call: too_high if call.body["max_tokens"] > 200 else None
    assert ask(["a"]) == [1]


def test_ollama_never_truncates_and_is_known_by_digest(server, ask, cache):
    ask(["a"], model="ollama:judge", context_tokens=9000, cache=cache)
    body = server.chats[0].body
    assert (body["truncate"], body["shift"], body["options"]["num_ctx"]) == (False, False, 9000)
    server.digests["judge:latest"] = "b" * 64
    ask(["a"], model="ollama:judge", context_tokens=9000, cache=cache)
    assert ask.served.model == "judge@bbbbbbbbbbbb" and len(server.chats) == 2


def test_the_cache_merges_and_follows_the_served_model(server, ask, cache):
    assert ask(["a", "a"], cache=cache) == ask(["a", "a"], cache=cache) == [1, 1]
    assert (len(server.chats), len(server.calls)) == (1, 3)
    server.model = "another"
    ask(["a"], cache=cache)
    assert len(server.chats) == 2
    ask(["a", "a"])
    assert len(server.chats) == 4


@pytest.mark.parametrize("provider", ["openai", "azure", "gemini", "anthropic", "ollama"])
def test_only_the_chosen_key_is_sent_and_never_shown(server, ask, monkeypatch, provider):
    monkeypatch.setenv("MINE", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-only")
    server.hook = lambda call: None if call.is_probe else Reply(status=401, error=f"Bad {KEY}")
    (failure,) = ask(["a"], model=f"{provider}:judge", api_key_env="MINE")
    sent = str(server.chats[0].headers)
    assert KEY in sent and "for-openai-only" not in sent and "Bad ***" in str(failure)


@pytest.mark.parametrize("provider", ["gemini", "anthropic", "ollama"])
def test_a_key_stays_with_its_provider(server, ask, monkeypatch, provider):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    assert ask(["a"], model=f"{provider}:judge") == [1]
    assert KEY not in str(server.calls) and "authorization" not in server.calls[0].headers


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"model": "openai:x"}, "OPENAI_API_KEY"),
        ({"model": "opnai:x"}, "Did you mean 'openai'"),
        ({"model": "azure:x"}, "AZURE_OPENAI_ENDPOINT"),
        ({"model": "openai:x", "base_url": "localhost:80"}, "must be an address"),
        ({"model": "ollama:x", "options": {"stream": True}}, "options.stream"),
    ],
)
def test_bad_settings_are_explained(fields, words):
    with pytest.raises(InputError, match=words):
        open_chat_model(JudgeSettings(**fields), Meter(None), None)


def test_a_missing_extra_gets_its_command():
    with pytest.raises(InputError, match=r"pip install '\.\[local\]'"):
        require_extra("no_such_module", "local")


@pytest.mark.parametrize("provider", ["openai", "azure", "ollama"])
def test_embeddings_are_batched_and_cached_by_text(server, embed, cache, monkeypatch, provider):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    words = [f"a word{n}" for n in range(150)]
    first = embed(words, cache=cache, model=f"{provider}:judge")
    again = embed([words[140], "new"], cache=cache, model=f"{provider}:judge")
    assert np.allclose(np.linalg.norm(first, axis=1), 1) and (again[0] == first[140]).all()
    assert sorted(len(call.texts) for call in server.embeddings) == [1, 50, 100]


def test_a_lower_batch_limit_is_found(server, embed):
    server.hook = lambda call: Reply(status=413) if len(call.texts) > 4 else None
    assert len(embed(list("abcdefghij"))) == 10


def test_two_models_vectors_are_never_mixed(server, embed, cache):
    embed(["a"], cache=cache)
    server.model = "second"
    embed(["a", "b"], cache=cache)
    assert [call.texts for call in server.embeddings] == [["a"], ["b"], ["a"]]
    server.model = "third"
    with pytest.raises(CallFailed, match="changed from model second"):
        embed(["a"], ["c"], cache=cache)
