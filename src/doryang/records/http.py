"""What the HTTP clients share: the proxy variables and the `Retry-After` header."""

import math
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from doryang.records.errors import InputError


def check_proxies() -> None:
    """httpx reads the proxy variables itself, but its errors do not name them."""
    from urllib.request import getproxies

    for scheme, address in getproxies().items():
        if scheme in ("http", "https", "all"):
            import httpx

            try:
                httpx.Proxy(address if "://" in address else f"http://{address}")
            except (ValueError, httpx.InvalidURL):
                raise InputError(
                    f"{scheme.upper()}_PROXY cannot be used. Write it as http://HOST:PORT, "
                    "https://HOST:PORT or socks5://HOST:PORT, or unset it."
                ) from None


def retry_after_seconds(header: str) -> float | None:
    """From a number of seconds or a date; `None` if it is neither."""
    with suppress(ValueError):
        if 0 <= (seconds := float(header)) < math.inf:
            return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return max(0.0, mktime_tz(date) - time.time())
    return None
