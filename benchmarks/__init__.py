"""Doryang's benchmarks, in one folder for each feature.

Run one from the repository's root, as in `python -m benchmarks.gate.simulation`. Its docstring
gives its method and its secondary figures, and docs/benchmarks.md has the headline figures.
"""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A benchmark that names no judge measures something else, and so do the commands that it starts.
os.environ.setdefault("DORYANG_JUDGE", "builtin")

# The simulations and scripted servers are those of the tests, in tests/support.
sys.path.append(str(ROOT / "tests"))
