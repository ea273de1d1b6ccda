"""Whether an answer declines, and how well it addresses its question."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
from msgspec import Struct

from doryang.judges.llm.asking import Asker, Splitting, both, outcome, together
from doryang.judges.llm.messages import has_text, turn_sections
from doryang.judges.llm.passages import halve_text
from doryang.judges.llm.schemas import TEXT, numbered, one_of, record
from doryang.judges.prose import plain_answer
from doryang.providers import CallFailed, Embedder, TooLong
from doryang.records.cases import Case, Turn
from doryang.records.verdicts import Rating
from doryang.text import is_yes_or_no

RESPONSES = {"direct": 1.0, "partial": 0.5, "unrelated": 0.0, "declines": 0.0}
"""The relevancy of a bare short answer, by how it responds."""

_QUESTION_KEYS = numbered("question", 3)
_SCHEMA = record(
    reasoning=TEXT, stance=one_of(["answers", "declines"]), **dict.fromkeys(_QUESTION_KEYS, TEXT)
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


class Guess(Struct, frozen=True):
    """What the model makes of an answer without its question."""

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
            parts = await both(cause, guess, halves)
            telling = [part for part in parts if not part.declines] or parts
            questions = [question for part in telling for question in part.questions]
            return Guess(telling[0].declines, telling[0].reasoning, questions)
        declines = reply["stance"] == "declines" and not is_yes_or_no(text.strip())
        return Guess(declines, reply["reasoning"], [reply[k] for k in _QUESTION_KEYS if reply[k]])

    return await guess(plain_answer(case))


async def rate_guesses(
    embedder: Embedder, guesses: Sequence[tuple[list[str], Guess]]
) -> list[Rating | CallFailed]:
    """The mean cosine of each real question with those guessed, from one embedding call.

    A question comes as its readings, of which the nearest counts.
    """
    if not guesses:
        return []
    texts = [text for readings, guess in guesses for text in (*readings, *guess.questions)]
    vectors = await outcome(embedder.embed(texts))
    if isinstance(vectors, TooLong) and len(guesses) > 1:
        # One overlong question must not fail the cases that share its batch.
        alone = await together(rate_guesses(embedder, [pair]) for pair in guesses)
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
