"""Routine changes pass with at most one acceptance, and never carry broken cases through."""

import json
from pathlib import Path

import pytest
from support import gated
from support.commands import doryang, doryang_json
from support.gating import blamed, gate, messages
from support.repositories import Repository

RELEASED = Path(__file__).with_name("released")
BROKEN = [5, 12, 19]
LENIENT = """
from doryang.records.verdicts import ANSWER_SUPPORT, Claim, Grounding
from doryang import Judge

class Lenient(Judge):
    name, aspects = "lenient", {ANSWER_SUPPORT: ("answer", "contexts")}
    async def judge(self, tasks):
        return [{ANSWER_SUPPORT: Grounding((Claim(0, 1, "supported", 0.7),))} for _ in tasks]
"""
NEW_JUDGE = gated.settings('[[judges]]\nmodel = "python:judging:Lenient"\n') | {
    "judging.py": LENIENT
}
REFRESHED = gated.cases(range(32), **{f"c{n}": {"weight": 1 + n % 3} for n in range(32)})
TOP_K = {"noisy": range(30)}

# The files that change, the application's new faults, and whether a person must accept that.
CHANGES = {
    "top-k": ({}, TOP_K, True),
    "refresh": (REFRESHED, {}, False),
    "new judge": (NEW_JUDGE, {}, True),
    "prompt": ({"prompt.txt": "Be long."}, {}, True),
    "removed case": (gated.cases(range(29)), {}, True),
    "relabelled case": (gated.cases(c4={"relevant_ids": ["x"]}), {}, True),
}


@pytest.fixture
def in_ci(repository, tmp_path_factory, monkeypatch):
    """Gate the branch `change` as GitHub Actions would: merged into its target, in a new clone."""
    repository.branch("change")

    def check(verdict):
        with monkeypatch.context() as patch:
            clone = repository.pull_request(tmp_path_factory.mktemp("ci"), "change", patch)
            patch.chdir(clone.path)
            return gate(verdict)

    return check


@pytest.mark.parametrize("change", CHANGES)
def test_a_routine_change_passes_and_three_broken_cases_do_not(repository, in_ci, change):
    files, faults, needs_acceptance = CHANGES[change]
    repository.commit(files | gated.app(broken=BROKEN, **faults))
    assert blamed(in_ci("fail")) >= {f"c{number}" for number in BROKEN}

    repository.commit(gated.app(**faults))
    if needs_acceptance:
        stopped = in_ci("fail" if faults else "undecided")
        assert stopped["accept_command"].startswith("doryang accept --base main --reason")
        doryang("accept", "--reason", "It is meant.")
        gate("pass")
        repository.commit()
    passed = in_ci("pass")
    assert [note["message"][:12] for note in passed["accepted"]] == [
        "It is meant."
    ] * needs_acceptance

    repository.commit(gated.app(broken=BROKEN, **faults))
    assert blamed(in_ci("fail")) == {f"c{number}" for number in BROKEN}
    repository.commit(gated.app(**faults))
    repository.squash_merge("change")
    gate("pass")


@pytest.fixture
def upgraded(tmp_path):
    """A project whose baseline, loosening and acceptances were written by release 14e673b."""
    made = Repository.create(tmp_path)
    kept = {path.name: path.read_bytes() for path in RELEASED.iterdir()}
    made.commit(gated.project(gated.rule("retrieval_precision", floor=0.85)) | kept)
    made.branch("change")
    made.commit({"prompt.txt": "Be kind."} | gated.app(noisy=[1]))
    return made


def test_an_upgrade_passes_by_scoring_the_old_version_again(upgraded):
    result = gate("pass", "--base", "main")
    assert "scored again on faithfulness" in messages(result)
    waiting = {c["rule"]["metric"] for c in result["checks"] if "wait" in c["message"]}
    assert "faithfulness" in waiting and result["changes"]["faithfulness"]["paired"] == 30
    assert len(gate("pass")["accepted"]) == 2

    invented = gated.app(noisy=[1], inventing=BROKEN)
    upgraded.write(invented)
    assert blamed(gate("fail", "--base", "main")) == {f"c{number}" for number in BROKEN}

    upgraded.write(gated.app(noisy=[1]))
    loosenings = doryang_json("baseline")["loosenings"]
    assert [each["reason"] for each in loosenings] == ["The corpus grew."]
    gate("pass", "--base", "main")
    assert {check["verdict"] for check in gate("pass")["checks"]} == {"pass"}


def test_a_released_loosening_still_counts(upgraded):
    upgraded.write(gated.app(**TOP_K))
    assert "The corpus grew." in doryang("accept", "--reason", "Again.", status=2).stderr


def test_an_added_case_is_compared_with_the_old_version(repository):
    repository.write(gated.cases(range(32)) | gated.app(broken=[31]))
    result = gate("fail")
    assert blamed(result) == {"c31"}
    assert result["before"]["c31"]["scores"]["retrieval_recall"] == 1
    assert result["before"]["c31"]["case"]["contexts"][0]["id"] == "doc-31"


def test_harder_cases_move_a_proposed_floor_without_a_loosening(repository):
    harder = {f"c{number}": {"relevant_ids": ["x"]} for number in range(30, 40)}
    for size in (33, 37):
        repository.write(gated.cases(range(size), **harder))
        doryang("baseline", "--runs", 2)
    repository.write(gated.cases(range(40), **harder))
    proof = doryang_json("baseline")
    floors = {rule["metric"]: rule["limit"] for rule in proof["rules"]}
    assert (floors["retrieval_recall"], proof["loosenings"]) == (0.7, [])
    gate("pass")
    gate("pass", "--base", "main")
    repository.write(gated.app(broken=range(10)))
    assert "trips on these runs" in json.dumps(doryang_json("baseline")["notes"])


def test_added_cases_do_not_stop_a_gate_whose_old_version_cannot_start(repository):
    repository.commit(gated.settings('[gate.baseline_app]\npython = "gone:answer"\n'))
    repository.write(gated.cases(range(32)))
    said = messages(gate("pass"))
    assert "cannot start" in said and "not gated until the next baseline: 2" in said


def test_the_targets_judge_scores_until_another_is_accepted(repository, in_ci):
    repository.commit(NEW_JUDGE | gated.app(inventing=BROKEN))
    result = in_ci("fail")
    assert result["judges"] == ["builtin"] and "judges' settings" in messages(result)


def test_naming_the_baselines_judge_is_no_change(repository, monkeypatch):
    monkeypatch.delenv("DORYANG_JUDGE")
    repository.write(gated.settings('[[judges]]\nmodel = "builtin"\n'))
    assert gate("pass", "--base", "main")["judges"] == ["builtin"]


def test_what_breaks_before_the_acceptance_is_committed_is_not_accepted(repository, in_ci):
    repository.write(gated.app(**TOP_K))
    doryang("accept", "--reason", "More chunks.")
    repository.commit(gated.app(broken=BROKEN, **TOP_K))
    assert "after the change was accepted" in messages(in_ci("fail"))


def test_an_acceptance_names_a_case_that_crashes_beside_a_trade_off(repository):
    repository.commit(gated.settings(gated.rule("retrieval_precision", floor=0.9)))
    repository.write(gated.app(failing=[29], **TOP_K))
    accepted = doryang_json("accept", "--reason", "More chunks.")["accepted"]
    assert accepted["cases"]["answer_failure_rate"] == ["c29"]


def test_one_acceptance_moves_every_limit_once(tmp_path):
    stated = "# Ours.\n" + gated.rule("retrieval_precision", floor=0.9, max_drop=0.05)
    repository = started(tmp_path, stated)
    repository.branch("change")
    for count in (10, 15):  # All that one branch accepts is one loosening.
        repository.write(gated.app(noisy=range(count)))
        said = doryang("accept", "--reason", "More chunks.").stdout
        assert "loosen 'retrieval_precision floor 0.9' to 0." in said and "got worse" in said
        repository.commit()
        gate("pass", "--base", "main")
    settings = Path("doryang.toml").read_text()
    assert "# Ours." in settings and "floor = 0.9" not in settings
    repository.merge("change")

    repository.write(gated.app(**TOP_K))
    assert "--exclude retrieval_precision" in gate("fail")["accept_command"]
    before = {path: path.read_bytes() for path in Path().glob("*.*") if path.is_file()}
    refusal = " ".join(doryang("accept", "--reason", "Yet more.", status=2).stderr.split())
    assert "once already" in refusal and "--exclude retrieval_precision" in refusal
    assert all(path.read_bytes() == content for path, content in before.items())
    doryang("accept", "--reason", "Yet more.", "--exclude", "retrieval_precision")
    [note] = gate("pass", "--base", "main")["accepted"]
    assert "take retrieval_precision out of the gate" in note["message"]


def test_a_second_loosening_offers_to_take_the_metric_out(upgraded):
    from doryang import accept_change

    upgraded.write(gated.app(**TOP_K))
    offers = []
    accept_change("Again.", offer=lambda *offer: not offers.append(offer), progress=False)
    assert [metrics for _, metrics in offers] == [["retrieval_precision"]]
    assert json.loads(Path("baseline.json").read_text())["excluded"] == ["retrieval_precision"]
    gate("pass", "--base", "main")


def test_accepting_a_harmless_prompt_measures_no_baseline(repository):
    assert "nothing to accept" in doryang("accept", "--reason", "x", status=2).stderr
    repository.write({"prompt.txt": "Be long."})
    doryang("accept", "--reason", "Meant.")
    assert repository.git("diff", "--name-only") == "prompt.txt"
    repository.write({"prompt.txt": "Be longer."})
    assert "prompt prompt.txt changed" in messages(gate("undecided"))


def started(folder, more):
    repository = Repository.create(folder)
    repository.commit(gated.project(more))
    doryang("baseline")
    repository.commit()
    return repository


def test_a_floor_that_is_lowered_by_hand_is_accepted_once(tmp_path):
    repository = started(tmp_path, gated.rule(floor=0.9))
    repository.write(gated.settings(gated.rule(floor=0.8)))
    doryang("accept", "--reason", "Lower")
    [note] = gate("pass", "--base", "main")["accepted"]
    assert note["message"].startswith(
        "Lower. It covers: loosen 'retrieval_recall floor 0.9' to 0.8"
    )
    repository.commit()
    repository.write(gated.settings(gated.rule(floor=0.5)))
    assert "once already" in doryang("accept", "--reason", "Again.", status=2).stderr


def test_an_acceptance_does_not_cover_what_the_target_has_gained_since(tmp_path):
    repository = Repository.create(tmp_path)
    repository.commit(gated.project() | gated.app(broken=[1]))
    doryang("baseline")
    repository.commit()
    repository.branch("change")
    repository.write(gated.cases(range(29)))
    doryang("accept", "--reason", "Gone.")
    repository.commit()
    repository.switch("main")
    repository.write(gated.app())
    doryang("baseline")
    repository.commit()
    repository.switch("change")
    repository.git("merge", "--strategy=ours", "--no-edit", "main")
    assert "c1" in blamed(gate("fail", "--base", "main"))


def test_a_baseline_that_would_fail_every_later_change_waits_for_an_acceptance(tmp_path):
    repository = started(tmp_path, gated.rule(floor=0.9))
    harder = {f"c{number}": {"relevant_ids": ["x"]} for number in range(30, 40)}
    repository.write(gated.cases(range(40), **harder))
    doryang("baseline")
    assert "trips its own rule" in messages(gate("undecided", "--base", "main"))
    doryang("accept", "--reason", "Harder cases.")
    gate("pass", "--base", "main")
    gate("pass")


def test_a_metric_can_be_replaced(repository):
    settings = gated.SETTINGS.replace('"faithfulness"', '"recall@5"')
    repository.write({"doryang.toml": settings} | gated.cases(range(29)))
    doryang("accept", "--reason", "Another metric.")
    [note] = gate("pass", "--base", "main")["accepted"]
    assert "take faithfulness out of the gate" in note["message"]


def test_todays_scores_can_be_accepted_where_the_old_version_cannot_start(repository):
    repository.commit(gated.settings('[gate.baseline_app]\npython = "gone:answer"\n'))
    repository.write(gated.app(noisy=[3]))
    assert "cannot start" in messages(gate("undecided"))
    doryang("accept", "--reason", "Pier 3 has more chunks.")
    gate("pass")


def test_rules_apart_from_each_other_in_the_settings_are_moved(tmp_path):
    apart = "[production]\n# Ours.\nsample = 0.5\n"
    stated = gated.rule(floor=0.9) + apart + gated.rule("retrieval_precision", floor=0.9)
    repository = started(tmp_path, stated)
    repository.write(gated.app(**TOP_K))
    doryang("accept", "--reason", "More chunks.", "--exclude", "faithfulness")
    assert apart in Path("doryang.toml").read_text()
    gate("pass", "--base", "main")


def test_a_prompt_stays_accepted_under_a_baseline_from_another_branch(repository):
    repository.write({"prompt.txt": "Be long."})
    doryang("accept", "--reason", "Meant.")
    repository.write({"prompt.txt": "Be brief."})
    doryang("baseline")
    repository.commit({"prompt.txt": "Be long."})
    gate("pass")
    gate("pass", "--base", "HEAD")


def test_a_first_baseline_can_be_accepted(tmp_path):
    repository = Repository.create(tmp_path)
    repository.commit(gated.project())
    repository.branch("change")
    doryang("baseline")
    gate("undecided", "--base", "main")
    doryang("accept", "--reason", "The first baseline.")
    gate("pass", "--base", "main")
