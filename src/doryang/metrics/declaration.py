"""How a metric is declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from doryang.records.cases import Case
from doryang.records.runs import MetricInfo
from doryang.records.scores import Score, scored
from doryang.records.verdicts import ABSTENTION, ANSWER_SUPPORT, NO_CONTEXT, READ_CHUNKS

_NO_CONTEXT = scored(0.0, NO_CONTEXT.reason)
NO_CHUNK_NAMED = Score("judge_failed", None, "the judge named no chunk for a supported claim")


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    description: str
    needs: tuple[str, ...] = ()
    """Case fields without which the metric is `not_applicable`."""
    rules_out: Callable[[Case], str | None] | None = None
    """Gives the reason where the metric is `not_applicable` to a case that has those fields."""
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    percentile: float | None = None
    """From 0 to 100, where the cases are summarised by it instead of their mean."""
    unit: str | None = None
    version: int | str = 1
    """Raised whenever the same inputs could give another value."""

    @property
    def info(self) -> MetricInfo:
        judged = isinstance(self, JudgedMetric)
        return MetricInfo(
            self.name,
            self.description,
            self.higher_is_better,
            self.bounds,
            judged,
            percentile=self.percentile,
            unit=self.unit,
        )


@dataclass(frozen=True, kw_only=True)
class ComputedMetric(Metric):
    """A metric that is arithmetic on the case's own fields."""

    compute: Callable[[Sequence[Case]], list[Score]]
    """Scores a batch of cases, all of which have the fields in `needs`."""
    scores_failures: bool = False
    """Whether cases on which the application failed are scored too."""


def case_by_case(score: Callable[[Case], Score]) -> Callable[[Sequence[Case]], list[Score]]:
    """A `compute` for a metric that gains nothing from a batch."""
    return lambda cases: list(map(score, cases))


@dataclass(frozen=True, kw_only=True)
class JudgedMetric(Metric):
    """A metric that is arithmetic on one judge's verdicts."""

    aspects: tuple[str, ...]
    """What the judge is asked. The first best explains the score."""
    from_verdicts: Callable[..., Score]
    """Takes the case, then a verdict for each aspect. Where one is missing, so is the score."""
    optional: tuple[str, ...] = ()
    """Aspects that `from_verdicts` takes as `Unjudged` where they do not apply."""
    without_context: Score | None = _NO_CONTEXT
    """The score where an aspect reads chunks and there are none. `None` leaves it to the rest."""

    @property
    def reads_chunks(self) -> bool:
        return not READ_CHUNKS.isdisjoint(self.aspects)

    @property
    def spares_refusals(self) -> bool:
        """Whether an answer that declines escapes `without_context`, as it invents nothing."""
        settled = self.without_context
        return ANSWER_SUPPORT in self.aspects and bool(settled and settled.status == "scored")

    @property
    def aspects_without_context(self) -> list[str]:
        """What the judge is still asked where nothing was retrieved."""
        if self.without_context is None or not self.reads_chunks:
            return [aspect for aspect in self.aspects if aspect not in READ_CHUNKS]
        return [ABSTENTION] if self.spares_refusals else []
