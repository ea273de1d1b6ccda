import json
import re
import shutil
from pathlib import Path

import pytest
from support import gated
from support.commands import doryang, doryang_json, write_jsonl
from support.gating import blamed, gate, messages
from support.model_server import ModelServer, Reply
from support.repositories import Repository


def test_the_baseline_holds_proven_rules_and_no_text(repository):
    text = Path("baseline.json").read_text()
    rules = json.loads(text)["rules"]
    assert {rule["metric"] for rule in rules} >= {
        "retrieval_recall",
        "answer_failure_rate",
        "abstention_rate",
        "completed_cases",
    }
    assert {rule["verdict"] for rule in rules} == {"sound"}
    assert "ferry" not in text.lower()
    assert {rule["verdict"] for rule in doryang_json("prove")["rules"]} == {"sound"}


def test_an_unchanged_application_passes_without_reruns(repository):
    assert gate("pass")["reruns"] == 0


@pytest.mark.usefixtures("each_store")
def test_one_broken_case_is_confirmed_against_the_old_commit(repository, measured):
    repository.commit(gated.app(broken=[7]))
    result = gate("fail", "--junit", "gate.xml", "--html", "gate.html")
    assert (blamed(result), result["method"]) == ({"c7"}, "confirmed")
    assert result["baseline_version"] == measured.head
    assert "<failure" in Path("gate.xml").read_text()
    assert "pier 7" in Path("gate.html").read_text()


def test_a_case_that_now_always_fails_is_blamed(repository):
    repository.write(gated.app(failing=[3]))
    assert blamed(gate("fail")) == {"c3"}


def test_a_passing_outage_is_not_a_regression(repository, monkeypatch):
    repository.write(gated.app())
    monkeypatch.setenv("OUTAGE", "1")
    assert gate("pass")["reruns"] > 0


def test_an_old_version_that_has_moved_too_is_no_pass(repository, monkeypatch):
    monkeypatch.setenv("INDEX_MOVED", "1")
    assert "baseline_version" in {finding["rule"] for finding in gate("undecided")["findings"]}


def test_a_trade_off_can_be_accepted_but_covers_only_its_cases(repository):
    repository.write(gated.app(broken=[7]))
    doryang("accept", "--reason", "Pier 7 has closed.")
    repository.commit()
    assert "Pier 7 has closed." in gate("pass")["accepted"][0]["message"]
    repository.write(gated.app(broken=[7], noisy=[8]))
    assert blamed(gate("fail")) == {"c8"}


def test_on_the_smoke_split_only_case_tests_apply(repository):
    assert {check["verdict"] for check in gate("pass", "--split", "smoke")["checks"]} == {"skipped"}
    assert "split" in messages(gate("undecided", "--split", "full"))
    repository.write(gated.app(broken=[2]))
    assert blamed(gate("fail", "--split", "smoke")) == {"c2"}


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda baseline: baseline.pop("fingerprint"), "fingerprint"),
        (
            lambda baseline: baseline["fingerprint"]["metrics"].update(faithfulness=0),
            "faithfulness",
        ),
        (lambda baseline: baseline["fingerprint"]["judges"][0].update(version="0"), "builtin"),
    ],
)
def test_another_scorer_needs_the_old_version(repository, edit, named):
    baseline = json.loads(Path("baseline.json").read_text())
    edit(baseline)
    Path("baseline.json").write_text(json.dumps(baseline))
    assert named in messages(gate("pass"))
    result = gate("undecided", "latest")
    assert named in messages(result) and "faithfulness" not in result["changes"]


def test_a_damaged_baseline_is_bad_input(repository):
    Path("baseline.json").write_text("<<<<<<< HEAD\n{}")
    assert "damaged" in doryang("gate", status=2).stderr


def test_missing_history_is_undecided(repository, tmp_path, monkeypatch):
    repository.commit({"README": "Later."})
    shallow = repository.clone(tmp_path / "shallow", depth=1)
    monkeypatch.chdir(shallow.path)
    assert "fetch-depth" in messages(gate("undecided"))
    shutil.rmtree(".git")
    gate("undecided")


@pytest.mark.parametrize("cover", ["measure again", "delete", "loosen", "settings"])
def test_a_pull_request_cannot_rewrite_its_own_gate(repository, tmp_path, monkeypatch, cover):
    repository.branch("change")
    repository.commit(gated.app(broken=[7]))
    text = Path("baseline.json").read_text()
    if cover == "measure again":
        doryang("baseline")
    elif cover == "delete":
        Path("baseline.json").unlink()
    elif cover == "loosen":
        Path("baseline.json").write_text(re.sub(r'"limit": 0\.9\d*', '"limit": 0.1', text))
    else:
        more = "deterministic = true\n[gate]\ntolerance = 1\n" + gated.rule(max_drop=0.9)
        repository.write(gated.settings(more))
    repository.commit()
    monkeypatch.chdir(repository.pull_request(tmp_path / "ci", "change", monkeypatch).path)
    assert "c7" in blamed(gate("fail"))


def test_a_pull_requests_loosening_is_shown_with_its_reason(repository, tmp_path, monkeypatch):
    repository.branch("change")
    repository.write(gated.settings(gated.rule(floor=0.8)))
    doryang("baseline", "--reason", "The corpus is being rebuilt.")
    repository.commit()
    monkeypatch.chdir(repository.pull_request(tmp_path / "ci", "change", monkeypatch).path)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    assert "The corpus is being rebuilt." in gate("pass")["accepted"][0]["message"]
    assert "being rebuilt" in (tmp_path / "summary.md").read_text()


def test_after_a_squash_merge_the_old_version_is_the_squashed_commit(repository):
    repository.branch("change")
    repository.commit(gated.app(noisy=[1]))
    doryang("baseline")
    repository.commit()
    squashed = repository.squash_merge("change")
    repository.commit(gated.app(noisy=[1], broken=[9]))
    result = gate("fail")
    assert (result["baseline_version"], blamed(result)) == (squashed, {"c9"})


def test_a_deterministic_application_needs_no_statistics(repository):
    repository.write(gated.settings("deterministic = true\n") | gated.app(noisy=[5]))
    result = gate("fail")
    assert (result["method"], result["reruns"], blamed(result)) == ("deterministic", 0, {"c5"})


def test_a_stated_drop_is_a_tolerance_that_no_other_test_undercuts(tmp_path):
    repository = Repository.create(tmp_path)
    repository.commit(gated.project(gated.rule("retrieval_precision", floor=0.7, max_drop=0.05)))
    doryang("baseline")
    repository.commit()
    repository.write(gated.app(noisy=[1, 2]))
    gate("pass")
    repository.write(gated.app(noisy=[1, 2, 3]))
    assert [f["rule"] for f in gate("fail")["findings"]] == ["retrieval_precision max_drop 0.05"]


def answers(wrong=()):
    return [
        {"id": n, "retrieved_ids": ["x" if n in wrong else "a"], "relevant_ids": ["a"]}
        for n in range(30)
    ]


def test_files_of_answers_use_the_fallback_and_say_so():
    runs = {name: [row | {"answer": f"Take bus {name}."} for row in answers()] for name in "abc"}
    files = [write_jsonl(f"{name}.jsonl", rows) for name, rows in runs.items()]
    Path("doryang.toml").write_text('metrics = ["retrieval_recall"]')
    doryang("baseline", "--from", *files)
    gate("pass", files[0])
    worse = [row | {"answer": "Take bus d."} for row in answers(wrong=range(4))]
    result = gate("fail", write_jsonl("new.jsonl", worse))
    assert (result["method"], blamed(result)) == ("stored_baseline", set("0123"))
    assert result["accept_command"].endswith("--from new.jsonl")
    doryang("accept", "--reason", "Bus d is slower.")
    gate("pass", "new.jsonl")
    worse = [row | {"answer": "Take bus e."} for row in answers(wrong=range(7))]
    assert blamed(gate("fail", write_jsonl("later.jsonl", worse))) == set("456")


def test_imported_runs_are_gated_but_not_proven():
    def imported(value):
        rows = [{"id": n, "faithfulness": value} for n in range(30)]
        return doryang_json("import", write_jsonl("s.jsonl", rows), "--judge", "ragas")["run"]

    proof = doryang_json("baseline", "--from", ",".join(imported(v) for v in (0.9, 0.95, 0.92)))
    assert {rule["verdict"] for rule in proof["rules"]} == {"unproven"}
    gate("pass", imported(0.92))
    gate("fail", imported(0.3))


def test_a_model_judge_is_asked_anew_named_and_never_alone_unchecked(tmp_path):
    with ModelServer() as server:
        judge = (
            f'[[judges]]\nmodel = "openai:qwen3"\nbase_url = "{server.base_url}"\nattempts = 1\n'
        )
        folder = Repository(tmp_path)
        folder.write(gated.project(judge) | gated.cases(range(8)))
        assert "lone model judge" in doryang("baseline", status=2).stderr
        assert server.chats == []
        folder.write(gated.settings('model = "gpt-5"\n' + judge))
        doryang("baseline", "--runs", 2)
        before = len(server.chats)
        server.hook = lambda call: Reply(status=500) if call.number == failing else None
        failing = len(server.calls) + 3
        gate("pass")
        assert len(server.chats) > before + 16
        server.model = "another-model"
        assert "another-model" in messages(gate("undecided"))


def test_what_the_new_version_sets_on_import_does_not_reach_the_old(repository):
    source = gated.app()["ferries.py"] + 'os.environ["INDEX_MOVED"] = "1"\n'
    repository.write({"ferries.py": source})
    gate("fail")
