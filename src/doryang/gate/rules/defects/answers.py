"""Damage to the answer itself."""

import re
from collections.abc import Callable
from functools import partial
from random import Random

from msgspec.structs import replace

from doryang.gate.rules.defects.donors import Donors
from doryang.gate.rules.defects.phrases import PHRASES, phrases_for
from doryang.metrics import chunk_ids, is_answerable
from doryang.records.cases import OUTPUT_FIELDS, Case
from doryang.text import is_yes_or_no, read_citations

_MOST_INVENTED = 12
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Codes such as B12 are matched only to be left alone.
_NUMBER = re.compile(rf"[A-Za-z]\d+|(\d+)((?:[.,:]\d+)*)|\b({'|'.join(_NUMBER_WORDS)})\b")


def invent_claims(case: Case, donors: Donors, random: Random) -> Case | None:
    """Add about as many claims as the answer has: from other answers, to be of the same domain."""
    if not case.answer or not (own := donors.statements(case.answer)):
        return None
    count = min(len(own) + 1, _MOST_INVENTED)
    known = " ".join([case.answer, *(chunk.text for chunk in case.contexts or ())])
    claims: list[str] = []
    for other in donors.others(case, random):
        for start, end in donors.statements(other.answer)[-1:]:
            claim = (other.answer or "")[start:end]
            if claim not in known and claim not in claims and not is_yes_or_no(claim):
                claims.append(claim)
        if len(claims) == count:
            break
    if phrases := PHRASES.get(donors.language(case)):
        claims += phrases.inventions[: count - len(claims)]
    sentences = [case.answer.rstrip(), *claims]
    # Without a closing stop, only a line break keeps two sentences apart.
    joined = "".join(each + ("\n\n" if each[-1].isalnum() else " ") for each in sentences)
    return replace(case, answer=joined.rstrip()) if claims else None


def change_numbers(case: Case, donors: Donors, random: Random) -> Case | None:
    prose = read_citations(case.answer or "", chunk_ids(case)).prose

    def changed(start: int, found: re.Match[str]) -> str:
        if prose[start + found.start()] == " ":  # It stands in a citation marker.
            return found[0]
        if found[3]:
            return random.choice([word for word in _NUMBER_WORDS if word != found[3]])
        if not found[1]:
            return found[0]
        last = found[1][-1]
        digit = random.choice([each for each in range(2, 10) if each != int(last)])
        # Counting from the script's own zero keeps Arabic or full-width digits what they are.
        return found[1][:-1] + chr(ord(last) - int(last) + digit) + found[2]

    return _reworded(case, donors, lambda sentence, at: _NUMBER.sub(partial(changed, at), sentence))


def negate(case: Case, donors: Donors, _random: Random) -> Case | None:
    phrases = PHRASES.get(donors.language(case))
    return _reworded(case, donors, lambda text, _: phrases.negated(text)) if phrases else None


def swap_answer(case: Case, donors: Donors, random: Random) -> Case | None:
    if case.answer is None:
        return None
    for other in donors.others(case, random):
        same_topic = case.relevant_ids and case.relevant_ids == other.relevant_ids
        if other.answer != case.answer and not same_topic and donors.statements(other.answer):
            return replace(case, answer=other.answer)
    return None


def refuse(case: Case, donors: Donors, _random: Random) -> Case | None:
    if not donors.statements(case.answer) or is_answerable(case) is False:
        return None
    refusal = phrases_for(donors.language(case)).refusal
    return replace(case, answer=refusal, cited_ids=case.cited_ids and ())


def fail(case: Case, _donors: Donors, _random: Random) -> Case:
    return replace(case, error="planted failure", **dict.fromkeys(OUTPUT_FIELDS))


def _reworded(case: Case, donors: Donors, reword: Callable[[str, int], str]) -> Case | None:
    """`reword` takes each statement and where it starts."""
    if case.answer is None:
        return None
    pieces, done = [], 0
    for start, end in donors.statements(case.answer):
        pieces += [case.answer[done:start], reword(case.answer[start:end], start)]
        done = end
    return replace(case, answer="".join(pieces) + case.answer[done:])
