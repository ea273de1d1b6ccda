"""Whatever lets more through needs a reason on record, and `baseline` and `gate` agree on it."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace
from support import gated
from support.commands import doryang, doryang_json
from support.gating import blamed, gate, messages
from support.repositories import Repository

from doryang.gate.terms.baseline_file import read_baseline, sealed, write_baseline

FILE = Path("baseline.json")
TOLERANT = "deterministic = true\n[gate]\ntolerance = {}\n"


def measure(*arguments):
    return doryang_json("baseline", "--runs", 2, *arguments)


def refusal(*arguments):
    return " ".join(doryang("baseline", "--runs", 2, *arguments, status=2).stderr.split())


def limits(proof, metric="retrieval_recall"):
    return {
        (r["kind"], r["limit"], *r["segments"]) for r in proof["rules"] if r["metric"] == metric
    }


def edit(change):
    baseline = json.loads(FILE.read_text())
    change(baseline)
    FILE.write_text(json.dumps(baseline))


def started(folder, more):
    made = Repository.create(folder)
    made.commit(gated.project(more))
    proof = measure()
    made.commit()
    return made, proof


@pytest.mark.parametrize(
    "change",
    [
        lambda baseline: baseline.update(excluded=["retrieval_recall", "retrieval_precision"]),
        lambda baseline: baseline.update(tolerance=1),
        lambda baseline: baseline["rules"][0].update(mean=5),
        lambda baseline: baseline["cases"]["c7"]["scores"].update(retrieval_recall=[0, 0, 0]),
    ],
    ids=["excluded", "tolerance", "mean", "scores"],
)
def test_a_committed_edit_is_noticed_and_hides_nothing(repository, change):
    repository.branch("change")
    edit(change)
    repository.commit()
    assert "edited by hand" in messages(gate("undecided", "--base", "main"))
    assert "edited by hand" in messages(gate("undecided"))
    repository.write(gated.app(broken=[7]))
    assert blamed(gate("fail", "--base", "change")) == {"c7"}


def test_an_exclusion_without_a_record_does_not_count(repository):
    write_baseline(sealed(replace(read_baseline(FILE), excluded=("faithfulness",))), FILE)
    assert "take faithfulness out of the gate" in messages(gate("undecided"))


def test_a_later_tolerance_is_a_loosening_and_deterministic_is_not(repository):
    repository.write(gated.settings(TOLERANT.format(0.7)) | gated.app(noisy=[7]))
    for base in ((), ("--base", "main")):
        result = gate("fail", *base)
        assert result["method"] == "deterministic"
        assert "tolerance is above the 0 on record" in messages(result)
    repository.write(gated.app())
    assert "raise [gate] tolerance from 0 to 0.7" in refusal()
    measure("--reason", "Chunks vary.")
    repository.write(gated.app(noisy=[7]))
    assert "Chunks vary." in gate("pass", "--base", "main")["accepted"][0]["message"]
    repository.write(gated.settings(TOLERANT.format(0.8)))
    assert "once already" in refusal("--reason", "More.")


def test_a_newly_stated_drop_that_exempts_cases_is_a_loosening(repository):
    repository.write(gated.settings(gated.rule(floor=0.95, max_drop=1.0)))
    assert "what the case tests have guarded" in refusal()


def test_a_drop_rules_reference_cannot_sink_step_by_step(tmp_path):
    repository, _ = started(tmp_path, gated.rule("retrieval_precision", max_drop=0.05))
    repository.commit(gated.app(noisy=range(2)))
    measure()
    repository.commit()
    repository.branch("change")
    repository.commit(gated.app(noisy=range(4)))
    assert "from 1 to 0.9111" in refusal()
    repository.commit(gated.app(noisy=range(6)))
    measure("--reason", "More chunks.")
    repository.commit()
    gate("pass", "--base", "main")
    repository.commit(gated.app(noisy=range(9)))
    assert "once already" in refusal("--reason", "Yet more.")


def test_another_kind_of_rule_is_no_way_to_a_second_loosening(repository):
    repository.write(gated.settings(gated.rule(max_drop=0.1)))
    measure("--reason", "Once.")
    gate("pass", "--base", "main")
    repository.commit()
    once = read_baseline(FILE)
    repository.write(gated.settings(gated.rule(max_drop=0.5)))
    assert "once already" in refusal("--reason", "Twice.")
    rules = tuple(replace(r, limit=0.5) if r.stated else r for r in once.rules)
    again = (*once.loosenings, replace(once.loosenings[0], reason="Twice."))
    write_baseline(sealed(replace(once, rules=rules, loosenings=again)), FILE)
    assert "second loosening" in messages(gate("undecided", "--base", "HEAD"))


def test_a_pull_request_can_loosen_a_rule_that_its_target_states(tmp_path):
    repository, _ = started(tmp_path, gated.rule(floor=0.9))
    repository.write(gated.settings(gated.rule(floor=0.8)))
    measure("--reason", "New corpus.")
    rules = [check["rule"] for check in gate("pass", "--base", "main")["checks"]]
    assert limits({"rules": rules}) == {("floor", 0.8)}


def test_relabelling_much_of_a_ruled_segment_narrows_its_rule(tmp_path):
    repository, _ = started(tmp_path, gated.rule(floor=0.9, segments=["a"]))

    def move(count):
        repository.write(gated.cases(**{f"c{2 * n}": {"segment": "b"} for n in range(count)}))

    move(4)
    measure()
    move(7)
    assert "relabelling 7 of its 15 cases" in refusal()


@pytest.mark.parametrize("in_git", [True, False])
def test_only_a_first_baseline_that_awaits_its_commit_is_a_draft(tmp_path, in_git):
    folder = Repository.create(tmp_path) if in_git else Repository(tmp_path)
    folder.write(gated.project(gated.rule(floor=0.99)))
    measure()
    folder.write(gated.settings(gated.rule(floor=0.9)))
    if in_git:
        proof = measure()
        assert (limits(proof), proof["loosenings"]) == ({("floor", 0.9)}, [])
    else:
        assert "--reason" in refusal()


@pytest.mark.parametrize("reset", ["move", "commit a move", "damage", "edit"])
def test_the_floors_outlast_a_moved_damaged_or_edited_file(repository, reset):
    repository.write(gated.settings(gated.rule("faithfulness", floor=0.8)))
    measure("--reason", "Once.")
    repository.commit()
    if reset == "damage":
        repository.commit({"baseline.json": "<<<<<<<"})
        FILE.unlink()
    elif reset == "edit":
        edit(lambda baseline: baseline.update(loosenings=[], rules=[]))
        repository.commit()
    else:
        more = '[gate]\nbaseline = "other.json"\n' + gated.rule("faithfulness", floor=0.8)
        (repository.write if reset == "move" else repository.commit)(gated.settings(more))
    repository.write(gated.app(broken=range(15)))
    proof = measure()
    assert limits(proof) == {("floor", 0.95)}
    assert [each["reason"] for each in proof["loosenings"]] == ["Once."]


def test_starting_over_after_a_damaged_record_needs_a_reason(tmp_path):
    repository = Repository.create(tmp_path)
    repository.commit(gated.project() | {"baseline.json": "<<<<<<<"})
    FILE.unlink()
    assert "no intact version" in refusal()
    assert measure("--reason", "Lost.")["loosenings"][0]["kind"] == "lost_record"


def test_one_segments_tolerance_leaves_the_others_their_floor(tmp_path):
    _, proof = started(tmp_path, gated.rule(max_drop=0.05, segments=["a"]))
    assert limits(proof) == {("max_drop", 0.05, "a"), ("floor", 0.95)}


def test_a_floor_on_all_cases_does_not_stand_in_for_one_on_a_segment(repository):
    repository.write(gated.settings(gated.rule(floor=0.9, segments=["a"])))
    rules = [check["rule"] for check in gate("pass")["checks"]]
    assert limits({"rules": rules}) == {("floor", 0.9, "a"), ("floor", 0.95)}
