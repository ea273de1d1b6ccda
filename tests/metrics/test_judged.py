import pytest

from doryang import InputError
from doryang.metrics.rag import context_precision, context_recall, context_relevance
from doryang.metrics.registry import get_metrics
from doryang.records.verdicts import ChunkVerdict, Claim, Grounding, Usefulness


def usefulness(*flags):
    return Usefulness(tuple(ChunkVerdict(bool(flag)) for flag in flags))


@pytest.mark.parametrize(
    ("flags", "precision", "relevance"),
    [((1,), 1, 1), ((1, 0, 0, 0), 1, 0.25), ((0, 0, 0, 1), 0.25, 0.25), ((0, 0), 0, 0)],
)
def test_chunk_metrics_are_exact(flags, precision, relevance):
    assert context_precision(None, usefulness(*flags)).value == precision
    assert context_relevance(None, usefulness(*flags)) == relevance


def test_full_support_is_exactly_one_whatever_the_weights():
    claims = tuple(Claim(0, 1, "supported", 1.0, weight=weight) for weight in (0.1, 0.2, 0.7))
    assert context_recall(None, Grounding(claims)).value == 1.0


def test_names_are_read_in_any_spelling():
    names = [
        metric.name for metric in get_metrics("Faithfulness, nDCG@10,Contextual Recall,mrr,MRR")
    ]
    assert names == ["faithfulness", "ndcg@10", "context_recall", "mrr"]


def test_an_unknown_metric_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'faithfulness'"):
        get_metrics(["faithfullness"])
