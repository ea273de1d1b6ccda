import gzip
import json
from datetime import UTC, datetime
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from doryang.files.cases import read_cases, read_output, read_scored_cases
from doryang.files.tables import input_name
from doryang.records.cases import Case, Chunk, Turn
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash

NAN = float("nan")


def case(**cells):
    return read_cases([{"id": "a", **cells}])[0]


def texts(read):
    return [chunk.text for chunk in read.contexts]


@pytest.mark.parametrize(
    ("field", "headers", "value"),
    [
        ("question", ["user_input", "input", "query", "User Input", " QUESTION "], "x"),
        ("answer", ["response", "actual_output", "actualOutput"], "x"),
        ("reference", ["ground_truth", "expected_output", "gt_answer", "Ground-Truth"], "x"),
        ("contexts", ["retrieved_contexts", "retrieval_context", "context"], (Chunk("x"),)),
        ("retrieved_ids", ["retrieved_context_ids", "Retrieved IDs"], ("x",)),
        ("relevant_ids", ["reference_context_ids"], {"x": 1}),
        ("cited_ids", ["evidence_ids"], ("x",)),
        ("lookup_ids", ["lookup_ids"], ("x",)),
    ],
)
def test_aliases(field, headers, value):
    for header in headers:
        assert case(**{header: "x"}) == Case(id="a", **{field: value})


@pytest.mark.parametrize("blank", [None, NAN, "", "  ", np.float32("nan")])
def test_blank_outputs_are_empty_and_other_blanks_are_absent(blank):
    outputs = ["answer", "contexts", "retrieved_ids", "cited_ids"]
    others = ["reference", "relevant_ids", "segment", "weight", "time", "error", "history", "note"]
    assert case(**dict.fromkeys(outputs + others, blank)) == Case(
        id="a", answer="", contexts=(), retrieved_ids=(), cited_ids=()
    )


def test_default_ids_hash_the_question_and_number_repeats():
    rows = [{"question": "Why?"}, {"question": "How?"}, {"question": "Why?"}, {"answer": "So."}]
    why, how = short_hash(b"Why?"), short_hash(b"How?")
    assert [c.id for c in read_cases(rows)] == [why, how, f"{why}-2", "case-4"]


def test_ids_pass_between_chunks_and_the_ranking():
    chunks = [{"id": 7, "text": "x"}, {"id": "b", "text": "y"}]
    assert case(contexts=chunks).retrieved_ids == ("7", "b")
    assert case(contexts=chunks, retrieved_ids="").retrieved_ids == ("7", "b")
    assert case(contexts=chunks, retrieved_ids=["c"]).retrieved_ids == ("c",)
    assert case(contexts=["x"], retrieved_ids=["c"]).contexts == (Chunk("x", "c"),)
    assert case(contexts=["x"], retrieved_ids=["c", "d"]).contexts == (Chunk("x"),)


@pytest.mark.parametrize(
    ("cell", "chunks"),
    [
        ("""['Gate B is shut', "It's open at 5"]""", ["Gate B is shut", "It's open at 5"]),
        ('["a", "b"]', ["a", "b"]),
        ("[1] see annex", ["[1] see annex"]),
        ("[1] see annex [2]", ["[1] see annex [2]"]),
        ("[1]", ["[1]"]),
        ("[]", []),
        ('[""]', [""]),
        ("a|b, c", ["a|b, c"]),
        (str(np.array(["one\n" * 30, "둘", "it's"], dtype=object)), ["one\n" * 30, "둘", "it's"]),
        (str([np.str_("a"), np.str_("b")]), ["a", "b"]),
        (repr(np.array(["a", "b"], dtype=object)), ["a", "b"]),
        ("[{'id': 1, 'text': 'a\\xa0b', 'score': None}]", ["a\xa0b"]),
        ("[open('made', 'w')]", ["[open('made', 'w')]"]),
        ('{"name": "Pier 4"}', ['{"name": "Pier 4"}']),
    ],
)
def test_chunks_in_one_cell(cell, chunks):
    assert texts(case(contexts=cell)) == chunks


@pytest.mark.parametrize(
    "cell", ["a, b", "a;b", "a|b", "a\nb", "[a, b]", "['a' 'b']", "('a', 'b')"]
)
def test_ids_in_one_cell(cell):
    assert case(retrieved_ids=cell).retrieved_ids == ("a", "b")


def test_ids_in_a_printed_list_keep_their_spelling():
    assert case(retrieved_ids="[007, 010]").retrieved_ids == ("007", "010")
    assert case(retrieved_ids="[1.10, 1.1, 12e3]").retrieved_ids == ("1.10", "1.1", "12e3")


def test_a_retrieved_id_with_a_comma_is_not_split_in_the_gold():
    read = case(retrieved_ids=["Paris, Texas"], relevant_ids="Paris, Texas")
    assert read.relevant_ids == {"Paris, Texas": 1}


@pytest.mark.parametrize(
    "gold",
    [
        {"1": 2, "b": 0, "c": None},
        '{"1": 2, "b": 0}',
        "{1: 2.0, 'b': 0}",
        [{"id": 1, "grade": 2}, {"id": "b", "grade": 0}],
        [(1, 2.0), ("b", 0)],
    ],
)
def test_graded_gold(gold):
    assert case(relevant_ids=gold).relevant_ids == {"1": 2, "b": 0}


@pytest.mark.parametrize(
    "history",
    [
        [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}],
        [{"speaker": "user", "text": "Hi"}, {"speaker": "agent", "text": "Yes?"}],
        [("human", "Hi"), ("ai", "Yes?")],
        [["Hi", "Yes?"]],
        '["Hi", "Yes?"]',
    ],
)
def test_history(history):
    assert case(history=history).history == (Turn("user", "Hi"), Turn("assistant", "Yes?"))


def test_the_best_name_wins_and_the_other_stays_metadata():
    assert case(answer="x", response="y") == Case(id="a", answer="x", metadata={"response": "y"})
    read = case(context=["gold"], retrieval_context=["found"])
    assert (texts(read), read.metadata) == (["found"], {"context": ["gold"]})
    assert case(response="x", actual_output="x").answer == "x"
    assert case(response=None, actual_output="x").answer == "x"


def test_columns_choose_and_ignore_headers():
    rows = [{"질문": "왜?", "question": "Why?", "time": "1.2 s"}]
    (read,) = read_cases(rows, {"question": "질문", "time": ""})
    assert (read.question, read.metadata) == ("왜?", {"question": "Why?", "time": "1.2 s"})


def test_metadata_can_always_be_stored():
    moment = datetime(2026, 1, 2, tzinfo=UTC)
    read = case(answer="cut \ud83d", x={"\ud83d": [NAN, np.int64(3), moment, np.str_("s")]})
    assert read.answer == "cut \ufffd"
    stored = json.loads(msgspec.json.encode(read))
    assert stored["metadata"] == {"x": {"\ufffd": [None, 3, moment.isoformat(), "s"]}}


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        ([], None, "no cases"),
        (5, None, "Expected a path"),
        (["Why?"], None, "row 1: expected an object"),
        ([{"id": 1}, {"id": "1"}], None, "row 2, column 'id': duplicate id '1': row 1"),
        ([{"id": 1e18}], None, "rounded"),
        ([{"질문": "왜?", "답": "그냥"}], None, "'질문', '답'.*--column"),
        ([{"id": 1}, {"id": None, "note": "x"}], None, "row 2: it has no question"),
        ([{"id": 1}], {"questoin": "q"}, "Did you mean 'question'"),
        ([{"id": 1, "frage": "x"}], {"question": "fragen"}, "not there.*'frage'"),
        ([{"query": "a", "input": "b"}], None, "'query' and 'input'.*--column"),
        ([{"id": 1, "answer": ["x"]}], None, "column 'answer': expected text"),
        ([{"id": 1, "weight": -1}], None, "negative"),
        ([{"id": 1, "weight": float("inf")}], None, "expected a number"),
        ([{"id": 1, "contexts": '["a", "b'}], None, "cut off"),
        ([{"id": 1, "contexts": "['a' ... 'z']"}], None, "cut off"),
        ([{"id": 1, "contexts": [{"id": "a"}]}], None, "without text"),
        ([{"id": 1, "contexts": [{"id": "a", "text": "x"}, "y"]}], None, "some chunks"),
        ([{"id": 1, "retrieved_ids": ["a", None]}], None, "expected an id"),
        ([{"id": 1, "retrieved_ids": {"a", "b"}}], None, "order"),
        ([{"id": 1, "retrieved_ids": str(np.arange(2000))}], None, "cut off"),
        ([{"id": 1, "relevant_ids": {"a": "high"}}], None, "expected a number"),
        ([{"id": 1, "history": [{"said": "x"}]}], None, "expected turns"),
        ({"id": [1, 2], "answer": ["x"]}, None, "differ in length"),
    ],
)
def test_refusals(rows, columns, message):
    with pytest.raises(InputError, match=message):
        read_cases(rows, columns)


def is_metric(header):
    return header.lower() if header.lower() in ("faithfulness", "mrr") else None


def test_scores_leave_the_metadata():
    rows = [{"id": 1, "Faithfulness": "0,5", "team": "x"}, {"id": 2, "Faithfulness": NAN, "mrr": 0}]
    cases, values = read_scored_cases(rows, is_metric)
    assert values == {"faithfulness": [0.5, None], "mrr": [None, 0]}
    assert [c.metadata for c in cases] == [{"team": "x"}, {}]


def test_scores_alone_under_a_title(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("March run\nfaithfulness;mrr\n0,5;1\nNaN;0,25\n")
    cases, values = read_scored_cases(path, is_metric)
    assert [c.id for c in cases] == ["case-1", "case-2"]
    assert values == {"faithfulness": [0.5, None], "mrr": [1, 0.25]}


@pytest.mark.parametrize(
    "document",
    [
        {"doc_id": "d", "text": "x"},
        SimpleNamespace(page_content="x", id="d", metadata={}),
        SimpleNamespace(page_content="x", id=None, metadata={"id": "d"}),
        (SimpleNamespace(page_content="x", id="d"), np.float32(0.5)),
        SimpleNamespace(node=SimpleNamespace(text="x", id_="d"), score=0.5),
    ],
)
def test_a_reply_with_documents(document):
    reply = {"Response": "Yes", "context": [document], "question": "ignored", "trace": object()}
    expected = {"answer": "Yes", "contexts": (Chunk("x", "d"),), "retrieved_ids": ("d",)}
    assert read_output(reply) == expected


def test_a_reply_has_only_what_came_back():
    assert read_output({"retrieved_ids": np.array([3, 1])}) == {"retrieved_ids": ("3", "1")}
    assert read_output({"answer": None, "error": "down"}) == {"answer": "", "error": "down"}
    assert read_output({"answer": "x", "error": False}) == {"answer": "x"}


@pytest.mark.parametrize("reply", ["text", {}, {"result": "x"}, {"contexts": [object()]}])
def test_a_malformed_reply(reply):
    with pytest.raises(InputError, match="reply"):
        read_output(reply)


def test_describe():
    assert (input_name("a/b.csv"), input_name([])) == ("a/b.csv", "rows")


@pytest.mark.parametrize(
    "name", ["mtrag/mtrag_human_eval", "wice/wice", "klue/nli_dev", "xquad_en/questions"]
)
def test_public_files(public_data, name):
    path = public_data / f"{name}.jsonl.gz"
    rows = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    read = [(c.id, c.question, len(c.history)) for c in read_cases(path)]
    assert read == [(r["id"], r["question"], len(r.get("history", ()))) for r in rows]
