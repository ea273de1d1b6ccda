import pytest
from support.model_server import Reply

from doryang.providers.calls import CallFailed
from doryang.providers.meter import Meter
from doryang.records.errors import InputError
from doryang.records.runs import Usage
from doryang.records.settings import Price


def test_unusable_replies_cost_too(server, ask):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 150}
    server.hook = lambda call: Reply("oops" if call.number == 1 else None, usage=usage)
    meter = Meter(None)
    ask(["a"], meter=meter, price=Price(input=1, output=2))
    assert meter.usage() == (Usage("openai:judge", 3, 0, 300, 150, pytest.approx(0.0006)),)


def test_anthropic_counts_cached_input_apart(server, ask):
    usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    server.hook = lambda call: Reply(usage=usage)
    meter = Meter(None)
    ask([], meter=meter, model="anthropic:judge")
    assert meter.usage()[0].input_tokens == 321


def test_list_prices_hold_only_at_the_providers_own_address(server, ask):
    official, own = Meter(None, dry_run=True), Meter(None, dry_run=True)
    ask(["a"], meter=official, model="openai:gpt-5-mini", base_url=None)
    ask(["a"], meter=own, model="openai:gpt-5-mini")
    assert official.usage()[0].dollars > 0 and own.usage()[0].dollars is None
    with pytest.raises(InputError, match="price of openai:gpt-5-mini is unknown"):
        ask(["a"], meter=Meter(1.0), model="openai:gpt-5-mini")
    assert not server.calls


def test_a_budget_is_used_but_not_overshot(server, ask):
    server.hook = lambda call: Reply(usage={"prompt_tokens": 50, "completion_tokens": 500})
    meter = Meter(0.01)
    results = ask([str(n) for n in range(60)], meter=meter, price=Price(input=1, output=1))
    assert 0.009 < meter.usage()[0].dollars <= 0.01
    assert all(r == 1 or "budget of $0.01" in str(r) for r in results)


def test_a_dry_run_uses_the_cache_and_sends_nothing(server, ask, embed, cache):
    ask(["kept"], cache=cache)
    server.calls.clear()
    meter, korean = Meter(None, dry_run=True), Meter(None, dry_run=True)
    kept, new = ask(["kept", "a" * 400], meter=meter, cache=cache)
    assert kept == 1 and isinstance(new, CallFailed) and ask.served.model == "judge"
    ask(["가" * 400], meter=korean)
    (usage,) = meter.usage()
    assert (usage.calls, usage.cached, usage.output_tokens) == (2, 1, 116)
    assert korean.usage()[0].input_tokens > 2 * usage.input_tokens
    with pytest.raises(CallFailed, match="dry run"):
        embed(["a"], meter=meter)
    assert len(meter.usage()) == 2 and not server.calls


@pytest.mark.parametrize(
    "reply",
    [
        Reply(hang_up=True),
        Reply(body=b"<html>"),
        Reply(body={"choices": []}),
        Reply(body={"choices": [], "usage": {"prompt_tokens": 50, "completion_tokens": 700}}),
    ],
)
def test_calls_without_a_usable_reply_count_against_the_budget(server, ask, reply):
    server.hook = lambda call: None if call.is_probe else reply
    results = ask(list("abcdefgh"), meter=Meter(0.004), price=Price(input=1, output=1))
    assert 0 < len(server.chats) <= 5 and all("budget of" in str(r) for r in results)


def test_a_refused_connection_costs_nothing(server, ask):
    server.stop()
    (result,) = ask(["a"], meter=Meter(0.001), price=Price(input=1, output=1))
    assert "No connection" in str(result)
