"""The recorder: its queue, and the thread that posts it in batches."""

import atexit
import logging
import os
import sys
import threading
import time
import weakref
from collections import deque
from contextlib import closing
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection, InvalidURL
from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from doryang.recorder.encoding import encode_case
from doryang.records.http import retry_after_seconds

DEFAULT_URL = "http://127.0.0.1:4318"

_MAX_QUEUE_BYTES = 32 * 2**20
_BATCH_BYTES = 512 * 2**10

# In seconds.
_BATCH_WAIT = 0.1
_IDLE_WAIT = 5.0
_EXIT_WAIT = 2.0
_REQUEST_TIMEOUT = 30.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10.0
_LONGEST_RETRY_AFTER = 300.0
_WARNING_INTERVAL = 60.0

# Stand-ins for a status where there is no reply.
_UNREACHABLE = 0
_MISCONFIGURED = -1
_TRANSIENT = (_UNREACHABLE, 408, 429, 502, 503, 504)
_CAUSED_BY_A_RECORD = (400, 413, 422, 500)
"""On these statuses a batch is halved until the refused record is found."""
_TRIES_AFTER_500 = 3

_log = logging.getLogger("doryang.recorder")


class Recorder:
    """Posts exchanges to a server's `/api/cases`, from a thread of its own.

    `url` defaults to $DORYANG_URL or http://127.0.0.1:4318, and `token` to $DORYANG_TOKEN.
    Nothing here raises. Only `flush`, `close` and the end of a `with` block wait for the network,
    for up to 10 seconds by default. When the program ends, it waits up to 2 seconds.

    While the server is down or busy, batches are retried with the same ids. Once 32 MB wait, new
    records are dropped. A record that the server refuses is dropped alone. `sent` and `dropped`
    count the records, and the logger `doryang.recorder` gives the causes.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._url = str(url or os.environ.get("DORYANG_URL") or DEFAULT_URL).strip()
        self._token = str(token or os.environ.get("DORYANG_TOKEN", "")).strip()
        self._closed = False
        self._reset()
        _watch_process()
        _recorders.add(self)

    def _reset(self) -> None:
        """Also called in a forked child: the parent sends its own queue, and may hold the lock."""
        self.sent = self.dropped = 0
        self._records: deque[bytes] = deque()
        self._bytes = self._queued = self._finished = 0
        self._changed = threading.Condition()
        self._hurry = threading.Event()
        self._sending = False
        self._warned: dict[str, float] = {}

    def record(
        self,
        question: Any = None,
        answer: Any = None,
        contexts: Any = None,
        *,
        user: Any = None,
        segment: Any = None,
        **metadata: Any,
    ) -> None:
        """Queue one exchange. Record a stream's text once it has ended.

        Chunks are texts, mappings, or LangChain or LlamaIndex objects. The keywords `id`, `time`,
        `history`, `conversation`, `error`, `latency`, `cost`, `version`, `reference`,
        `retrieved_ids`, `cited_ids`, `tool_calls` and `route` fill those fields. Others are
        metadata.
        """
        fields = {"question": question, "answer": answer, "contexts": contexts}
        try:
            self._add(encode_case(fields | {"user": user, "segment": segment}, metadata))
        except Exception as error:
            # Its message may quote the user's text, which is not redacted yet.
            self._drop(1, f"a record could not be queued ({type(error).__name__})")

    def flush(self, timeout: float = 10.0) -> bool:
        """Wait until all that was recorded so far is sent or dropped. False if time ran out."""
        with self._changed:
            target = self._queued
            self._hurry.set()
            return self._changed.wait_for(lambda: self._finished >= target, timeout)

    def close(self, timeout: float = 10.0) -> None:
        """Flush, and drop what is left or is recorded later."""
        self.flush(timeout)
        with self._changed:
            self._closed = True
            left = self._queued - self._finished
            self._finished = self._queued
            self._records.clear()
            self._changed.notify_all()
        if left:
            self._drop(left, "the recorder was closed before the server took them")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add(self, record: bytes) -> None:
        with self._changed:
            if not self._closed and self._bytes + len(record) <= _MAX_QUEUE_BYTES:
                if not self._sending:
                    self._start_sending()
                self._records.append(record)
                self._bytes += len(record)
                self._queued += 1
                self._changed.notify_all()
                return
        self._drop(1, "the recorder is closed" if self._closed else "the queue is full")

    def _start_sending(self) -> None:
        threading.Thread(target=self._send_all, name="doryang-recorder", daemon=True).start()
        self._sending = True
        _watch_worker(os.getpid())

    def _send_all(self) -> None:
        """Ends when idle, so that a recorder that is no longer used can be collected."""
        while batch := self._next_batch():
            self._send(batch)

    def _next_batch(self) -> list[bytes]:
        with self._changed:
            if not self._changed.wait_for(lambda: self._records or self._closed, _IDLE_WAIT):
                self._sending = False
                return []
        if self._bytes < _BATCH_BYTES:
            self._hurry.wait(_BATCH_WAIT)
        with self._changed:
            self._hurry.clear()
            batch, size = [], 0
            while self._records and size < _BATCH_BYTES:
                batch.append(self._records.popleft())
                size += len(batch[-1])
            return batch

    def _send(self, batch: list[bytes], tries: int = _TRIES_AFTER_500) -> None:
        pause = _FIRST_PAUSE
        while not self._closed:
            reply = _post_cases(self._url, self._token, batch)
            tries -= reply.status == 500
            if reply.status in _TRANSIENT or (reply.status == 500 and tries > 0):
                self._warn("waiting", f"The server takes no records for now: {reply.message}")
                with self._changed:
                    self._changed.wait_for(lambda: self._closed, max(pause, reply.retry_after))
                pause = min(2 * pause, _LONGEST_PAUSE)
            elif reply.status in _CAUSED_BY_A_RECORD and len(batch) > 1:
                half = len(batch) // 2
                self._send(batch[:half], 1)
                self._send(batch[half:], 1)
                return
            else:
                self._finish(batch, None if 200 <= reply.status < 300 else reply.message)
                return

    def _finish(self, batch: list[bytes], refusal: str | None) -> None:
        if refusal and not self._closed:
            self._drop(len(batch), f"they were refused: {refusal}")
        with self._changed:
            if not self._closed:
                self.sent += 0 if refusal else len(batch)
                self._bytes -= sum(map(len, batch))
                self._finished += len(batch)
                self._changed.notify_all()

    def _drop(self, count: int, cause: str) -> None:
        with self._changed:
            self.dropped += count
        self._warn(cause[:20], f"Dropped {count} of the records, as {cause}")

    def _warn(self, subject: str, message: str) -> None:
        now = time.monotonic()
        if now >= self._warned.get(subject, now):
            self._warned[subject] = now + _WARNING_INTERVAL
            _log.warning("%s", message)


class _PostResult(NamedTuple):
    status: int
    message: str
    retry_after: float = 0.0


def _post_cases(url: str, token: str, records: list[bytes]) -> _PostResult:
    """Send one batch, once. It uses no proxy and follows no redirect, which would see the token."""
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
    try:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise InvalidURL
        kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
        port = address.port or kind.default_port
        with closing(kind(address.hostname, port, timeout=_REQUEST_TIMEOUT)) as connection:
            body = b"[" + b",".join(records) + b"]"
            connection.request("POST", f"{address.path.rstrip('/')}/api/cases", body, headers)
            reply = connection.getresponse()
            message = f"{reply.status} {reply.read(500).decode(errors='replace')}"
            wait = retry_after_seconds(reply.getheader("Retry-After", "")) or 0.0
            return _PostResult(reply.status, message, min(wait, _LONGEST_RETRY_AFTER))
    except OSError as error:
        return _PostResult(_UNREACHABLE, str(error))
    except (InvalidURL, ValueError):
        # The error's own text may quote the token.
        return _PostResult(
            _MISCONFIGURED, "the URL must be like http://host:4318, and the token one word"
        )
    except HTTPException as error:
        return _PostResult(_UNREACHABLE, type(error).__name__)


_recorders: weakref.WeakSet[Recorder] = weakref.WeakSet()


@cache
def _watch_process() -> None:
    atexit.register(_close_all)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_reset_all)


@cache
def _watch_worker(_pid: int) -> None:
    """A worker of `multiprocessing` ends without running `atexit`."""
    if (util := sys.modules.get("multiprocessing.util")) and util.process.parent_process():
        util.Finalize(None, _close_all, exitpriority=0)


def _close_all() -> None:
    deadline = time.monotonic() + _EXIT_WAIT
    for recorder in list(_recorders):
        recorder.close(max(deadline - time.monotonic(), 0))


def _reset_all() -> None:
    for recorder in _recorders:
        recorder._reset()
