"""What refreshes must neither lose nor let out."""

import json
from pathlib import Path

import pytest
from support.commands import write_jsonl
from support.refreshes import CASES, THEN, log

import doryang
from doryang.datasets import topics
from doryang.datasets.set_files import manifest_path, read_set
from doryang.files import write_rows

MANIFEST = manifest_path(CASES)


def rows_of_set():
    return [json.loads(line) for line in CASES.read_text().splitlines()]


def test_a_pattern_added_later_masks_the_snapshot_and_the_drawn_cases(monkeypatch):
    def with_accounts(rows):
        return [r | {"question": f"{r['question']} ACME-{at}"} for at, r in enumerate(rows)]

    doryang.build_cases(with_accounts(log(THEN, 600, segment=str)), size=20)
    today = with_accounts(log({"parking": 1, "payroll": 1}, 600, segment=str))
    assert doryang.refresh_cases(today, apply=True).retired
    write_jsonl(CASES, [row | {"reference": "R"} for row in rows_of_set()])
    before = {case.id for case in read_set(CASES).cases}
    Path("doryang.toml").write_text("[redaction.patterns]\naccount = 'ACME-\\d+'\n")
    embedded, fit_space = [], topics.fit_space
    monkeypatch.setattr(topics, "fit_space", lambda q, e: embedded.extend(q) or fit_space(q, e))

    proposal = doryang.refresh_cases(today, apply=True)
    assert embedded and "ACME-" not in "".join(embedded) + CASES.read_text() + MANIFEST.read_text()
    assert proposal.needs_baseline and "Masked" in proposal.notes[0]
    after = read_set(CASES)
    assert before == {case.id for case in after.cases if case.reference}
    assert before < {id for c in after.manifest.history if c.action == "redact" for id in c.cases}


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.csv"])
def test_the_wrong_corpus_costs_no_labels(name):
    path = Path(name)
    write_rows(({"question": f"{i}?", "relevant_ids": [i], "reference": "R"} for i in "abc"), path)
    right = [{"id": id, "text": id} for id in "abc"]

    def checked(corpus):
        doryang.refresh_cases(cases=path, corpus=corpus, apply=True)
        return read_set(path).cases

    labelled = checked(right)
    with pytest.raises(doryang.InputError, match="none of the set's 3 gold chunks"):
        checked([{"id": "z", "text": "z"}])
    assert read_set(path).cases == labelled
    for _ in range(2):
        cases = checked([right[0], {"id": "b", "text": "Other."}])
        assert [case.reference for case in cases] == ["R", None, None]
    assert checked(right) == labelled


def test_new_labels_are_not_replaced_by_restored_ones():
    stale = [{"relevant_ids": {"a": 1}, "reference": "Old."}]
    write_jsonl(CASES, [{"question": "Q?", "reference": "New.", "stale_labels": stale}])
    doryang.refresh_cases(corpus=[{"id": "a", "text": "a"}], apply=True)
    assert read_set(CASES).cases[0].reference == "New."


def test_a_retired_case_returns_in_another_spelling():
    usual = log(THEN, 300, segment=lambda _: "usual")
    pin = {"question": "How do I reset my pin?", "segment": "pin", "count": 100}
    doryang.build_cases([*usual, pin], size=10)
    own = {"reference": "R", "must_say": "pin"}
    write_jsonl(CASES, [row | own if row["segment"] == "pin" else row for row in rows_of_set()])
    assert doryang.refresh_cases(usual, apply=True).retired
    again = pin | {"question": "how do I reset my pin", "count": 80}
    doryang.refresh_cases([*usual, again], apply=True)
    (case,) = (case for case in read_set(CASES).cases if case.segment == "pin")
    assert (case.reference, case.metadata["must_say"], case.metadata["asked"]) == ("R", "pin", 80)


def test_a_header_with_personal_data_is_left_out():
    votes = {"votes": {"kim@example.com": "up"}, "bob@example.com": "up"}
    built = doryang.build_cases([row | votes for row in log(THEN, 60)], size=10)
    assert "@example" not in CASES.read_text() + MANIFEST.read_text() + "".join(built.notes)


@pytest.mark.parametrize("place", ["", "recipe.", "history.0.", "snapshot.queries.3."])
def test_an_unknown_key_of_the_manifest_is_refused_at_any_level(place):
    rows = log(THEN, 60, segment=str)
    doryang.build_cases(rows, size=10)
    part = manifest = json.loads(MANIFEST.read_text())
    for step in place.split(".")[:-1]:
        part = part[int(step) if step.isdigit() else step]
    part["novel"] = 1
    MANIFEST.write_text(json.dumps(manifest))
    with pytest.raises(doryang.InputError, match=f"unknown key '{place}novel'"):
        doryang.refresh_cases(rows, apply=True)
    assert json.loads(MANIFEST.read_text()) == manifest


def test_drift_remembers_the_columns_of_the_build():
    rows = [{"ask": row["question"], "text": "Hello."} for row in log(THEN, 300)]
    doryang.build_cases(rows, size=10, columns={"question": "ask"})
    assert doryang.check_drift(CASES, rows).verdict == "steady"


def test_drift_reads_a_set_by_the_settings_columns():
    rows = log(THEN, 300)
    write_jsonl(CASES, [{"ask": row["question"]} for row in rows])
    Path("doryang.toml").write_text("[columns]\nquestion = 'ask'\n")
    assert doryang.check_drift(CASES, rows).verdict == "steady"


@pytest.mark.parametrize(
    "header", ["password", "비밀번호", "pin", "PIN code", "ssn", "주민등록번호"]
)
def test_a_column_of_secrets_is_left_out(header):
    doryang.build_cases([row | {header: "tiger", "plan": "pro"} for row in log(THEN, 60)], size=10)
    assert "tiger" not in MANIFEST.read_text() and '"pro"' in MANIFEST.read_text()


def test_a_log_too_short_to_tell_changes_nothing():
    doryang.build_cases(log(THEN, 200), size=20)
    before = read_set(CASES)
    with pytest.raises(doryang.InputError, match="too short"):
        doryang.refresh_cases([{"question": "Where is my PIN?"}], apply=True)
    assert read_set(CASES) == before


def test_a_row_of_totals_is_no_query():
    Path("log.csv").write_text("question,segment,count\nWhy?,a,5\ntotal,a,2\nTotal,,7\n")
    with pytest.raises(doryang.InputError, match="row 4: it sums up"):
        doryang.build_cases("log.csv")
