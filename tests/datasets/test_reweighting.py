import gzip
import json
import random

import pytest
from support.commands import doryang as command, write_jsonl
from support.refreshes import log, subject_of

import doryang

SET = log({"parking": 8, "payroll": 2}, 150, segment=str)
TODAY = {"parking": 1, "payroll": 7, "visa": 2}


def good_at(subject, rows=SET):
    scores = [row | {"hit@1": int(subject_of(row["question"]) == subject)} for row in rows]
    return doryang.import_scores(scores, "j")


@pytest.mark.parametrize("segment", [str, None])
def test_the_winner_is_reversed_and_the_gap_is_named(segment):
    comparison = doryang.compare_runs(
        good_at("payroll"), good_at("parking"), traffic=log(TODAY, 2000, 1, segment)
    )
    today = comparison.reweighted
    assert today.by == ("segment" if segment else None) and today.reversed == ("hit@1",)
    assert comparison.changes["hit@1"].low > 0 > today.metrics["hit@1"].high
    assert today.metrics["hit@1"].difference == pytest.approx(-0.75, abs=0.05)
    assert today.uncovered == pytest.approx(0.2, abs=0.03)
    gaps = (g for g in today.groups if g.examples and set(map(subject_of, g.examples)) == {"visa"})
    assert sum(group.traffic_share for group in gaps) == pytest.approx(0.2, abs=0.03)
    assert "B wins on the set, A on traffic" in repr(comparison)


def test_the_same_mix_reverses_nothing():
    comparison = doryang.compare_runs(good_at("payroll"), good_at("parking"), traffic=SET)
    today = comparison.reweighted
    assert not today.reversed and today.uncovered == 0
    assert today.metrics["hit@1"].low == pytest.approx(comparison.changes["hit@1"].low)


def test_weights_within_a_group_and_missing_scores():
    cases = [("x", 3, 1), ("x", 1, 0), ("y", 1, 1), ("y", 5, None), ("z", 1, None)]
    rows = [{"question": f"Q{at}?", "tier": c[0], "weight": c[1]} for at, c in enumerate(cases)]
    a = doryang.import_scores([row | {"mrr": 0} for row in rows], "j")
    b = doryang.import_scores(
        [row | {"mrr": c[2]} for row, c in zip(rows, cases, strict=True)], "j"
    )
    asked = [
        {"question": "Q?", "tier": t, "count": n} for t, n in (("x", 40), ("y", 40), ("z", 20))
    ]
    comparison = doryang.compare_runs(a, b, traffic=asked, weight_by="tier")
    assert comparison.reweighted.metrics["mrr"].after == pytest.approx((0.75 + 1) / 2)
    assert "mrr has scores for only 80.0%" in repr(comparison)
    with pytest.raises(doryang.InputError, match="no categorical column 'team'"):
        doryang.compare_runs(a, b, traffic=asked, weight_by="team")


def test_segments_made_of_two_columns_are_found_in_the_log():
    rows = [row | {"area": row.pop("segment"), "tier": "gold"} for row in log(TODAY, 300, 0, str)]
    doryang.build_cases(rows, size=20, by=["tier", "area"])
    run = doryang.run_app(lambda _: {"answer": "Yes."}, "cases.jsonl", ["answer_failure_rate"])
    today = doryang.compare_runs(run, run, traffic=rows).reweighted
    assert (today.by, today.uncovered) == ("tier / area", 0)


def test_a_set_that_covers_nothing_cannot_tell_and_queries_stay_text(tmp_path):
    a, b = good_at("payroll"), good_at("parking")
    write_jsonl("log.jsonl", [{"question": "<script>x</script> kim@example.com", "segment": "new"}])
    options = "--traffic", "log.jsonl", "--weight-by", "segment", "--html", "page.html"
    assert "covers none" in command("compare", a.id, b.id, *options, status=3).stdout
    page = (tmp_path / "page.html").read_text()
    assert "&lt;script&gt;x" in page and "kim@" not in page


def test_segments_are_not_taken_from_a_column_that_shares_their_values():
    rows = [
        row | {"resolved": "yes" if at % 9 else "no", "premium": "no" if at % 10 else "yes"}
        for at, row in enumerate(log(TODAY, 300))
    ]
    doryang.build_cases(rows, size=20, by="premium")
    run = doryang.run_app(lambda _: {"answer": "Yes."}, "cases.jsonl", ["answer_failure_rate"])
    today = doryang.compare_runs(run, run, traffic=rows).reweighted
    assert today.by == "premium"
    assert {g.name: g.traffic_share for g in today.groups} == {"no": 0.9, "yes": 0.1}
    others = [{"question": row["question"], "resolved": row["resolved"]} for row in rows]
    assert doryang.compare_runs(run, run, traffic=others).reweighted.by is None


def test_a_tie_between_columns_is_refused():
    run = good_at("payroll", [row | dict.fromkeys(("area", "desk"), row["segment"]) for row in SET])
    asked = [{"question": r["question"], "area": r["segment"], "desk": "payroll"} for r in SET]
    with pytest.raises(doryang.InputError, match=r"several columns.*area; desk"):
        doryang.compare_runs(run, run, traffic=asked)
    named = doryang.compare_runs(run, run, traffic=asked, columns={"segment": "area"})
    assert (named.reweighted.by, named.reweighted.uncovered) == ("segment", 0)


def test_new_subjects_are_not_covered_by_the_topics_that_they_hide_in(public_data):
    with gzip.open(public_data / "banking77/queries.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    random.Random(0).shuffle(rows)
    withheld = sorted({row["label"] for row in rows})[::26]
    old, new = (
        [{"question": row["text"]} for row in rows if (row["label"] in withheld) == is_new]
        for is_new in (False, True)
    )
    doryang.build_cases(old[:3000])
    run = doryang.run_app(lambda _: {"answer": "Yes."}, "cases.jsonl", ["answer_failure_rate"])
    steady, moved = (
        doryang.compare_runs(run, run, traffic=traffic).reweighted.uncovered
        for traffic in (old[3000:5000], old[3000:4740] + new[:260])
    )
    assert steady < 0.03 and 0.06 < moved < 0.2
