"""Run a worker, and move the store to PostgreSQL so that several machines can share it."""

from collections.abc import Callable

from msgspec import Struct

from doryang.project import Location, Project
from doryang.store import Database, check_move, copy_store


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
    # Moving the store does without the judges and the broker.
    from doryang.workers.worker import work

    work(Project.open(config, store), ready)


class MovedStore(Struct, frozen=True):
    """What `move_store` copied, and where to."""

    source: str
    target: str
    """Without user and password."""
    rows: dict[str, int]
    """By table."""


def move_store(
    to: str, *, config: Location | None = None, store: Location | None = None
) -> MovedStore:
    """Copy the whole SQLite store to an empty PostgreSQL database. A failure copies nothing."""
    project = Project.open(config, store)
    check_move(project.store or project.settings.store, to)
    source = project.existing_database()
    target = Database(to, project.root)
    return MovedStore(source.name, target.name, copy_store(source, target))
