from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from support.samples import add_scored, fill, sample

from doryang import samples
from doryang.records.scores import scored
from doryang.samples.lifecycle import due_keys
from doryang.samples.scores import save_scores
from doryang.store import Database

END = datetime(2026, 3, 10, 7, 30, tzinfo=UTC)


@pytest.fixture
def database(tmp_path, each_store):
    return Database(each_store, tmp_path)


def test_a_repeated_id_is_stored_once(database):
    with database.transaction() as connection:
        assert samples.add_samples(connection, [sample("a"), sample("a", answer="Other.")]) == 1
        assert samples.add_samples(connection, [sample("a"), sample("b")]) == 1
    assert samples.find_sample(database, "a").sample.case.answer != "Other."
    assert samples.backlog(database) == 2


def test_only_a_trace_waits_for_late_spans(database):
    start = datetime.now(UTC).timestamp()
    with database.transaction() as connection:
        samples.add_samples(connection, [sample("trace")], traces=True)
        samples.add_samples(connection, [sample("event")])
        assert due_keys(connection, start + 1.99, admitted=False, limit=9) == [2]
        assert due_keys(connection, start + 60, admitted=False, limit=9) == [2, 1]


@pytest.mark.parametrize("worst_first", [False, True])
@pytest.mark.parametrize("group", [(None, None), ("segment", "returns"), ("tier", "paid")])
def test_pages_of_a_listing_equal_a_plain_sort(database, group, worst_first):
    fill(database, 900, days=6, end=END)
    since, until = END - timedelta(days=4.3), END - timedelta(hours=20)
    expected = [
        each
        for each in samples.read_samples(database, range(1, 901))
        if since <= each.sample.case.time < until
        and group[1] in (None, each.sample.case.segment, each.sample.segments["tier"])
    ]
    expected.sort(key=lambda s: (s.scores["faithfulness"].value if worst_first else 0, -s.key))
    asked = {"dimension": group[0], "segment": group[1], "since": since, "until": until}
    asked |= {"metric": "faithfulness", "worst_first": worst_first, "limit": 17}
    listed = []
    while page := samples.list_samples(
        database, before=listed[-1].key if listed else None, **asked
    ):
        listed += page
    assert len(expected) > 17
    assert listed == expected


def test_totals_are_the_weighted_means_of_the_scores(database):
    fill(database, 500, days=2, end=END)
    for totals, seconds in ((samples.daily_totals, 86_400), (samples.hourly_totals, 3600)):
        groups = defaultdict(list)
        for each in samples.read_samples(database, range(1, 501)):
            start = each.sample.case.time.timestamp() // seconds * seconds
            value = each.scores["faithfulness"].value
            groups[start, each.sample.segments["tier"]].append((value, 1 / each.sample.probability))
        found = totals(database, metric="faithfulness", dimension="tier")
        assert {(t.start, t.segment): t.mean for t in found} == pytest.approx(
            {k: sum(v * w for v, w in g) / sum(w for _, w in g) for k, g in groups.items()}
        )


def test_saving_again_counts_once(database):
    [key] = add_scored(database, [(sample("a"), {"faithfulness": 1.0})])
    again = replace(samples.read_samples(database, [key])[0], scores={"faithfulness": scored(0.25)})
    with database.exclusive("samples") as connection:
        save_scores(connection, samples.current_setup(database), [again, again])
    assert [(t.scored, t.mean) for t in samples.daily_totals(database)] == [(1, 0.25)]
    assert len(samples.list_samples(database, metric="faithfulness", worst_first=True)) == 1


def test_a_changed_sample_leaves_its_old_segment_and_is_scored_again(database):
    first = sample("a", segment="old")
    add_scored(database, [(first, {"faithfulness": 1.0})])
    with database.exclusive("samples") as connection:
        samples.replace_samples(connection, [first])
    assert samples.backlog(database) == 0
    with database.exclusive("samples") as connection:
        samples.replace_samples(connection, [sample("a", segment="new")])
    assert samples.daily_totals(database) == samples.list_samples(database, segment="old") == []
    assert [each.scores for each in samples.list_samples(database, segment="new")] == [{}]
    assert samples.backlog(database) == 1
