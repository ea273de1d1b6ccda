from pathlib import Path

import pytest
from support import gated
from support.commands import doryang, doryang_json
from support.repositories import Repository


@pytest.fixture
def repository(tmp_path):
    made = Repository.create(tmp_path)
    made.commit(gated.project(gated.rule(floor=0.9, segments=["a", "b"])))
    doryang("baseline", "--runs", 2)
    made.commit()
    return made


def floors(*arguments, metric="retrieval_recall"):
    rules = doryang_json("baseline", "--runs", 2, *arguments)["rules"]
    return {
        (rule["limit"], *rule["segments"])
        for rule in rules
        if (rule["metric"], rule["kind"]) == (metric, "floor")
    }


def refusal(*arguments):
    before = Path("baseline.json").read_bytes()
    message = doryang("baseline", "--runs", 1, *arguments, status=2).stderr
    assert Path("baseline.json").read_bytes() == before
    return message


@pytest.mark.parametrize(
    "looser", [{"floor": 0.8, "segments": ["a", "b"]}, {"floor": 0.9, "segments": ["a"]}]
)
def test_a_rule_loosens_once_and_only_with_a_reason(repository, looser):
    repository.write(gated.settings(gated.rule(**looser)))
    assert "--reason" in refusal()
    assert (looser["floor"], *looser["segments"]) in floors("--reason", "New corpus.")
    assert "New corpus." in Path("baseline.json").read_text()
    repository.commit()
    repository.write(gated.settings(gated.rule(floor=0.7, segments=["a"])))
    assert "out of the gate" in refusal("--reason", "Again.")


def test_tightening_needs_no_reason(repository):
    repository.write(gated.settings(gated.rule(floor=0.96)))
    assert floors() == {(0.96,)}


@pytest.mark.parametrize("reset", ["nothing", "delete"])
def test_measuring_a_worse_application_keeps_the_floors(repository, reset):
    before = floors(metric="retrieval_precision")
    repository.commit(gated.app(noisy=range(10)))
    if reset == "delete":
        repository.write({"baseline.json": None})
    assert floors(metric="retrieval_precision") == before == {(0.95,)}
    repository.commit()
    doryang("gate", status=1)


def test_editing_the_settings_alone_loosens_nothing(repository):
    looser = gated.rule(floor=0.1, segments=["a", "b"]) + gated.rule(
        "retrieval_precision", floor=0.1
    )
    repository.write(gated.settings(looser) | gated.app(broken=range(6)))
    rules = {finding["rule"] for finding in doryang_json("gate", status=1)["findings"]}
    assert {"retrieval_recall floor 0.9 in a, b", "retrieval_precision floor 0.95"} <= rules
    repository.write(gated.settings() | gated.app())
    assert (0.9, "a", "b") in floors()


def test_a_metric_that_leaves_the_gate_returns_with_its_floor(repository):
    stated = gated.rule(floor=0.9, segments=["a", "b"])
    repository.write(gated.settings('[gate]\nexclude = ["retrieval_precision"]\n' + stated))
    repository.write(gated.app(noisy=range(10)))
    assert "--reason" in refusal()
    assert floors("--reason", "A reranker follows.", metric="retrieval_precision") == set()
    repository.commit()
    repository.write(gated.app(noisy=range(20)))
    doryang("gate")
    repository.write(gated.settings(stated))
    assert floors(metric="retrieval_precision") == {(0.95,)}


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        (gated.rule(floor=0.9, segments=["c"]), "no case is in 'c'"),
        (gated.rule(ceiling=0.9), "set a floor"),
        (gated.rule(floor=90), "off the scale"),
        (gated.rule("recal", floor=0.9), "recal"),
    ],
)
def test_a_rule_that_could_never_work_is_refused(tmp_path, stated, message):
    Repository(tmp_path).write(gated.project(stated))
    assert message in doryang("baseline", status=2).stderr
