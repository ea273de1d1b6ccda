"""A case that was added by hand, with weight 1 or none."""

import pytest
from support.commands import write_jsonl

import doryang
from doryang.datasets.labelling import labelling_progress
from doryang.records.cases import Case
from doryang.records.errors import InputError


def rows(weights):
    """Only the last case is a miss."""
    return [
        {"id": f"c{at}", "question": f"Where is room {at}?", "weight": weight}
        | {"retrieved_ids": ["a"], "relevant_ids": ["a" if at < len(weights) - 1 else "b"]}
        for at, weight in enumerate(weights)
    ]


@pytest.mark.parametrize(
    ("weight", "own", "share"), [(1 / 9, None, 1 / 10), (1 / 9, 1, 1 / 10), (11, None, 1 / 100)]
)
def test_it_is_an_average_case_among_shares_and_one_among_counts(weight, own, share):
    cases = [Case(id=str(n), weight=weight) for n in range(9)]
    added = Case(id="added", reference="Yes.", weight=own)
    assert labelling_progress([*cases, added], "cases.jsonl", 1).share == pytest.approx(share)


@pytest.mark.parametrize("own", [None, "", 1, 5])
@pytest.mark.parametrize("shares", [[0.05] * 20, [0.7, 0.3], [0.005] * 30, [0.05] * 24 + [0] * 40])
def test_runs_and_drift_refuse_it_among_shares(shares, own):
    path = write_jsonl("cases.jsonl", rows([*shares, own]))
    named = f"Case 'c{len(shares)}' has .* 0 to keep it out"
    with pytest.raises(InputError, match=named):
        doryang.evaluate(path, ["hit@1"], progress=False)
    with pytest.raises(InputError, match=named):
        doryang.run_app(lambda _: {"retrieved_ids": ["a"]}, path, ["hit@1"], progress=False)
    with pytest.raises(InputError, match=named):
        doryang.import_scores([row | {"mrr": 1} for row in rows([*shares, own])], "known")
    with pytest.raises(InputError, match=f"row {len(shares) + 1}: .* Give every row a weight"):
        doryang.check_drift(path, rows([1] * 30))


@pytest.mark.parametrize(
    "weights", [[1, 1, 1], [30, 9, 1], [0.5, 2, 1], [0.5] * 9 + [1], [0.1] + [1] * 9, [0, 0, 1]]
)
def test_counts_and_relative_weights_are_taken_as_they_are(weights):
    run = doryang.evaluate(rows(weights), ["hit@1"], progress=False)
    assert run.metrics["hit@1"].mean == pytest.approx(1 - 1 / sum(weights))
