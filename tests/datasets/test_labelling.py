from datetime import date

import pytest
from support.commands import write_jsonl

import doryang
from doryang.datasets.labelling import apply_sheet, labelling_progress
from doryang.datasets.records import CaseSet
from doryang.records.cases import Case
from doryang.records.errors import InputError

CASES = (
    Case(id="0123e4", question="Refund?", metadata={"owner": "billing"}),
    Case(id="b", question="Delivery?", reference="Soon.", relevant_ids={"d1": 1, "d2": 1}),
)


def applied(*rows):
    return apply_sheet(CaseSet(CASES), rows, date(2026, 3, 1))


def mark(chunk, value, id="0123e4"):
    return {"id": id, "chunk_id": chunk, "relevant": value}


def test_strata_without_gold_come_first_then_traffic_then_half_labelled_cases():
    cases = [
        Case(id="done", segment="big", weight=10, reference="r", relevant_ids={"d": 1}),
        Case(id="half", segment="big", weight=30, reference="r"),
        Case(id="light", segment="big", weight=8, question="q"),
        Case(id="heavy", segment="big", weight=50, question="q"),
        Case(id="rare-1", segment="rare", weight=1, question="q"),
        Case(id="rare-2", segment="rare", weight=1, question="q"),
    ]
    found = labelling_progress(cases, "cases.jsonl", 10)
    assert [item.case.id for item in found.next] == ["rare-1", "heavy", "light", "rare-2", "half"]
    assert (found.labelled, found.share, found.next[-1].needs) == (2, 0.4, ("relevant_ids",))


@pytest.mark.parametrize(
    ("marks", "gold"),
    [
        (["x", None, "X"], {"0": 1, "2": 1}),
        (["O", "X", None], {"0": 1, "1": 0}),
        (["Yes", "no", 2], {"0": 1, "1": 0, "2": 2}),
        ([True, False, "0,5"], {"0": 1, "1": 0, "2": 0.5}),
    ],
)
def test_marks_become_gold(marks, gold):
    labelled, _ = applied(*(mark(str(at), value) for at, value in enumerate(marks)))
    assert labelled.cases[0].relevant_ids == gold
    assert (labelled.cases[0].metadata, labelled.cases[1]) == (CASES[0].metadata, CASES[1])


@pytest.mark.parametrize(
    "metric",
    ["hit@5", "recall@5", "precision@1", "mrr", "map", "ndcg@5"]
    + [
        f"{of}_{kind}"
        for of in ("retrieval", "answer_evidence")
        for kind in ("precision", "recall")
    ],
)
def test_a_case_with_only_irrelevant_chunks_is_a_miss(metric):
    names = ("found", "missed", "unanswerable", "declined", "unlabelled")
    rows = [{"id": id, "retrieved_ids": ["d"], "cited_ids": ["d"]} for id in names]
    path = write_jsonl("cases.jsonl", [*rows, rows[0] | {"id": "empty", "relevant_ids": []}])
    sheet = [
        mark("d", "yes", "found"),
        mark("d", "no", "missed"),
        mark("d", "no", "unanswerable") | {"answerable": "no"},
        mark("d", "no", "declined") | {"reference": "Not answerable."},
    ]
    doryang.label_cases(sheet, path)
    run = doryang.evaluate(path, [metric], progress=False)
    assert [score.value for score in run.scores[metric]] == [1, 0, None, None, None, None]
    assert run.metrics[metric].mean == 0.5


def test_a_replaced_label_stays_in_the_history():
    labelled, _ = applied(mark("d1", "no", "b") | {"reference": "On Monday."})
    assert labelled.cases[1].relevant_ids == {"d1": 0, "d2": 1}
    assert "'d1' had grade 1; the reference was: Soon." in labelled.manifest.history[-1].summary


def test_an_id_that_a_spreadsheet_changed_is_found_by_its_question():
    labelled, _ = applied({"id": "1.23E+06", "question": "Refund?", "reference": "Yes."})
    assert labelled.cases[0].reference == "Yes."


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([mark("d", "maybe")], "write yes, no or a grade"),
        ([mark("d", "yes"), mark("e", "x")], "x could mean yes or no"),
        ([mark(None, "yes")], "beside no chunk"),
        ([mark("d", "yes", "gone")], "no case 'gone'"),
        ([mark("d", "yes") | {"question": "Other?"}], "now asks 'Refund"),
        ([mark("d", "yes"), mark("d", "no")], "row 2.*says otherwise"),
        ([mark("d", "no") | {"answerable": "maybe"}], "write yes or no"),
        ([mark("d", None)], "nothing is filled in"),
    ],
)
def test_a_doubtful_sheet_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        applied(*rows)
