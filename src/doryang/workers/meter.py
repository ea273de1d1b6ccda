"""A meter that shares its budget with those of other workers."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from doryang.providers import Account, Meter, Tokens
from doryang.store import Database
from doryang.workers import store
from doryang.workers.store import ScoringJob

_CALLS_AHEAD = 8
_WAIT_SECONDS = 0.2


class SharedMeter(Meter):
    """Draws money from the job's budget before calls, and gives back the rest after each task.

    So all workers together cannot overspend. What a killed worker had drawn counts as spent.
    """

    def __init__(self, database: Database, job: ScoringJob, worker: str) -> None:
        super().__init__(None)
        self._database = database
        self._job = job
        self._worker = worker
        self._id = secrets.token_hex(8)
        self._drawn_at: float | None = None
        """Money goes back to the day that it was drawn from."""
        self._judged, self._cost = 0, 0.0

    def count_judged(self, judged: int, cost: float) -> None:
        self._judged, self._cost = judged, cost

    def settle(self) -> None:
        """Record what was spent. From now on, every call is held to the budget."""
        self.budget = None if self._job.budget is None else self.spent
        with self._database.transaction() as connection:
            entry = self._entry(self.spent)
            store.write_entry(connection, self._job, entry, self._drawn_at or time.time())
        self._drawn_at = None

    @asynccontextmanager
    async def reserve(self, account: Account, most: Tokens) -> AsyncIterator[None]:
        while not (self.stopped or self._covers(dollars := account.worst_case(most))):
            others_hold_some = self._draw(dollars)
            if self._covers(dollars):
                break
            if self._reservations:
                await next(iter(self._reservations)).wait()
            elif others_hold_some:
                await asyncio.sleep(_WAIT_SECONDS)
            else:
                break
        async with super().reserve(account, most):
            yield

    def _covers(self, dollars: float) -> bool:
        reserved = sum(self._reservations.values())
        return self.budget is None or dollars + reserved <= self.budget - self.spent

    def _draw(self, dollars: float) -> bool:
        """Draw enough for a few calls. Returns whether other workers may yet give money back."""
        self._drawn_at = self._drawn_at or time.time()
        committed = self.spent + sum(self._reservations.values())
        with self._database.transaction() as connection:
            most = store.meter_limit(connection, self._job, self._id, self._drawn_at)
            total = min(most, committed + _CALLS_AHEAD * dollars)
            if total < committed + dollars:
                total = committed  # What is too little for a call here may complete another's.
            store.write_entry(connection, self._job, self._entry(total), self._drawn_at)
            worth_waiting = store.others_may_return_money(connection, self._job, self._worker)
        self.budget = total
        return worth_waiting

    def _entry(self, dollars: float) -> store.LedgerEntry:
        return store.LedgerEntry(
            meter=self._id,
            worker=self._worker,
            dollars=dollars,
            advanced=dollars > self.spent,
            judged=self._judged,
            cost=self._cost,
            usage=self.usage(),
        )

    def _budget_message(self) -> str:
        return (
            f"The budget of ${self._job.budget:g} does not cover another call. "
            "Raise it and run again to score the rest."
        )
