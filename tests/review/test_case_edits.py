from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import msgspec
import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import text
from support.commands import doryang as command
from support.reviewing import arrive, project_with, queued_project
from support.samples import sample

import doryang
from doryang.datasets import CaseSet, read_set, write_set
from doryang.project import Project
from doryang.records.cases import Case, Chunk, Turn
from doryang.review import Reviewer
from doryang.samples import delete_samples_of_user

pytestmark = pytest.mark.usefixtures("each_store")

CHUNKS = (Chunk("One.", "a"), Chunk("Two.", "b"))


def holding(project, **fields):
    arrive(project, [sample("trace", **{"segment": "배송", "user": "someone"} | fields)])
    reviewer = Reviewer(project, "one")
    return reviewer, reviewer.next().key


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.csv", "cases.json", "cases.parquet"])
def test_a_case_joins_a_weighted_set_once_and_leaves_it_again(name):
    path, old = Path(name), Case(id="old", question="Old?", weight=0.5, metadata={"split": "smoke"})
    write_set(CaseSet((old,)), path)
    history = (Turn("user", "Hello"),)
    project = project_with(share=1.0).with_settings(cases=name)
    reviewer, key = holding(project, question="언제 오나요?", contexts=CHUNKS, history=history)
    assert reviewer.promote(key, "사흘", [1]).added
    assert not reviewer.promote(key, "사흘", [1]).added
    kept, new = read_set(path).cases
    assert (kept.weight, kept.metadata["split"]) == (0.5, "smoke")
    assert (new.question, new.history, new.segment) == ("언제 오나요?", history, "배송")
    assert (new.reference, new.relevant_ids, new.weight) == ("사흘", {"b": 1}, 0)
    assert not new.has_output
    assert [each.cases for each in read_set(path).manifest.history] == [(new.id,)]
    assert reviewer.unpromote(key)
    assert not reviewer.unpromote(key)
    assert [case.id for case in read_set(path).cases] == ["old"]


def test_a_set_is_made_where_there_is_none_and_chunks_without_ids_are_kept_as_text():
    reviewer, key = holding(project_with(share=1.0), contexts=(Chunk("One."), Chunk("Two.")))
    with pytest.raises(doryang.InputError, match="none at index 2"):
        reviewer.promote(key, "", [2])
    assert any("without an id" in note for note in reviewer.promote(key, "", [1]).notes)
    [case] = read_set(Path("cases.jsonl")).cases
    assert (case.relevant_ids, case.weight, case.metadata["gold_passages"]) == (
        None,
        None,
        ["Two."],
    )
    reviewer.unpromote(key)
    assert not list(Path().glob("cases*"))


def test_a_question_that_the_set_has_is_corrected_and_restored():
    path = Path("cases.jsonl")
    old = Case(id="old", question="When?", reference="Soon", relevant_ids={"a": 1, "unseen": 2})
    write_set(CaseSet((old,)), path)
    reviewer, key = holding(project_with(share=1.0), question=" when?", contexts=CHUNKS)
    reviewer.promote(key, "Today", [1])
    reviewer.promote(key, "Tomorrow", [1])
    [case] = read_set(path).cases
    assert (case.id, case.reference, case.relevant_ids) == (
        "old",
        "Tomorrow",
        {"unseen": 2, "b": 1},
    )
    reviewer.unpromote(key)
    assert read_set(path).cases == (old,)


def test_a_case_that_was_edited_since_is_not_taken_out():
    reviewer, key = holding(project_with(share=1.0))
    reviewer.promote(key, "First")
    path = Path("cases.jsonl")
    path.write_text(path.read_text().replace("First", "Second"))
    with pytest.raises(doryang.InputError, match="edited since"):
        reviewer.unpromote(key)
    assert "Second" in path.read_text()


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.csv", "cases.json", "cases.parquet"])
def test_every_format_gives_back_what_the_form_saved(name):
    path, old = Path(name), Case(id="old", question="Old?", reference="One\r\ntwo ")
    write_set(CaseSet((old,)), path)
    project = project_with(share=1.0).with_settings(cases=name)
    reviewer, key = holding(project, question="Old?", contexts=(*CHUNKS, Chunk("No id, 셋.")))
    assert "unchanged" in reviewer.promote(key, reviewer.item(key).form.reference, []).notes[0]
    for reference, gold in [("=1+1", (0, 2)), ("-5", (2,)), ("12", (1,)), ("[1]", ()), ("", (0,))]:
        reviewer.promote(key, reference, gold)
        form = reviewer.item(key).form
        assert (form.reference, form.gold) == (reference, gold)
    assert reviewer.unpromote(key)
    assert read_set(path).cases == (old,)


@pytest.mark.parametrize(("columns", "reference"), [({"reference": ""}, "Hidden."), ({}, "N/A")])
def test_a_reference_that_would_be_read_as_empty_is_refused(columns, reference):
    write_set(CaseSet((Case(id="old", question="Old?"),)), Path("cases.jsonl"))
    before = read_set(Path("cases.jsonl"))
    reviewer, key = holding(project_with(share=1.0).with_settings(columns=columns))
    with pytest.raises(doryang.InputError, match="nothing was saved"):
        reviewer.promote(key, reference)
    assert read_set(Path("cases.jsonl")) == before


def test_forgetting_a_sample_removes_the_record_of_its_edit():
    project = project_with(share=1.0)
    reviewer, key = holding(project, user="leaver")
    reviewer.promote(key, "Soon.")
    delete_samples_of_user(project.database, "leaver")
    assert reviewer.progress().promoted == 0


def test_edits_in_a_store_of_format_0003_stay_and_a_lone_reviewer_can_undo():
    project = queued_project(2)
    keys = [Reviewer(project, name).next().key for name in ("one", "two")]
    Reviewer(project, "two").skip(keys[1])
    assert Reviewer(project, "three").next().key == keys[1]
    cases = tuple(Case(id=f"added-{key}", question=f"{key}?", reference="네") for key in keys)
    write_set(CaseSet(cases), Path("cases.jsonl"))
    with project.database.transaction() as connection:
        for statement in (
            "DROP TABLE review_edits",
            "ALTER TABLE review_items ADD COLUMN promoted TEXT",
            "CREATE INDEX ix_review_items_promoted ON review_items (promoted)",
        ):
            connection.exec_driver_sql(statement)
        for key, case in zip(keys, cases, strict=True):
            change = msgspec.json.encode({"before": None, "after": case}).decode()
            update = text("UPDATE review_items SET promoted = :change WHERE key = :key")
            connection.execute(update, {"change": change, "key": key})
        with Operations.context(MigrationContext.configure(connection)):
            import_module("doryang.store.migrations.versions.0004_edits")._add_review_edits()
    assert doryang.review_progress().promoted == 2
    assert not Reviewer(project, "three").unpromote(keys[1])
    assert Reviewer(project, "one").unpromote(keys[0])
    assert read_set(Path("cases.jsonl")).cases == cases[1:]


@pytest.mark.parametrize(("answerable", "hit"), [(None, 0), (False, None)])
def test_unticking_the_last_gold_chunk_makes_a_miss(answerable, hit):
    old = Case(id="old", question="When?", relevant_ids={"a": 1}, answerable=answerable)
    write_set(CaseSet((old,)), Path("cases.jsonl"))
    reviewer, key = holding(project_with(share=1.0), question="When?", contexts=CHUNKS)
    assert any("a miss" in note for note in reviewer.promote(key, None, []).notes) == (hit == 0)
    row = msgspec.json.decode(Path("cases.jsonl").read_bytes()) | {"retrieved_ids": ["a", "b"]}
    [result] = doryang.evaluate([row], metrics=["hit@5"], progress=False).cases
    assert result.scores["hit@5"].value == hit


def test_promotions_at_the_same_time_all_arrive():
    queued_project(8)

    def promote(name):
        reviewer = Reviewer(project_with(), name)
        return reviewer.promote(reviewer.next().key, name).case

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(promote, "abcdefgh"))
    assert len(ids) == 8
    assert {case.id for case in read_set(Path("cases.jsonl")).cases} == ids


def test_the_set_still_runs_and_is_gated():
    doryang.init_project()
    command("baseline")
    project = Project.open()
    project = project.with_settings(review=project_with(share=1.0).settings.review)
    reviewer, key = holding(project, contexts=CHUNKS)
    added = reviewer.promote(key, "Three days.", [0]).case
    command("gate")
    assert added in doryang.load_run().ids
    assert [check.name for check in doryang.check_cases().warnings] == ["size"]
