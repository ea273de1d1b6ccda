"""What a dry run finds."""

from collections.abc import Iterable
from typing import Self

from doryang.records.runs import Usage


class CostEstimate(tuple[Usage, ...]):
    """What each model would spend, with the budget that a real run would have."""

    budget: float | None

    def __new__(cls, usage: Iterable[Usage], budget: float | None = None) -> Self:
        estimate = super().__new__(cls, usage)
        estimate.budget = budget
        return estimate

    @property
    def exceeds_budget(self) -> bool:
        return self.budget is not None and sum(each.dollars or 0 for each in self) > self.budget
