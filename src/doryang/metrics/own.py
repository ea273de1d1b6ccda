"""Users' own metrics: decorated functions, plain functions and `[[rubrics]]` tables.

All three become the same kind of metric. A user's function may be slow, async or wrong, so it runs
as a judge called `python:NAME`: its failures are `judge_failed`, its code is in the fingerprint,
and it is calibrated against people's labels. A rubric with `criteria` differs only in that a
language model is its judge.
"""

from dataclasses import fields, replace
from typing import Any

from doryang.judges import function_hash
from doryang.metrics.declaration import Function, JudgedMetric, Metric, metric_name
from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.records.scores import UNIT_RANGE, Score, scored
from doryang.records.settings import RubricSettings
from doryang.records.verdicts import Rating, rubric_aspect


def function_metric(function: Function, tables: tuple[RubricSettings, ...]) -> JudgedMetric:
    """A function that was passed to `evaluate`, or listed in `metrics` as `module:function`.

    Without the decorator, it is declared by the table of its name or by its attribute
    `lower_is_better`. A run from Python then compares with one from the command line.
    """
    if isinstance(function, JudgedMetric):
        return _from_verdicts(function)
    if isinstance(function, Metric):
        return _rated(replace(function, function=function))
    name = metric_name(function)
    named = (each for each in tables if each.name == name and each.python)
    table = next(named, RubricSettings(name=name, python=name, reads=("answer",)))
    lower = getattr(function, "lower_is_better", table.lower_is_better)
    return _rated(replace(_declared(table), function=function, higher_is_better=not lower))


def rubric_metric(rubric: RubricSettings) -> JudgedMetric:
    """The metric of a `[[rubrics]]` table. Its function is not imported until it is needed."""
    return _rated(_declared(rubric), rubric.criteria, rubric.levels)


def _declared(rubric: RubricSettings) -> Metric:
    return Metric(
        name=rubric.name,
        description=rubric.criteria or f"Rated by {rubric.python}",
        definition=_describe_levels(rubric.levels),
        reads=rubric.reads,
        higher_is_better=not rubric.lower_is_better,
        function=rubric.python,
        defect=rubric.defect,
    )


def _describe_levels(levels: tuple[str, ...]) -> str:
    steps = (f"- {at / (len(levels) - 1):g}: {level}" for at, level in enumerate(levels))
    opening = "A language model chooses a level, in one call a case, and disregards length.\n"
    return "\n".join([opening, *steps]) if levels else ""


def _rated(
    declared: Metric, criteria: str | None = None, levels: tuple[str, ...] = ()
) -> JudgedMetric:
    """The metric whose score is the rating of a function or of a language model."""
    common = {field.name: getattr(declared, field.name) for field in fields(Metric)}
    common["version"] = value_hash([criteria, levels, *_scoring_rules(declared)])
    return JudgedMetric(
        **common,
        aspects=(rubric_aspect(declared.name),),
        from_verdicts=_rating,
    )


def _rating(_: Case, rating: Rating) -> Score:
    return scored(rating.value)


def _from_verdicts(declared: JudgedMetric) -> JudgedMetric:
    """A metric on the project's judges. With no judge of its own, its version hashes its code."""

    def guarded(*inputs: object) -> Score:
        try:
            return declared.from_verdicts(*inputs)
        except Exception as error:
            return Score("judge_failed", None, f"{type(error).__name__}: {error}")

    asked = [declared.aspects, declared.optional, declared.without_context]
    version = value_hash([function_hash(declared), *asked, *_scoring_rules(declared)])
    return replace(declared, function=None, from_verdicts=guarded, version=version)


def _scoring_rules(declared: Metric) -> list[Any]:
    """What the version covers. Defaults add nothing, so a new argument changes no fingerprint."""
    return [
        declared.reads,
        *([] if declared.higher_is_better else ["lower"]),
        *([] if declared.bounds == UNIT_RANGE else [declared.bounds]),
        *([] if declared.version == 1 else [declared.version]),
        *([function_hash(declared.rules_out)] if declared.rules_out else []),
        *(["failures"] if declared.scores_failures else []),
    ]
