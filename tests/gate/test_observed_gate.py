"""Figures from a real gate of 30 cases, each with the right conclusion."""

import asyncio

import numpy as np
import pytest
from msgspec.structs import replace
from support.healthy_runs import trials_of
from support.proofs import Bench

from doryang.gate.records import Rule
from doryang.gate.rules.measuring import measure_rule, trips
from doryang.gate.rules.proof import try_defects
from doryang.gate.rules.proposals import propose_rules
from doryang.gate.rules.sanity import sanity_notes
from doryang.records.cases import Case, Chunk
from doryang.records.runs import MetricInfo
from doryang.records.scores import scored

CASES = [
    Case(
        id=f"c{n}",
        question=f"Who wrote paper {n}?",
        answer=f"Paper {n} is by author {n + 100}.",
        contexts=(
            Chunk(f"Paper {n} is by author {n + 100}.", f"w{n}"),
            Chunk(f"Note {n}", f"v{n}"),
        ),
        retrieved_ids=(f"w{n}", f"v{n}"),
        relevant_ids={f"w{n}": 1, f"v{n}": 1},
    )
    for n in range(30)
]


def floor(metric, limit, *segments):
    return Rule(metric=metric, kind="floor", limit=limit, segments=segments)


def prove(rule, healthy, damaged):
    """`damaged` gives the score of a damaged case from the case and its healthy score."""

    async def score(cases):
        usual = dict(zip(healthy.ids, healthy.values[0, 0], strict=True))
        values = [usual[c.id] if c in CASES else damaged(c, usual[c.id]) for c in cases]
        return {rule.metric: [scored(value) for value in values]}

    return asyncio.run(try_defects([measure_rule(rule, healthy)], healthy, CASES, score))[0][0]


@pytest.mark.parametrize("under_defect", [0.4025, 0.4192])
def test_noisy_faithfulness_gets_a_sound_catastrophe_floor_and_no_drop_rule(under_defect):
    means = [0.9833, 0.9667, 0.95, 0.9, 0.9806]
    values = np.ones((5, 30))
    for run, mean in enumerate(means):
        values[run, 6 * run : 6 * run + 6] -= 5 * (1 - mean)
    healthy = trials_of({"faithfulness": values}, by_model=["faithfulness"])

    rule = prove(floor("faithfulness", 0.8), healthy, lambda *_: under_defect)
    assert rule.values == pytest.approx(means)
    assert (rule.verdict, rule.worst) == ("sound", pytest.approx(0.9))
    assert rule.under_defects["invented_claims"] == pytest.approx(under_defect, abs=0.02)
    (proposed,) = propose_rules(healthy)
    assert proposed.kind == "floor"
    assert 0.7 <= proposed.limit <= 0.8


def test_one_slip_in_ninety_makes_a_floor_of_99_too_tight():
    values = np.ones((3, 30))
    values[1, 7] = 0.6667
    healthy = trials_of({"answer_evidence_precision": values})
    tight = measure_rule(floor("answer_evidence_precision", 0.99), healthy)
    assert (tight.verdict, tight.red_chance) == ("too_tight", pytest.approx(0.28, abs=0.025))
    wide = measure_rule(floor("answer_evidence_precision", 0.95), healthy)
    assert wide.verdict != "too_tight"
    assert wide.red_chance < 0.005


@pytest.mark.parametrize("failing", [[[0], [1, 2], [3, 4, 5]], [[0], [0, 1], [0, 1, 2]]])
def test_a_ceiling_at_the_worst_failure_rate_sits_on_the_edge(failing):
    healthy = trials_of({"answer_failure_rate": [np.isin(range(30), run) for run in failing]})
    edge = measure_rule(Rule(metric="answer_failure_rate", kind="ceiling", limit=0.1), healthy)
    assert "on the edge" in edge.more_runs
    assert edge.red_chance > 0.03
    (proposed,) = propose_rules(healthy)
    assert proposed.kind == "ceiling"
    assert 0.1333 <= proposed.limit <= 0.3
    assert measure_rule(proposed, healthy).red_chance < 0.01


def test_failed_cases_add_no_spread_to_evidence_recall():
    values = np.ones((3, 30))
    values[0, :1] = values[1, 3:5] = values[2, 7:10] = np.nan
    healthy = trials_of({"answer_evidence_recall": values, "answer_failure_rate": np.isnan(values)})
    proposed = measure_rule(propose_rules(healthy)[0], healthy)
    assert (proposed.mean, proposed.spread) == (1.0, 0.0)
    assert (proposed.kind, proposed.limit) == ("floor", 0.95)


def test_a_floor_on_two_segments_is_judged_by_their_values():
    values = np.ones((3, 30))
    values[:, 12:] = np.random.default_rng(0).uniform(0.1, 0.9, (3, 18))
    segments = ["author"] * 6 + ["topcited"] * 6 + ["topic"] * 18
    healthy = trials_of({"context_precision": values}, segments=segments)
    assert healthy.means("context_precision").mean() == pytest.approx(0.7, abs=0.03)

    rule = floor("context_precision", 0.85, "author", "topcited")
    proved = prove(rule, healthy, lambda _, usual: usual / 2)
    assert (proved.verdict, proved.values, proved.red_chance) == ("sound", (1.0, 1.0, 1.0), 0.0)
    assert proved.under_defects["junk_added"] == pytest.approx(0.5)
    assert measure_rule(floor("context_precision", 0.85), healthy).verdict == "too_tight"


def test_context_relevance_that_never_moves_cannot_fail():
    healthy = trials_of({"context_relevance": np.ones((3, 30))})
    rule = prove(floor("context_relevance", 0.9), healthy, lambda *_: 1.0)
    assert (rule.verdict, rule.caught) == ("decoration", ())
    assert rule.missed == ("gold_dropped", "junk_added", "retrieval_collapsed")


def test_three_bloated_results_trip_the_drop_and_two_do_not():
    bench = Bench(CASES, "retrieval_precision")
    info = bench.healthy.info("retrieval_precision")
    rules = floor(info.name, 0.7), Rule(metric=info.name, kind="max_drop", limit=0.05)

    def tripped(value):
        return [rule.kind for rule in rules if trips(rule, value, 1.0, info)]

    def precision(bloated):
        cases = [replace(c, retrieved_ids=(*c.retrieved_ids, *"abcde")) for c in CASES[:bloated]]
        return Bench(cases + CASES[bloated:], info.name).healthy.means(info.name)[0]

    assert [tripped(precision(count)) for count in (1, 2, 3)] == [[], [], ["max_drop"]]
    assert (tripped(0.8244), tripped(0.0083)) == (["max_drop"], ["floor", "max_drop"])
    _, defects = bench.prove(*rules)
    assert defects["junk_added"].smallest_share == pytest.approx(3 / 30)


def test_only_collapsed_recall_trips_its_floor():
    rule, info = floor("retrieval_recall", 0.9), MetricInfo("retrieval_recall", "")
    assert [trips(rule, value, 1.0, info) for value in (1.0, 0.9667, 0.0111)] == [
        False,
        False,
        True,
    ]


def test_noisy_capped_hit_rate_gets_a_catastrophe_floor_and_two_notes():
    healthy = trials_of({"hit@5": [np.arange(30) < hits for hits in (18, 13, 16)]})
    (proposed,) = propose_rules(healthy)
    assert measure_rule(proposed, healthy).spread == pytest.approx(0.1667, abs=1e-3)
    assert (proposed.kind, "catastrophe" in proposed.reason) == ("floor", True)
    assert 0 < proposed.limit < 0.4

    answered = [
        Case(id=f"c{n}", retrieved_ids=tuple(f"{x}{n}" for x in ("abcdef" if n < 24 else "fabdce")))
        for n in range(30)
    ]
    ordering, cap = sanity_notes(healthy, answered)
    assert "24 of 30 result lists are in alphabetical order" in ordering.message
    assert ordering.cases == tuple(f"c{n}" for n in range(24))
    assert "caps the mean at 0.60" in cap.message
    assert cap.cases == tuple(f"c{n}" for n in range(18, 30))
