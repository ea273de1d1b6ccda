"""The kinds of failure of a request, and which kind each provider's error response is."""

import math
import random
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from doryang.providers.calls import CallFailed, Tokens, TooLong
from doryang.records.http import retry_after_seconds

_LONGEST_WAIT = 300
"""Seconds. If the server asks for a longer wait, nothing more is sent."""
_LONGEST_MESSAGE = 300

_QUOTA = re.compile(
    r"insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_(exceeded|reached)"
    r"|billing_hard_limit|credit balance is too low|api usage limits"
)
_BAD_KEY = re.compile(r"api_key_invalid|invalid_api_key|api key not valid|a valid api key")
_FILTERED = re.compile(r"content_filter|content_policy|content management policy|moderation")
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|maximum (model|input) length|too many tokens"
    r"|(prompt|input|string) (is )?too (long|large)|request[ _]too[ _]large|input token count"
    r"|max_tokens_per_request|tokens'? is too large|maximum allowed number of output tokens"
)
_RETRY_DELAY = re.compile(r'"retrydelay": ?"(\d{1,9}(?:\.\d{1,9})?)s"')


class Stopped(CallFailed):
    """Every other call would fail too: a bad key, an exhausted quota or an unknown model."""


class Rejected(CallFailed):
    """The server will not take this request as it stands."""

    def __init__(self, reason: str, complaint: str = "") -> None:
        super().__init__(reason)
        self.complaint = complaint
        """The parameter that the server blames, or else all that it said, in lower case."""


class Overflow(Rejected, TooLong):
    """Rejected for its size."""


class Transient(Exception):
    """The same request may well succeed later."""

    most_tries: float = math.inf
    """For this kind of failure. `attempts` limits the tries of all kinds together."""
    first_wait = 0.25
    longest_wait = 4.0
    may_be_billed = False
    """Whether the server may have done the work without saying what it cost."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after

    def wait(self, times: int) -> float:
        """Seconds until the next try, after failing so often. The jitter spreads the retries."""
        if self.retry_after is not None:
            return self.retry_after * random.uniform(1, 1.1)
        doubled = self.first_wait * 2.0 ** min(times - 1, 10)
        return min(doubled, self.longest_wait) * random.uniform(0.5, 1)


class Throttled(Transient):
    """The server asks for fewer requests."""

    first_wait = 0.5
    longest_wait = 30.0


class Crowded(Throttled):
    """Requests that share one context have filled it, as llama.cpp's slots can."""

    most_tries = 4


class Unreachable(Transient):
    """No connection could be made."""

    most_tries = 6


class Dropped(Unreachable):
    """The connection broke once it was made."""

    may_be_billed = True


class Garbled(Transient):
    """The server reports success, but its body is unusable. `tokens` is the usage it states."""

    def __init__(self, reason: str, tokens: Tokens | None = None) -> None:
        super().__init__(reason)
        self.tokens = None if tokens == Tokens() else tokens
        self.may_be_billed = self.tokens is None


class TimedOut(Transient):
    """No reply came within `timeout`."""

    most_tries = 3
    may_be_billed = True


def http_failure(status: int, headers: Mapping[str, str], body: str) -> Exception:
    """What an error response means. Keys must have been masked in `body`."""
    error = _error_object(body)
    detail = f"HTTP {status}: {shortened(str(error.get('message') or body))}"
    said = body.lower()
    if status == 402 or _QUOTA.search(said):
        return Stopped(f"The quota or credit is exhausted ({detail})")
    if status < 500 and _FILTERED.search(said):
        return CallFailed(f"The provider's content filter blocked the request ({detail})")
    # A 403 that is no API error comes from a firewall, which objects to one request's text.
    if status == 401 or (status == 403 and error) or _BAD_KEY.search(said):
        return Stopped(f"The key was refused ({detail})")
    if status == 404 or "model_not_found" in said:
        return Stopped(f"The model or the address is unknown to the server ({detail})")
    if status == 500 and "context size has been exceeded" in said:
        return Crowded(f"The server's context is full ({detail})")
    if status == 413 or _TOO_LONG.search(said):
        is_rate_limit = status == 429 and "too large" not in said
        if not is_rate_limit:
            return Overflow(f"The request is too long for the model ({detail})", said)
    if (status < 500 and status not in (408, 409, 429)) or headers.get("x-should-retry") == "false":
        blamed = str(error.get("param") or error.get("message") or said).lower()
        return Rejected(f"The server rejected the request ({detail})", blamed)
    wait = _retry_after(headers, said)
    if wait is not None and wait > _LONGEST_WAIT:
        return Stopped(f"The server asks for a wait of {wait / 60:.0f} minutes ({detail})")
    if status in (429, 503, 529):
        return Throttled(f"The server is limiting requests ({detail})", wait)
    return Transient(f"The server failed ({detail})", wait)


def shortened(message: str) -> str:
    line = " ".join(message.split())
    return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}…"


def _error_object(body: str) -> dict[str, Any]:
    try:
        document = msgspec.json.decode(body)
    except (msgspec.DecodeError, RecursionError):
        return {}
    if isinstance(document, list) and document:  # Gemini wraps its error in a list.
        document = document[0]
    error = document.get("error", document) if isinstance(document, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def _retry_after(headers: Mapping[str, str], said: str) -> float | None:
    for name, unit in (("retry-after-ms", 1e-3), ("x-ms-retry-after-ms", 1e-3), ("retry-after", 1)):
        if (wait := retry_after_seconds(headers.get(name, ""))) is not None:
            return wait * unit
    delay = _RETRY_DELAY.search(said)
    return float(delay[1]) if delay else None
