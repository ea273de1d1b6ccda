"""Whether an answer declines, and how well it addresses its question.

The model sees only the answer, and writes three questions that it would answer. Relevancy is their
mean cosine with the real question. Two kinds of answer skip that call: a bare short answer, which
is rated beside its question, and a plain refusal, which needs no model.
"""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
from msgspec import Struct

from doryang.judges.case_text import plain_answer
from doryang.judges.llm.asking import (
    Asker,
    Splitting,
    ask_halves,
    gather_or_cancel,
    has_text,
    result_or_failure,
    turn_sections,
)
from doryang.judges.llm.claims import halve_text
from doryang.judges.llm.replies import TEXT_SCHEMA, enum_schema, numbered_keys, object_schema
from doryang.providers import CallFailed, Embedder, TooLong
from doryang.records.cases import Case, Turn
from doryang.records.verdicts import Rating
from doryang.text import is_courtesy, is_non_answer, is_refusal, is_yes_or_no

RESPONSES = {"direct": 1.0, "partial": 0.5, "unrelated": 0.0, "declines": 0.0}
"""The relevancy of a bare short answer, by how it responds."""

_QUESTION_KEYS = numbered_keys("question", 3)
_SCHEMA = object_schema(
    reasoning=TEXT_SCHEMA,
    stance=enum_schema(["answers", "declines"]),
    **dict.fromkeys(_QUESTION_KEYS, TEXT_SCHEMA),
)
_REPLY_TOKENS = 150
_LAST_TURNS = 6
_TURN_CHARACTERS = 400

# Scripts without spaces are counted at a typical word's length.
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
_THAI_TO_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(
    rf"[{_HAN_AND_KANA}]{{1,2}}|[{_THAI_TO_KHMER}]{{1,4}}|\w[^\s{_HAN_AND_KANA}{_THAI_TO_KHMER}]*"
)
_PAUSE = re.compile(r"[,.!，、。]")
_BARE_WORDS = 3
_BARE_WORDS_AFTER_YES_OR_NO = 4
_BARE_CHARACTERS = 200

_LONGEST_PLAIN_REFUSAL = 200
_CLAUSE_END = re.compile(r"[.,;:!?\n。，、！？]+\s*(?:but\b)?|(?<=죄송하지만)")
_ANY_WORD = re.compile(r"\w+")
# "No information is stored on our servers" reads like a refusal too. Any word beyond these might
# be about the world, and leaves the answer to the model.
_REFUSAL_WORD = re.compile(
    r"i|m|am|we|you|your|my|it|that|this|these|the|a|an|any|is|are|was|be|to|in|on|of|from|with"
    r"|about|based|do|does|did|don|doesn|didn|can|cannot|could|couldn|t|not|no|unable|able|have"
    r"|there|know|idea|clue|sure|find|found|answer(?:ed)?|help|say|mention(?:ed)?|contains?"
    r"|question|enough|relevant|information|provided|given|available|context|documents?|sources?"
    r"|passages?|sorry|afraid|unfortunately|apologi[sz]e"
    r"|(?:자료|문서|문맥|정보|내용|질문|답변?)(?:에서?는?|[을를이가은는])?|제공된|주어진|관련된?|해당"
    r"|잘|찾을|알|답변할|드릴|수|없습니다|없어요|찾지|못했습니다|모르겠습니다|모르겠어요|모릅니다"
    r"|몰라요|죄송합니다|죄송하지만"
    r"|抱歉|我?不知道|我?无法回答|すみません|申し訳ありません|[わ分]かりません"
    r"|ich|weiß|es|nicht|keine|ahnung|je|ne|sais|pas|lo|sé|siento|я|не|знаю"
)


class Guess(Struct, frozen=True):
    """The questions that the model guesses from an answer alone."""

    declines: bool
    reasoning: str
    questions: list[str]


def responses_for(case: Case) -> list[str]:
    """The ways in which a bare short answer may respond to its question; none for any other.

    No question can be guessed from "42" or "No, it is not", so these are shown with theirs.
    """
    answer = plain_answer(case).strip()
    if not answer or len(answer) > _BARE_CHARACTERS or not has_text(case.question):
        return []
    if is_yes_or_no(answer):
        return [response for response in RESPONSES if response != "declines"]
    opening = _PAUSE.split(answer, maxsplit=1)[0]
    most = 1 + _BARE_WORDS_AFTER_YES_OR_NO if is_yes_or_no(opening) else _BARE_WORDS
    return list(RESPONSES) if len(_WORD.findall(answer)) <= most else []


async def guess_questions(asker: Asker, case: Case) -> Guess:
    splitting = Splitting()
    # Enough to tell what "it" is, and so little that the answer still fits beside it.
    earlier = turn_sections(
        [Turn(t.role, t.content[:_TURN_CHARACTERS]) for t in case.history[-_LAST_TURNS:]]
    )

    async def guess(text: str) -> Guess:
        try:
            reply = await asker.ask(
                "questions", [*earlier, ("answer", text)], _SCHEMA, _REPLY_TOKENS
            )
        except TooLong as cause:
            if not (halves := [text[start:end] for start, end in halve_text(text)]):
                raise
            splitting.add_part()
            parts = await ask_halves(cause, guess, halves)
            answering = [part for part in parts if not part.declines] or parts
            questions = [question for part in answering for question in part.questions]
            return Guess(answering[0].declines, answering[0].reasoning, questions)
        declines = reply["stance"] == "declines" and not is_yes_or_no(text.strip())
        return Guess(declines, reply["reasoning"], [reply[k] for k in _QUESTION_KEYS if reply[k]])

    return await guess(plain_answer(case))


async def rate_guesses(
    embedder: Embedder, guesses: Sequence[tuple[list[str], Guess]]
) -> list[Rating | CallFailed]:
    """The mean cosine of each real question with those guessed, from one embedding call.

    A follow-up question has two readings, of which the nearer counts.
    """
    if not guesses:
        return []
    texts = [text for readings, guess in guesses for text in (*readings, *guess.questions)]
    vectors = await result_or_failure(embedder.embed(texts))
    if isinstance(vectors, TooLong) and len(guesses) > 1:
        # One overlong question must not fail the cases that share its batch.
        alone = await gather_or_cancel(rate_guesses(embedder, [pair]) for pair in guesses)
        return [rating for (rating,) in alone]
    if isinstance(vectors, CallFailed):
        return [vectors] * len(guesses)
    rows = iter(vectors.astype(np.float64))
    ratings: list[Rating | CallFailed] = []
    for readings, guess in guesses:
        real = np.array(list(islice(rows, len(readings))))
        cosines = [float((real @ row).max()) for row in islice(rows, len(guess.questions))]
        ratings.append(_rating(cosines, guess.questions))
    return ratings


def _rating(cosines: Sequence[float], questions: Sequence[str]) -> Rating | CallFailed:
    if not np.isfinite(cosines).all():
        return CallFailed("the embedder returned a vector that is not made of numbers")
    # Rounded to the vectors' own precision, so that the very same question scores exactly 1.
    kept = [min(1.0, max(0.0, round(cosine, 6))) for cosine in cosines]
    listed = "; ".join(f"{text} ({value:.2f})" for text, value in zip(questions, kept, strict=True))
    if len(questions) < len(_QUESTION_KEYS):
        listed += ". The judge left the other questions blank."
    return Rating(sum(kept) / len(kept), f"It would answer: {listed}")


def is_plain_refusal(answer: str) -> bool:
    """Whether a short answer only declines and names no topic, as "No idea, sorry" does."""
    if is_non_answer(answer):
        return True
    if len(answer) > _LONGEST_PLAIN_REFUSAL:
        return False
    parts = [part.strip() for part in _CLAUSE_END.split(answer.lower()) if part.strip()]
    return (
        all(_REFUSAL_WORD.fullmatch(word) for part in parts for word in _ANY_WORD.findall(part))
        and any(map(is_refusal, parts))
        and all(is_refusal(part) or is_courtesy(part) for part in parts)
    )
