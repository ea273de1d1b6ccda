from pathlib import Path

from msgspec import json
from support.commands import doryang_json, write_jsonl
from support.stored_runs import stored_run

import doryang
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable, scored
from doryang.render.terminal import plain_text
from doryang.runs.views import diagnosis_view

JUDGE_FAILED = Score("judge_failed", None, "timed out")
FOUND = {"retrieval_recall": 1, "mrr": 1}
FERRY = "The ferry leaves the north pier at 06:40."
ROW = {"question": "When does the ferry leave?", "contexts": [FERRY], "reference": FERRY}
ROWS = [
    ROW | {"id": "fine", "answer": FERRY, "segment": "times"},
    ROW | {"id": "made-up", "answer": f"{FERRY} Dogs pay 9 euros.", "segment": "pets"},
    ROW | {"id": "empty", "answer": FERRY, "contexts": [], "segment": "times"},
]


def run_of(*rows, id="0123456789", **fields):
    cases = [
        Case(id=f"c{at}", **{name: values[at] for name, values in fields.items()})
        for at in range(len(rows))
    ]
    scores = {
        name: [row[name] if isinstance(row[name], Score) else scored(row[name]) for row in rows]
        for name in rows[0]
    }
    return stored_run(cases, scores, id=id)


PLAIN = [
    (FOUND | {"faithfulness": 1, "retrieval_precision": 0.1}, None),
    ({"faithfulness": Score("app_failed", None, "boom")}, "app_failed"),
    ({"faithfulness": JUDGE_FAILED, "context_recall": JUDGE_FAILED}, None),
    ({"faithfulness": 0.2, "context_recall": JUDGE_FAILED}, "claim_invented"),
    ({"faithfulness": 0.2, "context_recall": 0.1}, "not_retrieved"),
    ({"faithfulness": scored(0.0, "no context")}, "not_retrieved"),
    ({"faithfulness": 0.2, "context_relevance": 0}, "not_retrieved"),
    ({"faithfulness": 0.2, "context_recall": 0.1, "routing_accuracy": 0}, "wrong_tool"),
    ({"faithfulness": 0.2, "retrieval_recall": 1, "mrr": 0.2}, "claim_invented"),
    ({"faithfulness": 0.2, "answer_relevancy": 0.1}, "question_missed"),
    (FOUND | {"context_recall": 0.2}, "unclear"),
    (FOUND | {"context_recall": 0.2, "answer_correctness": 1}, None),
    (FOUND | {"context_recall": 0.2, "answer_correctness": 0}, "evidence_unused"),
    (FOUND | {"faithfulness": scored(0.0, "no context")}, "unclear"),
    ({"hit@5": 1, "context_recall": 0, "faithfulness": 0.2}, "claim_invented"),
    ({"recall@5": 1, "context_recall": 0, "abstention_rate": 1}, "wrongly_refused"),
    ({"recall@5": 0.5, "context_recall": 0.2}, "not_retrieved"),
    ({"ndcg@10": 0}, "not_retrieved"),
    ({"ndcg@10": 0.4}, "ranked_low"),
    ({"hit@5": 0, "mrr": 0.1}, "ranked_low"),
    ({"mrr": 0.25, "retrieval_precision": 0.05}, "ranked_low"),
    ({"context_precision": 0.25, "context_relevance": 0.05}, "drowned_in_noise"),
    ({"context_precision": 0.1, "context_relevance": 0.1}, "ranked_low"),
    (FOUND | {"answer_correctness": 0.1}, "evidence_unused"),
    ({"context_utilization": 0.1}, "evidence_unused"),
    ({"retrieval_recall": 0.5, "answer_correctness": 0.1}, "not_retrieved"),
    ({"answer_correctness": 0.1, "noise_sensitivity_irrelevant": 0.9}, "drowned_in_noise"),
    (FOUND | {"abstention_rate": 1, "answer_relevancy": 0}, "wrongly_refused"),
    ({"abstention_rate": 1, "wrong_refusal_rate": 1}, "wrongly_refused"),
    ({"abstention_rate": 1, "context_recall": 0}, "not_retrieved"),
    ({"abstention_rate": 1, "answer_relevancy": 0}, "unclear"),
    ({"right_refusal_rate": 1, "answer_relevancy": 0, "context_relevance": 0}, None),
    ({"invented_answer_rate": 1, "context_relevance": 0}, "claim_invented"),
    ({"invented_answer_rate": 0, "right_refusal_rate": 0}, "question_missed"),
    (FOUND | {"citation_precision": 0}, "wrong_citation"),
    ({"answer_correctness": 0.1}, "unclear"),
    ({"exact_match": 0, "answer_correctness": 1}, None),
    ({"politeness": 0.1, "faithfulness": not_applicable("no contexts")}, "unclear"),
    ({"faithfulness": 0, "answer_relevancy": 0, "mrr": 0, "abstention_rate": 0}, "question_missed"),
    ({"faithfulness": 0, "answer_relevancy": 0, "mrr": 0}, "not_retrieved"),
    ({"faithfulness": 1, "answer_relevancy": 0.1, "mrr": 0}, "not_retrieved"),
]
MISSING = {"retrieval_recall": 0, "mrr": 0}
CHANGES = [
    (MISSING | {"faithfulness": 1}, {"faithfulness": 0.4}, "claim_invented"),
    (MISSING | {"faithfulness": 0.4}, {"faithfulness": 0.38}, None),
    (FOUND | {"faithfulness": 1}, MISSING | {"faithfulness": 0.1}, "not_retrieved"),
    (FOUND | {"context_recall": 1}, {"context_recall": 0.2}, "unclear"),
    ({"hit@5": 1, "context_recall": 1}, {"context_recall": 0.2}, "unclear"),
    (FOUND | {"faithfulness": 1}, {"faithfulness": scored(0.0, "no context")}, "unclear"),
    ({"ndcg@10": 0.4}, {"ndcg@10": 0}, "not_retrieved"),
    ({"faithfulness": 1}, {"faithfulness": scored(0.0, "no context")}, "not_retrieved"),
    (FOUND | {"retrieval_precision": 0.25}, {"mrr": 0.25}, "ranked_low"),
    (
        FOUND | {"retrieval_precision": 1},
        {"mrr": 0.25, "retrieval_precision": 0.25},
        "drowned_in_noise",
    ),
    (
        {"abstention_rate": 0, "answer_relevancy": 1},
        {"abstention_rate": 1, "answer_relevancy": 0},
        "wrongly_refused",
    ),
    (
        {"right_refusal_rate": 0, "context_relevance": 1},
        {"right_refusal_rate": 1, "context_relevance": 0},
        None,
    ),
    ({"invented_answer_rate": 0}, {"invented_answer_rate": 1}, "claim_invented"),
    ({"faithfulness": 0.5, "citation_precision": 1}, {"citation_precision": 0}, "wrong_citation"),
    ({"faithfulness": 1}, {"faithfulness": Score("app_failed", None, "boom")}, "app_failed"),
    ({"faithfulness": 1}, {"faithfulness": JUDGE_FAILED}, None),
    ({"politeness": 1}, {"politeness": 0}, None),
]


def run_of_any(rows, id="0123456789"):
    """A metric that a row lacks does not apply to it."""
    absent = dict.fromkeys((name for row in rows for name in row), not_applicable("absent"))
    return run_of(*(absent | row for row in rows), id=id)


def test_the_earliest_stage_that_explains_the_scores_is_the_cause():
    rows = [scores for scores, _ in PLAIN]
    assert list(zip(rows, run_of_any(rows).findings.causes, strict=True)) == PLAIN


def test_a_fall_is_put_down_to_what_changed_and_not_to_an_old_fault():
    before = run_of_any([was for was, _, _ in CHANGES], "aaaaaaaaaa")
    after = run_of_any([was | change for was, change, _ in CHANGES])
    comparison = doryang.compare_runs(before, after)
    found = {id: each["cause"] for id, each in comparison.to_dict()["causes"].items()}
    assert found == {f"c{at}": cause for at, (_, _, cause) in enumerate(CHANGES) if cause}
    assert after.findings.causes[0] == "not_retrieved"
    assert "Evidence not retrieved: 3 cases" in repr(comparison)
    page = comparison.report("b.html").read_text(encoding="utf-8")
    assert "The chunks support less of the answer (faithfulness 1.00 → 0.40)." in page


def test_a_misquote_is_not_put_down_to_missing_evidence():
    missed = ROW | {"retrieved_ids": ["ferry"], "relevant_ids": ["night-ferry"]}
    answers = (FERRY.replace("06:40", "06:55"), "The night ferry leaves from dock 7 at 23:10.")
    rows = [missed | {"answer": answer} for answer in answers]
    run = doryang.evaluate(rows, ["faithfulness", "retrieval_recall"])
    found = [(each.cause, each.further) for each in map(run.diagnose, run.cases)]
    assert found == [("claim_invented", ("not_retrieved",)), ("not_retrieved", ("claim_invented",))]
    assert "Also: evidence not retrieved." in " ".join(plain_text(diagnosis_view(run)).split())


def test_the_gate_names_the_change_and_not_the_old_fault():
    missed = ROW | {"retrieved_ids": ["ferry"], "relevant_ids": ["night-ferry"], "answer": FERRY}
    rows = [missed | {"id": f"c{at}"} for at in range(4)]
    Path("doryang.toml").write_text(
        'cases = "answers.jsonl"\nmetrics = ["faithfulness", "retrieval_recall"]\n'
        "[app]\ndeterministic = true"
    )
    write_jsonl("answers.jsonl", rows)
    doryang.measure_baseline()
    rows[0]["answer"] = f"{FERRY} Dogs pay 9 euros. Cats swim alongside."
    result = doryang.check_gate([write_jsonl("answers.jsonl", rows)])
    assert {id: found.cause for id, found in result.causes.items()} == {"c0": "claim_invented"}


def test_a_right_refusal_is_not_bad_even_without_the_metric_for_it():
    refusal = {"abstention_rate": 1, "answer_relevancy": 0, "context_relevance": 0}
    run = run_of(refusal, refusal, answerable=[False, True])
    assert run.findings.causes == [None, "not_retrieved"]
    assert run.to_polars()["cause"].to_list() == [None, "not_retrieved"]


def test_a_wrong_route_is_named_beside_the_expected_ones():
    run = doryang.evaluate([ROWS[1] | {"route": "sql", "expected_route": ["graph", "vector"]}])
    assert run.diagnose(run.cases[0]).evidence.endswith("Route: sql; expected: graph or vector.")


def test_causes_are_ranked_by_weighted_score_lost_in_each_segment():
    invented, missing = {"faithfulness": 0.5, "mrr": 1}, {"faithfulness": 1, "mrr": 0}
    fine = {"faithfulness": 1, "mrr": 1}
    run = run_of(invented, invented, missing, fine, weight=[1, 1, 3, 5], segment="abbc")
    first, second = run.diagnosis.causes
    assert (first.cause, first.cases, first.lost, first.share) == ("not_retrieved", 1, 0.15, 0.75)
    assert (second.cause, second.cases, second.lost) == ("claim_invented", 2, 0.05)
    assert first.examples[0].evidence == "The results lack the evidence (mrr 0.00)."
    lost = {label: [c.lost for c in costs] for label, costs in run.diagnosis.segments.items()}
    assert list(lost.items()) == [("b", [0.375, 0.0625]), ("a", [0.25])]


def test_an_exported_cause_reads_back_harmlessly():
    run = doryang.evaluate(ROWS)
    causes = [None, "claim_invented", "not_retrieved"]
    assert [case["cause"] for case in run.to_dict()["cases"]] == causes
    path = run.export("scores.csv")
    for again in (doryang.evaluate(path), doryang.import_scores(path, "earlier")):
        assert again.fingerprint.cases == run.fingerprint.cases
        assert again.to_polars()["cause"].to_list() == causes


def test_the_commands_name_causes_with_their_evidence():
    run = doryang.evaluate(write_jsonl("answers.jsonl", ROWS))
    assert "Costliest causes: 2 of 3 cases score badly" in repr(run)
    assert "Not confirmed: “Dogs pay 9 euros.”" in run.diagnose(run.case("made-up")).evidence
    assert "invent" not in repr(run) + plain_text(diagnosis_view(run))
    assert "Try: Check that the evidence is in the index" in plain_text(diagnosis_view(run))
    assert doryang_json("diagnose")["diagnosis"] == json.decode(json.encode(run.diagnosis))


def test_an_answer_is_not_blamed_for_saying_more_than_the_reference():
    more = "Dogs pay 9 euros. Bicycles travel free. The cafe sells soup. Tickets are sold on board."
    rows = [ROW | {"contexts": [f"{FERRY} {more}"], "answer": f"{FERRY} {more}"}]
    run = doryang.evaluate(rows, ["answer_correctness", "context_recall"])
    assert run.metrics["answer_correctness"].mean < 0.5
    assert run.findings.causes == [None]


def test_a_faithful_but_wrong_answer_scores_badly_by_default():
    weekend = "On Sundays the ferry leaves the south pier at 09:15."
    wrong = ROW | {"contexts": [f"{FERRY} {weekend}"], "answer": weekend}
    run = doryang.evaluate([wrong])
    assert (run.metrics["faithfulness"].mean, run.metrics["answer_correctness"].mean) == (1, 0)
    assert run.findings.causes == ["evidence_unused"]
    assert "answer_correctness" not in doryang.evaluate([wrong | {"reference": None}]).metrics
