"""The benchmarks are too slow to run here, so check that they still fit the source."""

import pkgutil
from importlib import import_module

import pytest

import benchmarks

MODULES = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]


@pytest.mark.parametrize("name", [name for name in MODULES if not name.endswith("_peer")])
def test_a_benchmark_imports_and_says_what_it_is_for(name):
    assert import_module(name).__doc__
