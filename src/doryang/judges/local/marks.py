"""Turns the model's doubts about tokens into ranges of whole words."""

import re
from collections.abc import Sequence

from doryang.text import Span

_LEAST = 0.5
_OF_THE_WORST = 0.8
"""Where no token reaches `_LEAST`, those near the worst one are marked."""
_SPACED_LETTER = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_LONGEST_WORD = 30


def marked_words(text: str, wrong_words: Sequence[tuple[Span, float]]) -> tuple[Span, ...]:
    """In order. Marked words with nothing but spaces or signs between them are one range."""
    tokens = [(span, p) for span, p in wrong_words if any(map(str.isalnum, text[slice(*span)]))]
    least = min(_LEAST, _OF_THE_WORST * max((p for _, p in tokens), default=0.0))
    marks: list[Span] = []
    for start, end in sorted(_whole(text, *span) for span, p in tokens if p >= least):
        if marks and not any(map(str.isalnum, text[marks[-1][1] : start])):
            start, before = marks.pop()
            end = max(end, before)
        marks.append((start, end))
    return tuple(marks)


def _whole(text: str, start: int, end: int) -> Span:
    start += len(text[start:end]) - len(text[start:end].lstrip())
    first, last = max(0, start - _LONGEST_WORD), end + _LONGEST_WORD
    while start > first and _is_inside_a_word(text, start):
        start -= 1
    while end < last and _is_inside_a_word(text, end):
        end += 1
    return start, end


def _is_inside_a_word(text: str, at: int) -> bool:
    return bool(_SPACED_LETTER.match(text, at - 1) and _SPACED_LETTER.match(text, at))
