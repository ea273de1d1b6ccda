from datetime import UTC, datetime

import pytest

from doryang.datasets.traffic import read_traffic
from doryang.files import write_rows
from doryang.records.errors import InputError
from doryang.text import Redactor

REDACTOR = Redactor(lambda: b"k" * 32)


def read(rows, columns=None, **options):
    return read_traffic(rows, REDACTOR, columns, **options)


@pytest.mark.parametrize("header", ["question", "Query", "text", "message", "utterance", "질문"])
@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_queries_are_counted_whatever_their_header_and_ids(tmp_path, header, suffix):
    path = tmp_path / f"log.{suffix}"
    write_rows([{"id": "1", header: text} for text in ("a b", "환불", " a b ")], path)
    traffic = read(path)
    assert traffic.questions == ["a b", "환불"]
    assert (traffic.counts.tolist(), traffic.size) == ([2, 1], 3)


def test_an_unknown_header_is_named_and_can_be_mapped():
    with pytest.raises(InputError, match=r"'words'.*--column question=HEADER"):
        read([{"words": "hello"}])
    assert read([{"words": "hello"}], {"question": "words"}).questions == ["hello"]


def test_counts_are_queries_but_weights_are_not():
    counted = read([{"query": "a", "count": 90}, {"query": "b", "count": 10}])
    weighted = read([{"query": "a", "weight": 90}, {"query": "b", "weight": 10}])
    assert counted.counts.tolist() == weighted.counts.tolist() == [90, 10]
    assert counted.size == 100
    assert weighted.size == pytest.approx(100**2 / (90**2 + 10**2))
    with pytest.raises(InputError, match="row 1, column 'count'"):
        read([{"query": "a", "count": -1}])


def test_rows_that_hold_no_user_query_are_counted():
    rows = [{"text": "a"}, {"text": " "}, {"text": None, "plan": "pro"}]
    traffic = read([*rows, {"text": "Hello!", "role": "assistant"}])
    assert (traffic.questions, traffic.blank, traffic.replies) == (["a"], 2, 1)
    with pytest.raises(InputError, match="there are no queries"):
        read([{"text": "", "plan": "pro"}])


def test_since_cuts_the_log_and_needs_times():
    rows = [{"query": "old", "ts": "2026-01-31T23:00Z"}, {"query": "new", "ts": "Feb 2, 2026"}]
    since = datetime(2026, 2, 1, tzinfo=UTC)
    traffic = read(rows, since=since)
    assert (traffic.questions, traffic.earlier) == (["new"], 1)
    assert traffic.first == traffic.last == traffic.time(0) == datetime(2026, 2, 2, tzinfo=UTC)
    with pytest.raises(InputError, match="row 3: --since needs a time"):
        read([*rows, {"query": "undated"}], since=since)
    with pytest.raises(InputError, match="earlier than --since"):
        read(rows[:1], since=since)


def test_questions_and_earlier_turns_are_redacted():
    turns = [{"role": "user", "content": "I am kim@example.com"}]
    traffic = read([{"query": "010-2345-6789입니다", "history": turns}])
    assert traffic.questions[0].startswith("<PHONE_")
    assert traffic.history(0)[0].content.startswith("I am <EMAIL_")


def test_only_categories_are_kept_of_the_other_columns():
    rows = [
        {
            "query": "a",
            "customer_segment": ["retail", "business"][n % 2],
            "topic_id": n % 3,
            "rating": n % 5 or None,
            "userId": ["ann", "bo"][n % 2],
            "session": n % 2,
            "작성자": "김하나",
            "who": f"u{n % 4}",
            "reach": f"p{n % 2}@example.com",
            "answer": "Yes.",
            "remark": "the customer was upset about the delay and asked for a call back today",
            "serial": f"x{n}",
            "seconds": n % 2 + 0.125,
            "day": "2026-01-01",
            "tags": ["a"],
        }
        for n in range(60)
    ]
    traffic = read(rows)
    assert list(traffic.columns) == ["customer_segment", "topic_id", "rating"]
    assert set(traffic.left_out) == set(rows[0]) - {"query", *traffic.columns}
    unrated = [rating is None for rating in traffic.columns["rating"]]
    assert (len(traffic.questions), traffic.counts[unrated].sum()) == (30, 12)


def test_a_column_with_many_values_is_dropped_and_its_entries_join():
    traffic = read({"query": "a", "shelf": f"s{n % 300}"} for n in range(3000))
    assert (traffic.columns, traffic.counts.tolist()) == ({}, [3000])
