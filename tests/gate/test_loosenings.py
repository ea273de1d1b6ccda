"""Whatever lets more through needs a reason on record, and `baseline` and `gate` agree on it."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace
from support import gated
from support.commands import doryang, doryang_json
from support.gating import blamed, gate, messages
from support.repositories import Repository

from doryang.gate.terms.baseline_file import read_baseline, write_baseline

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


def measure_a_broken_version(repository):
    repository.write(gated.app(noisy=[7, 8]))
    measure()
    repository.write(gated.app())


def measure_fewer_cases(repository):
    repository.write(gated.cases(range(20)))
    measure()
    repository.write(gated.cases())


def edited(change):
    return lambda _: edit(change)


def set_to(more):
    return lambda repository: repository.write(gated.settings(more))


WEAKENINGS = {
    "out of the gate": edited(lambda b: b.update(excluded=["retrieval_recall"])),
    "raise [gate] tolerance": edited(lambda b: b.update(tolerance=1)),
    "to 0.1": edited(lambda b: b["rules"][0].update(limit=0.1)),
    "remove 'retrieval_recall floor": edited(lambda b: b["rules"].pop(0)),
    "edited by hand": edited(lambda b: b["cases"]["c7"]["scores"].update(retrieval_recall=[0] * 3)),
    "another judge's scores": edited(lambda b: b["fingerprint"]["judges"][0].update(version="0")),
    "deleted": lambda _: FILE.unlink(),
    "worse scores for c7, c8": measure_a_broken_version,
    "rests on one run": lambda _: doryang("baseline", "--runs", 1),
    "lacks 10 cases": measure_fewer_cases,
    "[gate] baseline_app changed": set_to('[gate.baseline_app]\npython = "ferries:answer"\n'),
    "[gate] smoke changed": set_to('[gate]\nsmoke = "full"\n'),
}


@pytest.mark.parametrize("named", WEAKENINGS)
def test_a_change_cannot_weaken_its_gate_unseen(repository, named):
    repository.branch("change")
    WEAKENINGS[named](repository)
    repository.commit()
    assert named in messages(gate("undecided", "--base", "main"))
    repository.write(gated.app(broken=[7]))
    assert blamed(gate("fail", "--base", "main")) == {"c7"}
    repository.write(gated.app())
    doryang("accept", "--reason", "Meant.")
    assert gate("pass", "--base", "main")["accepted"][0]["message"].startswith("Meant.")


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("deterministic = true\n", "deterministic is off"),
        (gated.rule(floor=0.99), "remove 'retrieval_recall floor 0.99'"),
    ],
)
def test_what_only_the_targets_settings_hold_cannot_go_unseen(repository, setting, named):
    repository.commit(gated.settings(setting))
    repository.write(gated.settings())
    assert named in messages(gate("undecided", "--base", "HEAD"))
    doryang("accept", "--base", "HEAD", "--reason", "Meant.")
    assert named in gate("pass", "--base", "HEAD")["accepted"][0]["message"]


def test_an_accepted_baseline_cannot_be_edited_afterwards(repository):
    repository.write(gated.app(noisy=range(30)))
    doryang("accept", "--reason", "More chunks.")
    edit(lambda baseline: baseline["rules"][0].update(limit=0.1))
    assert "to 0.1" in messages(gate("fail", "--base", "main"))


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


def test_a_newly_stated_drop_that_exempts_cases_is_a_loosening(repository):
    repository.write(gated.settings(gated.rule(floor=0.95, max_drop=1.0)))
    assert "replace the case tests on" in refusal()


def test_a_drop_rules_reference_cannot_sink_step_by_step(tmp_path):
    repository, _ = started(tmp_path, gated.rule("retrieval_precision", max_drop=0.05))
    repository.commit(gated.app(noisy=range(2)))
    measure()
    repository.commit()
    repository.branch("change")
    repository.commit(gated.app(noisy=range(4)))
    assert "from 0.9111, not 1" in refusal()
    repository.commit(gated.app(noisy=range(6)))
    doryang("accept", "--reason", "More chunks.")
    repository.commit()
    gate("pass", "--base", "main")
    repository.merge("change")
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
    write_baseline(replace(once, rules=rules, loosenings=again), FILE)
    assert "to 0.5" in messages(gate("undecided", "--base", "HEAD"))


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
    assert "moving 7 of its 15 cases" in refusal()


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


def test_one_segments_tolerance_leaves_the_others_their_floor(tmp_path):
    _, proof = started(tmp_path, gated.rule(max_drop=0.05, segments=["a"]))
    assert limits(proof) == {("max_drop", 0.05, "a"), ("floor", 0.95)}


def test_a_floor_on_all_cases_does_not_stand_in_for_one_on_a_segment(repository):
    repository.write(gated.settings(gated.rule(floor=0.9, segments=["a"])))
    rules = [check["rule"] for check in gate("pass")["checks"]]
    assert limits({"rules": rules}) == {("floor", 0.9, "a"), ("floor", 0.95)}
