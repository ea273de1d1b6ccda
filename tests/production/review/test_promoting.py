from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.commands import doryang as command
from support.reviewing import arrive, project_with, queued_project
from support.samples import sample

import doryang
from doryang.evalsets.set_files import read_set, write_set
from doryang.production.review import Desk
from doryang.records.cases import Case, Chunk, Turn
from doryang.records.casesets import CaseSet
from doryang.runs.project import Project

pytestmark = pytest.mark.usefixtures("each_store")

CHUNKS = (Chunk("One.", "a"), Chunk("Two.", "b"))


def holding(project, **fields):
    arrive(project, [sample("trace", segment="배송", user="someone", **fields)])
    desk = Desk(project, "one")
    return desk, desk.next().key


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.csv", "cases.json", "cases.parquet"])
def test_a_case_joins_a_weighted_set_once_and_leaves_it_again(name):
    path, old = Path(name), Case(id="old", question="Old?", weight=0.5, metadata={"split": "smoke"})
    write_set(CaseSet((old,)), path)
    history = (Turn("user", "Hello"),)
    project = project_with(share=1.0).with_settings(cases=name)
    desk, key = holding(project, question="언제 오나요?", contexts=CHUNKS, history=history)
    assert desk.promote(key, "사흘", [1]).added
    assert not desk.promote(key, "사흘", [1]).added
    kept, new = read_set(path).cases
    assert (kept.weight, kept.metadata["split"]) == (0.5, "smoke")
    assert (new.question, new.history, new.segment) == ("언제 오나요?", history, "배송")
    assert (new.reference, new.relevant_ids, new.weight) == ("사흘", {"b": 1}, 0)
    assert not new.has_output
    assert [each.cases for each in read_set(path).manifest.history] == [(new.id,)]
    assert desk.unpromote(key)
    assert not desk.unpromote(key)
    assert [case.id for case in read_set(path).cases] == ["old"]


def test_a_set_is_made_where_there_is_none_and_chunks_without_ids_are_kept_as_text():
    desk, key = holding(project_with(share=1.0), contexts=(Chunk("One."), Chunk("Two.")))
    with pytest.raises(doryang.InputError, match="none at index 2"):
        desk.promote(key, "", [2])
    assert any("without an id" in note for note in desk.promote(key, "", [1]).notes)
    [case] = read_set(Path("cases.jsonl")).cases
    assert (case.relevant_ids, case.weight, case.metadata["gold_passages"]) == (
        None,
        None,
        ["Two."],
    )
    desk.unpromote(key)
    assert not list(Path().glob("cases*"))


def test_a_question_that_the_set_has_is_corrected_and_restored():
    path = Path("cases.jsonl")
    old = Case(id="old", question="When?", reference="Soon", relevant_ids={"a": 1, "unseen": 2})
    write_set(CaseSet((old,)), path)
    desk, key = holding(project_with(share=1.0), question=" when?", contexts=CHUNKS)
    desk.promote(key, "Today", [1])
    desk.promote(key, "Tomorrow", [1])
    [case] = read_set(path).cases
    assert (case.id, case.reference, case.relevant_ids) == (
        "old",
        "Tomorrow",
        {"unseen": 2, "b": 1},
    )
    desk.unpromote(key)
    assert read_set(path).cases == (old,)


def test_a_case_that_was_edited_since_is_not_taken_out():
    desk, key = holding(project_with(share=1.0))
    desk.promote(key, "First")
    path = Path("cases.jsonl")
    path.write_text(path.read_text().replace("First", "Second"))
    with pytest.raises(doryang.InputError, match="edited since"):
        desk.unpromote(key)
    assert "Second" in path.read_text()


def test_promotions_at_the_same_time_all_arrive():
    queued_project(8)

    def promote(name):
        desk = Desk(project_with(), name)
        return desk.promote(desk.next().key, name).case

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(promote, "abcdefgh"))
    assert len(ids) == 8
    assert {case.id for case in read_set(Path("cases.jsonl")).cases} == ids


def test_the_set_still_runs_and_is_gated():
    doryang.init_project()
    command("baseline")
    project = Project.open()
    project = project.with_settings(review=project_with(share=1.0).settings.review)
    desk, key = holding(project, contexts=CHUNKS)
    added = desk.promote(key, "Three days.", [0]).case
    command("gate")
    assert added in doryang.load_run().ids
    assert [check.name for check in doryang.check_cases().warnings] == ["size"]
