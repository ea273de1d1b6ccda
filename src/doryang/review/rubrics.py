"""The questions that reviewers answer."""

from doryang.calibration import why_no_labels
from doryang.metrics import find_metric
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import RunRecord
from doryang.records.settings import CriterionSettings
from doryang.review.records import Criterion

_GRADES = ("Poor", "Fair", "Good")
_EXTENT = ("No", "Partly", "Yes")
_DEFAULT_METRICS = ("faithfulness", "answer_relevancy")
_QUESTIONS = {
    "faithfulness": ("Do the chunks support what the answer says?", _EXTENT),
    "answer_relevancy": ("Does the answer address the question?", _EXTENT),
    "context_recall": ("Do the chunks support what the reference says?", _EXTENT),
    "context_relevance": ("How many of the chunks are useful?", ("None", "About half", "All")),
    "context_precision": ("Do the useful chunks come first?", _EXTENT),
    "abstention_rate": ("Does it answer, or decline?", ("Declines", "Answers")),
    "wrong_refusal_rate": ("Does it answer, or decline?", ("Declines", "Answers")),
    "right_refusal_rate": ("There is no answer to give. Does it decline?", ("Answers", "Declines")),
    "invented_answer_rate": ("There is no answer to give. Does it make one up?", ("Yes", "No")),
    "citation_precision": ("Do the cited chunks support their sentences?", _EXTENT),
    "citation_recall": ("Does each claim cite a chunk that supports it?", _EXTENT),
    "semantic_similarity": ("Does the answer mean the same as the reference?", _EXTENT),
}


def rubric(project: Project, record: RunRecord, case: Case | None = None) -> tuple[Criterion, ...]:
    """The rubric for a run. With `case`, only the questions that apply to it.

    `[[review.rubric]]` sets the rows. By default they are faithfulness, answer relevancy and the
    project's own rubrics, as far as the run has them. A row that is named after a metric calibrates
    that metric's judge. Any other row needs a `question`.
    """
    own = project.extra_metrics
    questions = _QUESTIONS | {
        r.name: (r.criteria, r.levels or _GRADES) for r in project.rubrics if r.criteria
    }
    judged = [metric.name for metric in record.metrics if metric.judged and metric.takes_labels]
    default = [
        name for name in (*_DEFAULT_METRICS, *(metric.name for metric in own)) if name in judged
    ]
    asked = project.settings.review.rubric or [
        CriterionSettings(metric=name) for name in default or judged[:1] or _DEFAULT_METRICS
    ]
    criteria: dict[str, Criterion] = {}
    for each in asked:
        known = find_metric(each.metric, own)
        name = known.name if known else each.metric
        info = next((m for m in record.metrics if m.name == name), known and known.info)
        if info is None and not each.question:
            raise InputError(
                f"There is no metric '{name}', which [[review.rubric]] names. Correct the name, "
                "or give it a question."
            )
        if info and (why := why_no_labels(info)):
            raise InputError(f"[[review.rubric]]: {why}")
        if known and case and any(getattr(case, field) is None for field in known.reads):
            continue
        if known and case and known.rules_out and known.rules_out(case):
            continue
        question, levels = questions.get(name, (f"How is the answer on {name}?", _GRADES))
        criteria[name] = Criterion(
            metric=name,
            question=each.question or question,
            levels=each.levels or levels,
            higher_is_better=info.higher_is_better if info else True,
        )
    return tuple(criteria.values())
