"""Progress on standard error: a bar where someone is watching, and plain lines for a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import monotonic

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that takes a stage's name, how many are done, and how many there are.

    A stage starts again when its count falls, as in each run of a baseline.
    """
    if not wanted:
        yield lambda stage, done, total: None
    elif sys.stderr.isatty() or "ipykernel" in sys.modules:
        with _bars() as advance:
            yield advance
    else:
        yield _Lines().advance


@contextmanager
def _bars() -> Iterator[Callable[[str, int, int], None]]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "left",
        console=Console(stderr=True),
        transient=True,
    ) as bars:
        stages: dict[str, progress.TaskID] = {}

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, completed=done, total=total)
            elif done < bars.tasks[stages[stage]].completed:
                # A bar that has finished once would otherwise show no time left.
                bars.reset(stages[stage], completed=done, total=total)
            bars.update(stages[stage], completed=done)

        yield advance


@dataclass
class _Stage:
    done: int
    first: tuple[float, int] | None = None
    """The time and the count at the first result. The wait before it may include a download."""
    next_line: float = 0.0


class _Lines:
    """Prints a line now and then, and none for a short stage."""

    def __init__(self) -> None:
        self._stages: dict[str, _Stage] = {}

    def advance(self, name: str, done: int, total: int) -> None:
        stage, now = self._stages.get(name), monotonic()
        if stage is None or done < stage.done:
            self._stages[name] = _Stage(done)
            return
        if done == stage.done:
            return
        stage.done = done
        if stage.first is None:
            stage.first, stage.next_line = (now, done), now + _SECONDS_BETWEEN_LINES
        elif now >= stage.next_line and done < total:
            stage.next_line = now + _SECONDS_BETWEEN_LINES
            since, had = stage.first
            left = _duration((now - since) / (done - had) * (total - done))
            with suppress(OSError):  # A closed log must not end a long run.
                print(f"{name}: {done:,} of {total:,}, about {left} left.", file=sys.stderr)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
