from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest
from support.repositories import Repository

from doryang.gate.records import Baseline
from doryang.gate.versions.history import (
    TARGET_VARIABLES,
    HistoryMissing,
    default_target,
    is_behind,
    measuring_commit,
    read_at,
    target_commit,
)
from doryang.records.runs import Fingerprint

FILE = Path("baseline.json")
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def measured(measurement="5eed0123abcd", commit="f" * 40, dirty=False, when=LONG_AGO):
    return Baseline(
        measurement=measurement,
        measured=when,
        commit=commit,
        uncommitted_changes=dirty,
        runs=("r1",),
        fingerprint=Fingerprint(cases="c", metrics={}),
        metrics=(),
        rules=(),
        cases={},
    )


def saved(baseline, indent=2):
    return msgspec.json.format(msgspec.json.encode(baseline), indent=indent)


BASELINE = measured()


@pytest.fixture
def repository(tmp_path, monkeypatch):
    for name in (*TARGET_VARIABLES, "GITHUB_REF"):
        monkeypatch.delenv(name, raising=False)
    repository = Repository.create(tmp_path / "저장소")
    repository.commit({"app.py": "one"})
    return repository


def found(repository, baseline=BASELINE, file=FILE):
    return measuring_commit(repository.path, "HEAD", file, baseline)


def test_there_is_no_target_outside_a_pull_request(repository, monkeypatch):
    monkeypatch.setenv("GITHUB_BASE_REF", "")
    assert target_commit(repository.path, None) is None


@pytest.mark.parametrize("variable", TARGET_VARIABLES)
def test_the_remote_branch_wins_over_a_local_one_or_a_tag(
    repository, tmp_path, monkeypatch, variable
):
    clone = repository.clone(tmp_path / "clone")
    clone.commit()
    clone.git("tag", "origin/main")
    monkeypatch.setenv(variable, "refs/heads/main" if variable.startswith("SYSTEM") else "main")
    assert target_commit(clone.path, None) == repository.head


def test_base_takes_any_revision_and_wins_over_the_variables(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_BASE_REF", "absent")
    clone = repository.clone(tmp_path / "clone")
    clone.branch("기능")
    newest = clone.commit()
    assert target_commit(clone.path, "기능") == target_commit(clone.path, "HEAD") == newest
    assert target_commit(clone.path, "HEAD~1") == repository.head


@pytest.mark.parametrize("base", ["absent", "--all", "--output=written", "^main", "main..main"])
def test_a_base_that_names_no_commit_is_missing(repository, base):
    with pytest.raises(HistoryMissing, match="fetch-depth: 0"):
        target_commit(repository.path, base)
    assert repository.git("status", "--porcelain") == ""


def test_the_target_of_githubs_merge_commit(repository, tmp_path, monkeypatch):
    repository.branch("change")
    repository.commit({"app.py": "two"})
    repository.switch("main")
    tip = repository.commit({"other": "moved on"})
    for depth in (None, 2):
        clone = repository.pull_request(tmp_path / f"ci{depth}", "change", monkeypatch, depth=depth)
        assert target_commit(clone.path, None) == tip
        assert not is_behind(clone.path, tip)
    clone = repository.pull_request(tmp_path / "default", "change", monkeypatch, depth=1)
    with pytest.raises(HistoryMissing, match="fetch-depth: 0"):
        target_commit(clone.path, None)


def test_the_targets_tip_governs_a_branch_that_is_behind(repository):
    repository.git("branch", "change")
    tip = repository.commit({"baseline.json": saved(BASELINE)})
    repository.switch("change")
    assert target_commit(repository.path, "main") == tip
    assert is_behind(repository.path, tip)


def test_files_are_read_as_committed_from_a_subfolder(repository):
    commit = repository.commit({"서비스/기준 [1].json": "old", "서비스/기준 1.json": "other"})
    repository.commit({"서비스/기준 [1].json": "new"})
    root = repository.path / "서비스"
    assert read_at(root, commit, Path("기준 [1].json")) == b"old"
    assert read_at(root, commit, root / "기준 [1].json") == b"old"
    assert read_at(root, commit, Path("../app.py")) == b"one"
    for absent in ("absent", ".", "../../outside"):
        assert read_at(root, commit, Path(absent)) is None
    with pytest.raises(HistoryMissing, match="not in this clone"):
        read_at(root, "f" * 40, FILE)


def test_links_count_as_they_were_committed(repository):
    before = repository.commit({"baseline.json": "strict", "loose.json": "loose"})
    (repository.path / FILE).unlink()
    (repository.path / FILE).symlink_to("loose.json")
    assert read_at(repository.path, before, FILE) == b"strict"
    assert read_at(repository.path, repository.commit(), FILE) == b"loose"


def test_the_default_branch_is_a_target_only_from_another(repository, tmp_path):
    repository.commit()
    assert default_target(repository.path) == "HEAD"
    repository.branch("trunk")
    assert default_target(repository.path) == "main"
    clone = repository.clone(tmp_path / "clone")
    assert default_target(clone.path) == "HEAD"
    clone.branch("change")
    assert default_target(clone.path) == "trunk"


@pytest.mark.parametrize("merge", [Repository.merge, Repository.squash_merge])
def test_the_merge_brings_in_the_measurement(repository, tmp_path, merge):
    repository.branch("measure")
    baseline = measured(commit=repository.commit({"app.py": "two"}))
    repository.commit({"baseline.json": saved(baseline)})
    merged = merge(repository, "measure")
    repository.commit({"app.py": "three"})
    assert found(repository.clone(tmp_path / "clone"), baseline) == merged


@pytest.mark.parametrize(
    "later",
    [
        [saved(BASELINE, indent=4)],
        [None, saved(BASELINE)],
        [saved(measured("0ther0123abc")), saved(BASELINE)],
        ["<<<<<<< broken", saved(BASELINE)],
    ],
    ids=["edited", "restored", "reverted", "repaired"],
)
def test_later_commits_do_not_become_the_old_version(repository, later):
    repository.commit({"baseline.json": saved(measured("ear1ier01234"))})
    first = repository.commit({"baseline.json": saved(BASELINE)})
    for content in later:
        repository.commit({"baseline.json": content, "app.py": "worse"})
    assert found(repository) == first


def test_a_rename_does_not_become_the_old_version(repository):
    repository.git("config", "log.follow", "true")
    first = repository.commit({"baseline.json": saved(BASELINE), ".gitattributes": "*.json -diff"})
    repository.commit({"baseline.json": None, "품질/기준.json": saved(BASELINE), "app.py": "worse"})
    assert found(repository, file=Path("품질/기준.json")) == first


def test_an_uncommitted_baseline_names_its_own_commit(repository):
    head = repository.head
    assert found(repository, measured(commit=head)) == head
    assert found(repository, measured(commit=head, dirty=True)) is None
    assert found(repository, measured(commit="f" * 40)) is None
    assert found(repository, measured(commit="--all")) is None


def test_without_a_repository(tmp_path):
    assert measuring_commit(tmp_path, "HEAD", FILE, measured(commit=None)) is None
    with pytest.raises(HistoryMissing, match="git clone"):
        measuring_commit(tmp_path, "HEAD", FILE, BASELINE)


def test_a_shallow_clone_must_reach_back_before_the_measurement(repository, tmp_path):
    repository.commit()
    baseline = measured(commit=repository.head)
    first = repository.commit({"baseline.json": saved(baseline)})
    repository.commit({"baseline.json": None})
    repository.commit({"baseline.json": saved(baseline), "app.py": "worse"})
    for depth in (1, 2, 3):
        with pytest.raises(HistoryMissing, match="fetch-depth: 0"):
            found(repository.clone(tmp_path / f"clone{depth}", depth=depth), baseline)
    assert found(repository.clone(tmp_path / "enough", depth=4), baseline) == first


def test_dates_settle_it_where_the_measured_commit_was_squashed_away(repository, tmp_path):
    repository.commit()
    baseline = measured(when=datetime.now(UTC) + timedelta(minutes=1))
    first = repository.commit({"baseline.json": saved(baseline)})
    assert found(repository.clone(tmp_path / "clone", depth=2), baseline) == first


def test_a_partial_clone_fetches_nothing(repository, tmp_path):
    first = repository.commit({"baseline.json": saved(BASELINE)})
    repository.commit({"baseline.json": saved(BASELINE, indent=4)})
    repository.git("config", "uploadpack.allowFilter", "true")
    clone = repository.clone(tmp_path / "clone", "--filter=blob:none")
    objects = clone.git("count-objects", "-v")
    with pytest.raises(HistoryMissing, match="without a filter"):
        found(clone)
    with pytest.raises(HistoryMissing, match="without a filter"):
        read_at(clone.path, first, FILE)
    assert clone.git("count-objects", "-v") == objects
