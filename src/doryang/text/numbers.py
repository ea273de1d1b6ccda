"""Gives each number in prose one spelling, so that "1.5 million" matches "1,500,000"."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from doryang.text.lexicon import NUMBER_WORDS

_SCALES = {
    **dict.fromkeys("十십", 10),
    **dict.fromkeys("百백", 100),
    **dict.fromkeys("千천", 1000),
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys("亿億억", 10**8),
    **dict.fromkeys("兆조", 10**12),
}
_HANGUL_DIGITS = "일이삼사오육칠팔구"
_HAN_DIGITS = "零〇一二两兩三四五六七八九"
_DIGITS = r"\d{1,24}(?:[.,]\d{1,24}){0,6}"
_LARGE = "(?:[十百万萬亿億백천만억]|千(?![克米瓦卡]))"
NUMBER_PATTERN = (
    rf"(?:{_DIGITS}(?:{_LARGE}{{1,2}}|[조兆](?= ?[원円元달]|\d+[천억千億亿]|\d{{4}}|\d,\d))){{1,4}}"
    rf"(?:{_DIGITS})?"
    rf"|(?:(?<![^\s(])[-−])?{_DIGITS}"
    rf"|[{_HAN_DIGITS}十][{_HAN_DIGITS}十百千万萬亿億]{{0,15}}"
)
_PART = re.compile(r"[\d.,]+|.")
_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?|(\.)\d{3}(?:\.\d{3})*(?:,\d+)?)"
)
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")

_SCALE_WORDS = {
    word: 10**power
    for power, words in {
        2: "hundred",
        3: "thousand tausend tsd",
        5: "lakh lakhs",
        6: "million millions millionen millón millones milhão milhões milione milioni miljoen mio",
        7: "crore crores",
        9: "billion billions milliard milliards milliarde milliarden miliardi miljard mrd",
        12: "trillion trillions",
    }.items()
    for word in words.split()
}
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_TENS_WORDS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_TENS = f"(?:{'|'.join(_TENS_WORDS)})"
_BELOW_100 = (
    rf"(?:{_TENS}(?:[ -](?:{_ONES}))?|(?:thir|four|fif|six|seven|eigh|nine)teen"
    rf"|ten|eleven|twelve|{_ONES})\b"
)
_SCALE_WORD = rf"(?:{'|'.join(_SCALE_WORDS)})\b(?:(?<=mio|mrd|tsd)\.(?= ))?"
_SPREAD_NUMBER = re.compile(
    rf"\b(?=[\dotfsenha])(?<![\w.,])(?:(?:{_DIGITS}|{_BELOW_100}|(?:half )?a)"
    rf"(?:[ \xa0-]?{_SCALE_WORD}){{1,2}}"
    rf"(?:(?<=dred|sand)(?: and)? {_BELOW_100}(?! hundred)(?: {_SCALE_WORD})?"
    rf"|(?<!dred) {_BELOW_100} (?:hundred\b(?: thousand\b)?|thousand\b)){{0,4}}"
    rf"|{_TENS}[ -](?:{_ONES})\b)",
    re.IGNORECASE,
)
_SPREAD_PART = re.compile(r"\d[\d.,]*|[^\W\d]+")
_SPREAD_WORDS = {*_SCALE_WORDS, *_TENS_WORDS}
_LETTERS = re.compile(r"[^\W\d]+")
_GAP_IN_NUMBER = re.compile(
    r"(?<=\d)(?: (?=\d00\b)|['’](?=\d{3}(?!\d))"
    r"|(?<!\d{4})(?<![.,]\d)(?<![.,]\d\d) "
    r"(?=\d{3}(?: \d{3})*(?:,\d\d?\b|\s?(?:€|euros?\b|zł|kr\b)))"
    r"| (?=[천백]?[만억] ?원|천 ?원))"
    r"|(?<=\d[만억조]) (?=\d[\d,]*(?:[십백천만억]| ?원)|\d{3}|\d,\d{3})|(?<=\d천) (?=\d백)"
)
_MAY_HAVE_GAP = re.compile(r"\d(?:[ '’]\d\d\d| [천백만억]|[천만억조] \d)")
_PART_OF_NUMBER = re.compile(r"(?<![\d,])(?!(?:19|20)\d\d\b)\d{3}|\+\d|^[.,]$|\d[천만억조]|[¼½¾]")
_FRACTION = re.compile(r"(?:(\d{1,9}) ?)?([¼½¾])")
_SIGN = re.compile("[\xa0\u202f\u2009¼½¾]")
_FIXED_SPACE = re.compile(r"[\xa0\u202f\u2009](?<=\d.)(?=\d{3}(?!\d))")
_KOREAN_DAYS = {"이틀": 2, "사흘": 3, "나흘": 4, "닷새": 5, "엿새": 6, "열흘": 10, "보름": 15}
_COUNTERS = "원|명|개|달러|년|일|분|초|시간|주|건|회|권|대|장|퍼센트|킬로|미터|그램"
_KOREAN_NUMBER = re.compile(
    rf"(?<![\w.])(?:(?P<days>{'|'.join(_KOREAN_DAYS)})(?!달)"
    rf"|(?:[{_HANGUL_DIGITS}]?[십백천만억]){{1,8}}[{_HANGUL_DIGITS}]??"
    rf"(?:(?<=[가-힣]{{2}})(?= ?(?:{_COUNTERS}))|(?= ?원| (?:명|개|달러|년|분)))"
    r"|[이삼사오육칠팔구](?=개월|주일| 개월)|[삼사오육칠팔구](?= (?:년|분|일|주|시간)))"
)
"""Only before a counter, as most of these syllables are also words."""
_ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911}
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)})(元|\d{{1,3}}|[{_HAN_DIGITS}十]{{1,3}})(?=年)")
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
    """Write as one word, in digits, each number such as "1.5 million", "3만 5천" or "이틀"."""
    if " , " in text or " . " in text or ", 000" in text:
        text = _TOKENISED_SEPARATOR.sub(lambda found: found[0].strip(), text)
    if not text.isascii():
        text = join_signs(text)
    if _MAY_HAVE_GAP.search(text):
        text = _GAP_IN_NUMBER.sub("", text)
    if any(map(_spreads, text.split())):
        text = _SPREAD_NUMBER.sub(_spread_value, text)
        if not text.isascii():
            text = _KOREAN_NUMBER.sub(_korean_value, text)
    return _ERA_YEAR.sub(_western_year, text) if "年" in text else text


def may_join(word: str) -> bool:
    """`join_groups` and `join_numbers` change only a text that has such a word."""
    return (
        "年" in word
        or (not word.isalpha() and bool(_PART_OF_NUMBER.search(word)))
        or _spreads(word)
    )


@lru_cache(maxsize=2**16)
def _spreads(word: str) -> bool:
    if word.isascii() and (bare := word.rstrip(".,")).isalpha():
        return bare.lower() in _SPREAD_WORDS
    if "가" <= word[0] <= "힣" and word.isalpha():
        return bool(_KOREAN_NUMBER.match(f"{word} 개월"))
    return not _SPREAD_WORDS.isdisjoint(_LETTERS.findall(word.lower())) or (
        not word.isascii() and bool(_KOREAN_NUMBER.search(f"{word} 개월"))
    )


def join_signs(text: str) -> str:
    """The part of `join_numbers` that must come before NFKC, which makes "1½" into "11/2"."""
    if not _SIGN.search(text):
        return text
    text = _FIXED_SPACE.sub("", text)
    return _FRACTION.sub(
        lambda found: str(int(found[1] or 0) + unicodedata.numeric(found[2])), text
    )


def number_values(written: str) -> tuple[str, ...]:
    """What a match of `NUMBER_PATTERN` may mean, likeliest first: "1.500" has two readings."""
    if written[0] in "-−":
        return tuple(f"-{reading}" for reading in number_values(written[1:]))
    if grouped := _GROUPED.fullmatch(written):
        if not grouped[1]:
            return (canonical(Decimal(written.replace(",", ""))),)
        continental = canonical(Decimal(written.replace(".", "").replace(",", ".")))
        if _DECIMAL.fullmatch(written):
            return canonical(Decimal(written)), continental
        return (continental,)
    if _DECIMAL.fullmatch(written):
        return (canonical(Decimal(written.replace(",", "."))),)
    if any(character in _SCALES or character in _HAN_DIGITS for character in written):
        return (canonical(_east_asian(written)),)
    return (written,)


def _spread_value(found: re.Match[str]) -> str:
    total = section = Decimal(0)
    for part in _SPREAD_PART.findall(found[0].lower().replace("half a", "0.5")):
        scale = _SCALE_WORDS.get(part)
        if scale is None:
            count = {"a": 1, "one": 1, "and": 0}.get(part, NUMBER_WORDS.get(part))
            written = number_values(part)[0] if count is None else str(count)
            if not _DECIMAL.fullmatch(written):
                return found[0]
            section += Decimal(written)
        elif scale == 100:
            section *= scale
        elif section:
            total, section = total + section * scale, Decimal(0)
        else:
            total *= scale
    return canonical(total + section)


def _korean_value(found: re.Match[str]) -> str:
    return f"{_KOREAN_DAYS[found[0]]}일" if found["days"] else canonical(_east_asian(found[0]))


def _western_year(found: re.Match[str]) -> str:
    return canonical(_ERAS[found[1]] + _east_asian(found[2].replace("元", "1")))


def _east_asian(written: str) -> Decimal:
    total = section = count = Decimal(0)
    for part in _PART.findall(written):
        scale = _SCALES.get(part)
        if scale is None and part in _HAN_DIGITS:
            count = 10 * count + (2 if part in "两兩" else int(unicodedata.numeric(part)))
        elif scale is None and part in _HANGUL_DIGITS:
            count = Decimal(_HANGUL_DIGITS.index(part) + 1)
        elif scale is None:
            digits = part.replace(",", "")
            count = Decimal(digits if _DECIMAL.fullmatch(digits) else digits.replace(".", ""))
        elif scale < 10**4:
            section, count = section + (count or 1) * scale, Decimal(0)
        elif total and not section + count:  # 万亿
            total *= scale
        else:
            total += (section + count or 1) * scale
            section = count = Decimal(0)
    return total + section + count


def canonical(value: Decimal) -> str:
    """In plain digits, without zeros at the end of a fraction."""
    digits = f"{value:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
