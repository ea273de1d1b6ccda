"""The one thread that reads, redacts and stores requests.

Further threads would only take turns at the interpreter, and SQLite would wait for its turn at
every row.
"""

import logging
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import SimpleQueue

from doryang.files import MB
from doryang.ingest.receiving import Delivery, Receiver
from doryang.ingest.sizes import check_sizes
from doryang.project import Project
from doryang.records.errors import DoryangError, InputError, StoreError

_GROUP_BYTES = 4 * MB
_log = logging.getLogger(__name__)


class NotStored(DoryangError):
    """The request is sound, and is to be sent again."""


@dataclass(frozen=True)
class _Request:
    body: bytes
    read: Callable[[bytes], Delivery]
    stored: Future[int] = field(default_factory=Future)


class Writer:
    """Requests that come while a transaction is under way share the next one."""

    def __init__(self, project: Project) -> None:
        self._waiting: SimpleQueue[_Request] = SimpleQueue()
        self._thread = ThreadPoolExecutor(1, "intake")
        self._receiver = self._thread.submit(Receiver, project).result()
        self._trouble: str | None = None

    def submit(self, body: bytes, read: Callable[[bytes], Delivery]) -> Future[int]:
        """The number of cases or traces once they are durable, or `InputError` or `NotStored`."""
        request = _Request(body, read)
        self._waiting.put(request)
        self._thread.submit(self._write_group)
        return request.stored

    def close(self) -> None:
        self._thread.shutdown()

    def _write_group(self) -> None:
        group: list[tuple[Future[int], Delivery]] = []
        size = 0
        while size < _GROUP_BYTES and not self._waiting.empty():
            request = self._waiting.get()
            size += len(request.body)
            if not request.stored.set_running_or_notify_cancel():
                continue
            try:
                delivery = request.read(request.body)
                check_sizes(delivery, request.body)
                group.append((request.stored, delivery))
            except InputError as error:
                request.stored.set_exception(InputError(str(error)))
            except Exception as error:
                request.stored.set_exception(self._not_stored(error))
        if group:
            self._store(group)

    def _store(self, group: list[tuple[Future[int], Delivery]]) -> None:
        try:
            self._receiver.store(delivery for _, delivery in group)
        except Exception as error:
            for stored, delivery in group:
                if len(group) == 1 or isinstance(error, StoreError):
                    stored.set_exception(self._not_stored(error))
                else:
                    # One request that cannot be stored must not hold up the others.
                    self._store([(stored, delivery)])
            return
        self._trouble = None
        for stored, delivery in group:
            stored.set_result(len(delivery))

    def _not_stored(self, error: Exception) -> NotStored:
        trouble = str(error)
        if not isinstance(error, DoryangError):
            # Such an error's message may quote text that is not redacted yet.
            places = "".join(traceback.format_tb(error.__traceback__))
            trouble = f"{type(error).__name__} at\n{places}"
        if trouble != self._trouble:
            _log.error("Traffic is refused, to be sent again. %s", trouble)
        self._trouble = trouble
        return NotStored(
            "This cannot be stored now. Send it again; the server's log has the cause."
        )
