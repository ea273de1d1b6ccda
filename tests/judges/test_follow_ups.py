from msgspec.structs import replace
from support.model_judges import judged, replying
from support.model_server import ModelServer

from doryang.judges.builtin import judge_case
from doryang.judges.case_text import question_readings
from doryang.records.cases import Case, Chunk, Turn
from doryang.records.verdicts import CHUNK_USEFULNESS, RELEVANCY

OPENING = "When does the island ferry leave the harbour?"
FOLLOW_UP = Case(
    id="sundays",
    history=(Turn("user", OPENING), Turn("assistant", "At 06:40.")),
    question="And on Sundays?",
    answer="The island ferry then leaves the harbour two hours later.",
    contexts=(
        Chunk("The island ferry leaves the harbour at noon."),
        Chunk("Sundays: yoga at noon."),
    ),
    reference="At noon.",
)
ALONE = replace(FOLLOW_UP, history=())


def test_only_a_question_that_leans_on_earlier_ones_is_read_with_them():
    assert question_readings(FOLLOW_UP) == ["And on Sundays?", f"{OPENING} And on Sundays?"]
    assert len(question_readings(replace(FOLLOW_UP, question="그럼 일요일은요?"))) == 2
    other = replace(FOLLOW_UP, question="How do I delete my travel account?")
    assert question_readings(other) == [other.question]
    assert judge_case(other, [RELEVANCY])[RELEVANCY].value == 0


def test_the_built_in_judge_reads_the_subject_from_earlier_turns():
    known, unknown = (judge_case(c, [RELEVANCY, CHUNK_USEFULNESS]) for c in (FOLLOW_UP, ALONE))
    assert (known[RELEVANCY].value, unknown[RELEVANCY].value) == (0.5, 0)
    whole = replace(FOLLOW_UP, answer="On Sundays the island ferry leaves two hours later.")
    for case in (whole, replace(FOLLOW_UP, question="Why?")):
        assert judge_case(case, [RELEVANCY])[RELEVANCY].value == 1
    assert [chunk.useful for chunk in known[CHUNK_USEFULNESS].chunks] == [True, False]


def test_every_call_shows_earlier_turns_and_the_guess_never_sees_the_question():
    guess = "When does the island ferry leave the harbour on Sundays?"
    hook = replying(questions={f"question_{n}": guess for n in (1, 2, 3)} | {"stance": "answers"})
    with ModelServer(hook=hook) as server:
        known = judged(server, FOLLOW_UP)[RELEVANCY].value
        chats = {c.purpose: c.user for c in server.calls if c.kind == "chat" and not c.is_probe}
        unknown = judged(server, ALONE)[RELEVANCY].value
    assert len(chats) == 3
    assert all(OPENING in message for message in chats.values())
    assert "Sundays" not in chats["questions"]
    assert known > 0.9 > 0.5 > unknown
