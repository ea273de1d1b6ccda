"""Answers so plainly nothing but a refusal that no model need be asked."""

import re

from doryang.text import is_courtesy, is_refusal

_LONGEST = 200
_BREAK = re.compile(r"[.,;:!?\n。，、！？]+\s*(?:but\b)?|(?<=죄송하지만)")
_WORD = re.compile(r"\w+")
# "No information is stored on our servers" reads like a refusal too. Any word beyond these might
# be about the world, and leaves the answer to the model.
_EMPTY_WORD = re.compile(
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


def is_plain_refusal(answer: str) -> bool:
    if len(answer) > _LONGEST:
        return False
    parts = [part.strip() for part in _BREAK.split(answer.lower()) if part.strip()]
    return (
        all(_EMPTY_WORD.fullmatch(word) for part in parts for word in _WORD.findall(part))
        and any(map(is_refusal, parts))
        and all(is_refusal(part) or is_courtesy(part) for part in parts)
    )
