"""Find metrics by name."""

import re
from collections.abc import Iterable, Sequence

from doryang.metrics.agents import AGENT_METRICS
from doryang.metrics.citations import CITATION_METRICS
from doryang.metrics.correctness import CORRECTNESS_METRICS
from doryang.metrics.declaration import Metric
from doryang.metrics.failures import ANSWER_FAILURE_RATE
from doryang.metrics.id_sets import ID_SET_METRICS
from doryang.metrics.judged import JUDGED_METRICS
from doryang.metrics.matching import MATCHING_METRICS
from doryang.metrics.percentiles import PERCENTILE_FORMS, percentile_metric
from doryang.metrics.ranking import RANK_METRIC_FORMS, rank_metric
from doryang.metrics.refusals import REFUSAL_METRICS
from doryang.records.errors import InputError, did_you_mean

_NAMED: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        *JUDGED_METRICS,
        *CORRECTNESS_METRICS,
        *CITATION_METRICS,
        *REFUSAL_METRICS,
        *MATCHING_METRICS,
        *ID_SET_METRICS,
        *AGENT_METRICS,
        ANSWER_FAILURE_RATE,
    )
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

# Likely guesses whose nearest spelling is the wrong advice. They are no aliases, since an
# imported column of such a name may hold another quantity.
_MEANT = {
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

CORE_METRICS = (
    "faithfulness",
    "answer_relevancy",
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


def find_metric(name: str, own: Sequence[Metric] = ()) -> Metric | None:
    spelling = re.sub(r"[\s-]+", "_", name.strip().lower())
    if mine := next((metric for metric in own if metric.name == spelling), None):
        return mine
    return (
        _NAMED.get(_ALSO_KNOWN_AS.get(spelling, spelling))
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
            known = [
                *_NAMED,
                *RANK_METRIC_FORMS,
                *PERCENTILE_FORMS,
                *(metric.name for metric in own),
            ]
            advice = f" Try {_MEANT[words]}." if words in _MEANT else did_you_mean(words, known)
            advice = advice or f" Known: {', '.join(known)}."
            raise InputError(f"There is no metric '{name.strip()}'.{advice}")
        found[metric.name] = metric
    if not found:
        raise InputError("The list of metrics is empty. Name one, or leave it out for the default.")
    return list(found.values())
