"""The trained model, on model-written cases that it was not trained on."""

import asyncio

import pytest

from doryang.records.cases import Case, Chunk, Turn
from doryang.records.verdicts import (
    ANSWER_IN_REFERENCE,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_IN_ANSWER,
    REFERENCE_SUPPORT,
    RELEVANCY,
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
        ("Anna Weiss got the collection from a Swedish trader.", "contradicted"),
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


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("The museum, which opened in 1987, stays shut on Tuesdays.", ["Tuesdays"]),
        ("Anna Weiss got the collection from a **Swedish** trader.", ["Swedish"]),
        ("환불은 한 달 안에만 됩니다.", ["한 달"]),
        ("You can't visit on Mondays.", []),
    ],
)
def test_the_unsupported_words_are_marked(judge, answer, words):
    (claim,) = claims(judge, answer)
    assert [answer[start:end] for start, end in claim.unsupported] == words


def test_a_dropped_condition_is_no_support(judge):
    chunks = ["Members can cancel free of charge if they do so at least two days ahead."]
    whole, dropped = (
        claims(judge, f"As a member you pay nothing to cancel{rest}.", chunks=chunks)[0]
        for rest in (", provided it is two or more days before", " at any time")
    )
    assert whole.support > 0.5 > dropped.support


@pytest.mark.parametrize(
    "talk", ["Rainy days are made for galleries.", "나들이 계획 세우는 건 언제나 설레죠."]
)
def test_small_talk_is_no_claim_but_a_fact_inside_it_is(judge, talk):
    said = "You can't visit on Mondays."
    assert [claim.label for claim in claims(judge, f"{talk} {said}")] == ["supported"]
    promise = "Enjoy your visit, and your free audio guide!"
    assert claims(judge, f"{said} {promise}")[-1].label != "supported"


def test_an_invented_phone_number_in_a_sign_off_is_marked(judge):
    answer = "It is closed on Mondays. If anything comes up, just give us a ring on 555-201-9987!"
    claim = claims(judge, answer)[-1]
    assert "555-201-9987" in " ".join(answer[start:end] for start, end in claim.unsupported)


def test_what_is_asked_is_read_after_a_long_preamble(judge):
    question = f"{FILLER * 20}so how much is a ticket for children?"
    fitting, stray = (
        ask(judge, [RELEVANCY], question=question, answer=answer)[RELEVANCY].value
        for answer in ("A child's ticket costs 5 euros.", "The weather was mild.")
    )
    assert fitting > stray


def test_an_interrupted_task_stops_reading(judge):
    answer = " ".join(f"Room {number} has a painting of a horse." for number in range(5000))
    task = Case(id="1", answer=answer, contexts=(Chunk(MUSEUM),)), frozenset([ANSWER_SUPPORT])
    # `asyncio.run` waits for the thread, which would otherwise take minutes.
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(judge.judge([task]), 0.5))


def test_equal_quantities_support_each_other(judge):
    chunks = ["The repair takes 180 minutes."]
    assert claims(judge, "Expect to wait 3 hours for the repair.", chunks=chunks)[0].support > 0.5


def test_every_supporting_chunk_is_a_source(judge):
    said = "The museum opened in 1987."
    chunks = said, "The museum opened in 1992.", "In 1987 the museum was opened.", "Maps are free."
    (claim,) = claims(judge, said, chunks=chunks)
    assert {source.chunk for source in claim.sources} == {0, 2}


def test_answer_and_reference_are_held_to_each_other(judge):
    def supported(aspect, answer, reference="It is closed on Mondays. Tickets cost 12 euros."):
        found = ask(judge, [aspect], answer=answer, reference=reference)[aspect]
        return [claim.label == "supported" for claim in found.claims]

    assert supported(ANSWER_IN_REFERENCE, "On Mondays it is shut.") == [True]
    assert supported(REFERENCE_IN_ANSWER, "On Mondays it is shut.") == [True, False]
    assert supported(REFERENCE_IN_ANSWER, "No idea, sorry.") == [False, False]
    assert supported(REFERENCE_IN_ANSWER, "Paris", "The capital is Paris.") == [True]


def test_evidence_is_found_among_many_chunks_in_another_language(judge):
    chunks = [f"Room {number} shows prints and maps from the north." for number in range(260)]
    chunks.insert(245, "Dogs must stay outside the building.")
    (claim,) = claims(judge, "반려견은 건물 안으로 들어올 수 없습니다.", chunks=chunks)
    assert (claim.label, claim.sources[0].chunk) == ("supported", 245)


def test_the_end_of_an_endless_answer_is_read(judge):
    found = claims(judge, FILLER * 60 + "the mayor was arrested", chunks=[FILLER * 3])
    assert min(claim.support for claim in found) < 0.5


def test_the_end_of_an_endless_sentence_is_found(judge):
    chunk = FILLER * 400 + "then the mayor resigned after the vote"
    (claim,) = claims(judge, "The mayor stepped down after the vote.", chunks=[chunk])
    assert claim.label == "supported"
    assert claim.sources[0].end == len(chunk)


@pytest.mark.parametrize(
    "chunks", [["!!!"], ["", "The cafe [SEP] \ud83d opens at noon. It is small."]]
)
def test_odd_chunks_support_nothing(judge, chunks):
    assert claims(judge, "Whales \ud83d are large mammals.", chunks=chunks)[0].support < 0.2


def test_a_long_run_of_emoji_is_read(judge):
    assert claims(judge, "It shuts Mondays " + "🎉" * 400, chunks=[f"{MUSEUM} " * 20])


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


def test_relevancy_crosses_languages_and_reads_short_answers(judge):
    fitting, bare, stray = (
        ask(judge, [RELEVANCY], question="입장료는 얼마인가요?", answer=answer)[RELEVANCY].value
        for answer in ("An entrance ticket costs 12 euros.", "12 euros", COLLECTION)
    )
    assert min(fitting, bare) > 0.5 > stray


def test_a_follow_up_is_read_with_the_earlier_question(judge):
    earlier = Turn("user", "How much is a ticket for adults?"), Turn("assistant", "12 euros.")
    fields = {"question": "And for children?", "history": earlier}
    fitting, stray = (
        ask(judge, [RELEVANCY], answer=answer, **fields)[RELEVANCY].value
        for answer in ("They pay 5 euros to get in.", "Children love the dinosaur hall.")
    )
    assert fitting > 0.5 > stray


def test_a_verdict_does_not_depend_on_the_cases_beside_it(judge):
    answers = ["You can't visit on Mondays.", "The cafe serves pizza.", "It opened in 1978."] * 3
    tasks = [
        (Case(id="1", answer=answer, contexts=(Chunk(MUSEUM),)), frozenset([ANSWER_SUPPORT]))
        for answer in answers
    ]

    async def at_once():
        return [found for [found] in await asyncio.gather(*(judge.judge([t]) for t in tasks))]

    assert asyncio.run(at_once()) == asyncio.run(judge.judge(tasks))
