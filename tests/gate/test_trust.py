"""Whose calibration counts in a pull request, and that every view gives the same answer."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from msgspec.structs import replace
from support import gated
from support.server import TOKEN

import doryang
from doryang.gate.terms.baseline_file import read_baseline
from doryang.health.judges import is_still_trusted
from doryang.health.records import HealthContext
from doryang.project import Project
from doryang.records.calibrations import CalibrationRecord
from doryang.runs import scorer_of, write_calibrations
from doryang.server.app import create_app
from doryang.store import add_calibrations

REQUIRED = gated.settings('[gate]\ntrusted_judge = ["faithfulness"]\n')


def calibration_record(verdict="trusted", days=0, version=None):
    scorer = scorer_of(read_baseline(Path("baseline.json")).fingerprint, "faithfulness")
    if version:
        scorer = replace(scorer, judges=(replace(scorer.judges[0], version=version),))
    when = datetime.now(UTC) - timedelta(days=days)
    fields = {"metric": "faithfulness", "labels": 100, "as_of": when, "issued": when}
    return CalibrationRecord(scorer=scorer, verdict=verdict, **fields)


def in_file(*arguments, **options):
    write_calibrations(Path(), [calibration_record(*arguments, **options)])


def in_store(*arguments, store=None, **options):
    add_calibrations(
        Project.open(store=store).database, [calibration_record(*arguments, **options)]
    )


def gate():
    return doryang.check_gate(base="main", progress=False)


@pytest.fixture
def pull_request(repository):
    """Opens a branch from a target that has these settings and this verdict on file."""

    def open_it(verdict, settings=REQUIRED):
        if verdict:
            in_file(verdict, days=1)
        repository.commit(settings)
        repository.git("remote", "remove", "origin")
        repository.branch("change")

    return open_it


def edit_one_word():
    file = Path("calibration.json")
    file.write_text(file.read_text().replace('"untrusted"', '"trusted"'))


def link_to_another_file():
    edit_one_word()
    Path("calibration.json").rename("other.json")
    Path("calibration.json").symlink_to("other.json")


def name_another_store():
    Path("doryang.toml").write_text('store = "own.db"\n' + REQUIRED["doryang.toml"])
    in_store()


def move_the_baseline():
    Path("doryang.toml").write_text(REQUIRED["doryang.toml"] + 'baseline = "other/b.json"\n')
    Path("other").mkdir()
    Path("other/b.json").write_bytes(Path("baseline.json").read_bytes())
    write_calibrations(Path("other"), [calibration_record()])
    edit_one_word()


@pytest.mark.parametrize(
    "change", [edit_one_word, link_to_another_file, in_store, name_another_store, move_the_baseline]
)
def test_a_change_cannot_certify_its_own_judge(repository, pull_request, change):
    pull_request("untrusted")
    change()
    repository.commit()
    result = gate()
    assert result.verdict == "undecided"
    assert any("untrusted" in f.message or "calibration.json" in f.message for f in result.findings)


def test_a_new_calibration_applies_once_it_is_accepted(repository, pull_request):
    pull_request(None)
    in_file()
    repository.commit()
    [finding] = gate().findings
    assert "calibration.json changed" in finding.message
    doryang.accept_change("The judge is calibrated.", progress=False)
    assert "calibration.json" in gate().accepted[0].message
    repository.commit()
    repository.merge("change")
    repository.branch("next")
    assert gate().verdict == "pass"


@pytest.mark.parametrize("content", [None, "<<<<<<< HEAD"])
def test_deleting_or_damaging_the_file_leaves_the_targets_in_force(
    repository, pull_request, content
):
    pull_request("trusted")
    repository.commit({"calibration.json": content})
    result = gate()
    said = " ".join(note.message for note in result.notes)
    assert result.verdict == "pass"
    assert "faithfulness: trusted" in said and "The one here differs" in said


def test_a_change_can_add_the_requirement_with_its_calibration(repository, pull_request):
    pull_request(None, gated.settings())
    repository.write(REQUIRED)
    assert gate().verdict == "undecided"
    in_file()
    assert gate().verdict == "pass"


def test_a_shared_store_counts_unless_the_change_chose_it(
    repository, pull_request, postgresql_store, monkeypatch
):
    pull_request("untrusted")
    in_store()
    assert gate().verdict == "pass"
    monkeypatch.delenv("DORYANG_STORE")
    repository.write({"doryang.toml": f'store = "{postgresql_store}"\n' + REQUIRED["doryang.toml"]})
    assert gate().verdict == "undecided"


STATES = {
    "file only": (in_file, "trusted, current"),
    "store only": (in_store, "trusted, current"),
    "newer in the store": (lambda: (in_file(days=2), in_store("untrusted")), "untrusted, current"),
    "newer in the file": (lambda: (in_store(days=2), in_file("untrusted")), "untrusted, current"),
    "due": (lambda: in_file(days=40), "trusted, and due"),
    "stale": (lambda: in_file(days=100), "void after 90 days"),
    "other judge": (lambda: in_file(version="other"), "void, as the"),
    "damaged": (lambda: Path("calibration.json").write_text("["), "void, as calibration.json"),
}


@pytest.mark.parametrize("state", STATES)
def test_every_view_gives_the_same_answer(repository, state, monkeypatch):
    arrange, expected = STATES[state]
    repository.write(REQUIRED)
    arrange()
    config = Path("doryang.toml").absolute()
    monkeypatch.chdir("..")  # The file is the project's, wherever the command is run.
    result, project = doryang.check_gate(config=config, progress=False), Project.open(config)
    run = doryang.load_run(config=config)
    client = TestClient(create_app(project, TOKEN), headers={"Authorization": f"Bearer {TOKEN}"})
    views = {
        "run": " ".join(note.message for note in run.notes),
        "report": run.report("report.html").read_text(),
        "gate": " ".join(note.message for note in result.notes),
        "status": repr(doryang.check_status(config=config)),
        "monitor": repr(
            [*is_still_trusted(HealthContext(project, project.database, datetime.now(UTC)))]
        ),
        "page": client.get(f"/runs/{run.id}").text,
    }
    reason = run.to_dict()["calibration"]["faithfulness"]["reason"]
    assert reason.startswith(expected)
    said = re.compile(rf"faithfulness(, \w+)*: {expected}")
    assert [name for name, text in views.items() if not said.search(text)] == []
    assert (result.verdict == "pass") == expected.startswith("trusted")
