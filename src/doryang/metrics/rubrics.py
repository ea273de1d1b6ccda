"""Rubrics as metrics."""

from doryang.metrics.declaration import JudgedMetric
from doryang.metrics.judged import rated
from doryang.records.hashes import value_hash
from doryang.records.settings import RubricSettings
from doryang.records.verdicts import rubric_aspect


def rubric_metric(rubric: RubricSettings) -> JudgedMetric:
    direction = ["lower"] if rubric.lower_is_better else []
    return JudgedMetric(
        name=rubric.name,
        description=rubric.criteria or f"Rated by {rubric.python}",
        needs=rubric.reads,
        higher_is_better=not rubric.lower_is_better,
        version=value_hash([rubric.criteria, rubric.levels, rubric.reads, *direction]),
        aspects=(rubric_aspect(rubric.name),),
        from_verdicts=rated,
    )
