"""Input too long for the judge is split, never cut."""

import json
import re

import pytest
from hypothesis import given, strategies as st
from msgspec.structs import replace
from support.model_judges import CASE, CORE, claim, judged, only_chats, tagged_texts
from support.model_server import Reply, example

from doryang.judges.llm.asking import MOST_PARTS
from doryang.judges.llm.claims import halve_text
from doryang.providers import Meter
from doryang.records.cases import Chunk
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_SUPPORT,
    RELEVANCY,
)

TOO_LONG = Reply(status=400, error={"code": "context_length_exceeded", "message": "Too long"})
FILLER = "The harbour is busy in the summer months. "
FORTY = " ".join(f"It has code{number}x." for number in range(40))


def look_up_codes(call):
    """Takes each code in a sentence for a claim, and words it anew in every call."""
    chunks, reply = tagged_texts(call, "chunk"), example(call.schema)
    wanted = set()
    for number, sentence in enumerate(tagged_texts(call, "sentence"), 1):
        claims = []
        for code in re.findall(r"code\d+x", sentence):
            wanted.add(code)
            stating = [n for n, chunk in enumerate(chunks, 1) if f"has {code}" in chunk]
            denying = [n for n, chunk in enumerate(chunks, 1) if f"lacks {code}" in chunk]
            label = "supported" if stating else "contradicted" if denying else "not_found"
            claims.append(claim(label, stating or denying, f"{code}, says call {call.number}"))
        reply[f"sentence_{number}"] = claims or [claim("no_claim")]
    for number, chunk in enumerate(chunks, 1):
        if f"chunk_{number}" in reply and not any(code in chunk for code in wanted):
            reply[f"chunk_{number}"]["verdict"] = "not_useful"
    return reply


def with_room_for(characters):
    return only_chats(lambda c: TOO_LONG if len(c.user) > characters else look_up_codes(c))


def outline(grounding):
    return [(c.label, sorted({source.chunk for source in c.sources})) for c in grounding.claims]


def useful(verdicts):
    return [index for index, chunk in enumerate(verdicts[CHUNK_USEFULNESS].chunks) if chunk.useful]


@pytest.mark.parametrize(
    ("count", "room", "settings"),
    [(8, 10**6, {}), (60, 10**6, {}), (8, 2500, {}), (8, 10**6, {"context_tokens": 1600})],
    ids=["whole", "many chunks", "refused by the server", "context_tokens"],
)
def test_split_chunks_give_the_verdicts_of_the_whole(server, count, room, settings):
    last = count - 1
    facts = {0: "It has code1x. It lacks code2x.", 4: "It lacks code3x.", last: "It has code1x."}
    facts[last] += " It has code2x."
    chunks = tuple(Chunk(FILLER * 20 + facts.get(index, "")) for index in range(count))
    text = "Hello there. It has code1x and code2x. It has code3x and code4x."
    server.hook = with_room_for(room)
    case = replace(CASE, contexts=chunks, answer=text, reference=text)
    verdicts = judged(server, case, **settings)
    for aspect in (ANSWER_SUPPORT, REFERENCE_SUPPORT):
        assert outline(verdicts[aspect]) == [
            ("supported", [0, last]),
            ("supported", [last]),
            ("contradicted", [4]),
            ("not_found", []),
        ]
        assert [found.start for found in verdicts[aspect].claims] == [13, 13, 39, 39]
    assert useful(verdicts) == [0, 4, last]
    assert (len(server.chats) == 3) == (count == 8 and room > 2500 and not settings)
    if settings:
        assert max(len(call.text) for call in server.chats) < 3 * 1600


def test_every_fact_of_one_huge_chunk_is_found_where_it_stands(server):
    text = "".join(f"{FILLER * 9}It has code{number}x. " for number in range(39))
    server.hook = with_room_for(3000)
    case = replace(CASE, contexts=(Chunk(text),), reference=FORTY)
    verdicts = judged(server, case, {REFERENCE_SUPPORT, CHUNK_USEFULNESS})
    assert outline(verdicts[REFERENCE_SUPPORT]) == [("supported", [0])] * 39 + [("not_found", [])]
    for number, found in enumerate(verdicts[REFERENCE_SUPPORT].claims):
        assert all(f"code{number}x" in text[s.start : s.end] for s in found.sources)
    assert useful(verdicts) == [0]


def test_a_claim_taken_apart_again_needs_all_its_parts(server):
    def lump_then_split(call):
        if tagged_texts(call, "chunk")[0] == "Chunk 0":
            return {"sentence_1": [claim("not_found", [], "It has code1x and code2x.")]}
        return look_up_codes(call)

    server.hook = only_chats(lump_then_split)
    chunks = [Chunk(f"Chunk {number}") for number in range(29)]
    for last, label in [("has code1x", "not_found"), ("has code1x, has code2x", "supported")]:
        case = replace(CASE, contexts=(*chunks, Chunk(last)), answer="It has both of the codes.")
        (found,) = judged(server, case, {ANSWER_SUPPORT})[ANSWER_SUPPORT].claims
        assert (found.label, found.text) == (label, "It has code1x and code2x.")


def test_a_reply_cut_at_the_token_limit_is_never_scored_alone(server):
    def stop_early(call):
        reply = json.dumps(look_up_codes(call))
        return Reply(reply[:700], finish="length") if len(reply) > 700 else reply

    server.hook = only_chats(stop_early)
    chunk = Chunk(" ".join(f"It has code{number}x." for number in range(22)))
    case = replace(CASE, contexts=(chunk,), answer=FORTY)
    grounding = judged(server, case, {ANSWER_SUPPORT})[ANSWER_SUPPORT]
    assert [found.support for found in grounding.claims] == [1] * 22 + [0] * 18
    later = next(call for call in server.chats if "<sentence_1>It has code20x" in call.user)
    assert "code19x. </earlier_text>" in later.user


def test_one_failed_part_fails_the_whole(server):
    server.hook = only_chats(lambda call: "Oops" if "code39x" in call.user else None)
    verdicts = judged(server, replace(CASE, answer=FORTY), {ANSWER_SUPPORT}, attempts=1)
    assert verdicts[ANSWER_SUPPORT].status == "judge_failed"


def test_a_model_for_which_everything_is_too_long_is_soon_given_up(server):
    server.hook = with_room_for(0)
    case = replace(CASE, contexts=(Chunk(FILLER * 100),) * 10, answer=FILLER * 15)
    assert {verdict.status for verdict in judged(server, case, CORE).values()} == {"judge_failed"}
    assert len(server.chats) < 30


@pytest.mark.parametrize("chunks", [2, 100])
def test_a_dry_run_counts_the_calls_of_a_real_one(server, chunks):
    case = replace(CASE, contexts=tuple(Chunk(f"Fact {number}.") for number in range(chunks)))
    meter = Meter(None, dry_run=True)
    judged(server, case, meter=meter)
    assert not server.calls
    judged(server, case)
    assert sum(usage.calls for usage in meter.usage()) == len(server.calls)


def test_splitting_at_the_servers_word_is_bounded(server):
    server.hook = with_room_for(1000)
    case = replace(CASE, contexts=(Chunk(FILLER * 10_000),), answer="It has the code1x.")
    assert f"{MOST_PARTS} parts" in judged(server, case, {ANSWER_SUPPORT})[ANSWER_SUPPORT].reason
    assert len(server.chats) < 2 * MOST_PARTS


def test_nothing_is_spent_on_a_case_known_to_need_too_many_parts(server):
    case = replace(CASE, contexts=(Chunk(FILLER * 50_000),))
    verdict = judged(server, case, {ANSWER_SUPPORT}, context_tokens=1500)[ANSWER_SUPPORT]
    assert verdict.status == "judge_failed"
    assert f"{MOST_PARTS} parts" in verdict.reason
    assert not server.chats


def test_a_long_answer_declines_only_if_every_part_does(server):
    def guess(call):
        if len(call.user) > 1000:
            return TOO_LONG
        stance = "answers" if "06:40" in call.user else "declines"
        questions = {f"question_{number}": CASE.question for number in (1, 2, 3)}
        return {"reasoning": "", "stance": stance, **questions}

    server.hook = only_chats(guess)
    for ending, relevancy in [("It leaves at 06:40.", 1), ("", 0)]:
        case = replace(CASE, answer="I do not know about that. " * 100 + ending)
        verdicts = judged(server, case, {RELEVANCY, ABSTENTION})
        assert (verdicts[RELEVANCY].value, verdicts[ABSTENTION].value) == (relevancy, 1 - relevancy)


@given(st.text("ab .\n가。", min_size=1, max_size=60), st.integers(600, 9000))
def test_halves_overlap_cover_the_text_and_are_shorter(unit, length):
    (first, end), (start, last) = halve_text((unit * length)[:length])
    assert (first, last) == (0, length)
    assert start < end
    assert max(end, last - start) < 0.7 * length
