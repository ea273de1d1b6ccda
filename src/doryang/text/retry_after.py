"""The `Retry-After` header."""

import math
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz


def retry_after_seconds(header: str) -> float | None:
    """From a number of seconds or a date; `None` if it is neither."""
    with suppress(ValueError):
        if 0 <= (seconds := float(header)) < math.inf:
            return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return max(0.0, mktime_tz(date) - time.time())
    return None
