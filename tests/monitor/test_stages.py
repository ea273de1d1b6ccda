"""Retrieval or generation, told from the samples' texts."""

import random

import pytest
from msgspec.structs import replace
from support.incidents import day, project_with, traffic
from support.samples import add_scored

from doryang.monitor.explanation import stage_in
from doryang.monitor.live import check_stored_traffic
from doryang.records.cases import Case, Chunk

THINGS = ("parcel", "letter", "pallet", "crate", "refund", "lease", "patent", "visa", "permit")
UNRELATED = (Chunk("Our office dog is named Biscuit."),)
EVERYTHING = tuple(Chunk(f"Delivery of a {' or '.join(THINGS)}, part {n}.") for n in range(4))


def cases(count, seed=0, **fields):
    for number, thing in enumerate(random.Random(seed).choices(THINGS, k=count)):
        chunks = tuple(Chunk(f"Delivery of a {thing} takes {n} days.") for n in range(4))
        question = f"When is the delivery of my {thing}?"
        case = Case(id=str(number), question=question, contexts=chunks, answer="In two days.")
        yield replace(case, **fields)


@pytest.mark.parametrize(
    ("change", "stage"),
    [
        ({"contexts": ()}, "retrieval"),
        ({"contexts": UNRELATED * 4}, "retrieval"),
        ({"contexts": EVERYTHING}, "retrieval"),
        ({"answer": "It costs 70 euros."}, "generation"),
        ({"answer": "I don't know."}, None),
        ({"answer": f"<think>{'The chunks speak of days. ' * 100}</think>I don't know."}, None),
        ({"answer": "<think>\nI don't know.\n</think>\nIt costs 70 euros."}, "generation"),
        ({"contexts": None}, None),
    ],
)
def test_each_change_points_to_its_stage(change, stage):
    after = list(cases(30, 1, **change))
    assert stage_in(list(cases(60)), after, after[:10]) == stage


def test_fewer_chunks_point_to_retrieval():
    after = [replace(case, contexts=case.contexts[:1]) for case in cases(30, 1)]
    assert stage_in(list(cases(60)), after, after[:10]) == "retrieval"


def test_nothing_is_said_without_evidence():
    usual, foreign = list(cases(200)), list(cases(60, question="택배는 언제 오나요?"))
    assert stage_in(usual, list(cases(4, contexts=())), []) is None
    assert stage_in(foreign, foreign, foreign[:10]) is None
    worst = list(cases(5, contexts=UNRELATED * 4))
    assert stage_in(usual, usual + worst, worst) is None


@pytest.mark.usefixtures("each_store")
@pytest.mark.parametrize(("fault", "stage"), [({"contexts": ()}, "retrieval"), ({}, "generation")])
def test_a_live_alert_has_a_stage_without_a_retrieval_metric(fault, stage):
    project, asked = project_with(), {"question": "Do orders arrive within days?"}
    pairs = traffic(-30, -2, **asked) + traffic(-2, 0, rare=0.3, **asked, **fault)
    add_scored(project.database, [(s, {"faithfulness": v["faithfulness"]}) for s, v in pairs])
    [alert] = check_stored_traffic(project, day(0))
    assert alert.stage == stage and alert.message.endswith(f"It points to {stage}.")


def test_one_chance_failure_just_before_a_release_does_not_hide_its_version():
    project = project_with()
    early, late = traffic(-2 - 1 / 12, -2, rare=0.1), traffic(-2, 0, rare=0.1, version="2.0")
    add_scored(project.database, traffic(-30, -2 - 1 / 12) + early + late)
    [alert] = check_stored_traffic(project, day(0))
    assert (alert.version, alert.since) == ("2.0", day(-2))
