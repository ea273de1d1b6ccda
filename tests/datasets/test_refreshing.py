from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from support.commands import doryang as command, doryang_json, write_jsonl
from support.refreshes import CASES, NOW, THEN, label_all, log, subject_of, subject_weights

import doryang
from doryang.datasets.records import Revision
from doryang.datasets.set_files import read_set, write_set
from doryang.files import write_rows


def files():
    return {path: path.read_bytes() for path in Path().glob("cases.*")}


def refreshed(rows, **options):
    return doryang.refresh_cases(rows, apply=True, **options), read_set(CASES)


@pytest.mark.parametrize(
    "segment", [str, None, lambda _: "all"], ids=["column", "topics", "coarse"]
)
def test_the_set_follows_traffic(segment):
    doryang.build_cases(log(THEN, segment=segment), size=60)
    before, untouched = label_all(), files()
    today = log(NOW, seed=1, segment=segment)
    proposal = doryang.refresh_cases(today)
    assert files() == untouched and proposal.needs_baseline

    applied, after = refreshed(today)
    assert (applied.added, applied.retired) == (proposal.added, proposal.retired)
    shares = {"parking": 0.2, "payroll": 0.3, "visa": 0.5}
    assert subject_weights(after.cases) == pytest.approx(shares, abs=0.05)
    assert sum(case.weight for case in after.cases) == pytest.approx(1)
    gone = [case for case in before if subject_of(case.question) == "canteen"]
    assert [each.case for each in after.manifest.retired] == gone
    assert {each.date for each in after.manifest.retired} == {after.manifest.refreshed}
    now = {case.id: (case.segment, case.relevant_ids) for case in after.cases}
    assert all(now[c.id] == (c.segment, c.relevant_ids) for c in before if c not in gone)
    visas = [case for case in after.cases if subject_of(case.question) == "visa"]
    assert len(visas) >= 25 and any(case.metadata["split"] == "smoke" for case in visas)
    if segment is None:
        assert not {case.segment for case in visas} & {case.segment for case in before}
    assert not doryang.check_drift(CASES, log(NOW, seed=2, segment=segment)).drifted


def test_the_same_traffic_changes_nothing():
    rows = log(THEN, segment=str)
    doryang.build_cases(rows, size=60)
    before = read_set(CASES).cases
    proposal, after = refreshed(rows)
    assert not proposal.added and not proposal.retired
    assert [c.weight for c in after.cases] == pytest.approx([c.weight for c in before])


def test_weighted_means_are_unbiased_although_a_stratum_changed_inside():
    def score(question):
        return {"parking": 0.9, "payroll": 0.6, "visa": 0.1}[subject_of(question)]

    errors = []
    for seed in range(8):
        path, one = Path(f"{seed}.jsonl"), {"segment": lambda _: "all"}
        doryang.build_cases(log({"parking": 7, "payroll": 3}, 800, seed, **one), path, size=40)
        today = log({"parking": 2, "payroll": 5, "visa": 3}, 800, seed + 100, **one)
        doryang.refresh_cases(today, path, apply=True)
        mean = sum(case.weight * score(case.question) for case in read_set(path).cases)
        errors.append(mean - np.mean([score(row["question"]) for row in today]))
    assert abs(np.mean(errors)) < 0.025  # the stale weights are off by 0.3


def rentals(seed, scooters=0.0, count=600, **columns):
    """All other words are alike, so no topic tells a scooter from a bike."""
    rng = np.random.default_rng(seed)
    things = np.where(rng.random(count) < scooters, "scooter", "bike")
    asks = rng.choice(["Can I return", "How do I unlock", "Who repairs"], count)
    rows = zip(asks, things, rng.integers(40, size=count), strict=True)
    return [{"question": f"{ask} my {it} at dock {n}?", **columns} for ask, it, n in rows]


def scooter_weight(path=CASES):
    return sum(case.weight for case in read_set(path).cases if "scooter" in case.question)


def test_a_new_product_gets_its_share_and_most_labels_still_count():
    weights, added = [], []
    for seed in range(12):
        path = Path(f"{seed}.jsonl")
        doryang.build_cases(rentals(seed, segment="all"), path, size=40, seed=seed)
        today = rentals(seed + 100, 0.15, segment="all")
        added.append(len(doryang.refresh_cases(today, path, apply=True).added))
        weights.append(scooter_weight(path))
        assert sum(case.weight for case in read_set(path).cases) == pytest.approx(1)
    assert np.mean(weights) == pytest.approx(0.15, abs=0.03) and min(weights) > 0.01
    assert np.mean(added) < 15


def test_a_case_that_the_log_does_not_ask_stands_for_no_other_query():
    doryang.build_cases(rentals(0), size=40)
    today = [{"question": row["question"].replace("dock", "dock B")} for row in rentals(0)]
    asked = {row["question"] for row in today}
    assert {case.question for case in refreshed(today)[1].cases if case.weight} <= asked


@pytest.mark.parametrize("count", [600, 6000], ids=["whole snapshot", "sampled snapshot"])
@pytest.mark.parametrize("columns", [{}, {"segment": "all"}], ids=["topics", "column"])
def test_a_second_refresh_on_one_log_changes_no_line(count, columns):
    doryang.build_cases(rentals(0, 0, count, **columns), size=30)
    today = rentals(1, 0.15, count, **columns)
    refreshed(today)
    before = CASES.read_bytes()
    assert not refreshed(today)[0].needs_baseline and CASES.read_bytes() == before
    assert doryang.refresh_cases(today, redraw=True).added


@pytest.mark.parametrize("cause", ["cases removed", "an earlier release's refresh"])
def test_weights_that_are_no_random_sample_are_not_kept(cause):
    rows = rentals(0, 0.3, segment="all")
    doryang.build_cases(rows, size=40)
    found = read_set(CASES)
    cases = [case for case in found.cases if "bike" in case.question]
    if cause != "cases removed":
        cases = [replace(case, weight=1 / len(cases)) for case in cases]
        history = (*found.manifest.history, Revision(found.manifest.built, "refresh", "Renewed."))
        found = replace(found, manifest=replace(found.manifest, history=history))
    write_set(replace(found, cases=tuple(cases)), CASES)
    refreshed(rows)
    assert scooter_weight() == pytest.approx(0.3, abs=0.12)


def test_unlabelled_cases_without_weight_do_not_pile_up():
    def month(number):
        return [{"question": f"Order {number}-{n}?", "segment": "all"} for n in range(100)]

    doryang.build_cases(month(0), size=10)
    for number in (1, 2, 3):
        cases = refreshed(month(number))[1].cases
        assert len(cases) <= 20 and sum(case.weight > 0 for case in cases) == 10
    assert all(item.share for item in doryang.cases_to_label(size=10).next)


@pytest.mark.parametrize("redraw", [False, True])
def test_a_refresh_takes_the_weight_from_cherry_picked_cases(redraw):
    easy = [{"question": f"Is the parking garage open at {hour}?"} for hour in range(24)]
    write_jsonl(CASES, easy)
    proposal, after = refreshed(log(NOW), redraw=redraw)
    assert [case.weight for case in after.cases[:24]] == [0] * 24 and len(proposal.added) >= 24
    assert sum(case.weight for case in after.cases) == pytest.approx(1)


def test_frequent_queries_weigh_exactly_their_share():
    def faq(**counts):
        return [
            {"question": f"Where is {q}?", "segment": "a", "count": n} for q, n in counts.items()
        ]

    doryang.build_cases(faq(lunch=500, parking=300, payroll=200))
    proposal, after = refreshed(faq(lunch=100, parking=300, visa=600))
    weights = {case.question[9:-1]: case.weight for case in after.cases}
    assert weights == pytest.approx({"lunch": 0.1, "parking": 0.3, "visa": 0.6})
    assert [each.question for each in proposal.retired] == ["Where is payroll?"]


def test_a_short_log_is_no_evidence_that_nobody_asks():
    doryang.build_cases(log({"parking": 19, "canteen": 1}, segment=str), size=40)
    assert not doryang.refresh_cases(log({"parking": 1}, 25, 1, str)).retired
    assert doryang.refresh_cases(log({"parking": 1}, 1000, 1, str)).retired


def test_cases_get_their_weight_back_when_they_are_asked_again():
    rows = log({"parking": 19, "canteen": 1}, segment=str)
    doryang.build_cases(rows, size=40)
    rare = {case.id for case in label_all() if case.segment == "canteen"}
    refreshed(log({"parking": 1}, 25, 1, str))
    assert {case.id for case in refreshed(rows)[1].cases if case.weight} >= rare


def test_stated_minimums_hold():
    minimums = {"canteen": 8, "payroll": 25}
    doryang.build_cases(log(THEN, segment=str), size=60, minimums=minimums)
    proposal, after = refreshed(log(NOW, seed=1, segment=str))
    counts = Counter(case.segment for case in after.cases)
    assert counts["canteen"] == 8 and counts["payroll"] >= 25
    assert subject_weights(after.cases)["canteen"] == 0
    assert len(proposal.spared) == 8 and "minimum for 'canteen'" in proposal.spared[0].reason


def test_a_retired_query_that_returns_has_its_labels():
    rows = [
        {"question": f"Where is {name}?", "segment": name, "count": 200}
        for name in ("parking", "laptop", "canteen")
    ]
    doryang.build_cases(rows)
    label_all()
    assert refreshed(rows[:2])[0].retired
    assert all(case.relevant_ids for case in refreshed(rows)[1].cases)


@pytest.mark.parametrize("in_set", [str, None])
@pytest.mark.parametrize("in_log", [str, None])
def test_a_set_made_by_hand(in_set, in_log):
    rows = [row | {"reference": "Ask.", "owner": "Ops"} for row in log(THEN, 60, segment=in_set)]
    write_jsonl(CASES, rows)
    today = log(NOW, seed=1, segment=in_log)
    proposal, after = refreshed(today)
    assert not proposal.retired and proposal.spared
    assert {subject_of(each.question) for each in proposal.spared} == {"canteen"}
    kept = [(c.question, c.reference, c.metadata) for c in after.cases[:60]]
    assert kept == [(row["question"], "Ask.", {"owner": "Ops"}) for row in rows]
    shares = {"parking": 0.2, "payroll": 0.3, "visa": 0.5, "canteen": 0}
    assert subject_weights(after.cases) == pytest.approx(shares, abs=0.06)


def test_hand_written_cases_retire_when_asked_to():
    write_jsonl(CASES, log(THEN, 60, segment=str))
    today = log(NOW, seed=1, segment=str)
    spared = refreshed(today)[0].spared
    proposal, after = refreshed(today, retire_hand_written=True)
    assert [each.id for each in proposal.retired] == [each.id for each in spared] != []
    assert "canteen" not in subject_weights(after.cases)


def test_a_log_without_the_sets_column_is_refused():
    doryang.build_cases(log(THEN, 200, segment=str), size=20)
    with pytest.raises(doryang.InputError, match="which the set is stratified by"):
        doryang.refresh_cases(log(NOW, 200))


def test_added_cases_are_redacted():
    doryang.build_cases(log(THEN, 200, segment=str), size=20)
    mail = {"question": "Send my visa to kim@example.com", "segment": "visa", "count": 500}
    assert refreshed([*log(THEN, 200, segment=str), mail])[0].added
    assert not any(b"kim@example" in content for content in files().values())


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.csv"])
def test_labels_that_the_corpus_no_longer_bears_out_are_set_aside(name):
    path = Path(name)
    gold = (
        {"id": id, "question": f"{id}?", "relevant_ids": [id], "reference": "R"} for id in "abc"
    )
    write_rows(gold, path)
    corpus = [{"_id": id, "title": "T", "text": f"Text of {id}."} for id in "abc"]
    first = doryang.refresh_cases(cases=path, corpus=corpus, apply=True)
    assert not first.relabel and not first.needs_baseline

    later = [corpus[0] | {"text": "Text  of\na."}, corpus[1] | {"text": "Other."}]
    second = doryang.refresh_cases(cases=path, corpus=later, apply=True)
    assert [(x.id, x.reason) for x in second.relabel] == [("b", "changed: b"), ("c", "vanished: c")]
    a, b, _ = read_set(path).cases
    assert a.relevant_ids and b.relevant_ids is None and b.reference is None
    assert "changed: b" in str(b.metadata["stale_labels"]) and "R" in str(
        b.metadata["stale_labels"]
    )
    run = doryang.run_app(lambda _: {"retrieved_ids": ["b"]}, path, ["hit@1"], progress=False)
    assert (run.metrics["hit@1"].scored, run.metrics["hit@1"].mean) == (1, 0)
    assert {item.case.id for item in doryang.cases_to_label(path).next} == {"b", "c"}
    assert read_set(path).manifest.refreshed is None


@pytest.mark.parametrize(
    ("corpus", "cause"),
    [
        ([], "no chunks"),
        ([{"id": "a", "body": "x"}], "needs an id"),
        ([{"id": 1, "text": "x"}] * 2, "too"),
    ],
)
def test_a_bad_corpus_is_refused(corpus, cause):
    write_jsonl(CASES, [{"question": "Q?", "relevant_ids": ["a"]}])
    with pytest.raises(doryang.InputError, match=cause):
        doryang.refresh_cases(corpus=corpus, apply=True)


def test_the_command():
    doryang.build_cases(log(THEN, segment=str), size=30)
    write_jsonl("log.jsonl", log(NOW, seed=1, segment=str))
    shown = command("cases", "refresh", "log.jsonl").stdout
    assert "Nothing was changed" in shown and "doryang baseline" in shown and "visa" in shown
    assert (
        doryang_json("cases", "refresh", "log.jsonl", "--apply", "--size", 80)["cases_after"] >= 80
    )
    assert "Name a log" in command("cases", "refresh", status=2).stderr
