"""One batch, sent once."""

from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection, InvalidURL
from typing import NamedTuple
from urllib.parse import urlsplit

from doryang.text import retry_after_seconds

UNREACHABLE = 0
MISCONFIGURED = -1

_TIMEOUT = 30.0
_LONGEST_WAIT = 300.0


class Reply(NamedTuple):
    status: int
    message: str
    retry_after: float = 0.0


def post_cases(url: str, token: str, events: list[bytes]) -> Reply:
    """No proxy is used and no redirect followed, as either would be shown the token."""
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    try:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise InvalidURL
        kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
        port = address.port or kind.default_port
        with closing(kind(address.hostname, port, timeout=_TIMEOUT)) as connection:
            body = b"[" + b",".join(events) + b"]"
            connection.request("POST", f"{address.path.rstrip('/')}/api/cases", body, headers)
            reply = connection.getresponse()
            message = f"{reply.status} {reply.read(500).decode(errors='replace')}"
            wait = retry_after_seconds(reply.getheader("Retry-After", "")) or 0.0
            return Reply(reply.status, message, min(wait, _LONGEST_WAIT))
    except OSError as error:
        return Reply(UNREACHABLE, str(error))
    except (InvalidURL, ValueError):
        # The error's own text may quote the token.
        return Reply(MISCONFIGURED, "the URL must be like http://host:4318, and the token one word")
    except HTTPException as error:
        return Reply(UNREACHABLE, type(error).__name__)
