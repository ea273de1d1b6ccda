"""What a cluster spends on a trace and on a sample, at 5% sampling on PostgreSQL.

One server takes the traces in; then one worker scores the samples with the built-in judge.
CPU time is read from /proc, so it needs Linux. This PostgreSQL does not wait for the disk.

To size a cluster from these costs:

- Cores for servers and PostgreSQL: the peak rate of traces times the CPU of one trace, and the
  rate of samples times the CPU of one sample.
- Disk: the samples of `retention_days` times the bytes of one, and about 17 minutes of traces.
- Workers with a language model: samples a second, times calls a sample, times seconds a call,
  divided by the judge's `concurrency`.
- Redis: any size, as it holds at most three messages for each worker and job.
"""

import argparse
import os
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

from support.cluster import workers
from support.services import PostgreSQL, Redis

from benchmarks.ingest.load import TRACES_A_REQUEST, request
from benchmarks.ingest.speed import TOKEN, free_port, started
from benchmarks.shared.common import DORYANG

SETTINGS = '[production]\nsample = 0.05\nsegments = ["tier"]\n'
OF_A_SAMPLE = ("samples", "sample_segments", "sample_scores", "sample_verdicts", "rankings")


def cpu(pid: int) -> float:
    """Seconds, of a process and of its children, living or ended."""
    ticks = 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = file.read_text().rpartition(")")[2].split()
            if pid in (int(file.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def measure(postgresql: PostgreSQL, redis: Redis, traces: int) -> None:
    store, port = postgresql.new_database(), free_port()
    os.environ |= {"DORYANG_STORE": store, "DORYANG_BROKER": redis.url}
    Path("doryang.toml").write_text(SETTINGS)

    def rows(table: str) -> int:
        return postgresql.sql(f"SELECT count(*) FROM doryang.{table}", store)[0][0]

    def size(table: str) -> int:
        return postgresql.sql(f"SELECT pg_total_relation_size('doryang.{table}')", store)[0][0]

    load = [request(seed) for seed in range(traces // TRACES_A_REQUEST)]
    env = {"DORYANG_TOKEN": TOKEN, "DORYANG_REDACTION_KEY": TOKEN}
    with started([DORYANG, "serve", "--port", port], env, port, Path("x").absolute(), "") as server:
        began, own, stored = time.perf_counter(), server.cpu(), cpu(postgresql.process.pid)
        server.send(load)
        print(
            f"{traces / (time.perf_counter() - began):.0f} traces/s of "
            f"{len(load[0][1]) // TRACES_A_REQUEST} bytes. CPU ms a trace: server "
            f"{(server.cpu() - own) / traces * 1000:.3f}, PostgreSQL "
            f"{(cpu(postgresql.process.pid) - stored) / traces * 1000:.3f}. {server.mib()} MiB"
        )
        samples = rows("samples")
        with workers(1) as [worker]:
            own, stored = cpu(worker.pid), cpu(postgresql.process.pid)
            while rows("scoring_queue"):
                time.sleep(1)
            print(
                f"{samples} samples, {rows('sample_scores')} scores. CPU ms a sample: worker "
                f"{(cpu(worker.pid) - own) / samples * 1000:.2f}, PostgreSQL "
                f"{(cpu(postgresql.process.pid) - stored) / samples * 1000:.2f}"
            )
    print(
        f"Bytes with indexes: {sum(map(size, OF_A_SAMPLE)) / samples:.0f} a scored sample, "
        f"{size('arrivals') / rows('arrivals'):.0f} a remembered trace ({rows('arrivals')} of them)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, default=60_000)
    traces = parser.parse_args().traces
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        PostgreSQL() as postgresql,
        Redis() as redis,
    ):
        measure(postgresql, redis, traces)


if __name__ == "__main__":
    main()
