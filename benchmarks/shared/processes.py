"""Timing whole processes, and installing each peer in its own environment, with telemetry off."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from benchmarks import ROOT

DORYANG = str(Path(sys.executable).with_name("doryang"))
REQUIREMENTS = {
    "ragas": ["ragas==0.4.3", "langchain-community<0.4.2"],
    "deepeval": ["deepeval==4.3.1"],
    "phoenix": ["arize-phoenix==20.26.1", "opentelemetry-sdk<1.46"],
}
QUIET = {
    "RAGAS_DO_NOT_TRACK": "true",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "YES",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
}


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


def peer_python(name: str) -> str:
    """The interpreter that has this peer. It is installed on first use."""
    folder = Path(os.environ.get("DORYANG_PEERS", ROOT / "benchmarks" / ".work")) / name
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS[name]], check=True)
    return str(python)
