import gzip
import json
import resource
import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from support.server import Server

from doryang.ingest.masking import pseudonym
from doryang.ingest.receiver import decide_overdue_traces
from doryang.ingest.sampling import is_kept
from doryang.ingest.store import forget_user, traffic_counts
from doryang.project import Project
from doryang.samples import ALL, find_sample

MB = 2**20
PROTOBUF = {"Content-Type": "application/x-protobuf"}


def serving(folder, settings="sample = 1", top=""):
    (folder / "doryang.toml").write_text(f"{top}\n[production]\n{settings}\n")
    return Server(folder)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = 'sample = 1\nsegments = ["tier"]\nmax_request_mb = 2\nmax_queue_mb = 1'
    with serving(tmp_path_factory.mktemp("ingest"), settings) as running:
        yield running


def project_of(server):
    return Project.open(server.folder / "doryang.toml")


def store_of(server):
    return closing(sqlite3.connect(server.folder / ".doryang" / "doryang.db", timeout=30))


def stored_ids(server):
    with store_of(server) as connection:
        return [row[0] for row in connection.execute("SELECT id FROM samples")]


def sample_of(server, own_id):
    found = find_sample(project_of(server).database, own_id)
    return found and found.sample


def seen(server):
    return sum(each.exchanges for each in traffic_counts(project_of(server).database, 0, ALL))


def root(number, question="When do you open?", answer="At nine.", **more):
    return (
        number,
        1,
        {
            "openinference.span.kind": "CHAIN",
            "input.value": question,
            "output.value": answer,
            **more,
        },
    )


def retriever(number, chunk="We open at nine.", span=2, **more):
    found = {"retrieval.documents.0.document.content": chunk}
    return number, span, {"openinference.span.kind": "RETRIEVER", **found, **more}


def send(server, *spans):
    message = ExportTraceServiceRequest()
    added = message.resource_spans.add().scope_spans.add().spans
    for trace, own, attributes in spans:
        span = added.add(trace_id=trace.to_bytes(16), span_id=own.to_bytes(8))
        span.parent_span_id = b"" if own == 1 else (1).to_bytes(8)
        span.start_time_unix_nano = STARTED + own
        span.end_time_unix_nano = STARTED + (100 if own == 1 else 10 + own)
        for key, value in attributes.items():
            span.attributes.add(key=key).value.string_value = value
    return server.client.post("/v1/traces", content=message.SerializeToString(), headers=PROTOBUF)


STARTED = time.time_ns()


def trace_id(number):
    return f"{number:032x}"


def case(own_id=None, **more):
    return {"id": own_id, "question": "When do you open?", "answer": "At nine.", **more}


def post(server, *cases):
    return server.client.post("/api/cases", json=cases)


def test_a_trace_is_a_sample_when_it_is_acknowledged_and_resends_add_nothing(server):
    before = seen(server)
    for _ in range(3):
        assert send(server, retriever(1), root(1, tier="pro")).status_code == 200
        sample = sample_of(server, trace_id(1))
        assert (sample.case.answer, sample.case.segment, sample.probability) == (
            "At nine.",
            "pro",
            1,
        )
    assert stored_ids(server).count(trace_id(1)) == 1
    assert seen(server) == before + 1


def test_spans_may_come_apart_in_any_order_and_late_ones_update_the_sample(server):
    for number, spans in (2, [root(2), retriever(2)]), (3, [retriever(3), root(3)]):
        send(server, spans[0])
        assert sample_of(server, trace_id(number)) is None
        send(server, spans[1])
        assert len(sample_of(server, trace_id(number)).case.contexts) == 1
        send(server, retriever(number, "Closed on Sundays.", span=3))
        assert len(sample_of(server, trace_id(number)).case.contexts) == 2


def test_a_trace_without_its_root_is_taken_after_the_wait(server):
    _, _, attributes = root(4)
    send(server, retriever(4), (4, 5, attributes))
    project = project_of(server)
    assert (decide_overdue_traces(project), sample_of(server, trace_id(4))) == (0, None)
    impatient = type(project.settings.production)(sample=1, trace_wait=0.001)
    assert decide_overdue_traces(project.with_settings(production=impatient)) == 1
    assert sample_of(server, trace_id(4)).case.answer == "At nine."


def test_a_resend_does_not_bring_a_forgotten_user_back(server):
    send(server, root(5, **{"user.id": "leaver-1"}))
    project = project_of(server)
    with project.database.transaction() as connection:
        assert forget_user(connection, pseudonym(project, "leaver-1")) == 1
    send(server, root(5, **{"user.id": "leaver-1"}), retriever(5))
    assert sample_of(server, trace_id(5)) is None


def test_the_same_question_twice_is_two_events_but_the_same_id_twice_is_one(server):
    before = len(stored_ids(server))
    assert post(server, case(), case()).json() == {"received": 2}
    for _ in range(2):
        assert post(server, case("twice"), case("twice")).status_code == 200
    assert len(stored_ids(server)) == before + 3


def test_posted_cases_may_use_aliases_and_nested_metadata(server):
    row = {"case_id": 77, "user_input": "Q?", "response": "A.", "retrieved_contexts": ["C."]}
    post(server, row | {"weight": 9, "version": "v2", "metadata": {"tier": "pro", "userId": 5}})
    sample = sample_of(server, "77")
    assert (sample.case.question, sample.case.contexts[0].text) == ("Q?", "C.")
    assert (sample.case.segment, sample.version, sample.case.weight) == ("pro", "v2", None)
    assert sample.user == pseudonym(project_of(server), "5")
    assert "userId" not in sample.case.metadata


def test_no_personal_data_or_user_id_reaches_a_file_or_the_log(server):
    def mail(place):
        return f"private.{place}@example.com"

    user = "customer-private-4711"
    posted = {field: mail(field) for field in ("id", "question", "answer", "reference", "error")}
    posted |= {field: mail(field) for field in ("segment", "tier", "version")}
    posted |= {
        "contexts": [{"text": f"{mail('chunk')} of {user}", "id": mail("chunk-id")}],
        "history": [{"role": "user", "content": mail("history")}],
        "relevant_ids": [mail("gold")],
        "notes": {
            mail("key"): [mail("deep"), user],
            "password": "private-word",
            "phone": 4155550132,
        },
        "user_id": user,
    }
    metadata = json.dumps({"owner": user, "password": "private-word", "phone": 4155550132})
    labels = {"user.id": user, "tier": mail("tier"), "service.version": mail("version")}
    chunk_id = {"retrieval.documents.0.document.id": mail("chunk-id")}
    replies = [
        post(server, posted),
        send(server, root(6, mail("question"), mail("answer"), metadata=metadata, **labels)),
        send(server, retriever(6, f"{mail('chunk')} of {user}", **chunk_id)),
        send(server, retriever(7, mail("pending"))),
    ]
    assert [reply.status_code for reply in replies] == [200] * 4
    assert post(server, posted | {"latency": mail("bad")}).status_code == 400
    files = [path for path in (server.folder / ".doryang").iterdir() if path.is_file()]
    written = b"".join(path.read_bytes() for path in files) + server.log.encode()
    assert pseudonym(project_of(server), user).encode() in written
    assert sample_of(server, trace_id(6)).case.question.startswith("<EMAIL_")
    assert b"private" not in written
    assert b"4155550132" not in written


@pytest.mark.parametrize("path", ["/v1/traces", "/api/cases"])
@pytest.mark.parametrize("way", ["plain", "chunked", "gzip", "many gzip members"])
def test_an_oversize_body_gets_413(server, path, way):
    body = {
        "plain": b" " * (3 * MB),
        "chunked": iter([b" " * MB] * 3),
        "gzip": gzip.compress(b" " * (50 * MB), 1),
        "many gzip members": gzip.compress(b" " * MB) * 1000,
    }[way]
    headers = {"Content-Type": "application/json"}
    headers |= {"Content-Encoding": "gzip"} if "gzip" in way else {}
    reply = server.client.post(path, content=body, headers=headers)
    assert reply.status_code == 413
    assert "max_request_mb" in reply.text
    assert post(server, case()).status_code == 200


def test_a_chunked_gzip_body_larger_than_the_queue_is_taken_when_it_is_alone(server):
    packed = gzip.compress(json.dumps([case("packed")]).encode() + b" " * (MB + MB // 2))
    pieces = (packed[at : at + 100] for at in range(0, len(packed), 100))
    server.client.post("/api/cases", content=pieces, headers={"Content-Encoding": "gzip"})
    assert "packed" in stored_ids(server)


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("/v1/traces", b"", PROTOBUF, 200),
        ("/v1/traces", b"\xff\xff", PROTOBUF, 400),
        ("/v1/traces", b"{}", {"Content-Type": "text/plain"}, 415),
        ("/api/cases", b"[]", {}, 200),
        ("/api/cases", b"[]", {"Content-Encoding": "br"}, 415),
        ("/api/cases", b"[]", {"Content-Encoding": "gzip"}, 400),
        ("/api/cases", gzip.compress(b"[]", mtime=0)[:-4], {"Content-Encoding": "gzip"}, 400),
        ("/api/cases", b'{"question": "Q"}', {}, 400),
        ("/api/cases", b"[{}]", {}, 400),
        ("/api/cases", b'[{"question": "\xff"}]', {}, 400),
        ("/api/cases", b'[{"question": "Q", "id": {}}]', {}, 400),
        ("/api/cases", b'[{"question": "Q", "x": ' + b"[" * 200 + b"]" * 200 + b"}]", {}, 400),
        (
            "/api/cases",
            b'[{"question": "Q\\u0000", "id": "\\u0000", "time": "9999-12-31"}]',
            {},
            200,
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_odd_requests_get_the_right_status(server, path, body, headers, status):
    assert server.client.post(path, content=body, headers=headers).status_code == status


def test_half_an_emoji_or_a_nan_does_not_cost_the_request(server):
    half = "x\ud83d"
    odd = case("cut", answer=half, user=half * 2, tier=half, rank=float("nan"), **{half: [half]})
    body = json.dumps([odd, case(event_id=half), case("whole")]).encode("utf-8-sig")
    assert server.client.post("/api/cases", content=body).json() == {"received": 3}
    assert sample_of(server, "cut").case.answer == "x\ufffd"
    assert sample_of(server, "whole")


def test_a_segment_may_stand_in_the_metadata(server):
    post(server, case("nested", metadata={"segment": "billing"}))
    assert sample_of(server, "nested").case.segment == "billing"


def test_a_bad_case_is_named_by_its_position(server):
    assert "posted cases, row 2" in post(server, case(), case(time="soon")).json()["error"]


@pytest.mark.parametrize("sent", ["application/json", "application/x-protobuf"])
def test_traces_are_refused_in_their_own_encoding(server, sent):
    reply = server.client.post("/v1/traces", content=b"\xff\xff", headers={"Content-Type": sent})
    assert (reply.status_code, reply.headers["Content-Type"]) == (400, sent)


def test_a_full_queue_gets_503_until_there_is_room(server):
    address = httpx.URL(server.url)
    with socket.create_connection((address.host, address.port)) as slow:
        slow.sendall(
            f"POST /api/cases HTTP/1.1\r\nHost: {address.netloc.decode()}\r\n"
            f"Authorization: Bearer {server.token}\r\nContent-Length: {2 * MB}\r\n\r\n".encode()
            + b" " * MB
        )
        refused = next(r for _ in range(500) if (r := post(server)).status_code != 200)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    assert any(post(server).status_code == 200 for _ in range(500))


def test_a_busy_store_gets_503_and_the_resend_is_stored(server):
    with store_of(server) as other:
        other.execute("BEGIN IMMEDIATE")
        reply = send(server, root(8), retriever(8))
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "2")
    assert trace_id(8) not in stored_ids(server)
    assert send(server, root(8), retriever(8)).status_code == 200
    assert trace_id(8) in stored_ids(server)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit a file's size")
def test_a_store_that_cannot_grow_gets_503_and_recovers(tmp_path):
    with serving(tmp_path) as server:
        large = case("large", contexts=["words " * MB])
        before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2 * MB, before[1]))
        assert post(server, large).status_code == 503
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
        assert post(server, large).status_code == 200
        assert (stored_ids(server), seen(server)) == (["large"], 1)


def test_kill_9_under_load_loses_nothing_that_was_acknowledged(tmp_path):
    acknowledged, batches, enough = [], count(1), threading.Event()

    def keep_sending():
        with suppress(httpx.TransportError):
            for batch in batches:
                numbers = range(batch * 20, batch * 20 + 20)
                spans = [*map(retriever, numbers), *map(root, numbers[:-1])]
                if send(server, *spans).status_code == 200:
                    acknowledged.extend(numbers)
                if batch > 30:
                    enough.set()

    with serving(tmp_path) as server, ThreadPoolExecutor(4) as senders:
        for _ in range(4):
            senders.submit(keep_sending)
        enough.wait(60)
        server.kill()
    assert len(acknowledged) > 400
    with serving(tmp_path) as server:
        send(server, *(root(number) for number in acknowledged if number % 20 == 19))
        assert set(map(trace_id, acknowledged)) <= set(stored_ids(server))


def test_sampling_goes_by_id_favours_rare_segments_and_counts_everything_once(tmp_path):
    cases = [case(f"e{n}", segment="common" if n % 50 else "rare") for n in range(3000)]
    with serving(tmp_path, "") as server:
        for _ in range(2):
            post(server, *cases)
        with store_of(server) as connection:
            kept = connection.execute("SELECT id, segment, probability FROM samples").fetchall()
        assert seen(server) == 3000
    rates = {segment: probability for _, segment, probability in kept}
    assert rates == {"common": 0.05, "rare": pytest.approx(0.3, abs=0.02)}
    wanted = {each["id"] for each in cases if is_kept(each["id"], rates[each["segment"]])}
    assert {own_id for own_id, _, _ in kept} == wanted


def test_traffic_without_a_segment_gets_that_of_the_cases_most_like_it(tmp_path):
    known = {
        "billing": [
            "How do I get a refund?",
            "Where is my refund?",
            "Is the refund on my invoice?",
        ],
        "shipping": ["When does my parcel arrive?", "Can I track a parcel?", "My parcel is late"],
    }
    rows = [{"question": q, "segment": name} for name, asked in known.items() for q in asked]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with serving(tmp_path, top='cases = "cases.jsonl"') as server:
        post(server, case("a", question="I want a refund"), case("b", question="Zebras gallop"))
        post(server, case("c", question="I want a refund", segment="own"))
        send(server, root(1, "Has my parcel left?"), retriever(1))
        segments = [sample_of(server, each).case.segment for each in ("a", "b", "c", trace_id(1))]
    assert segments == ["billing", "(no topic)", "own", "shipping"]
