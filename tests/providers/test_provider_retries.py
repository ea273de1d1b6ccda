import random
import threading
import time
from email.utils import formatdate

import pytest
from support.model_server import Reply

from doryang.providers.calls import CallFailed, TooLong
from doryang.providers.failures import http_failure
from doryang.records.errors import JudgeError


def texts(count):
    return [str(n) for n in range(count)]


def all_failed(results, words):
    return all(isinstance(r, CallFailed) and words in str(r) for r in results)


def test_every_reply_arrives_through_random_faults(server, ask):
    chance = random.Random(0)
    faults = [Reply(status=429)] * 2 + [Reply(status=500), "{oops"] + [None] * 16
    server.hook = lambda call: (
        None if call.is_probe else chance.choice(faults) or {"n": int(call.user.split()[0])}
    )
    results = ask(texts(1000))
    assert sum(result == n for n, result in enumerate(results)) >= 999
    assert not any(isinstance(r, int) and r != n for n, r in enumerate(results))


def test_retry_after_is_read_in_every_form():
    assert http_failure(429, {"retry-after-ms": "250", "retry-after": "1"}, "").retry_after == 0.25
    assert http_failure(503, {"retry-after": "7"}, "").retry_after == 7
    assert http_failure(429, {"retry-after": formatdate(time.time() + 120)}, "").retry_after > 60
    assert http_failure(429, {}, '[{"error": {"retryDelay": "37s"}}]').retry_after == 37
    assert http_failure(429, {"retry-after": "nan"}, "").retry_after is None


def test_a_bad_reply_is_asked_again_with_what_was_wrong(server, ask):
    server.hook = lambda call: {"n": 5} if "It is not JSON." in call.user else "oops"
    assert ask(["a"]) == [5]
    server.hook = lambda call: "oops"
    assert all_failed(ask(["a"]), "tried 4 times")


def test_a_server_that_queues_requests_answers_each_once(server, ask):
    server.one_at_a_time, server.delay = True, 0.08
    assert ask(texts(20), timeout=0.7) == [1] * 20
    assert len(server.chats) == 20


def test_a_server_that_refuses_while_busy_answers_everything(server, ask):
    busy = threading.Lock()

    def hook(call):
        if not busy.acquire(blocking=False):
            return Reply(status=429)
        time.sleep(0.01)
        busy.release()
        return None

    server.hook = hook
    assert ask(texts(60)) == [1] * 60


def test_requests_that_always_time_out_spare_the_rest_and_are_redone(server, ask, cache):
    server.hook = lambda call: Reply(delay=60) if call.user in texts(3) else None
    results = ask(texts(10), timeout=0.4, cache=cache)
    assert all_failed(results[:3], "Timed out") and results[3:] == [1] * 7
    server.hook, server.calls = None, []
    assert ask(texts(10), cache=cache) == [1] * 10
    assert sorted(call.user for call in server.chats) == texts(3)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=401), "key was refused"),
        (Reply(status=429, error={"code": "insufficient_quota"}), "quota"),
        (Reply(status=404), "unknown"),
    ],
)
def test_fatal_errors_stop_at_once_and_keep_the_cache(server, ask, cache, reply, words):
    ask(["kept"], cache=cache)
    server.hook, server.calls = lambda call: None if call.is_probe else reply, []
    *failed, kept = ask([*texts(50), "kept"], cache=cache, concurrency=2)
    assert all_failed(failed, words) and kept == 1 and len(server.chats) <= 2
    server.hook = lambda call: reply
    with pytest.raises(JudgeError, match=words):
        ask([])


def test_a_server_that_dies_is_given_up(server, ask):
    server.hook = lambda call: Reply(hang_up=call.number > 0)
    assert all_failed(ask(texts(500)), "No connection")
    assert len(server.calls) < 1500


def test_an_unreachable_server_serves_nothing(server, ask):
    server.hook = lambda call: Reply(hang_up=True)
    assert all_failed(ask(["a"], attempts=2), "No connection")
    assert ask.served.model is None and not server.chats


@pytest.mark.parametrize(
    ("model", "reply", "failure"),
    [
        ("openai:judge", Reply(finish="length"), TooLong),
        ("anthropic:judge", Reply(finish="max_tokens"), TooLong),
        ("ollama:judge", Reply(finish="length"), TooLong),
        ("openai:judge", Reply(status=400, error={"type": "exceed_context_size_error"}), TooLong),
        ("openai:judge", Reply(finish="content_filter"), CallFailed),
        ("openai:judge", Reply(refusal="No."), CallFailed),
        ("openai:judge", Reply(status=400, error={"code": "content_filter"}), CallFailed),
        ("openai:judge", Reply(model="another"), CallFailed),
        ("anthropic:judge", Reply(finish="refusal"), CallFailed),
    ],
)
def test_no_failure_is_a_verdict_or_cached(server, ask, cache, model, reply, failure):
    server.hook = lambda call: None if call.is_probe else reply
    assert isinstance(ask(["a"], model=model, cache=cache)[0], failure)
    assert len(server.chats) == 1
    server.hook = lambda call: {"n": 2}
    assert ask(["a"], model=model, cache=cache) == [2]


def test_retry_after_is_waited_for(server, ask):
    ready = []

    def hook(call):
        if call.is_probe:
            return None
        ready.append(time.monotonic() + 0.4)
        early = time.monotonic() < ready[0]
        return Reply(status=429, headers={"retry-after": "0.4"}) if early else None

    server.hook = hook
    assert ask(["a"], attempts=2) == [1]


def test_a_server_that_answers_only_checks_is_given_up(server, ask):
    ask([])
    server.hook = lambda call: None if call.is_probe else Reply(delay=60)
    assert all_failed(ask(texts(300), timeout=0.2), "raise timeout for openai:judge")
    assert len(server.chats) < 100


@pytest.mark.parametrize("every", [1, 2])
def test_replies_of_another_model_are_not_paid_for_long(server, ask, every):
    server.hook = lambda c: None if c.is_probe or c.number % every else Reply(model="another")
    assert all_failed(ask(texts(100), concurrency=1)[-50:], "changed from model")
    assert len(server.chats) < 20
