"""The stretches of time that pages look at, in UTC."""

from datetime import UTC, datetime

from msgspec import Struct

from doryang.records.errors import InputError
from doryang.samples.records import DAY, HOUR

RECENT = {"24h": (HOUR, 24), "7d": (DAY, 7), "30d": (DAY, 30), "90d": (DAY, 90)}
"""Each ends with the hour or day that is under way."""

_FORMATS = {DAY: "%Y-%m-%d", HOUR: "%Y-%m-%dT%H"}


class Period(Struct, frozen=True):
    name: str
    since: float
    step: int
    steps: int

    @property
    def until(self) -> float:
        return self.since + self.step * self.steps

    def bounds(self) -> tuple[datetime, datetime]:
        return datetime.fromtimestamp(self.since, UTC), datetime.fromtimestamp(self.until, UTC)

    def starts(self) -> list[float]:
        return [self.since + self.step * place for place in range(self.steps)]

    def step_name(self, start: float) -> str:
        """What `read_period` takes for the hour or day that starts then."""
        return datetime.fromtimestamp(start, UTC).strftime(_FORMATS[self.step])


def day_of(time: float) -> Period:
    return read_period(datetime.fromtimestamp(time, UTC).strftime(_FORMATS[DAY]), time)


def read_period(name: str, now: float) -> Period:
    if name in RECENT:
        step, steps = RECENT[name]
        return Period(name, (now // step - steps + 1) * step, step, steps)
    length = HOUR if "T" in name else DAY
    try:
        start = datetime.strptime(name, _FORMATS[length]).replace(tzinfo=UTC)
    except ValueError:
        raise InputError(
            f"period: '{name[:40]}' is none of {', '.join(RECENT)}, a day such as 2026-03-31, "
            "or an hour such as 2026-03-31T09."
        ) from None
    if not 1970 <= start.year <= 2999:
        raise InputError(f"period: the year must be from 1970 to 2999, not {start.year}.")
    return Period(name, start.timestamp(), HOUR, length // HOUR)


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
