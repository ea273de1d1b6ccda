import asyncio
import dataclasses
import functools
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

import msgspec
import pydantic
import pytest
from support.applications import ask, ask_all

from doryang.records.cases import Case, Chunk, Turn
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs.applications import open_application


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def write_app(source):
    Path("shopapp.py").write_text(source, encoding="utf-8")
    return "shopapp:answer"


ANSWERED = Case(
    id="1",
    question="When?",
    history=(Turn("user", "안녕"),),
    reference="At nine.",
    relevant_ids={"a": 1.0},
    answer="old",
    contexts=(Chunk("old"),),
    cited_ids=("old",),
    error="old",
    latency=99.0,
)


def test_new_outputs_replace_all_old_ones_and_gold_stays():
    case = ask(lambda question: "new", ANSWERED)
    assert (case.answer, case.contexts, case.cited_ids, case.error) == ("new", None, None, None)
    assert (case.reference, case.relevant_ids) == ("At nine.", {"a": 1.0})
    assert case.latency not in (None, 99.0)


def test_a_failure_leaves_no_old_output():
    case = ask(lambda question: 1 / 0, ANSWERED)
    assert case.error == "ZeroDivisionError: division by zero"
    assert (case.answer, case.contexts, case.latency) == (None, None, None)


def test_a_reply_cannot_change_the_gold():
    case = ask(lambda question: {"answer": "x", "reference": "x", "id": "9"}, ANSWERED)
    assert (case.id, case.reference) == ("1", "At nine.")


@pytest.mark.parametrize(
    "function",
    [
        lambda query, history: f"{query} {history}",
        lambda history, question: f"{question} {history}",
        lambda *, question, history=None, reference=None: f"{reference or question} {history}",
    ],
)
def test_history_goes_to_a_function_that_takes_it(function):
    assert ask(function, ANSWERED).answer == "When? [{'role': 'user', 'content': '안녕'}]"


async def answer_later(question, mark=""):
    await asyncio.sleep(0)
    return question + mark


class Bot:
    async def __call__(self, question):
        return question


@pytest.mark.parametrize(
    "function",
    [answer_later, Bot(), functools.partial(answer_later, mark=""), lambda q: answer_later(q), str],
)
def test_every_kind_of_callable_answers(function):
    assert ask(function).answer == "When?"


@dataclasses.dataclass
class Passage:
    id: str
    text: str


@dataclasses.dataclass
class DataReply:
    answer: str
    contexts: list


class ModelReply(pydantic.BaseModel):
    answer: str
    contexts: list[Passage]


class TupleReply(NamedTuple):
    answer: str
    contexts: list


@pytest.mark.parametrize("kind", [dict, DataReply, ModelReply, TupleReply])
def test_every_kind_of_record_is_read(kind):
    case = ask(lambda question: kind(answer="Nine.", contexts=[Passage("a", "Opens at nine.")]))
    assert (case.answer, case.contexts) == ("Nine.", (Chunk("Opens at nine.", "a"),))
    assert case.retrieved_ids == ("a",)


def test_a_retriever_that_finds_nothing_has_not_failed():
    case = ask(lambda question: {"retrieved_ids": []})
    assert (case.failure, case.answer, case.retrieved_ids) == (None, None, ())


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (None, "the reply is None"),
        (["a"], "of type list"),
        ({"result": "x", "docs": []}, "'result', 'docs'"),
        ({"error": "quota"}, "quota"),
        ("", "empty answer"),
        ({"answer": None, "contexts": ["a"]}, "empty answer"),
        ({"answer": "x", "contexts": [{"no": "text"}]}, "malformed reply"),
        ({"answer": object()}, "malformed reply"),
    ],
)
def test_an_unusable_reply_is_a_failure(reply, failure):
    assert failure in ask(lambda question: reply).failure


@pytest.mark.parametrize("kind", [SystemExit, TimeoutError, asyncio.CancelledError, KeyError])
def test_whatever_the_application_raises_is_its_own_failure(kind):
    def fails(question):
        raise kind(3)

    async def fails_later(question):
        await asyncio.sleep(0)
        raise kind(3)

    assert ask(fails).error == ask(fails_later).error == f"{kind.__name__}: 3"


def test_half_a_surrogate_pair_leaves_the_case_storable():
    def fails(question):
        raise ValueError("cut \ud83d")

    for function in (fails, lambda question: {"answer": "cut \ud83d", "contexts": ["cut \ud83d"]}):
        assert b"cut " in msgspec.json.encode(ask(function))


def test_calls_one_at_a_time_reuse_their_thread():
    local = threading.local()

    def answer(question):
        local.seen = getattr(local, "seen", "") + question
        return local.seen

    assert ask_all("abc", answer, concurrency=1)[-1].answer == "abc"


def test_sync_calls_run_at_once():
    together = threading.Barrier(40)
    cases = ask_all(["q"] * 40, lambda question: str(together.wait(20)), concurrency=40)
    assert {case.answer for case in cases} == set(map(str, range(40)))


def test_hung_calls_do_not_hold_up_later_ones():
    released = threading.Event()

    def answer(question):
        return question if question == "fine" else released.wait()

    cases = ask_all(["hang", "hang", "fine"], answer, concurrency=1, timeout=0.3)
    released.set()
    assert [case.error for case in cases] == ["timed out after 0.3 s"] * 2 + [None]


@pytest.mark.parametrize(
    "source",
    [
        "def answer(question): time.sleep(600)",
        "async def answer(question): time.sleep(600)",
        "async def answer(question): await asyncio.to_thread(time.sleep, 600)",
    ],
)
def test_a_hung_call_does_not_keep_the_process_alive(source, monkeypatch):
    target = write_app(f"import asyncio, time\n{source}")
    script = (
        f"from support.applications import ask; print(ask(python={target!r}, timeout=0.1).error)"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.stdout.strip(), done.stderr) == (b"timed out after 0.1 s", b"")


def test_an_async_call_is_cancelled_at_its_timeout():
    cancelled = []

    async def answer(question):
        try:
            await asyncio.sleep(600 if question == "slow" else 0.05)
        except asyncio.CancelledError:
            cancelled.append(question)
            raise
        return str(cancelled)

    slow, later = ask_all(["slow", "later"], answer, concurrency=1, timeout=0.4)
    assert (slow.error, later.answer) == ("timed out after 0.4 s", "['slow']")


BLOCKING = """
import asyncio, time

async def answer(question):
    await asyncio.sleep(0.01)
    time.sleep(float(question))
    await asyncio.sleep(0.01)
    return question
"""


def test_blocking_the_loop_costs_only_the_call_that_blocks():
    cases = ask_all(["0.15"] * 8, python=write_app(BLOCKING), timeout=0.7)
    assert [case.error for case in cases] == [None] * 8


def test_blocking_the_callers_loop_costs_only_the_call_that_blocks():
    async def answer(question):
        await asyncio.sleep(0.01)
        time.sleep(float(question))
        return question

    cases = ask_all(["0", "0.6", "0"], answer, timeout=0.4)
    assert [case.error for case in cases] == [None, "timed out after 0.4 s", None]


def test_calls_behind_a_hung_loop_are_still_answered():
    cases = ask_all(["600", "0", "0", "0"], python=write_app(BLOCKING), timeout=0.4, concurrency=3)
    assert [case.answer for case in cases] == [None, "0", "0", "0"]


def test_async_calls_share_one_loop():
    target = write_app(
        "import asyncio\n"
        "lock = asyncio.Lock()\n"
        "async def answer(question):\n"
        "    async with lock:\n"
        "        return await asyncio.sleep(0.01, question)\n"
    )
    assert [case.answer for case in ask_all("abcd", python=target)] == list("abcd")


def test_a_function_given_in_python_wins_and_runs_on_the_callers_loop():
    async def answer(question):
        return threading.current_thread().name

    assert ask(answer, python="absent:answer").answer == threading.current_thread().name


def test_two_projects_may_use_the_same_module_name(tmp_path, monkeypatch):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        assert ask(python=write_app(f"def answer(question): return {name!r}")).answer == name


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("", None, "No application is set"),
        ("", "shopapp", "module:function"),
        ("", "shopapp.py:answer", "module:function"),
        ("", "shopap:answer", "no module 'shopap'.*Did you mean 'shopapp'"),
        ("def answer(question): ...", "shopapp:anwser", "Did you mean 'answer'"),
        ("\nimport absent_library", "shopapp:answer", "shopapp.py, line 2.*absent_library"),
        ("def answer(:", "shopapp:answer", "SyntaxError.*line 1"),
        ("raise SystemExit(4)", "shopapp:answer", "SystemExit: 4"),
        ("answer = 3", "shopapp:answer", "not a function"),
        ("def answer(question, reference): ...", "shopapp:answer", "'reference'"),
    ],
)
def test_misconfiguration_is_refused_before_any_call(source, target, message):
    write_app(source)
    with pytest.raises(InputError, match=message):
        open_application(AppSettings(python=target), Path.cwd())


def test_a_key_from_the_environment_is_masked_in_an_exception(monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", "hush-hush")

    def answer(question):
        raise RuntimeError("403 for /search?key=hush-hush")

    assert ask(answer).error == "RuntimeError: 403 for /search?key=***"
