"""The `Retry-After` header."""

import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz


def retry_after_seconds(header: str) -> float:
    """From a number of seconds or a date; 0 if it is neither."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return max(0.0, mktime_tz(date) - time.time())
    return 0.0
