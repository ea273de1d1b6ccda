"""Storing what comes in: many requests in one transaction."""

import time
from collections import OrderedDict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from doryang.ingest import store as intake
from doryang.ingest.deciding import Changes, Decisions, Incoming
from doryang.ingest.keys import remember_key
from doryang.ingest.masking import LONGEST_USER, Mask
from doryang.ingest.rates import Rates
from doryang.ingest.topics import SetTopics
from doryang.ingest.traces.parts import TraceParts, merge
from doryang.project import Project
from doryang.runs import open_redactor
from doryang.samples import HOUR, Exchange, add_samples, replace_samples

Delivery = Sequence[tuple[str, Exchange | TraceParts]]
"""What one request holds, by the id of the event or trace."""

_REMEMBERED_SECONDS = 15 * 60
"""For how long a trace takes late spans, and the resend of one that was not kept is known."""
_TRAFFIC_SECONDS = 7 * 24 * HOUR
_RATES_SECONDS = 60
_LOCK_WAIT_SECONDS = 4
_RECENT_USERS = 10_000
_AT_ONCE = 1000


class Receiver:
    """For one thread."""

    def __init__(self, project: Project) -> None:
        self._settings = project.settings.production
        self._database = project.open_database(create=True)
        self._redactor = open_redactor(project)
        remember_key(project)
        self._topics = SetTopics(project)
        self._rates, self._rates_read = self._read_rates(), time.monotonic()
        self._users: OrderedDict[str, str] = OrderedDict()

    def store(self, deliveries: Iterable[Delivery]) -> None:
        """Once this returns, all is on disk."""
        group: dict[str, Incoming] = {}
        for delivery in deliveries:
            for own_id, content in delivery:
                if isinstance(content, Exchange):
                    mask = Mask(self._redactor, content.user, content.aliases)
                    case = replace(content.case, id=mask.event_id(own_id))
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

    def settle(self, trace_ids: Sequence[str]) -> None:
        self._commit(
            [
                Incoming(id, TraceParts(), Mask(self._redactor, None), overdue=True)
                for id in trace_ids
            ]
        )

    def _user_of(self, trace_id: str, parts: TraceParts) -> str | None:
        """Remembered, since a later span may quote the id without saying that it is the user's."""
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
        # The slow work is done before the store is locked, and again only if it has changed.
        with self._database.transaction() as connection:
            known = intake.find_arrivals(connection, ids)
        changes, rates = self._changes(group, known, now)
        with self._database.intake(_LOCK_WAIT_SECONDS) as connection:
            if (current := intake.find_arrivals(connection, ids)) != known:
                changes, rates = self._changes(group, current, now)
            intake.save_arrivals(connection, changes.arrivals)
            add_samples(connection, changes.cases)
            add_samples(connection, changes.traces, traces=True)
            replace_samples(connection, changes.replaced)
            intake.count_traffic(connection, changes.counts, now)
        self._rates = rates

    def _changes(
        self, group: list[Incoming], known: dict[str, intake.Arrival], now: float
    ) -> tuple[Changes, Rates]:
        """The rates are a copy, as what is not committed must not count."""
        rates = self._rates.copy()
        return Decisions(self._settings.segments, rates, self._topics, now).on(group, known), rates

    def _read_rates(self) -> Rates:
        sizes = intake.segment_sizes(self._database, time.time() - _TRAFFIC_SECONDS)
        return Rates(self._settings.sample, self._settings.max_segments, sizes)


def settle_pending(project: Project) -> int:
    """Decide the traces whose root never came, and forget old arrivals. How many were decided."""
    wait, now = project.settings.production.trace_wait, time.time()
    settled, receiver = 0, None
    while overdue := intake.waiting_ids(project.database, now - wait, _AT_ONCE):
        receiver = receiver or Receiver(project)
        receiver.settle(overdue)
        settled += len(overdue)
    expired = _AT_ONCE
    while expired == _AT_ONCE:
        with project.database.exclusive("intake") as connection:
            expired = intake.expire_arrivals(connection, now - wait - _REMEMBERED_SECONDS, _AT_ONCE)
    return settled
