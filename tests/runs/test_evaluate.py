import asyncio
import hashlib
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import doryang

FERRY = "The ferry leaves at 06:40."
GOOD = {"question": "When does the ferry leave?", "answer": FERRY, "contexts": [FERRY]}


def score_of(row, metric):
    return doryang.evaluate([row], [metric]).cases[0].scores[metric]


def retrieved(id, hit, **fields):
    return {"id": id, "retrieved_ids": ["a" if hit else "b"], "relevant_ids": ["a"], **fields}


@pytest.mark.parametrize("contexts", [[], [""], ["  "]])
def test_an_answer_without_context_scores_zero(contexts):
    score = score_of({**GOOD, "contexts": contexts}, "faithfulness")
    assert (score.status, score.value, score.reason) == ("scored", 0, "no context")


@pytest.mark.parametrize("contexts", [[], [FERRY]])
@pytest.mark.parametrize("answer", ["자료에서 찾을 수 없습니다.", "No idea, sorry."])
def test_a_refusal_counts_as_abstention_and_not_as_faithful(answer, contexts):
    row = {**GOOD, "answer": answer, "contexts": contexts}
    assert score_of(row, "faithfulness").status == "not_applicable"
    assert score_of(row, "abstention_rate").value == 1
    assert score_of(row, "answer_relevancy").value == 0


def test_a_failure_is_counted_once():
    rows = [{**GOOD, "id": "1"}, {**GOOD, "id": "2", "answer": " "}, {"id": "3", "error": "boom"}]
    run = doryang.evaluate(rows)
    faithfulness = run.metrics["faithfulness"]
    assert (faithfulness.mean, faithfulness.scored, faithfulness.total) == (1, 1, 3)
    assert run.metrics["answer_failure_rate"].mean == pytest.approx(2 / 3)
    assert run.case("3").scores["faithfulness"].status == "app_failed"
    assert [result.id for result in run.worst_cases(2)] == ["2", "3"]


def test_a_pure_retriever_has_not_failed():
    run = doryang.evaluate([retrieved("1", True)], ["faithfulness", "answer_failure_rate", "mrr"])
    assert run.cases[0].scores["faithfulness"].status == "not_applicable"
    assert run.metrics["faithfulness"].mean is None
    assert run.metrics["answer_failure_rate"].mean == 0
    assert run.metrics["mrr"].mean == 1


def test_default_metrics_follow_the_fields():
    assert "context_precision" not in doryang.evaluate([GOOD]).metrics
    assert "context_precision" in doryang.evaluate([{**GOOD, "reference": FERRY}]).metrics
    assert doryang.evaluate([retrieved("1", True)]).fingerprint.judges == ()


def test_means_are_weighted_overall_and_within_segments():
    rows = [
        retrieved("1", True, segment="common", weight=8),
        retrieved("2", False, segment="common", weight=1),
        retrieved("3", False, segment="rare", weight=1),
    ]
    run = doryang.evaluate(rows, ["mrr"])
    assert run.metrics["mrr"].mean == pytest.approx(0.8)
    assert run.segments["common"]["mrr"].mean == pytest.approx(8 / 9)
    assert run.worst_segments() == ["rare", "common"]


def test_a_missing_share_of_traffic_is_not_guessed():
    with pytest.raises(doryang.InputError, match="Case '2' has no weight"):
        doryang.evaluate([retrieved("1", True, weight=0.01), retrieved("2", False)])


def test_any_column_splits():
    rows = [retrieved("1", True, Plan="pro", user={"age": 3}), retrieved("2", False)]
    run = doryang.evaluate(rows, ["mrr"], by="plan")
    assert {name: found["mrr"].mean for name, found in run.segments.items()} == {
        "pro": 1,
        "(none)": 0,
    }
    assert list(run.split_by("user.age").segments) == ["(none)", "3"]
    with pytest.raises(doryang.InputError, match="Did you mean 'plan'"):
        doryang.evaluate(rows, by="plans")
    assert len(doryang.list_runs()) == 1


def test_it_works_twice_inside_a_running_loop():
    async def notebook():
        return [doryang.evaluate([GOOD]), doryang.evaluate([GOOD]), await doryang.aevaluate([GOOD])]

    assert [run.metrics["faithfulness"].mean for run in asyncio.run(notebook())] == [1, 1, 1]


def test_data_frames_go_in_and_come_out():
    run = doryang.evaluate(pd.DataFrame([GOOD]), ["faithfulness"])
    assert run.to_pandas()["faithfulness"].tolist() == [1.0]
    assert run.to_polars()["judged_by"].to_list() == ["builtin"]
    assert "faithfulness" in repr(run)
    assert "faithfulness" in run._repr_html_()


def test_stored_answers_are_scored_again_without_the_application():
    calls = []
    first = doryang.run_app(lambda question: calls.append(question) or GOOD, [GOOD], ["mrr"])
    second = doryang.evaluate(first, ["faithfulness"])
    assert (len(calls), second.metrics["faithfulness"].mean) == (1, 1)
    assert second.fingerprint.cases == first.fingerprint.cases


def test_the_case_set_hash_follows_gold_data_but_not_order_or_outputs():
    def cases_hash(*rows):
        return doryang.evaluate(rows, ["mrr"]).fingerprint.cases

    one, two = retrieved("1", True), retrieved("2", True)
    assert cases_hash(one, two) == cases_hash(retrieved("2", False), one)
    assert cases_hash(one, two) != cases_hash(one, {**two, "relevant_ids": ["c"]})


def test_a_run_records_prompts_and_commit():
    Path("prompt.txt").write_text("Answer briefly.")
    Path("doryang.toml").write_text('[app]\nprompts = ["*.txt"]')
    script = "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm first"
    subprocess.run(script, shell=True, check=True)
    run = doryang.evaluate([GOOD])
    assert run.fingerprint.prompts == {
        "prompt.txt": hashlib.sha256(b"Answer briefly.").hexdigest()[:12]
    }
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    assert (run.record.commit, run.record.uncommitted_changes) == (head, False)


def test_imported_blanks_are_not_numbers():
    rows = [{"id": "1", "Faithfulness": 0.5, "tone": 1}, {"id": "2", "Faithfulness": float("nan")}]
    run = doryang.import_scores(rows, "ragas", ["tone"])
    faithfulness = run.metrics["faithfulness"]
    assert (faithfulness.mean, faithfulness.scored, faithfulness.total) == (0.5, 1, 2)
    assert run.metrics["tone"].mean == 1
    with pytest.raises(doryang.InputError, match="4 is outside 0 to 1"):
        doryang.import_scores([{"id": "1", "faithfulness": 4}], "people")


def test_retrieving_no_chunk_scores_zero_on_rank_metrics():
    found = {"id": "1", "contexts": [{"id": "a", "text": FERRY}], "relevant_ids": ["a"]}
    run = doryang.evaluate([found, {**found, "id": "2", "contexts": []}])
    assert (run.metrics["mrr"].mean, run.metrics["mrr"].scored) == (0.5, 2)


def test_chunks_without_ids_give_no_rank_score_even_when_empty():
    texts = {"id": "1", "contexts": [FERRY], "relevant_ids": ["a"]}
    run = doryang.evaluate([texts, {**texts, "id": "2", "contexts": []}], ["mrr"])
    assert run.metrics["mrr"].scored == 0


def test_an_application_cannot_look_better_by_omitting_a_field():
    replies = {"a": GOOD, "b": {"contexts": [FERRY]}, "c": {"answer": "It leaves at nine."}}
    run = doryang.run_app(replies.get, [{"id": id, "question": id} for id in replies])
    assert [result.scores["faithfulness"].value for result in run.cases] == [1, None, 0]
    assert doryang.evaluate(run).metrics["answer_failure_rate"].mean == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("row", "hint"),
    [
        ({"answer": FERRY, "chunks": [FERRY]}, "among chunks, rename it"),
        ({"retrieved_ids": ["doc1#0"], "relevant_ids": ["doc1"]}, "One is 'doc1#0'"),
    ],
)
def test_a_likely_mistake_is_pointed_out(row, hint):
    assert hint in doryang.evaluate([row]).notes[0].message


def test_results_never_replace_the_cases_or_the_store():
    pd.DataFrame([GOOD]).to_json("answers.jsonl", orient="records", lines=True)
    run = doryang.evaluate("answers.jsonl")
    for write in (run.export, run.report):
        for path in ("answers.jsonl", ".doryang/doryang.db"):
            with pytest.raises(doryang.InputError):
                write(path)
    assert doryang.load_run().id == run.id


def test_an_import_keeps_statuses_and_directions():
    rows = [
        {"id": "1", "faithfulness": None, "faithfulness_status": "judge_failed", "toxicity": 0},
        {"id": "2", "faithfulness": 1, "toxicity": 0.9},
    ]
    run = doryang.import_scores(rows, "other", lower_is_better=["toxicity"])
    assert not run.complete
    assert [result.id for result in run.worst_cases(metric="toxicity")] == ["2"]
