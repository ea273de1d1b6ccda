"""An application behind an HTTP endpoint.

Each case is one POST of the request as JSON. The reply is JSON, or the answer as `text/plain` or
`text/markdown`. Calls are not retried, and redirects are not followed. `${NAME}` in a header is
read from the environment. The run records the URL without its credentials and query string.
"""

import asyncio
import json
import os
import re
import time
from base64 import b64encode

import httpx

from doryang.records.errors import InputError
from doryang.records.http import check_proxies
from doryang.records.settings import AppSettings
from doryang.runs.applications.base import (
    MAX_REPLY_BYTES,
    Application,
    ApplicationFailed,
    AppReply,
    AppRequest,
    ReplyTooLarge,
    exception_text,
)

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class EndpointApplication(Application):
    def __init__(self, address: str, settings: AppSettings) -> None:
        self._url = _parse_url(address)
        shown = self._url.copy_with(userinfo=b"", query=None, fragment=None)
        headers = {name: _header_value(name, value) for name, value in settings.headers.items()}
        super().__init__(str(shown), settings, _secrets(self._url, settings.headers, headers))
        check_proxies()
        # One deadline covers the whole call; httpx's own would restart with each byte received.
        self._client = httpx.AsyncClient(
            headers=headers, timeout=None, limits=httpx.Limits(max_connections=None)
        )

    async def _call(self, request: AppRequest) -> AppReply:
        started = time.perf_counter()
        body = bytearray()
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._client.stream("POST", self._url, json=request) as response,
            ):
                async for part in response.aiter_bytes():
                    body += part
                    if len(body) > MAX_REPLY_BYTES:
                        raise ReplyTooLarge
        except httpx.HTTPError as error:
            raise ApplicationFailed(
                f"no reply from {self.name}: {exception_text(error)}"
            ) from error
        seconds = time.perf_counter() - started
        return AppReply(_read_response(response, body), seconds)

    async def close(self) -> None:
        await self._client.aclose()


def _parse_url(address: str) -> httpx.URL:
    # The message leaves the address out, as it may hold a password.
    problem = InputError('[app] url is not an HTTP address. Write it as "http://host:port/path".')
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        raise problem from None
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise problem
    return url


def _header_value(name: str, template: str) -> str:
    def expand(match: re.Match[str]) -> str:
        # CI systems turn a secret that is missing into an empty variable.
        if value := os.environ.get(match[1], "").strip():
            return value
        raise InputError(
            f"[app] headers: {name} needs the environment variable {match[1]}, "
            "which is unset or empty. Set it."
        )

    value = _VARIABLE.sub(expand, template).strip()
    if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
        raise InputError(
            f"[app] headers: {name!r} cannot be sent. Use a name without spaces, "
            "and a value of printable ASCII on one line."
        )
    return value


def _secrets(url: httpx.URL, templates: dict[str, str], headers: dict[str, str]) -> set[str]:
    """What a server might echo in an error."""
    found = {url.username, url.password, *(value for _, value in url.params.multi_items())}
    found.update(pair.partition("=")[2] for pair in url.query.decode().split("&"))
    if url.userinfo:
        found.add(b64encode(f"{url.username}:{url.password}".encode()).decode())
    for name, value in headers.items():
        found.update((value, value.rpartition(" ")[2]))
        found.update(os.environ[each].strip() for each in _VARIABLE.findall(templates[name]))
    return found


def _read_response(response: httpx.Response, body: bytearray) -> object:
    text = body.decode(response.encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    text = text.strip()
    if not response.is_success:
        detail = "redirects are not followed; set the final url" if response.is_redirect else text
        status = f"HTTP {response.status_code} {response.reason_phrase}".strip()
        raise ApplicationFailed(f"{status}: {detail}" if detail else status)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    # Some frameworks label JSON as text. Anything else, such as a login page, is no answer.
    if media_type in ("text/plain", "text/markdown") and not text.startswith("{"):
        return text
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ApplicationFailed(
            f"malformed reply: expected JSON or text/plain, got {media_type or 'no content type'} "
            f"({error}): {text}"
        ) from error
