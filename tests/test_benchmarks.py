"""The benchmarks are too slow to run here, so check that they fit the source and the manual."""

import ast
import pkgutil
import re
from importlib import import_module

import pytest

from benchmarks import ROOT

# A peer's script runs in the peer's environment.
SOURCES = {
    f"{path.parent.name}.{path.stem}": path.read_text(encoding="utf-8")
    for path in sorted(ROOT.glob("benchmarks/*/[a-z]*.py"))
    if not path.stem.endswith("_peer")
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_benchmark_has_a_docstring_and_all_that_it_imports(name):
    assert import_module(f"benchmarks.{name}").__doc__
    # Loading a module does not try the imports inside its functions.
    for node in ast.walk(ast.parse(SOURCES[name])):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("doryang"):
            for alias in node.names:
                pkgutil.resolve_name(f"{node.module}.{alias.name}")


def test_the_manual_and_the_docstrings_name_benchmarks_that_can_be_run():
    page = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
    named = re.findall(r"`([a-z]+\.[a-z_]+)[` ]", page)
    named += re.findall(r"-m benchmarks\.([\w.]+)", page + "".join(SOURCES.values()))
    runnable = {name for name, source in SOURCES.items() if '__name__ == "__main__"' in source}
    assert named
    assert set(named) - runnable == set()
