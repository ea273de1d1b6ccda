"""`pytest --doryang` runs the gate once, and reports each of its rules as a test.

Pytest loads this module in every project that has Doryang installed, so the work is elsewhere.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

import pytest


class _PlainImports:
    """Pytest would compile all of a plugin's package anew, for the sake of its assertions."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("doryang.") else None


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("doryang", "Doryang's quality gate")
    group.addoption("--doryang", action="store_true", help="Run the gate; each rule is a test.")
    group.addoption(
        "--doryang-config",
        type=Path,
        metavar="FILE",
        help="Settings. Default: the nearest doryang.toml.",
    )
    group.addoption("--doryang-split", metavar="NAME", help="Only the cases of this split.")
    group.addoption("--doryang-base", metavar="REF", help="The branch that this change is for.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("doryang"):
        finder = _PlainImports()
        sys.meta_path.insert(0, finder)
        config.add_cleanup(lambda: sys.meta_path.remove(finder))
        from doryang.gate import GatePlugin

        config.pluginmanager.register(GatePlugin(config), "doryang-gate")
    elif any(config.getoption(f"doryang_{name}") for name in ("config", "split", "base")):
        raise pytest.UsageError("The --doryang-… options need --doryang, which runs the gate.")
