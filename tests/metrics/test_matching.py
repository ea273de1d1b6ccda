from pathlib import Path

import pytest
from support.model_server import ModelServer
from support.scoring import score

import doryang
from doryang.gate.terms.baseline_file import read_baseline
from doryang.metrics.registry import get_metrics
from doryang.records.cases import Case, Chunk
from doryang.runs import scorer_differences

CASES = [
    Case(id="same", answer="ferry at noon", reference="ferry at noon", contexts=(Chunk("x"),)),
    Case(id="near", answer="ferry at dawn", reference="ferry at noon"),
    Case(id="blank", answer="ferry at dawn", reference=" "),
]


@pytest.mark.parametrize(
    ("answer", "reference", "exact", "f1"),
    [
        ("The Eiffel Tower!", "eiffel tower", 1, 1),
        ("Paris [1].", "Paris", 1, 1),
        ("in Paris, France", "Paris", 0, 0.5),
        ("New York, New York", "New York", 0, 2 / 3),
        ("U.S.", "US", 1, 1),
        ("1,000.50", "1000.5", 1, 1),
        (".5", "0.50", 1, 1),
        ("1.5", "15", 0, 0),
        ("-5", "5", 0, 0),
        ("$40", "£40", 0, 0.5),
        ("₿2", "₴2", 0, 0.5),
        ("$40", "40 dollars", 1, 1),
        ("$40", "40", 1, 1),
        ("$2.4M", "2.4 million USD", 1, 1),
        ("$.50", "$0.5", 1, 1),
        ("7만 원", "₩70,000", 1, 1),
        ("500원", "500엔", 0, 0.5),
        ("كِتَاب", "كتاب", 1, 1),
        ("סֵפֶר", "ספר", 1, 1),
        ("A", "B", 0, 0),
        ("[2, 3]", "[2, 4]", 0, 0.5),
        ("C++", "C#", 0, 0),
        ("서울 특별시입니다.", "서울특별시", 1, 1),
        ("3만 5천 원", "35,000원", 1, 1),
        ("서울에서", "서울", 0, 2 / 3),
        ("北京市。", "北京", 0, 0.8),
        ("三十天", "３０天", 1, 1),
        ("काम", "कम", 0, 0),
        ("Paris", "…", None, None),
    ],
)
def test_texts_are_compared_by_their_tokens(answer, reference, exact, f1):
    cases = [Case(id="a", answer=answer, reference=reference)]
    found = [metric.compute(cases)[0].value for metric in get_metrics("exact_match,token_f1")]
    assert found == [exact, f1]


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DORYANG_TEST_KEY", "unused")
    with ModelServer() as server:
        yield server


def use_embedder(server, model):
    Path("doryang.toml").write_text(
        f'[embedder]\nmodel = "openai:{model}"\nbase_url = "{server.base_url}"\n'
        'api_key_env = "DORYANG_TEST_KEY"\n'
    )


def test_similarity_takes_one_request_and_then_none(server):
    use_embedder(server, "words")
    for _ in range(2):
        run = score(CASES, metrics="semantic_similarity")
        same, near, blank = (case.scores["semantic_similarity"].value for case in run.cases)
        assert (same, blank) == (1, None)
        assert 0.5 < near < 0.9
        assert [call.texts for call in server.embeddings] == [["ferry at noon", "ferry at dawn"]]


def test_a_dry_run_counts_the_embedding_and_sends_nothing(server):
    use_embedder(server, "words")
    rows = [{"answer": "ferry at dawn", "reference": "ferry at noon"}]
    [usage] = doryang.estimate_cost(rows, "semantic_similarity")
    assert (usage.calls, server.embeddings) == (1, [])


def test_the_embedder_is_part_of_the_scorer_only_where_it_is_used(server):
    metrics = ["faithfulness", "semantic_similarity"]
    use_embedder(server, "words")
    without, first = (score(CASES, metrics=m).fingerprint for m in (metrics[:1], metrics))
    use_embedder(server, "other")
    second = score(CASES, metrics=metrics).fingerprint
    assert scorer_differences(without, first) == []
    assert "judge embedder: embedder: openai:words → openai:other" in scorer_differences(
        first, second
    )


def test_similarity_says_how_to_get_an_embedder(server):
    with pytest.raises(doryang.InputError, match=r"semantic_similarity needs .* \[embedder\]"):
        score(CASES, metrics="semantic_similarity")


def test_citation_marks_leave_similarity_alone(server):
    use_embedder(server, "words")
    cited = Case(id="a", answer="ferry at noon [1].\n\nSources: [1]", reference="ferry at noon.")
    score([cited], metrics="semantic_similarity")
    assert [call.texts for call in server.embeddings] == [["ferry at noon."]]


def test_the_gate_allows_for_an_embedders_noise(server):
    use_embedder(server, "words")
    runs = [score(CASES, metrics="semantic_similarity,token_f1") for _ in range(2)]
    doryang.measure_baseline(earlier=runs)
    by_model = {m.name: m.by_model for m in read_baseline(next(Path().glob("*.json"))).metrics}
    assert (by_model["semantic_similarity"], by_model["token_f1"]) == (True, False)
