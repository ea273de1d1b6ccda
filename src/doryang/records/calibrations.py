"""What other features know of calibration: its stored record, and the status that follows."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from doryang.records.runs import Fingerprint

Trust = Literal["trusted", "untrusted", "need_labels"]


class CalibrationStatus(Struct, frozen=True, kw_only=True):
    """Whether a judged metric's scores can be trusted today."""

    state: Literal["uncalibrated", "current", "due", "void"]
    """`current` for 30 days, then `due`, in which `verdict` still holds. `void` after 90 days, for
    another scorer, or while `calibration.json` cannot be read."""
    verdict: Trust | None = None
    """`None` where it is uncalibrated or void."""
    reason: str
    shortfall: float | None = None
    """How far the estimate of agreement lies under its bar, if it does."""

    @property
    def trusted(self) -> bool:
        return self.verdict == "trusted"


class CalibrationRecord(Struct, frozen=True, kw_only=True):
    """One metric's calibration, as the store and `calibration.json` keep it: without case text."""

    metric: str
    scorer: Fingerprint = field(name="ruler")
    """The scorer that was calibrated."""
    verdict: Trust
    labels: int
    as_of: datetime
    """The time from which it ages, which is that of its labels."""
    issued: datetime
    """When the record was made. Of one scorer's records, the newest counts."""
    run: str | None = None
    shortfall: float | None = None
    """How far the estimate of agreement lies under its bar, if it does."""
