"""Share a day's budget among the samples, so that those it reaches stand for all of them."""

import random
from math import inf

from msgspec import Struct

from doryang.samples import DAY, Spending, add_spending, admit, due_keys, pass_over, read_spending
from doryang.store import Database

UNPRICED_SAMPLES = 1000
"""A day, where a model's price is unknown and `daily_samples` is not set."""
_AT_MIDNIGHT = 0.25
"""The share of a day's budget that is there from its start. The rest comes evenly."""
_PILOT = 4
_POOL = 10_000


class Budget(Struct, frozen=True):
    samples: int | None = None
    dollars: float | None = None
    """`None` where no judge has a price."""
    cost: float | None = None
    """Of one sample, once some have been scored."""
    unpaid: int = 0
    """Samples that are being scored, whose cost is not yet in what was spent."""

    def affordable(self, spent: Spending, now: float) -> float:
        released = _AT_MIDNIGHT + (1 - _AT_MIDNIGHT) * (now % DAY) / DAY
        count = inf if self.samples is None else round(self.samples * released) - spent.samples
        if self.dollars is not None:
            left = self.dollars * released - spent.dollars
            if self.cost is None:
                count = min(count, _PILOT if left > 0 and not self.unpaid else 0)
            elif self.cost:
                count = min(count, left // self.cost - self.unpaid)
        return max(count, 0)


def admit_due(database: Database, budget: Budget, now: float) -> None:
    """Admit the waiting samples, or as many as can be afforded, drawn by lot.

    Each keeps its chance in the draw, by which its scores are weighted.
    """
    with database.exclusive("samples") as connection:
        affordable = budget.affordable(read_spending(connection, now), now)
        waiting = due_keys(connection, now, admitted=False, limit=_POOL if affordable else 0)
        if not waiting:
            return
        drawn = random.sample(waiting, int(min(affordable, len(waiting))))
        # Until the cost is known, nothing says that the others cannot be afforded.
        piloting = budget.dollars is not None and budget.cost is None
        others = [] if piloting else list(set(waiting).difference(drawn))
        admit(connection, drawn, len(drawn) / (len(drawn) + len(others)))
        pass_over(connection, others)
        add_spending(connection, now, Spending(len(drawn), 0.0, len(others)))
