"""Sentence boundaries in prose, Markdown, tables and JSON, in any script."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

Span = tuple[int, int]

# sentencex takes quadratic time on text that is not ASCII, so it gets a window at a time.
_WINDOW = 4000

# A line that goes on in lower case, or follows a comma, was only wrapped.
_LINE_BREAK = re.compile(r"\n(?<!,\n)(?![ \t]*[a-zà-öø-ÿа-я](?![.)] ))|\n(?=[ \t\r]*[\n\"])")
_JSON_START = re.compile(r'\s*[\[{][\s\[{]*"')
_JSON_BREAK = re.compile(r'\n|,(?=\s*\{)|,(?<=[}\]],)(?=\s*")')
_MARKER = re.compile(r"(?:[-*+>]\s+|[•·▪]\s*|#{1,6}\s+|\(?\d{1,2}[.)]\s+(?!\d+\.))+(?=\S)")
_CITATIONS = re.compile(r"(?:\[\^?\d{1,3}(?:, ?\d{1,3}){0,9}\][ .]?)+")
_WORD_CHARACTER = re.compile(r"\w")
_ORDINAL_END = re.compile(
    r"(?:\b(?:am|im|vom|zum|dem|den|der|des|die|das|bis|ab) \d{1,2}|\bz\. ?B|\bbzw|\bca|\bNr)\.$",
    re.IGNORECASE,
)
# A cheap first test: the characters before a full stop that `_continues` may accept.
_BEFORE_INNER_STOP = "0123456789Bwar "
_DATE_PART = re.compile(r"\d{1,2}\.(?:\s|[가-힣(]|$)")
_DATE_END = re.compile(r"\d\. ?\d{1,2}\.$")
# In tokenised text a stop stands alone, and no capital need follow it.
_LONE_STOP = re.compile(r" \.(?<!\. \.)(?<!\b[a-zA-Z] \.)(?= [^.])")
_SPLIT_DECIMAL = re.compile(r"(?<!\d)\d{1,3} \.\n\d{1,2}\b")
_KOREAN_END = re.compile(r"[다요죠까][.?!](?= ?[가-힣])")


def split_sentences(text: str) -> list[Span]:
    """The start and end of each sentence, list item or table row, in order.

    Spans leave out surrounding space and list markers. Each holds a letter or a digit.
    """
    spans: list[Span] = []
    for start, end in _blocks(text):
        first = len(spans)
        for left, right in _pieces(text, start, end):
            piece = text[left:right]
            body = piece.strip()
            if not body:
                continue
            if piece[0] != body[0]:
                left += len(piece) - len(piece.lstrip())
            right = left + len(body)
            if len(spans) > first:
                before, stop = spans[-1]
                if body[0] == "[" and (cited := _CITATIONS.match(body)):
                    spans[-1] = before, left + len(cited[0].rstrip())
                    body = body[cited.end() :].lstrip()
                    left = right - len(body)
                elif (
                    text[stop - 2] in _BEFORE_INNER_STOP
                    and stop - before < _WINDOW
                    and _continues(text, stop, left, body)
                ):
                    spans[-1] = before, right
                    continue
            if body[:1].isalnum() or _WORD_CHARACTER.search(body):
                spans.append((left, right))
    return spans


def _blocks(text: str) -> Iterator[Span]:
    """Stretches that no sentence crosses."""
    breaks = _JSON_BREAK if _JSON_START.match(text) else _LINE_BREAK
    start = 0
    for end in [*(found.end() for found in breaks.finditer(text)), len(text)]:
        while start < end and text[start].isspace():
            start += 1
        marker = _MARKER.match(text, start, end)
        yield marker.end() if marker else start, end
        start = end


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """The sentences of one block as sentencex cuts them, plus the ends that it misses."""
    while start < end:
        window = text[start : min(end, start + _WINDOW)]
        if window.isascii():
            cuts = [found["end_index"] for found in get_sentence_boundaries("en", window)]
        else:
            # Half an emoji, as a cut JSON string leaves behind, is no valid UTF-8.
            valid = window.encode(errors="replace").decode()
            ends = {found["end_index"] for found in get_sentence_boundaries("en", valid)}
            cuts = sorted(ends.union(found.end() for found in _KOREAN_END.finditer(window)))
        if " . " in window:
            cuts = sorted({*cuts, *(found.end() for found in _LONE_STOP.finditer(window))})
        if start + len(window) < end:
            cuts = cuts[:-1] or [window.rfind(" ") + 1 or len(window)]
        else:
            cuts[-1:] = [len(window)]
        yield from pairwise([start, *[start + cut for cut in cuts]])
        start += cuts[-1]


def _continues(text: str, stop: int, left: int, body: str) -> bool:
    """Whether the full stop before `stop` belongs to a date, an ordinal or an abbreviation."""
    if text[stop - 1] != ".":
        return False
    tail = text[max(0, stop - 8) : stop]
    if tail.endswith(" ."):
        return bool(_SPLIT_DECIMAL.search(f"{tail}\n{body[:3]}"))
    if text[stop - 2 : stop - 1].isdigit():
        if _DATE_PART.match(body) or (not body[0].isupper() and _DATE_END.search(tail)):
            return True
        if stop == left and "가" <= body[0] <= "힣":
            return True
    elif not tail.endswith(("B.", "zw.", " ca.", "Nr.")):
        return False
    return bool(_ORDINAL_END.search(text, max(0, stop - 8), stop))
