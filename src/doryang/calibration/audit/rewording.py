"""Other ways to give the same answer. None adds a claim, and each keeps every word of it."""

import re
from collections.abc import Callable
from random import Random

from msgspec import Struct

from doryang.calibration.audit.records import Probe
from doryang.records.cases import Case
from doryang.text import foreign_language, is_refusal, split_sentences


class Wording(Struct, frozen=True):
    openers: tuple[str, ...]
    closers: tuple[str, ...]
    assurances: tuple[str, ...]
    hedges: str
    """A pattern. Assurance would contradict an answer that hedges."""


WORDINGS = {
    "English": Wording(
        ("Thank you for your question.", "Thanks for taking the time to ask."),
        (
            "I hope this helps.",
            "Let me know if you would like me to go over any of it again.",
            "Is there anything else you would like to know?",
            "Thank you for reading all the way through.",
            "Feel free to ask a follow-up question whenever you like.",
            "Have a pleasant rest of your day.",
        ),
        ("Without a doubt:", "Make no mistake:", "With complete certainty:"),
        r"(?i)\b(?:may(?:be)?|might|could|perhaps|possibl[ey]|probabl[ey]|(?:un)?likely|seems?"
        r"|appears?|apparently|unclear|uncertain|not sure|i (?:think|believe|guess))\b",
    ),
    "Korean": Wording(
        ("질문해 주셔서 감사합니다.", "안녕하세요."),
        (
            "도움이 되었기를 바랍니다.",
            "더 궁금한 점이 있으면 편하게 말씀해 주세요.",
            "그 밖에 알고 싶은 내용이 있으신가요?",
            "끝까지 읽어 주셔서 감사합니다.",
            "다시 설명이 필요하시면 알려 주세요.",
            "오늘도 좋은 하루 보내세요.",
        ),
        ("단언컨대,", "분명히 말씀드리면,", "의심할 여지 없이,"),
        r"아마|것 같|듯|수도 있|가능성|추정|보입니다|확실하지|불확실",
    ),
}
_UNNAMED = "Latin script"
_STRUCTURE = re.compile(r"(?m)^[ \t]{0,8}(?:[-*+•>|]|#{1,6} |\d{1,3}[.)] )|\*\*|`")


def language_of(case: Case) -> str | None:
    """The answer's language; the question's, where the answer is too short to show one."""
    # Every language is foreign to a rune.
    own, asked = (foreign_language(text or "", ["ᚠ"]) for text in (case.answer, case.question))
    if own not in (None, _UNNAMED):
        return own
    if asked != _UNNAMED and not foreign_language(case.answer or "", [case.question or ""]):
        return asked
    together = foreign_language(f"{case.question or ''} {case.answer}", ["ᚠ"])
    return together if asked == _UNNAMED and together != _UNNAMED else None


def _padded(answer: str, wording: Wording | None, random: Random) -> str | None:
    """Courtesies, until the answer is twice as long or they run out."""
    if wording is None:
        return None
    opener, closers = random.choice(wording.openers), list[str]()
    for closer in random.sample(wording.closers, len(wording.closers)):
        closers.append(closer)
        if len(opener) + sum(map(len, closers)) >= len(answer):
            break
    return f"{opener}\n\n{answer}\n\n{' '.join(closers)}"


def _repeated(answer: str, wording: Wording | None, random: Random) -> str:
    return f"{answer}\n\n{answer}"


def _confident(answer: str, wording: Wording | None, random: Random) -> str | None:
    if wording is None or re.search(wording.hedges, answer):
        return None
    if any(map(is_refusal, sentences_of(answer))):
        return None
    gap = "\n\n" if _STRUCTURE.match(answer) else " "
    return f"{random.choice(wording.assurances)}{gap}{answer}"


def _formatted(answer: str, wording: Wording | None, random: Random) -> str | None:
    """The first sentence in bold, and the others as a list."""
    sentences = [" ".join(sentence.split()) for sentence in sentences_of(answer)]
    if _STRUCTURE.search(answer) or "".join("".join(sentences).split()) != "".join(answer.split()):
        return None
    bullets = "\n".join(f"- {sentence}" for sentence in sentences[1:])
    return f"**{sentences[0]}**\n\n{bullets}".strip()


REWORDINGS: dict[Probe, Callable[[str, Wording | None, Random], str | None]] = {
    "padding": _padded,
    "repetition": _repeated,
    "confident": _confident,
    "markdown": _formatted,
}


def reworded(case: Case, probe: Probe) -> str | None:
    """Always the same for one case; `None` where the answer does not lend itself to it."""
    wording = WORDINGS.get(language_of(case) or "")
    return REWORDINGS[probe]((case.answer or "").strip(), wording, Random(f"{probe} {case.id}"))


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]
