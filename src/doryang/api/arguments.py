"""Arguments that may be given singly or as several."""

from collections.abc import Sequence

from doryang.api.results import load_run
from doryang.runs.project import Location
from doryang.runs.results import Results

Runs = str | Results | Sequence[str | Results]
Names = str | Sequence[str] | None


def listed_runs(runs: Runs, config: Location | None, store: Location | None) -> list[Results]:
    listed = [runs] if isinstance(runs, str | Results) else runs
    return [
        run if isinstance(run, Results) else load_run(run, config=config, store=store)
        for run in listed
    ]


def listed_names(names: Names) -> list[str]:
    listed = names.split(",") if isinstance(names, str) else names or ()
    return [name.strip() for name in listed if name.strip()]
