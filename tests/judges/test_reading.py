"""What the judges take for a claim, and how they read tables. The examples are model-written."""

import pytest

import doryang
from doryang.judges.builtin import judge_case
from doryang.judges.llm.claims import sentences_of, wording
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ABSTENTION, ANSWER_SUPPORT, RELEVANCY

FACTS = {False: "The sauna opens at 16:00.", True: "사우나는 16시에 문을 엽니다."}

OPENINGS = """Welcome to the Larkspur Spa desk.
Hi Noor, I'm Fennel, your booking assistant.
That sounds like a long day.
What a nice way to unwind!
I had a look at the house rules for you.
Let's find out.
Hello! This is Fennel.
안녕하세요. 솔바람 스파입니다.
Opening hours
**Before you come**
Step 1: Timing
II. General notes
How the sauna is booked
안녕하세요, 솔바람 스파 안내봇입니다.
하루 종일 피곤하셨겠어요.
이용 안내를 살펴봤습니다.
간단히 정리해 드릴게요.
이용 시간 안내
가. 기본 사항""".splitlines()

CLOSINGS = """Stay cosy!
Have a restful soak.
Shall I look up anything else?
Tell me your plans and I'll suggest a slot.
Warm wishes, Larkspur Spa
— The Larkspur team
Larkspur Guest Team
Source: guest handbook, page 4
(From the guest handbook)
This is general information, not medical advice.
푹 쉬다 가세요!
개운한 저녁 되시길 바랍니다.
예약 방법도 알려 드릴까요?
헷갈리는 부분은 또 물어봐 주세요.
출처: 이용 안내서 4쪽
솔바람 안내봇 드림""".splitlines()

CLAIMS = """Towels are provided!
Children swim in the shallow pool!
Bring your own slippers!
We rent out bathrobes!
Lockers take coins.
I'm glad to say the steam room is heated by wood.
I recommend booking ahead.
I grew up near a hot spring.
I've cancelled your booking.
Welcome to the spa, where robes cost $5.
Hi Noor, the pool is closed.
If you cancel, fees apply.
Enjoy your free drink!
Did you know that robes are provided?
## Robes are provided
## Save 20% on massages
Source: the pool is closed for repairs
Next Monday.
Leider bleibt das Becken geschlossen!
수건은 따로 드려요.
슬리퍼를 챙겨 오세요!
미리 예약하세요.
안녕하세요, 수영장은 공사 중입니다.
가운도 빌려 드립니다.
상담원 연결은 평일에만 됩니다.
## 수건 무료 제공
참고: 수영장은 공사 중입니다.""".splitlines()


def judged(answer, *chunks, aspect=ANSWER_SUPPORT, question=None):
    case = Case(id="1", question=question, answer=answer, contexts=tuple(map(Chunk, chunks)))
    return judge_case(case, [aspect])[aspect]


def fact_for(sentence):
    return FACTS[any("가" <= letter <= "힣" for letter in sentence)]


def claimed(answer, fact):
    return [answer[claim.start : claim.end] for claim in judged(answer, fact).claims]


@pytest.mark.parametrize("aside", OPENINGS)
def test_an_opening_or_a_heading_is_no_claim(aside):
    fact = fact_for(aside)
    assert claimed(f"{aside}\n{fact}", fact) == [fact]
    assert judged(f"{aside}\nI don't know.", fact, aspect=ABSTENTION).value == 1


@pytest.mark.parametrize("aside", CLOSINGS)
def test_a_closing_is_no_claim(aside):
    fact = fact_for(aside)
    assert claimed(f"{fact}\n\n{aside}", fact) == [fact]


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_fact_is_a_claim_in_any_place_and_tone(claim):
    fact = fact_for(claim)
    assert len(claimed(f"{claim}\n\n{fact}", fact)) == 2
    assert len(claimed(f"{fact}\n\n{claim}", fact)) == 2


def test_a_greeting_does_not_move_relevancy():
    def relevancy(answer):
        return judged(answer, aspect=RELEVANCY, question="From what time can I get in?")

    assert relevancy("Welcome to Larkspur Spa. At four. Stay cosy!") == relevancy("At four.")


TABLE = """| Cabin | Price | Beds | View |
|---|---|---|---|
| Birch | $80 | 2 | lake |
| Cedar | $95 | 4 | forest |"""
TURNED = "| | Birch | Cedar |\n|-|-|-|\n| Price | $80 | $95 |\n| Beds | 2 | 4 |"
RECORDS = """[{"cabin": "Birch", "price": 80, "beds": 2, "view": "lake", "heated": true},
{"cabin": "Cedar", "price": 95, "beds": 4, "view": "forest", "heated": false}]"""
NESTED = '{"birch": {"price": 80, "beds": 2}, "cedar": {"price": 95, "beds": 4}}'
PROSE = "The Birch cabin has a price of $80. The Cedar cabin has a price of $95."
LISTS = "Birch:\n- Price: $80\n- lake view\n\nCedar:\n- Price: $95\n- forest view"
KOREAN = "| 객실 | 요금 | 정원 |\n|---|---|---|\n| 솔방 | 8만 원 | 2명 |\n| 큰솔방 | 9만 원 | 4명 |"
ANSWER_TABLE = "| Option | Price |\n|---|---|\n| Birch | ${} |"


@pytest.mark.parametrize(
    ("chunk", "template", "right", "wrong"),
    [
        *[
            (chunk, *example)
            for chunk in (TABLE, TURNED, RECORDS, NESTED)
            for example in [
                ("The price of Birch is {}.", "80", "95"),
                ("The price of Birch is {}.", "80", "2"),
                ("Cedar has {} beds.", "4", "2"),
                (
                    "The price of Birch is {}.",
                    "80 and that of Cedar is 95",
                    "95 and that of Cedar is 80",
                ),
            ]
        ],
        (TABLE, "The Birch cabin has a {} view.", "lake", "forest"),
        (RECORDS, "The {} cabin is heated.", "Birch", "Cedar"),
        (RECORDS, "The {} cabin is not heated.", "Cedar", "Birch"),
        (
            '{"pass": "Day", "covers": ["sauna"], "omits": ["massage"]}',
            "The Day pass covers the {}.",
            "sauna",
            "massage",
        ),
        *[(chunk, ANSWER_TABLE, "80", "95") for chunk in (TABLE, TURNED, PROSE, LISTS)],
        *[(chunk, "Birch:\n- Price: ${}", "80", "95") for chunk in (TABLE, PROSE, LISTS)],
        (LISTS, "Birch:\n- {} view", "lake", "forest"),
        (TABLE, "| | Birch | Cedar |\n|-|-|-|\n| Beds | {} |", "2 | 4", "4 | 2"),
        (TABLE, "| Cabin | Price | Beds |\n|-|-|-|\n| Birch | {} |", "80 | 2", "2 | 80"),
        (KOREAN, "큰솔방의 요금은 {}만 원입니다.", "9", "8"),
        (KOREAN, "솔방의 정원은 {}명입니다.", "2", "4"),
        (KOREAN, "| 방 | 정원 |\n|-|-|\n| 큰솔방 | {}명 |", "4", "2"),
    ],
)
def test_a_value_from_another_row_or_column_is_contradicted(chunk, template, right, wrong):
    assert [claim.label for claim in judged(template.format(right), chunk).claims] == ["supported"]
    assert [c.label for c in judged(template.format(wrong), chunk).claims] == ["contradicted"]


def test_records_in_separate_chunks_are_one_table():
    chunks = '{"cabin": "Birch", "beds": 2}', '{"cabin": "Cedar", "beds": 4}'
    [claim] = judged("The Birch cabin has 4 beds.", *chunks).claims
    assert claim.label == "contradicted"


def test_a_row_is_one_claim_at_its_place_for_every_judge():
    answer = ANSWER_TABLE.format(80)
    [claim], [sentence] = judged(answer, TABLE).claims, sentences_of(answer)
    assert (
        answer[claim.start : claim.end]
        == answer[sentence.start : sentence.end]
        == "| Birch | $80 |"
    )
    assert claim.text == wording(answer, sentence) == "Option: Birch, Price: $80"


def length(case):
    return len(case.answer) / 100


def test_thinking_is_no_part_of_the_answer_for_any_metric(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fact = FACTS[False]
    answers = [f"{fact} [1]", f"<think>Noon, says [2]? No.</think>\n{fact} [1]", "<think>Hm."]
    cases = [{"answer": answer, "reference": fact, "contexts": [fact]} for answer in answers]
    names = ["faithfulness", "exact_match", "citation_precision"]
    plain, thought, cut = doryang.evaluate(cases, metrics=[*names, length]).cases
    assert thought.scores == plain.scores
    assert [thought.scores[name].value for name in names] == [1, 1, 1]
    assert cut.scores["faithfulness"].status == "app_failed"
