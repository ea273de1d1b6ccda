"""What a cluster spends on a trace and on a sample, at 5% sampling on PostgreSQL.

One server takes in 60,000 traces of 6 KB, and then one worker scores the samples with the built-in
judge. CPU time is read from /proc, so it needs Linux. This PostgreSQL does not wait for the disk.

While other work ran on the machine, the server took in 3,737 traces a second. PostgreSQL spent
0.056 ms of CPU on a trace and 0.34 ms on a sample. A trace leaves 498 bytes for about 17 minutes,
and a scored sample takes 9,331 bytes.

What follows is arithmetic on those costs: no cluster of this size has been run. 100 million queries
a day are 1,160 a second. Take the peak as three times that, 3,500. At `sample = 0.05`, 5 million a
day are scored, or 58 a second.

    Part                       Arithmetic                         Need
    Servers                    3,500 × 0.20 ms of CPU             0.7 cores: two, so one may fail
    PostgreSQL                 3,500 × 0.06 ms + 58 × 0.34 ms     0.23 cores, before pages and
                                                                  vacuuming
    Remembered traces          1,160 × 17 minutes × 500 bytes     0.6 GB
    Samples with scores        5 million × 9.3 KB                 47 GB a day; 4.2 TB at 90
                                                                  `retention_days`
    Workers, built-in judge    58 × 1.9 ms of CPU                 0.11 cores: one worker
    Workers, language model    58 × 3 calls × 2 s (both           0.4 cores: six workers at
                               assumed) = 350 in flight, at       `concurrency = 64`
                               2.2 ms of CPU a call
    Redis                      At most three messages for each    Any size
                               worker and job

So the limits are the disk and the judge's bill. At an assumed $0.002 a sample, 5% cost $10,000 a
day. `doryang plan` tells how small a share still shows the drop that you care about.
"""

import argparse
import os
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path

from support.cluster import workers
from support.services import PostgreSQL, Redis

from benchmarks.ingest.speed import TOKEN, TRACES_A_REQUEST, free_port, request, started
from benchmarks.shared.processes import DORYANG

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
