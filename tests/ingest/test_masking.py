import re
from pathlib import Path

import msgspec
import pytest
from support.otlp import TRACE, as_json, documents, span

from doryang.ingest import store as intake
from doryang.ingest.masking import Mask
from doryang.ingest.receiver import Receiver
from doryang.ingest.traces import JSON, AttributeNames, decode_request, read_parts
from doryang.project import Project
from doryang.records.cases import Case, Chunk, ToolCall, Turn
from doryang.samples import Exchange, find_sample
from doryang.text import PLACEHOLDER, Redactor, without_values


def test_an_answer_that_happens_to_equal_a_short_user_id_stays():
    case = Case(id="a", question="Days in a week?", answer="7", metadata={"owner": "7"})
    masked = Mask(Redactor(), "7").exchange(Exchange(case=case, user="7"))
    assert masked.case.answer == "7"
    assert masked.case.metadata["owner"] == masked.user != "7"


def masked(question, *chunks, **fields):
    case = Case(id="a", question=question, contexts=tuple(map(Chunk, chunks)), **fields)
    return Mask(Redactor(), None).exchange(Exchange(case=case)).case


@pytest.mark.parametrize(
    ("question", "elsewhere", "left"),
    [
        ("My phone is 555 013 2987.", "Line (555)0132987 is idle.", "Line <PHONE> is idle."),
        ("제 번호는 010-2345-6789입니다", "기록: 2345 6789번", "기록: <PHONE>번"),
        ("My SSN is 536904399", "Form 536 90 4399.", "Form <ID>."),
        ("My password is Harbor7731", "Harbor7731 was refused.", "<SECRET> was refused."),
        ("I am jo.kim@acme.example", "See jo.kim at acme.example", "See <EMAIL>"),
        ("Card 4111 1111 1111 1111", "It ends in 1111.", "It ends in <CARD>."),
        ("My name is Sarah Connor.", "Connor's table is set.", "<NAME>'s table is set."),
        ("My name is Bill.", "Bill me. The bill is for Bill.", "Bill me. The bill is for <NAME>."),
        ("제 이름은 김지원입니다", "지원님, 환불을 지원합니다", "<NAME>님, 환불을 지원합니다"),
        ("My date of birth is 1990-03-04.", "See March 4th, 1990.", "See <BIRTHDATE>."),
        ("My date of birth is 1990-03-04.", "Built in 1990.", "Built in 1990."),
        ("I live at 742 Maple Avenue, Springfield.", "Go to Springfield.", "Go to <ADDRESS>."),
        ("My PIN is 4821", "Use 4821, not 48.21 or A-4821.", "Use <SECRET>, not 48.21 or A-4821."),
    ],
)
def test_a_value_that_is_masked_in_one_text_is_masked_in_all(question, elsewhere, left):
    case = masked(
        question,
        elsewhere,
        answer=elsewhere,
        history=(Turn("user", elsewhere),),
        tool_calls=(ToolCall("look", {"for": [elsewhere]}),),
        metadata={"note": elsewhere},
    )
    texts = case.contexts[0].text, case.history[0].content, *case.tool_calls[0].arguments["for"]
    assert {*texts, case.metadata["note"]} == {case.answer}
    assert without_values(case.answer) == left
    assert all(found[0] in case.question for found in PLACEHOLDER.finditer(case.answer))


def test_a_value_found_in_metadata_is_masked_in_the_texts_and_the_conversations_id():
    case = masked("Is 5550132987 free?", conversation="c5550132987", metadata={"tel": 5550132987})
    assert case.question == f"Is {case.metadata['tel']} free?"
    assert case.conversation.startswith("conversation-")


def test_one_number_has_one_placeholder_whatever_word_stands_near_it():
    case = masked("My phone is 5550132987.", "The account number is 5550132987.")
    assert PLACEHOLDER.search(case.question)[0] == PLACEHOLDER.search(case.contexts[0].text)[0]


def test_values_that_differ_only_in_punctuation_stay_apart():
    case = masked("Is it jo.kim@acme.example?", "It is jokim@acme.example.")
    assert PLACEHOLDER.search(case.question)[0] not in case.contexts[0].text


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 1, 0, 1), (1, 0, 1, 0)])
def test_spans_that_other_processes_received_are_masked_alike(order):
    Path("doryang.toml").write_text("[production]\nsample = 1")
    project = Project.open()
    question = "My name is Sarah Connor and my phone is 5550132987."
    spans = [
        span(1, 0, 0, 100, {"input.value": question, "output.value": "It is yours."}),
        span(2, 1, 10, 20, documents("Sarah on line 555-013-2987", "line 5550132987")),
    ]
    for at in order:
        parts = read_parts(decode_request(as_json([spans[at]]), JSON), AttributeNames())
        Receiver(project).store([list(parts.items())])
    case = find_sample(project.database, TRACE).sample.case
    with project.database.transaction() as connection:
        [arrival] = intake.find_arrivals(connection, [TRACE]).values()
    for stored in (msgspec.json.encode(case), arrival.parts):
        assert not re.search(rb"Sarah|Connor|555.?013.?2987", stored)
    assert without_values(case.question) == "My name is <NAME> <NAME> and my phone is <PHONE>."
    assert [without_values(chunk.text) for chunk in case.contexts] == [
        "text of <NAME> on line <PHONE>",
        "text of line <PHONE>",
    ]
    assert all(each[0] in case.question for each in PLACEHOLDER.finditer(str(case.contexts)))
