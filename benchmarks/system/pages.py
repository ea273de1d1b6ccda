"""How long a real server takes to send each page, with a million scored samples in its store.

`first` is the page's first request after the server starts; the rest follow it. Building the
store takes minutes and about 6 GB, so `--folder` keeps it for the next time.
"""

import argparse
import json
import os
import re
import secrets
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from html import unescape
from pathlib import Path

import httpx

from benchmarks.shared.common import DORYANG
from benchmarks.system.pages_store import build
from doryang.project import Project
from doryang.runs import stored_runs
from doryang.samples import count_samples, list_samples

LIMIT_MS = 300
REPEATS = 7


@contextmanager
def serving(folder: Path) -> Iterator[httpx.Client]:
    token = secrets.token_urlsafe(32)
    command = [DORYANG, "serve", "--port", "0", "--json"]
    environment = os.environ | {"DORYANG_TOKEN": token}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def timed(client: httpx.Client, path: str, body: object = None) -> tuple[list[float], str]:
    times = []
    for _ in range(1 + REPEATS):
        started = time.perf_counter()
        reply = client.get(path) if body is None else client.post(path, json=body)
        times.append(1000 * (time.perf_counter() - started))
        reply.raise_for_status()
    return times, reply.text


def calibration_after_a_label(client: httpx.Client) -> float:
    item = client.post("/review/next", json={}).json()["item"]
    values = {criterion["metric"]: 0 for criterion in item["rubric"]}
    label = {"key": item["key"], "shown": item["shown"], "values": values}
    client.post("/review/label", json=label).raise_for_status()
    return timed(client, f"/calibration?run={item['run']}")[0][0]


def measure(folder: Path) -> bool:
    database = Project.open(folder / "doryang.toml").database
    after, before = (stored.record.id for stored in stored_runs(database, 2))
    sample = list_samples(database, limit=1)[0].sample.case.id
    day = f"{datetime.now(UTC) - timedelta(45):%Y-%m-%d}"
    print(f"{count_samples(database):,} samples\n{'ms: first':>9} {'median':>7} {'worst':>6}    KB")
    slowest = []

    def show(path: str, body: object = None) -> str:
        times, text = timed(client, path, body)
        slowest.append(max(times))
        figures = f"{times[0]:9.0f} {statistics.median(times[1:]):7.0f} {max(times[1:]):6.0f}"
        print(f"{figures} {len(text) / 1000:5.0f}  {path}", flush=True)
        return text

    with serving(folder) as client:
        scores = ("/scores", "/scores?period=24h", "/scores?period=90d")
        for path in ("/", "/alerts", "/metrics", *scores, "/samples"):
            show(path)
        worst = show("/samples?metric=faithfulness")
        show(unescape(re.search(r'rel="next" href="([^"]+)"', worst)[1]))
        show("/samples?segment=segment-19&period=90d")
        show("/samples?segment=segment-19&period=90d&metric=faithfulness")
        show(f"/samples?segment=segment-0&period={day}T09&metric=faithfulness")
        for path in (f"/samples/{sample}", "/runs", f"/runs/{after}"):
            show(path)
        show(f"/runs/{after}/texts", [f"case-{number}" for number in range(25)])
        show(f"/runs/{after}/cases/case-7")
        show(f"/compare?a={before}&b={after}")
        for path in ("/calibration", f"/calibration?run={after}", "/review", "/review/flagged"):
            show(path)
        show("/review/next", {})
        relabelled = [calibration_after_a_label(client) for _ in range(REPEATS)]
        slowest.append(max(relabelled))
        figures = f"{statistics.median(relabelled):17.0f} {max(relabelled):6.0f}"
        print(f"{figures}        /calibration, right after a new label")
        # The first reads compete with the measurement.
        client.post("/drift").raise_for_status()
        show("/drift")
        while 'id="measuring"' in client.get("/drift").text:
            time.sleep(1)
        show("/drift")
    print(f"Slowest answer: {max(slowest):.0f} ms, against a limit of {LIMIT_MS}.")
    return max(slowest) <= LIMIT_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="build here, or reuse what was built here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).absolute()
        if not (folder / "doryang.toml").exists():
            build(folder, options.samples)
        raise SystemExit(0 if measure(folder) else 1)


if __name__ == "__main__":
    main()
