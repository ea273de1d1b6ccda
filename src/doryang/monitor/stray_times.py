"""Days whose scores the monitor leaves out, as their times cannot be right."""

from collections.abc import Iterable

import numpy as np

from doryang.monitor.baselines import HISTORY_DAYS
from doryang.monitor.detector import READY_DAYS
from doryang.samples import DAY

_SHOWN = 5


def stray_days(starts: Iterable[float], now: float, *, live: bool = False) -> set[float]:
    """Of the days that have scores, those after tomorrow, and a few far from all the others.

    Live traffic may resume after a long pause, so its newest days are always kept.
    """
    days = np.unique(list(starts))
    future = days > now + DAY
    gaps = np.flatnonzero(np.diff(days[~future]) > HISTORY_DAYS * DAY)
    stretches = np.split(days[~future], gaps + 1)
    longest = max(reversed(stretches), key=len)
    doubtful = stretches[:-1] if live else stretches
    apart = [each for each in doubtful if each is not longest and len(each) < READY_DAYS]
    return set(np.concatenate([days[future], *apart]).tolist())


def stray_note(noun: str, count: int, examples: Iterable[tuple[str, float]]) -> str:
    """`examples` are what was left out, each with its time."""
    named = [f"{what} on {np.datetime64(int(time // DAY), 'D')}" for what, time in examples]
    more = ", and more" if named[_SHOWN:] else ""
    return (
        f"Left out {count:,} {noun}{'s' * (count > 1)} dated in the future or months from the "
        f"rest: {', '.join(named[:_SHOWN])}{more}. Check the clock that gave these times."
    )
