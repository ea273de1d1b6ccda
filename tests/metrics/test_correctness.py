"""Correctness and noise from the built-in judge, on model-written cases."""

import asyncio
from pathlib import Path

import pytest
from support.proofs import Bench, demo_answers

import doryang
from doryang.gate.records import Rule
from doryang.judges.builtin import judge_case
from doryang.metrics import correctness
from doryang.metrics.correctness import paired
from doryang.metrics.registry import declared_in
from doryang.project import Project
from doryang.records.cases import Case, Chunk
from doryang.records.settings import Settings
from doryang.records.verdicts import ANSWER_SUPPORT, Claim, Grounding
from doryang.render.terminal import plain_text
from doryang.runs import JudgeSet, Scorer
from doryang.runs.views import case_view

NAMES = [metric.name for metric in declared_in(correctness)]
LEAVES = "The ferry leaves from the north pier at 06:40."
COSTS = "Adult tickets cost 9 euros on board."
DOGS = "Dogs must stay on the lower deck."
CAFE = "The harbour café serves soup until noon."
OWN = "Bicycles travel without any charge."


def scores(**case):
    if "contexts" in case:
        case["contexts"] = tuple(map(Chunk, case["contexts"]))
    scorer = Scorer(
        declared_in(correctness), JudgeSet(Project(root=Path.cwd(), settings=Settings()))
    )
    found = asyncio.run(scorer.score([Case(id="", **case)])).scores
    return {name: each[0] for name, each in found.items()}


def values(names=NAMES[:3], **case):
    found = scores(**case)
    return [found[name].value for name in names]


def test_four_right_claims_that_cover_one_of_two():
    answer = (
        "The museum opened in 1987. The museum has twelve galleries. "
        "The museum sells maps. The museum lends wheelchairs."
    )
    reference = (
        "The museum opened in 1987, has twelve galleries, sells maps and lends wheelchairs. "
        "Parking costs 4 euros."
    )
    assert values(answer=answer, reference=reference) == [pytest.approx(2 / 3), 1.0, 0.5]


@pytest.mark.parametrize(
    ("question", "one", "other", "expected"),
    [
        ("What is the capital of France?", "Paris", "The capital is Paris.", 1),
        (None, "Paris", "The capital is Paris.", 1),
        ("What is the capital of France?", "Lyon", "The capital is Paris.", 0),
        ("What is the capital of India?", "New York", "The capital is New Delhi.", 0),
        ("Who wrote Hamlet?", "Shakespeare", "Hamlet was written by William Shakespeare.", 1),
        ("How much is a ticket?", "9 euros", COSTS, 1),
        ("How much is a ticket?", "8 euros", COSTS, 0),
        ("Can I pay in cash?", "Cash is accepted.", "Cash is not accepted.", 0),
        ("May dogs come?", "Yes.", "Yes, dogs are welcome on board.", 1),
        ("May dogs come?", "No.", "Yes, dogs are welcome on board.", 0),
        ("주차가 되나요?", "아니요", "네, 주차할 수 있습니다.", 0),
        ("한국의 수도는 어디인가요?", "서울", "한국의 수도는 서울입니다.", 1),
        ("한국의 수도는 어디인가요?", "부산", "한국의 수도는 서울입니다.", 0),
        ("주차 요금은요?", "주차는 두 시간 무료예요.", "주차는 두 시간 동안 무료입니다.", 1),
        ("주차 요금은요?", "주차는 세 시간 무료예요.", "주차는 두 시간 동안 무료입니다.", 0),
    ],
)
def test_short_texts_on_either_side(question, one, other, expected):
    assert values(question=question, answer=one, reference=other)[0] == expected
    assert values(question=question, answer=other, reference=one)[0] == expected


def test_a_short_answer_makes_only_one_claim():
    reference = "The capital is Paris. Many painters have lived in Paris."
    assert values(answer="Paris", reference=reference)[1:] == [1.0, 0.5]


@pytest.mark.parametrize("refusal", ["No idea, sorry.", "자료에서 찾을 수 없습니다."])
def test_a_refusal_is_wrong_only_where_there_is_an_answer(refusal):
    found = values(NAMES, answer=refusal, reference=LEAVES, contexts=[LEAVES])
    assert found == [0, None, 0, None, None, 0, None]
    assert values(answer=refusal, reference="I don't know.") == [None] * 3
    assert values(answer=refusal, reference=LEAVES, answerable=False) == [None] * 3
    assert values(answer=LEAVES, reference=refusal) == [0, 0, None]


def test_each_claim_is_traced_to_its_chunks():
    found = values(
        NAMES[3:],
        answer=f"{LEAVES} {DOGS} {CAFE} {OWN} Whales often follow the boat.",
        reference=f"{LEAVES} {COSTS} {OWN}",
        contexts=[f"{LEAVES} {DOGS}", f"{CAFE} {DOGS}", COSTS],
    )
    assert found == [0.2, 0.2, 0.5, 0.2]


def test_without_context_every_correct_claim_is_the_models_own():
    found = values(NAMES, answer=f"{LEAVES} {DOGS}", reference=LEAVES, contexts=[" "])
    assert found[1:] == [0.5, 1, None, None, None, 0.5]


def test_another_language_gives_no_number():
    found = scores(
        answer="배는 매일 아침 북쪽 부두에서 출발합니다.", reference=DOGS, contexts=[DOGS]
    )
    assert {score.status for score in found.values()} == {"not_applicable"}


def claims_of(answer, *chunks):
    case = Case(id="", answer=answer, contexts=chunks)
    return judge_case(case, [ANSWER_SUPPORT])[ANSWER_SUPPORT].claims


def test_every_supporting_chunk_is_a_source():
    texts = [LEAVES, CAFE, LEAVES.replace("06:40", "07:15"), f"{DOGS} Daily, {LEAVES.lower()}"]
    (claim,) = claims_of(LEAVES, *map(Chunk, [*texts, LEAVES]))
    assert {source.chunk for source in claim.sources} == {0, 3, 4}


@pytest.mark.parametrize("mark", ["[1]", "[pier-guide]", "(source: pier-guide)", "[1][2]"])
def test_citation_marks_leave_the_verdict_alone(mark):
    chunks = Chunk(LEAVES, "pier-guide"), Chunk(COSTS, "fare-table")
    answer = "At 06:40 the ferry leaves the north pier{0}. Tickets cost 8 euros.{0}"
    plain, cited = (claims_of(answer.format(each), *chunks) for each in ("", f" {mark}"))
    assert [claim.support for claim in cited] == [claim.support for claim in plain]


def test_claims_of_one_sentence_pair_by_wording():
    def grounding(*texts):
        return Grounding(tuple(Claim(0, 9, "supported", 1.0, text=text) for text in texts))

    pairs = paired(
        "Sentence.",
        grounding("It leaves at 06:40", "It costs 9 euros"),
        grounding("A ticket costs 9 euros", "It is blue", "The boat leaves at 06:40"),
    )
    assert [other.text for _, other in pairs] == [
        "The boat leaves at 06:40",
        "A ticket costs 9 euros",
    ]


def test_the_terminal_shows_both_directions():
    run = doryang.evaluate([{"answer": f"{LEAVES} {DOGS}", "reference": LEAVES}], NAMES[:1])
    shown = plain_text(case_view(run, next(iter(run.read_cases()))))
    assert "Reference in answer, by builtin" in shown
    assert f"[reference] {LEAVES}" in shown
    assert f"not confirmed: {DOGS}" in shown


def test_a_rule_on_each_metric_catches_a_planted_defect():
    cases = [case for case in demo_answers() if case.reference][:20]
    bench = Bench(cases, NAMES)
    proved, _ = bench.prove(*(Rule(metric=name, kind="max_drop", limit=0.1) for name in NAMES))
    assert [rule.metric for rule in proved if not rule.caught] == []
