"""Run a worker from Python."""

from collections.abc import Callable

from doryang.project import Location, Project
from doryang.workers.worker import work


def run_worker(
    *,
    config: Location | None = None,
    store: Location | None = None,
    ready: Callable[[str], object] = lambda name: None,
) -> None:
    """Score what `serve` and `--workers` hand out until stopped, as `doryang worker` does.

    It needs a PostgreSQL store and a Redis broker. Call it in the main thread; SIGINT or SIGTERM
    ends it after its task. `ready` is called with the worker's name once it takes tasks. The
    judges' `concurrency` holds for each worker.

    A worker takes its judges from its own settings, so a run can only choose among those. It only
    scores: `run` still asks the application itself. A run's usage is the sum over all workers,
    without the calls of a killed worker's last task.
    """
    work(Project.open(config, store), ready)
