"""Storing requests durably, many in one transaction.

One thread, the `Writer`, reads, redacts and stores them all. More threads would only compete for
the interpreter's lock, and SQLite would wait for it at every row. The `Receiver` does the storing,
and can be used without a server.
"""

import logging
import time
import traceback
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import SimpleQueue

import msgspec
from msgspec.structs import replace

from doryang.files import MB
from doryang.ingest import store
from doryang.ingest.masking import LONGEST_USER, Mask, check_redaction_key
from doryang.ingest.sampling import CaseTopics, Incoming, Rates, Sampler, StoreChanges
from doryang.ingest.store import Arrival
from doryang.ingest.traces.parts import TraceParts, merge
from doryang.project import Project
from doryang.records.errors import DoryangError, InputError, StoreError
from doryang.runs import open_redactor
from doryang.samples import HOUR, Exchange, add_samples, replace_samples

RequestItems = Sequence[tuple[str, Exchange | TraceParts]]
"""The cases or traces of one request, each with its id."""

_MAX_CASE_BYTES = 8 * MB
"""One thread redacts all traffic, so one huge case must not hold it up."""
_GROUP_BYTES = 4 * MB
"""Requests stop joining a transaction once they are this large together."""
_LOCK_WAIT_SECONDS = 4
"""On a busy store, answer 503 before the client's own time limit ends."""
_REMEMBERED_SECONDS = 15 * 60
"""How long a trace takes late spans, and a resend of something not kept is recognised.

A later resend is counted as traffic again, unless it is a sample.
"""
_TRAFFIC_SECONDS = 7 * 24 * HOUR
"""The rates rest on the traffic of this period. A segment unseen for longer loses its place."""
_RATES_SECONDS = 60
"""How often a server reads the others' traffic. Until then `max_segments` may be exceeded."""
_RECENT_USERS = 10_000
_ROWS_AT_ONCE = 1000

_log = logging.getLogger(__name__)


class NotStored(DoryangError):
    """The request is valid but could not be stored. The client should send it again."""


@dataclass(frozen=True)
class _WaitingRequest:
    body: bytes
    read: Callable[[bytes], RequestItems]
    stored: Future[int] = field(default_factory=Future)


class Writer:
    """Requests that arrive during a transaction share the next one."""

    def __init__(self, project: Project) -> None:
        self._waiting: SimpleQueue[_WaitingRequest] = SimpleQueue()
        self._thread = ThreadPoolExecutor(1, "intake")
        self._receiver = self._thread.submit(Receiver, project).result()
        self._last_logged: str | None = None

    def submit(self, body: bytes, read: Callable[[bytes], RequestItems]) -> Future[int]:
        """The future gives the number of items once on disk, or `InputError` or `NotStored`."""
        request = _WaitingRequest(body, read)
        self._waiting.put(request)
        self._thread.submit(self._write_group)
        return request.stored

    def close(self) -> None:
        self._thread.shutdown()

    def _write_group(self) -> None:
        group: list[tuple[Future[int], RequestItems]] = []
        size = 0
        while size < _GROUP_BYTES and not self._waiting.empty():
            request = self._waiting.get()
            size += len(request.body)
            if not request.stored.set_running_or_notify_cancel():
                continue
            try:
                items = request.read(request.body)
                _check_sizes(items, request.body)
                group.append((request.stored, items))
            except InputError as error:
                request.stored.set_exception(InputError(str(error)))
            except Exception as error:
                request.stored.set_exception(self._not_stored(error))
        if group:
            self._store(group)

    def _store(self, group: list[tuple[Future[int], RequestItems]]) -> None:
        try:
            self._receiver.store(items for _, items in group)
        except Exception as error:
            for stored, items in group:
                if len(group) == 1 or isinstance(error, StoreError):
                    stored.set_exception(self._not_stored(error))
                else:
                    # One request that cannot be stored must not hold up the others.
                    self._store([(stored, items)])
            return
        self._last_logged = None
        for stored, items in group:
            stored.set_result(len(items))

    def _not_stored(self, error: Exception) -> NotStored:
        cause = str(error)
        if not isinstance(error, DoryangError):
            # Such an error's message may quote text that is not redacted yet.
            places = "".join(traceback.format_tb(error.__traceback__))
            cause = f"{type(error).__name__} at\n{places}"
        if cause != self._last_logged:
            _log.error("Traffic is refused, to be sent again. %s", cause)
        self._last_logged = cause
        return NotStored(
            "This cannot be stored now. Send it again; the server's log has the cause."
        )


class Receiver:
    """Samples, redacts and stores cases and traces. Use it from one thread only."""

    def __init__(self, project: Project) -> None:
        self._settings = project.settings.production
        self._database = project.open_database(create=True)
        self._redactor = open_redactor(project)
        check_redaction_key(project)
        self._topics = CaseTopics(project)
        self._rates, self._rates_read = self._read_rates(), time.monotonic()
        self._users: OrderedDict[str, str] = OrderedDict()

    def store(self, requests: Iterable[RequestItems]) -> None:
        """Store them in one transaction. Once this returns, they survive a power cut."""
        group: dict[str, Incoming] = {}
        for items in requests:
            for own_id, content in items:
                if isinstance(content, Exchange):
                    mask = Mask(self._redactor, content.user, content.aliases)
                    case = replace(content.case, id=mask.event_id(own_id))
                    # The first case with an id wins, also over spans with that id.
                    if case.id not in group or isinstance(group[case.id].content, TraceParts):
                        group[case.id] = Incoming(case.id, replace(content, case=case), mask)
                    continue
                if same := group.get(own_id):
                    if isinstance(same.content, Exchange):
                        continue
                    content = merge(same.content, content)
                mask = Mask(self._redactor, self._user_of(own_id, content))
                group[own_id] = Incoming(own_id, content, mask)
        if group:
            self._commit(list(group.values()))

    def decide_overdue(self, trace_ids: Sequence[str]) -> None:
        """Take these traces as they are, without waiting for more spans."""
        self._commit(
            [
                Incoming(id, TraceParts(), Mask(self._redactor, None), overdue=True)
                for id in trace_ids
            ]
        )

    def _user_of(self, trace_id: str, parts: TraceParts) -> str | None:
        """The trace's user. It is remembered, as a later span may quote the id unmarked."""
        if not parts.user:
            return self._users.get(trace_id)
        self._users[trace_id] = parts.user.value[:LONGEST_USER]
        if len(self._users) > _RECENT_USERS:
            self._users.popitem(last=False)
        return parts.user.value

    def _commit(self, group: list[Incoming]) -> None:
        ids, now = [each.id for each in group], time.time()
        if time.monotonic() - self._rates_read > _RATES_SECONDS:
            self._rates, self._rates_read = self._read_rates(), time.monotonic()
        # Redaction is slow, so it is done before the store is locked. It is repeated under the lock
        # only if another server has meanwhile received some of the same ids.
        with self._database.transaction() as connection:
            known = store.find_arrivals(connection, ids)
        changes, rates = self._changes(group, known, now)
        with self._database.intake(_LOCK_WAIT_SECONDS) as connection:
            if (current := store.find_arrivals(connection, ids)) != known:
                changes, rates = self._changes(group, current, now)
            store.save_arrivals(connection, changes.arrivals)
            add_samples(connection, changes.cases)
            add_samples(connection, changes.traces, traces=True)
            replace_samples(connection, changes.replaced)
            store.count_traffic(connection, changes.counts, now)
        self._rates = rates

    def _changes(
        self, group: list[Incoming], known: dict[str, Arrival], now: float
    ) -> tuple[StoreChanges, Rates]:
        """Also returns the new rates. They are a copy, as uncommitted traffic must not count."""
        rates = self._rates.copy()
        sampler = Sampler(self._settings.segments, rates, self._topics, now)
        return sampler.decide(group, known), rates

    def _read_rates(self) -> Rates:
        sizes = store.segment_sizes(self._database, time.time() - _TRAFFIC_SECONDS)
        return Rates(self._settings.sample, self._settings.max_segments, sizes)


def decide_overdue_traces(project: Project) -> int:
    """Decide the overdue traces, and return their number. Also expire old arrivals."""
    wait, now = project.settings.production.trace_wait, time.time()
    decided, receiver = 0, None
    while overdue := store.waiting_ids(project.database, now - wait, _ROWS_AT_ONCE):
        receiver = receiver or Receiver(project)
        receiver.decide_overdue(overdue)
        decided += len(overdue)
    expired = _ROWS_AT_ONCE
    while expired == _ROWS_AT_ONCE:
        with project.database.exclusive("intake") as connection:
            expired = store.expire_arrivals(
                connection, now - wait - _REMEMBERED_SECONDS, _ROWS_AT_ONCE
            )
    return decided


def _check_sizes(items: RequestItems, body: bytes) -> None:
    if len(body) <= _MAX_CASE_BYTES:
        return
    for position, (_, content) in enumerate(items, 1):
        if len(msgspec.json.encode(content)) > _MAX_CASE_BYTES:
            raise InputError(
                f"Case or trace {position} holds more than {_MAX_CASE_BYTES // MB} MB. "
                "Shorten its answer, chunks or metadata, and send the request again."
            )
