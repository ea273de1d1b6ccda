"""Sends one message once to a receiver: Slack, PagerDuty or a webhook.

Webhooks are signed as Standard Webhooks specifies. Redirects are not followed.
"""

import asyncio
import base64
import hmac
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import parse_qsl

import httpx
import msgspec

from doryang.actions.messages import EventMessage, as_document, for_pagerduty, for_slack
from doryang.actions.records import TaskState
from doryang.records.errors import InputError
from doryang.records.http import check_proxies, retry_after_seconds
from doryang.records.settings import ReceiverSettings
from doryang.text import possible_secrets, without_secrets

_PAGERDUTY = "https://events.pagerduty.com/v2/enqueue"
_SHORTEST_KEY_BYTES = 24
_LONGEST_WAIT_SECONDS = 3600.0
"""The longest `Retry-After` that is honoured."""
_RETRIED_STATUSES = (408, 425, 429)


class SendResult(NamedTuple):
    state: TaskState
    """`pending` if it is worth another attempt."""
    detail: str
    retry_after: float = 0.0


def send(receiver: ReceiverSettings, message: EventMessage) -> SendResult:
    try:
        url, secret = credentials(receiver)
        check_proxies()
    except InputError as error:
        return SendResult("pending", str(error))  # Another process on this store may have them.
    headers = {"Content-Type": "application/json"}
    if receiver.kind == "slack":
        body = msgspec.json.encode(for_slack(message))
    elif receiver.kind == "pagerduty":
        body = msgspec.json.encode(for_pagerduty(message, secret))
    else:
        body = msgspec.json.encode(as_document(message))
        headers |= _signed(message.id, body, _signing_key(secret))
    try:
        with _without_logging(url):
            reply = asyncio.run(
                asyncio.wait_for(_post(receiver, url, body, headers), receiver.timeout)
            )
    except TimeoutError:
        return SendResult("pending", f"No reply within {receiver.timeout:g} seconds.")
    except (httpx.HTTPError, OSError) as error:
        reply = SendResult("pending", f"Not reached: {type(error).__name__}: {error}")
    return reply._replace(detail=without_secrets(reply.detail, secrets_of(receiver))[:300].strip())


async def _post(
    receiver: ReceiverSettings, url: httpx.URL, body: bytes, headers: dict[str, str]
) -> SendResult:
    async with (
        httpx.AsyncClient(timeout=None, follow_redirects=False) as client,
        client.stream("POST", url, content=body, headers=headers) as reply,
    ):
        status = reply.status_code
        if reply.is_success:
            return SendResult("done", f"HTTP {status}")
        if 300 <= status < 400:
            return SendResult("failed", f"HTTP {status}: redirects are not followed.")
        detail = f"HTTP {status}"
        # A webhook may echo the questions, which must not outlive their deletion in the store.
        if receiver.kind != "webhook":
            detail += " " + (await anext(reply.aiter_bytes(4096), b"")).decode(errors="replace")
        if status < 500 and status not in _RETRIED_STATUSES:
            return SendResult("failed", detail)
        wait = retry_after_seconds(reply.headers.get("Retry-After", "")) or 0.0
        return SendResult("pending", detail, min(wait, _LONGEST_WAIT_SECONDS))


def credentials(receiver: ReceiverSettings) -> tuple[httpx.URL, str]:
    """The receiver's address and secret. No error quotes either."""
    place = f"The receiver '{receiver.name}'"
    secret = os.environ.get(receiver.variable, "").strip()
    if not secret:
        raise InputError(
            f"{place} needs the environment variable {receiver.variable}, which is not set."
        )
    if receiver.kind == "webhook" and len(_signing_key(secret)) < _SHORTEST_KEY_BYTES:
        raise InputError(
            f"{place} needs {_SHORTEST_KEY_BYTES} or more random bytes in base64 in "
            f"{receiver.variable}. Make them with: echo whsec_$(openssl rand -base64 32)"
        )
    if url := web_address(_address(receiver, secret)):
        return url, secret
    source = receiver.variable if receiver.kind == "slack" else "url"
    raise InputError(f"{place} needs an address like https://host/path in {source}.")


def web_address(text: str) -> httpx.URL | None:
    try:
        url = httpx.URL(text)
        usable = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        return None
    return url if usable else None


def secrets_of(receiver: ReceiverSettings) -> set[str]:
    """Its secret, and the parts of its address that may be one."""
    secret = os.environ.get(receiver.variable, "").strip()
    parts = [secret.removeprefix("whsec_")]
    if url := web_address(_address(receiver, secret)):
        parts += [url.password, url.path, url.path.rpartition("/")[2]]
        parts += [value for _, value in parse_qsl(url.query.decode())]
    return {secret, *possible_secrets(parts)}


def _address(receiver: ReceiverSettings, secret: str) -> str:
    return secret if receiver.kind == "slack" else receiver.url or _PAGERDUTY


def _signing_key(secret: str) -> bytes:
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        return b""


def _signed(id: str, body: bytes, key: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    signature = base64.b64encode(hmac.digest(key, f"{id}.{now}.".encode() + body, "sha256"))
    return {
        "webhook-id": id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{signature.decode()}",
    }


@contextmanager
def _without_logging(url: httpx.URL) -> Iterator[None]:
    """httpx logs each address, which may be a secret, and a user's code may have turned that on."""

    def is_another(record: logging.LogRecord) -> bool:
        return url not in (record.args or ())

    logger = logging.getLogger("httpx")
    logger.addFilter(is_another)
    try:
        yield
    finally:
        logger.removeFilter(is_another)
