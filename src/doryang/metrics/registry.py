"""The registry: every built-in metric, and finding one by any spelling of its name.

A project's own metrics are passed in as `own`, so that none leaks into another project.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from types import ModuleType

from doryang.metrics import (
    agents,
    citations,
    correctness,
    matching,
    performance,
    rag,
    ranking,
    refusals,
)
from doryang.metrics.declaration import Metric
from doryang.metrics.own import rubric_metric
from doryang.metrics.performance import PERCENTILE_FORMS, percentile_metric
from doryang.metrics.ranking import RANK_METRIC_FORMS, rank_metric
from doryang.metrics.rubrics import BUILT_IN_RUBRICS
from doryang.records.errors import InputError, did_you_mean

CORE_METRICS = (
    "faithfulness",
    "answer_relevancy",
    "answer_correctness",
    "context_recall",
    "context_precision",
    "context_relevance",
    "hit@5",
    "mrr",
    "ndcg@10",
    "retrieval_recall",
    "retrieval_precision",
    "answer_evidence_recall",
    "answer_evidence_precision",
    "tool_call_accuracy",
    "tool_call_f1",
    "routing_accuracy",
    "abstention_rate",
    "right_refusal_rate",
    "invented_answer_rate",
    "answer_failure_rate",
)
"""What a run gets by default, as far as its fields and its judges allow."""


def declared_in(module: ModuleType) -> list[Metric]:
    """The metrics that a module declares, in its order."""
    found = (value for value in vars(module).values() if isinstance(value, Metric))
    return list({each.name: each for each in found}.values())


_BY_NAME = {
    metric.name: metric
    for module in (rag, correctness, citations, refusals, matching, ranking, agents, performance)
    for metric in declared_in(module)
}

# The names under which other tools export the same quantities.
_ALSO_KNOWN_AS = {
    "answer_relevance": "answer_relevancy",
    "response_relevancy": "answer_relevancy",
    "contextual_precision": "context_precision",
    "contextual_recall": "context_recall",
    "contextual_relevancy": "context_relevance",
    "context_relevancy": "context_relevance",
    "llm_context_precision_with_reference": "context_precision",
    "context_precision_with_reference": "context_precision",
    "claim_recall": "context_recall",
    "factual_correctness(mode=precision)": "correctness_precision",
    "noise_sensitivity(mode=relevant)": "noise_sensitivity",
    "noise_sensitivity(mode=irrelevant)": "noise_sensitivity_irrelevant",
    "noise_sensitivity_in_relevant": "noise_sensitivity",
    "noise_sensitivity_in_irrelevant": "noise_sensitivity_irrelevant",
    "id_based_context_precision": "retrieval_precision",
    "id_based_context_recall": "retrieval_recall",
    "answer_similarity": "semantic_similarity",
    "context_utilisation": "context_utilization",
    "noise_sensitivity_relevant": "noise_sensitivity",
    "llm_context_recall": "context_recall",
}

# What to suggest for likely guesses, where the nearest spelling would be wrong. These are not
# accepted as names, since an imported column of such a name may hold another quantity.
_SUGGESTIONS = {
    "correctness": "answer_correctness",
    "f1": "answer_correctness or token_f1",
    "em": "exact_match",
    "groundedness": "faithfulness",
    "hallucination": "faithfulness",
    "citation": "citation_precision or citation_recall",
    "citations": "citation_precision or citation_recall",
    "citation_accuracy": "citation_precision or citation_recall",
    "refusal_rate": "abstention_rate, right_refusal_rate or wrong_refusal_rate",
    "tool_correctness": "tool_call_f1 or tool_call_accuracy",
    "nv_accuracy": "answer_correctness",
    "answer_accuracy": "answer_correctness",
    "latency_median": "latency_p50",
    "latency_mean": "latency_p50",
    "p95": "latency_p95 or cost_p95",
}
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def find_metric(name: str, own: Sequence[Metric] = ()) -> Metric | None:
    """The metric of this name, in any letter case. A malformed cut-off raises `InputError`."""
    spelling = re.sub(r"[\s-]+", "_", name.strip().lower())
    if mine := next((metric for metric in own if metric.name == spelling), None):
        return mine
    return (
        _BY_NAME.get(_ALSO_KNOWN_AS.get(spelling, spelling))
        or rank_metric(spelling)
        or percentile_metric(spelling)
    )


def get_metrics(names: str | Iterable[str], own: Sequence[Metric] = ()) -> list[Metric]:
    """The metrics named in a list or a comma-separated text, each once."""
    found: dict[str, Metric] = {}
    for name in filter(str.strip, names.split(",") if isinstance(names, str) else names):
        words = _WORD_START.sub("_", name.strip()).lower()  # other tools' class names
        metric = find_metric(name, own) or find_metric(words, own)
        if metric is None:
            known = [*_BY_NAME, *RANK_METRIC_FORMS, *PERCENTILE_FORMS, *(m.name for m in own)]
            advice = (
                f" Try {_SUGGESTIONS[words]}."
                if words in _SUGGESTIONS
                else did_you_mean(words, known)
            )
            advice = advice or f" Known: {', '.join(known)}."
            raise InputError(f"There is no metric '{name.strip()}'.{advice}")
        found[metric.name] = metric
    if not found:
        raise InputError("The list of metrics is empty. Name one, or leave it out for the default.")
    return list(found.values())


def built_in_metrics() -> list[Metric]:
    """Every built-in metric, for the reference. A metric with a cut-off is listed as `ndcg@k`."""
    listed = list(_BY_NAME.values())
    for form in RANK_METRIC_FORMS:
        [example] = get_metrics(form.replace("@k", "@10"))
        listed.append(
            replace(example, name=form, description=example.description.replace("10", "k"))
        )
    listed += [*get_metrics(PERCENTILE_FORMS), *map(rubric_metric, BUILT_IN_RUBRICS)]
    return [replace(each, description=each.description.removesuffix(".")) for each in listed]
