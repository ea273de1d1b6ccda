"""The recorder's queue and the thread that empties it."""

import atexit
import logging
import os
import sys
import threading
import time
import weakref
from collections import deque
from functools import cache
from typing import Any, Self

from doryang.recorder.events import encode_event
from doryang.recorder.posting import UNREACHABLE, post_cases

DEFAULT_URL = "http://127.0.0.1:4318"

_MAX_QUEUE_BYTES = 32 * 2**20
_BATCH_BYTES = 512 * 2**10
_GATHERING = 0.1
_IDLE = 5.0
_EXIT_WAIT = 2.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10.0
_WARNING_INTERVAL = 60.0

_PASSING = (UNREACHABLE, 408, 429, 502, 503, 504)
_OF_THE_CONTENT = (400, 413, 422, 500)
_TRIES_AFTER_500 = 3

_log = logging.getLogger("doryang.recorder")


class Recorder:
    """Posts to `url` or $DORYANG_URL, with `token` or $DORYANG_TOKEN, from a thread of its own.

    Nothing here raises or waits for the network, but `flush` and `close`, which wait for a
    bounded time. `sent` and `dropped` count records, and the log `doryang.recorder` says why.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._url = str(url or os.environ.get("DORYANG_URL") or DEFAULT_URL).strip()
        self._token = str(token or os.environ.get("DORYANG_TOKEN", "")).strip()
        self._closed = False
        self._start_afresh()
        _watch_process()
        _recorders.add(self)

    def _start_afresh(self) -> None:
        """Also in a forked child: the queue is the parent's to send, and its lock may be held."""
        self.sent = self.dropped = 0
        self._events: deque[bytes] = deque()
        self._bytes = self._queued = self._settled = 0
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
        """Queue one exchange. Chunks are texts, mappings, or LangChain or LlamaIndex objects."""
        fields = {"question": question, "answer": answer, "contexts": contexts}
        try:
            self._add(encode_event(fields | {"user": user, "segment": segment}, metadata))
        except Exception as error:
            # Its message may quote the user's text, which is not redacted yet.
            self._drop(1, f"a record could not be queued ({type(error).__name__})")

    def flush(self, timeout: float = 10.0) -> bool:
        """Wait until all that was recorded so far is sent or dropped. False if time ran out."""
        with self._changed:
            target = self._queued
            self._hurry.set()
            return self._changed.wait_for(lambda: self._settled >= target, timeout)

    def close(self, timeout: float = 10.0) -> None:
        """Flush, and drop what is left or is recorded later."""
        self.flush(timeout)
        with self._changed:
            self._closed = True
            left = self._queued - self._settled
            self._settled = self._queued
            self._events.clear()
            self._changed.notify_all()
        if left:
            self._drop(left, "the recorder was closed before the server took them")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add(self, event: bytes) -> None:
        with self._changed:
            if not self._closed and self._bytes + len(event) <= _MAX_QUEUE_BYTES:
                if not self._sending:
                    self._start_sending()
                self._events.append(event)
                self._bytes += len(event)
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
            if not self._changed.wait_for(lambda: self._events or self._closed, _IDLE):
                self._sending = False
                return []
        if self._bytes < _BATCH_BYTES:
            self._hurry.wait(_GATHERING)
        with self._changed:
            self._hurry.clear()
            batch, size = [], 0
            while self._events and size < _BATCH_BYTES:
                batch.append(self._events.popleft())
                size += len(batch[-1])
            return batch

    def _send(self, batch: list[bytes], tries: int = _TRIES_AFTER_500) -> None:
        pause = _FIRST_PAUSE
        while not self._closed:
            reply = post_cases(self._url, self._token, batch)
            tries -= reply.status == 500
            if reply.status in _PASSING or (reply.status == 500 and tries > 0):
                self._warn("waiting", f"The server takes no records for now: {reply.message}")
                with self._changed:
                    self._changed.wait_for(lambda: self._closed, max(pause, reply.retry_after))
                pause = min(2 * pause, _LONGEST_PAUSE)
            elif reply.status in _OF_THE_CONTENT and len(batch) > 1:
                half = len(batch) // 2
                self._send(batch[:half], 1)
                self._send(batch[half:], 1)
                return
            else:
                self._settle(batch, None if 200 <= reply.status < 300 else reply.message)
                return

    def _settle(self, batch: list[bytes], refusal: str | None) -> None:
        if refusal and not self._closed:
            self._drop(len(batch), f"they were refused: {refusal}")
        with self._changed:
            if not self._closed:
                self.sent += 0 if refusal else len(batch)
                self._bytes -= sum(map(len, batch))
                self._settled += len(batch)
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


_recorders: weakref.WeakSet[Recorder] = weakref.WeakSet()


@cache
def _watch_process() -> None:
    atexit.register(_close_all)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_start_all_afresh)


@cache
def _watch_worker(_pid: int) -> None:
    """A worker of `multiprocessing` ends without running `atexit`."""
    if (util := sys.modules.get("multiprocessing.util")) and util.process.parent_process():
        util.Finalize(None, _close_all, exitpriority=0)


def _close_all() -> None:
    deadline = time.monotonic() + _EXIT_WAIT
    for recorder in list(_recorders):
        recorder.close(max(deadline - time.monotonic(), 0))


def _start_all_afresh() -> None:
    for recorder in _recorders:
        recorder._start_afresh()
