"""Gives each number in prose one spelling, so that "1.5 million" matches "1,500,000"."""

import re
import unicodedata
from decimal import Decimal

from doryang.text.lexicon import NUMBER_WORDS

_SCALES = {
    **dict.fromkeys("十", 10),
    **dict.fromkeys("百백", 100),
    **dict.fromkeys("千천", 1000),
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys("亿億억", 10**8),
}
_HAN_DIGITS = "零〇一二两兩三四五六七八九"
_DIGITS = r"\d{1,24}(?:[.,]\d{1,24}){0,6}"
NUMBER_PATTERN = (
    rf"(?:{_DIGITS}[十百千万萬亿億백천만억]{{1,2}}){{1,4}}(?:{_DIGITS})?"
    rf"|(?:(?<![^\s(])[-−])?{_DIGITS}"
    rf"|[{_HAN_DIGITS}十][{_HAN_DIGITS}十百千万萬亿億]{{0,15}}"
)
_PART = re.compile(r"[\d.,]+|.")
_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?|(\.)\d{3}(?:\.\d{3})*(?:,\d+)?)"
)
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")

_SCALE_WORDS = {"thousand": 10**3, "milliard": 10**9, "billion": 10**9, "million": 10**6}
_SPREAD_NUMBER = re.compile(
    rf"(?<![\w.,])({_DIGITS}|two|three|four|five|six|seven|eight|nine|ten)"
    rf" ({'|'.join(_SCALE_WORDS)})(?:e?n|s)?\b",
    re.IGNORECASE,
)
_GAP_IN_NUMBER = re.compile(r"(?<=\d)[ \xa0\u202f](?=\d00\b)|(?<=\d[만억]) (?=\d)")
_TOKENISED_SEPARATOR = re.compile(
    r"(?<=\d)(?: , (?=\d{3}\b)|, (?=000\b)|(?<!\d{4}) \. (?=\d{1,2}\b))"
)

_GAP = r"(?:[ ./–-]| - )"
# It starts with one set of characters, for which `re` scans quickly.
_MAY_BE_GROUPED = re.compile(r"[\d+](?:(?<=\+)\d|(?<=\d)\d[ ./–)-]{1,3}\d\d\d)")
_IN_GROUPS = re.compile(
    r"(?<![0-9A-Za-z+])(?<!\d[-.,/])(?:"
    r"\+(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[2-9]\d\d)"
    rf"(?P<abroad>{_GAP}?(?:\(\d{{1,4}}\) ?)?\d(?:[ .-]?\d){{6,10}})(?<!000)"
    rf"|(?:1[ .-])?(?P<american>(?:\([2-9]\d\d\) ?|[2-9]\d\d{_GAP})\d{{3}}{_GAP}\d{{4}})"
    rf"|(?:\(0\d{{1,4}}\) ?|0\d{{1,4}}{_GAP})\d{{3,4}}{_GAP}\d{{3,4}}"
    r"|(?!19|20)\d{4}(?:[ -]\d{4}){3}|\d{6}-\d{7}|\d{3}-\d{2,6}-\d{4,7}"
    r")(?![0-9]|[-.,]\d)"
)
"""A phone, card, account or id number in groups. Dates, ranges and amounts do not match."""


def join_groups(text: str) -> str:
    """Write each phone, card or id number as plain digits, so that its spellings match."""
    return _IN_GROUPS.sub(_digits, text) if _MAY_BE_GROUPED.search(text) else text


def _digits(found: re.Match[str]) -> str:
    return re.sub(r"\D", "", found["abroad"] or found["american"] or found[0])


def join_numbers(text: str) -> str:
    """Write as one word each number that spreads over several: "1.5 million", "3만 5천"."""
    if " , " in text or " . " in text or ", 000" in text:
        text = _TOKENISED_SEPARATOR.sub(lambda found: found[0].strip(), text)
    if "illi" in text or "thousand" in text:
        text = _SPREAD_NUMBER.sub(_scaled, text)
    if " 000" in text or not text.isascii():
        text = _GAP_IN_NUMBER.sub("", text)
    return text


def number_values(written: str) -> tuple[str, ...]:
    """What a match of `NUMBER_PATTERN` may mean, likeliest first: "1.500" has two readings."""
    if written[0] in "-−":
        return tuple(f"-{reading}" for reading in number_values(written[1:]))
    if grouped := _GROUPED.fullmatch(written):
        if not grouped[1]:
            return (_canonical(Decimal(written.replace(",", ""))),)
        continental = _canonical(Decimal(written.replace(".", "").replace(",", ".")))
        if _DECIMAL.fullmatch(written):
            return _canonical(Decimal(written)), continental
        return (continental,)
    if _DECIMAL.fullmatch(written):
        return (_canonical(Decimal(written.replace(",", "."))),)
    if any(character in _SCALES or character in _HAN_DIGITS for character in written):
        return (_canonical(_east_asian(written)),)
    return (written,)


def _scaled(found: re.Match[str]) -> str:
    count = NUMBER_WORDS.get(found[1].lower()) or number_values(found[1])[0]
    scale = _SCALE_WORDS.get(found[2].lower())
    if not scale or not _DECIMAL.fullmatch(str(count)):
        return found[0]
    return _canonical(Decimal(count) * scale)


def _east_asian(written: str) -> Decimal:
    total = section = count = Decimal(0)
    for part in _PART.findall(written):
        scale = _SCALES.get(part)
        if scale is None and part in _HAN_DIGITS:
            count = 10 * count + (2 if part in "两兩" else int(unicodedata.numeric(part)))
        elif scale is None:
            digits = part.replace(",", "")
            count = Decimal(digits if _DECIMAL.fullmatch(digits) else digits.replace(".", ""))
        elif scale < 10**4:
            section, count = section + (count or 1) * scale, Decimal(0)
        else:
            total += (section + count or 1) * scale
            section = count = Decimal(0)
    return total + section + count


def _canonical(value: Decimal) -> str:
    digits = f"{value:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
