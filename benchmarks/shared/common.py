"""What the benchmarks share: the public data, and timing of whole processes."""

import gzip
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from benchmarks import ROOT

DATA = Path(os.environ.get("DORYANG_DATA", ROOT.parent / "shared" / "data")).resolve()
DORYANG = str(Path(sys.executable).with_name("doryang"))


def read_rows(name: str) -> list[dict]:
    """The rows of a public data set, such as `mtrag/mtrag_human_eval`."""
    with gzip.open(DATA / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mib: float


def time_process(
    command: list[str],
    *,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
    stderr: IO[str] | None = None,
    statuses: tuple[int, ...] = (0,),
) -> Cost:
    """Run a command to its end, discarding its standard output."""
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.DEVNULL, stderr=stderr
    )
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
