"""Finds out who is calling, and slows down whoever guesses tokens.

A `DORYANG_TOKEN` that is short enough to guess is for trying things out. It works only on loopback,
never through a proxy, and waits in line with wrong tokens.
"""

import asyncio
import ipaddress
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Request

from doryang.server.tokens import Keyring
from doryang.store import Database
from doryang.web.access import read_cookie
from doryang.web.roles import OWNER, Caller, digest_of

SHORTEST_SAFE_TOKEN = 24
FREE_GUESSES = 30
"""Wrong tokens that are answered at once. After that, each server answers two a second."""
_SECONDS_A_GUESS = 0.5
_LONGEST_WAIT = 5


class Authenticator:
    def __init__(self, database: Database, own_token: str) -> None:
        self.keyring = Keyring(database, own_token)
        self._own_is_short = len(own_token) < SHORTEST_SAFE_TOKEN
        # Threads of its own, so that slow pages and waiting writers do not delay it.
        self._threads = ThreadPoolExecutor(4, "authenticator")
        self._guesses = Guesses()

    async def caller(self, request: Request) -> tuple[Caller | None, bool]:
        """The caller, and whether a session cookie identified them."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            token = token.encode("latin-1").decode(errors="replace")
            return await self.holder(request, token), False
        if session := read_cookie(request, "session"):
            return await self._look_up(self.keyring.session_holder, session), True
        return None, False

    async def holder(self, request: Request, token: str) -> Caller | None:
        """Whose token this is. A wrong token is answered slowly, or with status 429."""
        token = token.strip()
        is_own = self.keyring.is_own(token)
        if is_own and not self._own_is_short:
            return OWNER
        if caller := await self._look_up(self.keyring.token_holder, token):
            return caller
        # A short token waits as a wrong one does, or a quick answer would give it away. It is
        # refused through a proxy, and under a host name that DNS rebinding points at this machine.
        is_right = is_own and _is_addressed_locally(request)
        wait = self._guesses.wait(None if is_right else token, time.monotonic())
        if wait is None:
            message = "Too many wrong tokens were tried. Try again shortly."
            raise HTTPException(429, message, {"Retry-After": str(_LONGEST_WAIT)})
        await asyncio.sleep(wait)
        return OWNER if is_right else None

    async def _look_up(self, find: Callable[[str], Caller | None], secret: str) -> Caller | None:
        return await asyncio.get_running_loop().run_in_executor(self._threads, find, secret)


class Guesses:
    """A rate limit on wrong tokens. All callers share it, since an address is easy to change."""

    def __init__(self) -> None:
        self._paid_off_at = float("-inf")
        # An exporter that repeats a revoked token is not guessing.
        self._recent: deque[str] = deque(maxlen=100)

    def wait(self, wrong_token: str | None, now: float) -> float | None:
        """Seconds to hold the answer back, or None if the line is too long to join."""
        digest = None if wrong_token is None else digest_of(wrong_token)
        if digest in self._recent:
            return 0
        wait = max(0, self._paid_off_at - now - FREE_GUESSES * _SECONDS_A_GUESS)
        if wait > _LONGEST_WAIT:
            return None
        if digest:
            self._recent.append(digest)
            self._paid_off_at = max(self._paid_off_at, now) + _SECONDS_A_GUESS
        return wait


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_addressed_locally(request: Request) -> bool:
    host = request.headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return is_loopback(name) and not {"forwarded", "x-forwarded-for"} & set(request.headers)
