"""Peers, each installed in an environment of its own, with telemetry off."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks import ROOT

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


def peer_python(name: str) -> str:
    """The interpreter that has this peer. It is installed on first use."""
    folder = Path(os.environ.get("DORYANG_PEERS", ROOT / "benchmarks" / ".work")) / name
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS[name]], check=True)
    return str(python)
