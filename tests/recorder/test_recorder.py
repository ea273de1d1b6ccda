import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage

from doryang import Recorder


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        cases = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((time.monotonic(), self.path, self.headers["Authorization"], cases))
        status = server.answer(cases)
        if status == 200:
            server.kept += cases
        if status:
            self.send_response(status)
            self.send_header("Retry-After", server.retry_after)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as made:
        made.requests, made.kept, made.answer, made.retry_after = [], [], lambda _: 200, "0"
        made.url = f"http://127.0.0.1:{made.server_port}"
        threading.Thread(target=made.serve_forever, args=(0.01,), daemon=True).start()
        yield made
        made.shutdown()


def test_the_same_question_twice_is_two_events(server, monkeypatch):
    monkeypatch.setenv("DORYANG_URL", server.url + "/")
    monkeypatch.setenv("DORYANG_TOKEN", "secret")
    with Recorder() as recorder:
        for _ in range(2):
            recorder.record(question="Q", answer="A", contexts=["c"], user=7, tier="gold")
    first, second = server.kept
    assert first.pop("id") != second["id"]
    assert first.pop("time")
    assert first == {"question": "Q", "answer": "A", "contexts": ["c"], "user": 7, "tier": "gold"}
    assert server.requests[0][1:3] == ("/api/cases", "Bearer secret")
    assert (recorder.sent, recorder.dropped) == (2, 0)


def test_odd_objects(server):
    class Unprintable:
        def __str__(self):
            raise RuntimeError

    loop = []
    loop.append(loop)
    odd = {"loop": loop, "nan": float("nan"), "array": np.arange(2), "thing": Unprintable()}
    stream = iter(["piece"])
    with Recorder(server.url, "t") as recorder:
        recorder.record("cut \ud83d", AIMessage("A"), [Document("c", id="d")], query="q", **odd)
        recorder.record("Q", stream)
        recorder.record("Q", {"total": 3}, "one chunk", error=KeyError("k"))
    first, second = server.kept
    assert (first["question"], first["answer"]) == ("cut \ufffd", "A")
    assert (first["contexts"], first["metadata.query"]) == ([{"id": "d", "text": "c"}], "q")
    assert [first[name] for name in odd] == [["..."], None, [0, 1], "<Unprintable>"]
    assert (second["answer"], second["error"]) == ('{"total": 3}', "KeyError: 'k'")
    assert (second["contexts"], recorder.dropped, next(stream)) == (["one chunk"], 1, "piece")


def test_retries_keep_the_id_and_wait_as_told(server):
    replies = iter([None, 503, 200])
    server.answer, server.retry_after = lambda _: next(replies), "1"
    with Recorder(server.url, "t") as recorder:
        recorder.record("Q", "A")
    lost, busy, taken = server.requests
    assert lost[3] == busy[3] == taken[3]
    assert taken[0] - busy[0] >= 1


@pytest.mark.parametrize("status", [400, 413, 500])
def test_one_bad_record_does_not_lose_its_batch(server, status):
    server.answer = lambda cases: status if "3" in [case["question"] for case in cases] else 200
    with Recorder(server.url, "t") as recorder:
        for number in range(9):
            recorder.record(number, "A")
    assert "".join(case["question"] for case in server.kept) == "01245678"
    assert (recorder.sent, recorder.dropped) == (8, 1)


def test_a_server_that_hangs_costs_records_and_nothing_else(server, caplog):
    released = threading.Event()
    server.answer = lambda _: released.wait(60) and None
    recorder = Recorder(server.url, "t")
    for _ in range(40):
        recorder.record("Q", "x" * 2**20)
    assert recorder.dropped == 9
    assert not recorder.flush(0.05)
    recorder.close(0.05)
    released.set()
    recorder.record("late", "A")
    assert (recorder.sent, recorder.dropped) == (0, 41)
    assert caplog.text.count("the queue is full") == 1


@pytest.mark.parametrize(("url", "token"), [(None, "wrong"), (None, "se\ncret"), ("nonsense", "t")])
def test_wrong_settings_are_logged_without_the_token(server, caplog, url, token):
    server.answer = lambda _: 401
    with Recorder(url or server.url, token) as recorder:
        recorder.record("Q", "A")
    assert recorder.dropped == 1
    assert "refused" in caplog.text
    assert "cret" not in caplog.text


PROGRAM = """
import multiprocessing, sys, doryang
recorder = doryang.Recorder(sys.argv[1], "t")
recorder.record("parent", "A")
child = multiprocessing.get_context("fork").Process(target=recorder.record, args=("child", "A"))
child.start()
child.join()
recorder.record("at exit", "A")
assert not {"numpy", "polars", "sqlalchemy", "httpx"} & set(sys.modules)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_and_ending_processes_send_each_record_once(server):
    subprocess.run([sys.executable, "-c", PROGRAM, server.url], check=True, timeout=60)
    assert sorted(case["question"] for case in server.kept) == ["at exit", "child", "parent"]


def test_a_busy_server_does_not_keep_the_program_from_ending(server):
    server.answer, server.retry_after = lambda _: 503, "200"
    program = "import doryang, sys; doryang.Recorder(sys.argv[1], 't').record('Q', 'A')"
    command = [sys.executable, "-c", program, server.url]
    assert b"Dropped 1" in subprocess.run(command, capture_output=True, timeout=60).stderr
