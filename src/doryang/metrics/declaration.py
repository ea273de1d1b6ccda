"""How a metric is declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from doryang.records.cases import Case
from doryang.records.runs import MetricInfo
from doryang.records.scores import Score


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    description: str
    needs: tuple[str, ...] = ()
    """Case fields without which the metric is `not_applicable`."""
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    version: int | str = 1
    """Raised whenever the same inputs could give another value."""

    @property
    def info(self) -> MetricInfo:
        judged = isinstance(self, JudgedMetric)
        return MetricInfo(self.name, self.description, self.higher_is_better, self.bounds, judged)


@dataclass(frozen=True, kw_only=True)
class ComputedMetric(Metric):
    """A metric that is arithmetic on the case's own fields."""

    compute: Callable[[Sequence[Case]], list[Score]]
    """Scores a batch of cases, all of which have the fields in `needs`."""
    scores_failures: bool = False
    """Whether cases on which the application failed are scored too."""


@dataclass(frozen=True, kw_only=True)
class JudgedMetric(Metric):
    """A metric that is arithmetic on one of a judge's verdicts."""

    aspect: str
    from_verdict: Callable[[Any], Score]
