"""Score for a cluster."""

from collections.abc import Callable

from doryang.project import Location, Project


def run_worker(
    *,
    config: Location | None = None,
    store: Location | None = None,
    ready: Callable[[str], object] = lambda name: None,
) -> None:
    """Score what `serve` and `--workers` hand out until stopped, as `doryang worker` does.

    Call it in the main thread. `ready` is told the worker's name once it takes tasks.
    """
    from doryang.workers.worker import work

    work(Project.open(config, store), ready)
