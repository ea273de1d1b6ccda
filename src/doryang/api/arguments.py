"""Arguments that may be given in several forms."""

from collections.abc import Sequence

from doryang.api.results import load_run
from doryang.runs.project import Location
from doryang.runs.results import Results

Runs = str | Results | Sequence[str | Results]
Names = str | Sequence[str] | None


def one_run(run: str | Results, config: Location | None, store: Location | None) -> Results:
    return run if isinstance(run, Results) else load_run(run, config=config, store=store)


def listed_runs(runs: Runs, config: Location | None, store: Location | None) -> list[Results]:
    listed = [runs] if isinstance(runs, str | Results) else runs
    return [one_run(run, config, store) for run in listed]


def listed_names(names: Names) -> list[str]:
    listed = names.split(",") if isinstance(names, str) else names or ()
    return [name.strip() for name in listed if name.strip()]
