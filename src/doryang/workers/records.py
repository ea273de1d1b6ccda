"""Work that is handed to workers."""

from typing import Literal

from msgspec import Struct

from doryang.records.runs import Fingerprint

Lane = Literal["production", "batch"]


class Job(Struct, frozen=True, kw_only=True):
    """What to score, and with which ruler. It names judges, and never says how to reach them."""

    id: str
    run: str | None
    """The id of a run; `None` for production's samples."""
    fingerprint: Fingerprint
    judges: tuple[str, ...]
    """As the settings call them."""
    budget: float | None
    """Dollars for the whole of a run, or for each day of production."""
    cache: bool
    disagreement: float

    @property
    def lane(self) -> Lane:
        return "batch" if self.run else "production"


class WorkerTask(Struct, frozen=True):
    """A part of a job, as the worker that holds it sees it."""

    id: str
    job: Job
    items: list[int]
    """Positions in the run, or keys of samples."""
    attempt: int
    """From 1. It tells this hold on the task from an earlier one."""
