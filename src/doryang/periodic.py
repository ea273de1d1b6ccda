"""The one loop that runs a job again and again. No error ends it."""

import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from doryang.records.errors import error_text
from doryang.text import without_secrets

_FIRST_PAUSE_SECONDS = 2
_REST_PER_CPU_SECOND = 20
_LONGEST_REST_SECONDS = 60


@dataclass
class Backoff:
    """The pause after a failure, which doubles with each failure in a row."""

    longest: float = 60
    _next: float = _FIRST_PAUSE_SECONDS

    def next_pause(self) -> float:
        pause, self._next = self._next, min(2 * self._next, self.longest)
        return pause

    def reset(self) -> None:
        self._next = _FIRST_PAUSE_SECONDS


@dataclass(frozen=True, kw_only=True)
class PeriodicJob:
    work: Callable[[], object]
    every: float
    """Seconds from the end of one run to the start of the next."""
    failure: str
    """What the log says before the cause of a failure."""
    backoff: Backoff = field(default_factory=Backoff)
    on_failure: Callable[[Exception, str], float | None] = lambda error, message: None
    """It may return the seconds to wait, in place of the backoff's."""
    throttled: bool = False
    """Whether it takes a twentieth of a core at most, unless that would make it a minute late."""

    def start(self, stop: threading.Event | None = None) -> threading.Thread:
        """Repeat it in a thread of its own, so that a slow job delays no other."""
        thread = threading.Thread(target=self.repeat, args=(stop,), daemon=True)
        thread.start()
        return thread

    def repeat(self, stop: threading.Event | None = None) -> None:
        """Run it now, and again until `stop` is set."""
        stop = stop or threading.Event()
        while not stop.wait(self.run_once()):
            pass

    def run_once(self) -> float:
        """Run it and log a failure. Returns the seconds until the next run."""
        started, cpu_before = time.monotonic(), time.thread_time()
        try:
            self.work()
        except Exception as error:
            if time.monotonic() - started > self.backoff.longest:
                self.backoff.reset()  # It had worked for a long time.
            message = without_secrets(error_text(error), ())
            pause = self.on_failure(error, message) or self.backoff.next_pause()
            line = f"{self.failure}: {message} (Trying again in {pause:.0f} seconds.)"
            print(line, file=sys.stderr, flush=True)
        else:
            self.backoff.reset()
            pause = self.every
        rest = _REST_PER_CPU_SECOND * (time.thread_time() - cpu_before) if self.throttled else 0
        return max(pause, min(rest, _LONGEST_REST_SECONDS))
