"""Arguments that may be given in several forms."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from doryang.project import Location
from doryang.runs.results import Results
from doryang.runs.run import load_run

Runs = str | Results | Sequence[str | Results]
Names = str | Sequence[str] | None


def listed(given: object) -> list[Any]:
    """One or several as a list. A string, a path, a mapping and a data frame are each one."""
    single = isinstance(given, str | os.PathLike | Mapping) or hasattr(type(given), "columns")
    return list(given) if isinstance(given, Iterable) and not single else [given]


def one_run(run: str | Results, config: Location | None, store: Location | None) -> Results:
    return run if isinstance(run, Results) else load_run(run, config=config, store=store)


def listed_runs(runs: Runs, config: Location | None, store: Location | None) -> list[Results]:
    return [one_run(run, config, store) for run in listed(runs)]


def listed_names(names: Names) -> list[str]:
    given = names.split(",") if isinstance(names, str) else names or ()
    return [name.strip() for name in given if name.strip()]
