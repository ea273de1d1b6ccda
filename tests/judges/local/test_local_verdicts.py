"""The default models, on model-written cases."""

import asyncio
import socket
from pathlib import Path

import numpy as np
import pytest
from support.golden import Golden, local_models

from doryang.judges.local import LocalJudge
from doryang.providers import CallFailed
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Rating,
    Unjudged,
)

MUSEUM = (
    "The museum opened in 1987. It is closed on Mondays."
    " Tickets cost 12 euros for adults and 5 euros for children."
)
COLLECTION = "The director, Anna Weiss, bought the collection from a Dutch merchant."
HIRING = "환불은 일주일 안에만 가능합니다. 회사는 작년에 직원을 많이 뽑았습니다."
FILLER = "the weather was mild and the streets were quiet and "


def ask(judge, aspects, chunks=(MUSEUM, COLLECTION, HIRING), **fields):
    case = Case(id="1", contexts=tuple(map(Chunk, chunks)), **fields)
    return asyncio.run(judge.judge([(case, frozenset(aspects))]))[0]


def claims(judge, answer, **fields):
    return ask(judge, [ANSWER_SUPPORT], answer=answer, **fields)[ANSWER_SUPPORT].claims


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        ("A trader from the Netherlands sold the collection.", "supported"),
        ("You can't visit on Mondays.", "supported"),
        ("A Dutch merchant bought the collection from Anna Weiss.", "contradicted"),
        ("The museum opened in 1978.", "contradicted"),
        ("The cafe serves pizza.", "not_found"),
        ("회사는 지난해 인력을 대거 채용했다.", "supported"),
        ("박물관은 1995년에 문을 열었습니다.", "contradicted"),
        ("The company hired many people last year.", "supported"),
    ],
)
def test_meaning_decides_rather_than_wording_or_language(judge, answer, label):
    assert [claim.label for claim in claims(judge, answer)] == [label]


def test_a_translation_points_at_its_source(judge):
    (claim,) = claims(judge, "박물관은 1987년에 문을 열었습니다.")
    source = claim.sources[0]
    assert (claim.label, source.chunk) == ("supported", 0)
    assert MUSEUM[source.start : source.end] == "The museum opened in 1987."


def test_a_short_answer_is_read_with_its_question(judge):
    question = "How much is a ticket for children?"
    assert claims(judge, "5 euros", question=question)[0].support > 0.8
    assert claims(judge, "12 euros", question=question)[0].support < 0.3


def test_copies_and_refusals_need_no_model(extra, tmp_path):
    (tmp_path / "empty").mkdir()
    judge = LocalJudge("local", "empty", None, tmp_path)
    assert [claim.support for claim in claims(judge, MUSEUM)] == [1, 1, 1]
    aspects = [ABSTENTION, ANSWER_SUPPORT, RELEVANCY]
    given = ask(judge, aspects, question="When did it open?", answer="I don't know.")
    assert (given[ABSTENTION].value, given[RELEVANCY].value) == (1, 0)
    assert given[ANSWER_SUPPORT].status == "not_applicable"


def test_the_end_of_an_endless_sentence_is_found(judge):
    chunk = FILLER * 400 + "then the mayor resigned after the vote"
    (claim,) = claims(judge, "The mayor stepped down after the vote.", chunks=[chunk])
    assert claim.label == "supported"
    assert claim.sources[0].end == len(chunk)


def test_the_end_of_a_long_premise_or_hypothesis_is_read(judge):
    padding = "The weather was mild and the streets were quiet. " * 45
    pairs = [
        (padding + "The mayor resigned.", "The mayor stepped down."),
        (padding[:49], padding[:1127] + "The weather was freezing and the streets were loud. " * 9),
    ]
    late_support, late_error = asyncio.run(judge._entailment.infer(pairs))
    assert late_support.entailment > 0.5 > late_error.entailment


@pytest.mark.parametrize("chunks", [["!!!"], ["", "The cafe \ud83d opens at noon. It is small."]])
def test_odd_chunks_support_nothing(judge, chunks):
    assert claims(judge, "Whales \ud83d are large mammals.", chunks=chunks)[0].support < 0.2


def test_chunks_and_recall_follow_the_reference_and_never_the_answer(judge):
    reference = "관장은 네덜란드 상인에게서 소장품을 샀습니다. 카페에서는 피자를 팝니다."
    fields = {"question": "Who sold it?", "reference": reference, "chunks": (MUSEUM, COLLECTION)}
    first, second = (
        ask(judge, judge.aspects, answer=answer, **fields)
        for answer in ("A merchant sold the collection.", "The museum is open every day.")
    )
    assert [chunk.useful for chunk in first[CHUNK_USEFULNESS].chunks] == [False, True]
    assert [c.label for c in first[REFERENCE_SUPPORT].claims] == ["supported", "not_found"]
    for aspect in (CHUNK_USEFULNESS, REFERENCE_SUPPORT):
        assert first[aspect] == second[aspect]


def test_relevancy_crosses_languages_and_leaves_out_bare_answers(judge):
    fitting, stray, bare = (
        ask(judge, [RELEVANCY], question="입장료는 얼마인가요?", answer=answer)[RELEVANCY]
        for answer in ("An entrance ticket costs 12 euros.", COLLECTION, "12 euros")
    )
    assert fitting.value > stray.value + 0.3
    assert bare.status == "not_applicable"


def test_a_failing_embedder_fails_only_the_verdicts_that_need_it(extra):
    class Unreachable:
        name = "unreachable"

        async def embed(self, texts):
            raise CallFailed("no reply")

    judge = LocalJudge("local", None, Unreachable(), Path.cwd())
    given = ask(judge, [ANSWER_SUPPORT, ABSTENTION], answer="Whales are large mammals.")
    assert given == {ANSWER_SUPPORT: Unjudged("judge_failed", "no reply"), ABSTENTION: Rating(0.0)}


def test_vectors_are_unit_length_and_cover_the_whole_text(embedder):
    ending = "Whales are mammals that live in the ocean. " * 12
    texts = ["고래는 바다에 사는 포유류다.", FILLER * 15 + ending, FILLER * 15, "", "\ud83d"]
    vectors = asyncio.run(embedder.embed(texts))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 5, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert len(asyncio.run(embedder.embed([]))) == 0


def test_downloaded_models_load_quietly_without_the_network(judge, monkeypatch, capfd):
    answer = "박물관은 1987년에 문을 열었습니다."
    expected = claims(judge, answer), asyncio.run(judge.identify())
    capfd.readouterr()
    from huggingface_hub import close_session

    close_session()  # An open connection would need no look-up.
    attempts = []

    def refuse(*address, **_):
        attempts.append(address)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    fresh = LocalJudge("local", None, None, Path.cwd())
    assert (claims(fresh, answer), asyncio.run(fresh.identify())) == expected
    assert not attempts
    assert capfd.readouterr() == ("", "")


def test_the_real_models_give_the_numbers_recorded_for_this_version(judge):
    Golden("local-models").check(*local_models(judge))
