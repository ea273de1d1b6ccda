"""Traces stored a second, beside Arize Phoenix; memory under sustained load; and `kill -9`.

It needs Linux, for the memory figures. To keep the peer off the network once it is installed:

    unshare -rn sh -c 'ip link set lo up && python -m benchmarks.ingest.speed'

Four senders post OTLP requests of 50 traces, each of three spans and 6 KB, with no two texts alike.
The prose is real: sentences of RAGTruth's passages, with the numbers that they hold. Made-up
personal data is added to a third of the questions and answers, and to a tenth of the chunks.
Doryang samples and redacts every trace, and scores in the background meanwhile. The clock stops
when the last trace can be read from the database file, whenever it was acknowledged.

               Traces    Server CPU a trace    Stored at the last reply    MiB
    Doryang    60,000               0.66 ms                         All    258 to 277
    Phoenix     1,500               10.6 ms                        None    512

Doryang's memory is that of the first and the last sixth of the run. `kill -9` came after 2,550
acknowledged traces, and sending all 5,000 again stored 5,000.
"""

import argparse
import os
import random
import re
import signal
import socket
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import httpx
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.shared.data import read_rows
from benchmarks.shared.processes import DORYANG, QUIET, peer_python

TRACES_A_REQUEST = 50
CHUNKS = 5
TIERS = ["free"] * 16 + ["pro"] * 3 + ["enterprise"]
SENDERS = 4
TOKEN = "a-token-for-this-benchmark-alone"
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/x-protobuf"}
SETTINGS = '[production]\nsample = 1\nsegments = ["tier"]\n'
Load = list[tuple[list[str], bytes]]


@cache
def _sentences() -> list[str]:
    rows = read_rows("ragtruth/ragtruth")
    chunks = dict.fromkeys(chunk for row in rows for chunk in row["contexts"])
    passages = " ".join(chunk for chunk in chunks if not chunk.startswith("{"))
    return [each for each in re.split(r"(?<=[.?!])\s+", passages) if 30 < len(each) < 200]


def _personal(rng: random.Random) -> str:
    number = rng.randrange
    return rng.choice(
        (
            f"Write to user{number(10**6)}@example.com about it.",
            f"My number is 010-{number(2000, 9999)}-{number(1000, 9999)}.",
            f"Call +1 415 555 {number(1000, 9999)} after five.",
            f"I signed in from 203.0.113.{number(256)} yesterday.",
            f"It is order {number(10**7, 10**8)}, paid by card 4111 1111 1111 1111.",
        )
    )


def _text(rng: random.Random, length: int, personal: float) -> str:
    parts = [f"Item {rng.randrange(10**4)}:"]
    if rng.random() < personal:
        parts.append(_personal(rng))
    while sum(map(len, parts)) < length - 60:
        parts.insert(rng.randint(1, len(parts)), rng.choice(_sentences()))
    return " ".join(parts)


def texts(rng: random.Random) -> tuple[str, str, list[str]]:
    chunks = [_text(rng, 760, 0.1) for _ in range(CHUNKS)]
    return _text(rng, 120, 1 / 3), _text(rng, 450, 1 / 3), chunks


def request(seed: int) -> tuple[list[str], bytes]:
    """The ids of the traces, and the body."""
    rng = random.Random(seed)
    message = ExportTraceServiceRequest()
    spans = message.resource_spans.add().scope_spans.add().spans
    ids = [rng.randbytes(16) for _ in range(TRACES_A_REQUEST)]
    for trace_id in ids:
        question, answer, chunks = texts(rng)
        found = {}
        for at, chunk in enumerate(chunks):
            found[f"retrieval.documents.{at}.document.id"] = f"doc-{rng.randrange(10**4)}"
            found[f"retrieval.documents.{at}.document.content"] = chunk
        asker = {"user.id": f"customer-{rng.randrange(10**5)}", "tier": rng.choice(TIERS)}
        root, now = rng.randbytes(8), time.time_ns()
        for kind, attributes in (
            ("RETRIEVER", found),
            ("LLM", {"output.value": answer}),
            ("CHAIN", {"output.value": answer, **asker}),
        ):
            span = spans.add(trace_id=trace_id, name=kind.lower(), span_id=root)
            span.start_time_unix_nano, span.end_time_unix_nano = now - 10**9, now
            if kind != "CHAIN":
                span.span_id, span.parent_span_id = rng.randbytes(8), root
            shared = {"openinference.span.kind": kind, "input.value": question}
            for key, value in (shared | attributes).items():
                span.attributes.add(key=key).value.string_value = value
    return [trace_id.hex() for trace_id in ids], message.SerializeToString()


@dataclass
class Running:
    process: subprocess.Popen
    client: httpx.Client
    file: Path
    count_stored: str
    acknowledged: list[str] = field(default_factory=list)

    def query(self, sql: str) -> list:
        with closing(sqlite3.connect(self.file, timeout=60)) as connection:
            return [row[0] for row in connection.execute(sql)]

    def stored(self) -> int:
        return self.query(self.count_stored)[0]

    def cpu(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def mib(self) -> int:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") >> 20

    def send(self, load: Load) -> None:
        def post(ids: list[str], body: bytes) -> None:
            while (reply := self.client.post("/v1/traces", content=body)).status_code == 503:
                time.sleep(float(reply.headers.get("Retry-After", 1)))
            reply.raise_for_status()
            self.acknowledged += ids

        with ThreadPoolExecutor(SENDERS) as senders:
            list(senders.map(lambda each: post(*each), load))


def free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


@contextmanager
def started(command: list[str], env: dict, port: str, file: Path, count: str) -> Iterator[Running]:
    with (file.parent / "log").open("a") as log:
        process = subprocess.Popen(
            command, cwd=file.parent, env=os.environ | env, stdout=log, stderr=log
        )
    url = f"http://127.0.0.1:{port}"
    try:
        with httpx.Client(base_url=url, headers=HEADERS, timeout=120, trust_env=False) as client:
            while True:
                if process.poll() is not None:
                    raise SystemExit((file.parent / "log").read_text())
                with suppress(httpx.TransportError):
                    client.get("/healthz")
                    break
                time.sleep(0.2)
            yield Running(process, client, file, count)
    finally:
        process.terminate()
        process.wait()


def doryang(folder: Path):
    (folder / "doryang.toml").write_text(SETTINGS)
    port, file = free_port(), folder / "doryang.db"
    command = [DORYANG, "serve", "--port", port, "--store", str(file)]
    return started(command, {"DORYANG_TOKEN": TOKEN}, port, file, "SELECT count(*) FROM samples")


def phoenix(folder: Path):
    port = free_port()
    env = QUIET | {
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": port,
        "PHOENIX_GRPC_PORT": free_port(),
        "PHOENIX_WORKING_DIR": str(folder),
    }
    command = [peer_python("phoenix"), "-m", "phoenix.server.main", "serve"]
    return started(command, env, port, folder / "phoenix.db", "SELECT count(*) / 3 FROM spans")


def stored_a_second(name: str, server: Running, load: Load) -> float:
    before, wanted = server.stored(), len(load) * TRACES_A_REQUEST
    began, cpu = time.perf_counter(), server.cpu()
    server.send(load)
    at_last_reply = server.stored() - before
    while server.stored() - before < wanted:
        if time.perf_counter() - began > wanted / 5:
            raise SystemExit(f"{name} stored {server.stored() - before} of {wanted} traces.")
        time.sleep(0.2)
    rate = wanted / (time.perf_counter() - began)
    print(
        f"{name:8} {rate:6.0f} traces/s  {(server.cpu() - cpu) / wanted * 1000:5.2f} CPU ms each  "
        f"{server.mib():4} MiB  stored at the last reply: {at_last_reply} of {wanted}",
        flush=True,
    )
    return rate


def kill_under_load(folder: Path, load: Load) -> None:
    with doryang(folder) as server:

        def kill() -> None:
            while len(server.acknowledged) < len(load) * TRACES_A_REQUEST / 2:
                time.sleep(0.03)
            server.process.send_signal(signal.SIGKILL)

        threading.Thread(target=kill, daemon=True).start()
        with suppress(httpx.TransportError):
            server.send(load)
        acknowledged = set(server.acknowledged)
    with doryang(folder) as server:
        lost = acknowledged - set(server.query("SELECT id FROM samples"))
        server.send(load)
        print(
            f"kill -9: {len(lost)} lost of {len(acknowledged)} acknowledged; after sending all "
            f"{len(load) * TRACES_A_REQUEST} again, {server.stored()} are stored"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=60_000)
    parser.add_argument("--peer-traces", type=int, default=1500, help="0 leaves Phoenix out")
    options = parser.parse_args()
    load = [request(seed) for seed in range(options.traces // TRACES_A_REQUEST)]
    print(f"{len(load[0][1]) // TRACES_A_REQUEST} bytes a trace, {SENDERS} senders")
    with tempfile.TemporaryDirectory() as folder, doryang(Path(folder)) as server:
        memory, done = [], threading.Event()

        def watch() -> None:
            while not done.wait(0.2):
                memory.append(server.mib())

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        ours = stored_a_second("Doryang", server, load)
        done.set()
        watcher.join()
        sixths = [max(memory[len(memory) * at // 6 :][: len(memory) // 6 + 1]) for at in range(6)]
        scored = server.stored() - server.query("SELECT count(*) FROM scoring_queue")[0]
        print(f"Peak MiB in each sixth of the run: {sixths}. Scored meanwhile: {scored}")
    if options.peer_traces:
        with tempfile.TemporaryDirectory() as folder, phoenix(Path(folder)) as server:
            server.send(load[-1:])
            while server.stored() < TRACES_A_REQUEST:  # its first request sets things up
                time.sleep(0.2)
            part = load[: options.peer_traces // TRACES_A_REQUEST]
            print(f"Ratio: {ours / stored_a_second('Phoenix', server, part):.1f}")
    with tempfile.TemporaryDirectory() as folder:
        kill_under_load(Path(folder), load[:100])


if __name__ == "__main__":
    main()
