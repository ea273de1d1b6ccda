"""A judge's behaviour moves only together with its declared version."""

import asyncio
import importlib.metadata
import shutil

import pytest
from support.golden import FOLDER, JUDGES, Golden, Refused
from support.needs import require_model

from doryang.judges import JUDGE_KINDS
from doryang.judges.builtin import BuiltinJudge, grounding

builtin = JUDGES["builtin"]


@pytest.mark.parametrize("name", JUDGES)
def test_a_judge_gives_the_verdicts_recorded_for_its_version(name):
    if name == "local":
        require_model()
    version, verdicts = JUDGES[name]()
    assert version == JUDGE_KINDS[name.partition("-")[0]].version
    Golden(name).check(version, verdicts)


def test_a_new_judge_fails_until_its_verdicts_are_recorded(tmp_path):
    observed = builtin()
    with pytest.raises(Refused, match="has no golden verdicts"):
        Golden("new", tmp_path).check(*observed)
    Golden("new", tmp_path).write(*observed)
    Golden("new", tmp_path).check(*observed)


def test_a_release_of_a_dependency_is_no_new_version(monkeypatch):
    monkeypatch.setattr(importlib.metadata, "version", lambda _: "99")
    assert asyncio.run(BuiltinJudge().identify()).version == JUDGE_KINDS["builtin"].version


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "golden")


def test_other_verdicts_are_recorded_only_under_a_higher_version(folder, monkeypatch):
    monkeypatch.setattr(grounding, "INTERCEPT", grounding.INTERCEPT + 0.01)
    version, verdicts = builtin()
    for attempt in (Golden.check, Golden.write):
        with pytest.raises(Refused, match="raise the judge's version"):
            attempt(Golden("builtin", folder), version, verdicts)
    higher = str(int(version) + 1)
    with pytest.raises(Refused, match="has a new version"):
        Golden("builtin", folder).check(higher, verdicts)
    Golden("builtin", folder).write(higher, verdicts)
    Golden("builtin", folder).check(higher, verdicts)
    with pytest.raises(Refused, match="may only rise"):
        Golden("builtin", folder).write(version, verdicts)


def test_a_case_can_be_added_but_not_dropped(folder):
    version, verdicts = builtin()
    Golden("builtin", folder).write(version, verdicts | {"new": verdicts["copy"]})
    with pytest.raises(Refused, match="differently: new"):
        Golden("builtin", folder).write(version, verdicts)


def test_an_edit_by_hand_is_refused(folder):
    path = folder / "builtin.jsonl"
    path.write_bytes(path.read_bytes().replace(b"contradicted", b"supported", 1))
    with pytest.raises(Refused, match="edited by hand"):
        Golden("builtin", folder)
