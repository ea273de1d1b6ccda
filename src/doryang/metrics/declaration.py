"""What a metric is, and the `@metric` decorator that declares one."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack, overload

from doryang.records.cases import Case
from doryang.records.errors import InputError, did_you_mean
from doryang.records.runs import MetricInfo
from doryang.records.scores import UNIT_RANGE, Score, as_score, scored
from doryang.records.verdicts import ABSTENTION, ANSWER_SUPPORT, ASPECTS, NO_CONTEXT, READ_CHUNKS

Function = Callable[..., Any]

_LARGEST_BOUND = 1e9
_ZERO_WITHOUT_CONTEXT = scored(0.0, NO_CONTEXT.reason)
NO_CHUNK_NAMED = Score("judge_failed", None, "the judge named no chunk for a supported claim")


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A metric's declaration. Calling it calls the function that it was declared on."""

    name: str
    description: str
    """One line, which results show."""
    definition: str = ""
    """The formula and the edge rules, for the reference."""
    reads: tuple[str, ...] = ()
    """Case fields without which the metric is `not_applicable`."""
    rules_out: Callable[[Case], str | None] | None = None
    """Gives the reason where the metric is `not_applicable` to a case that has those fields."""
    scores_failures: bool = False
    """Whether cases on which the application failed are scored too."""
    higher_is_better: bool = True
    bounds: tuple[float, float] = UNIT_RANGE
    percentile: float | None = None
    """From 0 to 100, where the cases are summarised by it instead of their mean."""
    unit: str | None = None
    version: int | str = 1
    """Changes whenever the same inputs could give another value."""
    function: Function | str | None = None
    """The function that it was declared on, or the `module:function` of a `[[rubrics]]` table."""
    defect: Function | str | None = None
    """The function that plants its defect, likewise."""

    @property
    def info(self) -> MetricInfo:
        """What a run stores about the metric."""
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

    @property
    def __wrapped__(self) -> Any:
        return self.function

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.__wrapped__(*arguments, **named)


@dataclass(frozen=True, kw_only=True)
class ComputedMetric(Metric):
    """A metric that is arithmetic on the case's own fields."""

    compute: Callable[[Sequence[Case]], list[Score]]
    """Scores a batch of cases, all of which have the fields in `reads`."""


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
    without_context: Score | None = _ZERO_WITHOUT_CONTEXT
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


class Arguments(TypedDict, total=False):
    """The arguments of `@metric`."""

    name: str
    reads: str | Sequence[str]
    lower_is_better: bool
    range: tuple[float, float]
    version: int | str
    defect: Function | None
    rules_out: Callable[[Case], str | None] | None
    scores_failures: bool
    aspects: str | Sequence[str]
    optional: str | Sequence[str]
    without_context: Score | None


@overload
def metric(function: Function, /, **arguments: Unpack[Arguments]) -> Metric: ...
@overload
def metric(**arguments: Unpack[Arguments]) -> Callable[[Function], Metric]: ...
def metric(
    function: Function | None = None, /, **arguments: Unpack[Arguments]
) -> Metric | Callable[[Function], Metric]:
    """Declare a function as a metric, with `@metric` or `@metric(lower_is_better=True, …)`.

    Pass it to `evaluate`, or list it in the settings: `metrics = ["checks:overpromises"]`.

    The function takes a `Case`. It returns a number, a bool, a pair of that and a reason, a
    `Score`, or `None` for `not_applicable`. A function of your own may be async. If it raises, or
    returns anything else or a number outside the range, the score is `judge_failed`: nothing is
    clamped. The first paragraph of its docstring describes the metric.

    - `name`: by default, the function's.
    - `reads`: the case's fields without which it is `not_applicable`. Default: `answer`.
    - `lower_is_better`: for a metric that measures a fault.
    - `range`: the lowest and highest possible score. Default: `(0, 1)`. Intervals, the gate and
      the monitor rely on it. Calibration and review take only metrics from 0 to 1.
    - `version`: the fingerprint already holds your function's code, and what it uses from its own
      module. Change the version when something else changes its scores, such as a word list.
    - `defect`: a function that damages a case, so that `prove` can test the gate's rule. It
      returns another answer, a dict of fields to change, or `None` to leave the case alone.
    - `rules_out`: a function that gives the reason why a case is `not_applicable`, or `None`.
    - `scores_failures`: whether to score cases on which the application failed. By default they
      are `app_failed`.

    With `aspects`, such as `"answer_support"`, the metric is arithmetic on a judge's verdicts. The
    function cannot be async then, and takes a verdict for each aspect after the case (see `Judge`).

    - `optional`: the aspects for which it takes `Unjudged` too, where they do not apply.
    - `without_context`: the `Score` where an aspect reads chunks and there are none. Default: the
      worst of the range. With `None`, the function decides.
    """
    for unknown in arguments.keys() - Arguments.__annotations__.keys():
        advice = did_you_mean(unknown, Arguments.__annotations__)
        raise TypeError(f"@metric has no argument '{unknown}'.{advice}")
    if function is None:
        return lambda decorated: metric(decorated, **arguments)

    name = metric_name(function, arguments.get("name"))
    bounds = _checked_range(name, arguments.get("range", UNIT_RANGE))
    lower = bool(arguments.get("lower_is_better"))
    description, definition = split_docstring(function)
    common: dict[str, Any] = {
        "name": name,
        "description": description or f"Rated by {name}",
        "definition": definition,
        "reads": _known(name, "field", arguments.get("reads", "answer"), Case.__struct_fields__),
        "rules_out": arguments.get("rules_out"),
        "scores_failures": arguments.get("scores_failures", False),
        "higher_is_better": not lower,
        "bounds": bounds,
        "version": arguments.get("version", 1),
        "function": function,
        "defect": arguments.get("defect"),
    }

    def score(*inputs: object) -> Score:
        return as_score(function(*inputs), bounds)

    if not (aspects := _known(name, "aspect", arguments.get("aspects", ()), ASPECTS)):
        return ComputedMetric(**common, compute=case_by_case(score))
    if inspect.iscoroutinefunction(function):
        raise InputError(f"The metric '{name}' has aspects, so its function cannot be async.")
    return JudgedMetric(
        **common,
        aspects=aspects,
        from_verdicts=score,
        optional=_known(name, "aspect", arguments.get("optional", ()), aspects),
        without_context=arguments.get("without_context", scored(bounds[lower], NO_CONTEXT.reason)),
    )


def metric_name(function: object, given: str | None = None) -> str:
    """The name that a function has as a metric."""
    if not callable(function):
        raise InputError(
            f"{type(function).__name__} is neither a name nor a function. Give another tool's "
            'metric by its name, as in "faithfulness".'
        )
    if given is not None and not (given.isidentifier() and given == given.lower()):
        raise InputError(f"The metric '{given}' needs a name in lower case, such as my_metric.")
    name = given or getattr(function, "__name__", type(function).__name__).lower().lstrip("_")
    if not name.isidentifier():
        raise InputError("A metric takes its function's name, so use `def` instead of a lambda.")
    return name


def split_docstring(function: Function) -> tuple[str, str]:
    """Its first paragraph as one line without the full stop, and the rest."""
    text = inspect.getdoc(function) if inspect.isroutine(function) else None
    first, _, rest = (text or "").partition("\n\n")
    return " ".join(first.split()).removesuffix("."), rest


def _checked_range(name: str, given: Any) -> tuple[float, float]:
    try:
        low, high = map(float, given)
    except (TypeError, ValueError):
        low = high = 0.0
    if not -_LARGEST_BOUND <= low < high <= _LARGEST_BOUND:
        raise InputError(
            f"The metric '{name}' has range={given!r}. Give its lowest and highest possible score, "
            f"such as (1, 5), within ±{_LARGEST_BOUND:,.0f}. If it has no limit, score whether it "
            "is over the most that you accept."
        )
    return low, high


def _known(
    name: str, kind: str, given: str | Sequence[str], known: Sequence[str]
) -> tuple[str, ...]:
    names = (given,) if isinstance(given, str) else tuple(given)
    for each in names:
        if each not in known:
            advice = did_you_mean(each, known) or f" Known: {', '.join(known)}."
            raise InputError(f"The metric '{name}' names an unknown {kind}, '{each}'.{advice}")
    return names
