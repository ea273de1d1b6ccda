"""Reads numbers with their unit, scale and currency, so that "2 hours" matches "120 minutes".

A number with an unknown unit is no quantity. A spelling with several meanings keeps them all.
"""

import re
from collections.abc import Iterable, Iterator
from decimal import Context, Decimal
from functools import lru_cache
from itertools import groupby
from unicodedata import normalize

from msgspec import Struct

from doryang.text.lexicon import NUMBER_WORDS
from doryang.text.numbers import NUMBER_PATTERN, canonical, join_numbers, number_values
from doryang.text.units import METRIC, SPELLINGS, Unit, units_of


class Quantity(Struct, frozen=True, gc=False):
    text: str
    count: Decimal
    """How many of the unit: 1500000 in "$1.5M"."""
    units: tuple[Unit, ...]
    """What the unit can mean, likeliest first."""
    forms: tuple[str, ...]
    """A text that offers any of these has the same quantity."""
    offers: tuple[str, ...]
    certain: bool
    """False for what is often no amount, such as "a day" in "twice a day"."""


def _any_of(words: Iterable[str]) -> str:
    """A pattern for the longest word that fits. It branches by letter, which keeps it quick."""
    ordered = sorted(set(words))
    branches = [
        ("[ -]" if first == " " else re.escape(first)) + _any_of(word[1:] for word in group)
        for first, group in groupby(filter(None, ordered), lambda word: word[0])
    ]
    return f"(?:{'|'.join(branches)}){'?' * ('' in ordered)}" if branches else ""


_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "t": 10**12}
_ARTICLES = {"a": "1", "an": "1", "half a": ".5", "half an": ".5", "a half": ".5", "half": ".5"}
_WORDS = {
    **{word: str(value) for word, value in NUMBER_WORDS.items()},
    **_ARTICLES,
    **dict.fromkeys(("one", "a single", "한", "일"), "1"),
    **dict.fromkeys(("반", "半"), ".5"),
} | {"quarter of an": ".25", "석": "3", "넉": "4", "百": "100", "千": "1000"}
_ORDINALS = ("third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LETTER = "A-Za-zÀ-ɏ"
_AFTER_KOREAN_UNIT = (
    "이가은는을를에의로으만도과와입인였예간동전후뒤내안째씩짜당정마부까쯤밖보나라면치분어초미넘반"
)
"""How the particles and suffixes start. Any other syllable makes another word, as in 3분기."""
_UNIT = (
    rf"(?i:{_any_of(spelling.lower() for spelling in SPELLINGS)})"
    rf"(?:(?<=[{_LETTER}])(?![{_LETTER}]|['’][a-z]{{2}}|(?<!h)\d)|(?<=\d)(?!\d)"
    rf"|(?<=[가-힣])(?![가-힣](?<![{_AFTER_KOREAN_UNIT}])|(?<=분)의 ?\d)"
    rf"|(?<=[ァ-ー])(?![ァ-ー])|(?<![{_LETTER}\d가-힣ァ-ー])(?!之|(?<=分)の\d))"
)
_BEFORE_COUNT = _any_of(
    spelling
    for spelling in SPELLINGS
    if spelling == "百分之"
    or (units_of(spelling)[0].kind == "money" and not (spelling.isalpha() and spelling.islower()))
    if spelling in ("百分之", "人民币") or not re.search("[ ぁ-힣]", spelling)
)
_HALF = r"(?:[ -]and[ -]a[ -]half\b| ?반(?![가-힣](?<![이은을에의입만도]))|个?半)"
_COUNT = (
    rf"(?:\d{{1,3}} )?[1-3][/⁄][2-48](?!\d)|{NUMBER_PATTERN}|(?<!\w)\.\d{{1,9}}"
    rf"|(?<![{_LETTER}가-힣])(?i:{_any_of(_WORDS.keys() - _ORDINALS)})(?![{_LETTER}])"
)
_SCALE = rf"(?:[kKmMbBT]|MM| ?[mb]n)(?![{_LETTER}\d])"
# The unit comes first in "$5", and in the cell of a table: "Dose (mg): 5".
_AMOUNT = re.compile(
    rf"(?<![{_LETTER}\d.,])"
    rf"(?:(?P<before>(?:{_BEFORE_COUNT}) ?|\((?:{_UNIT})\): (?=[\d.,]++(?! ?\w))))?"
    rf"(?P<count>(?>{_COUNT}))"
    rf"(?(before)(?P<money_scale>{_SCALE}| [KMB](?![{_LETTER}\d]))?(?: ?(?P<code>[A-Z]{{3}})\b)?"
    rf"|(?P<half>{_HALF})?(?:(?P<scale>{_SCALE}) (?=\D))??\**(?P<gap>[ -]?)"
    rf"(?:(?P<unit>{_UNIT})(?P<and_half>{_HALF})?|(?P<only_scale>{_SCALE})))"
    r"|(?<![가-힣])(?P<one_day>하루)"
)
_NO_AMOUNT = re.compile(
    r"(?:(?<=[\d매당익][월月])|(?<=[\d매당익]월 )|(?<=[번음난] 달 )|(?<=매달 )"
    r"|(?<=[一二三四五六七八九十毎每]月))\w{1,3}[일日]"
    r"|(?:(?<=\d[시時点點])|(?<=\d시 ))\w{1,3}[분分]|\d+일부터|(?<=\d:)\d\d(?!\d)|\d{4} ?[년年]"
    r"|\d{3}0s|[一十][分度](?![钟鐘間])|[가-힣]+ ?분"
)
"""A part of a date or of a time of day, a decade, an idiom, or people (두 분)."""
_RANGE_START = re.compile(
    r"(?<![\w.,])(\d+(?:[.,]\d+)?)(?: ?[-–~〜] ?| (?:to|and|or|bis|à) |에서 |[至到]|から)$"
)
_RANGE_GOES_ON = re.compile(r" ?[-–~〜] ?\d| (?:to|and|or) \d")
_BETWEEN_PARTS = ("", " ", " and ", " und ", " et ", " y ", "零")
_ROUNDINGS = [Context(prec=digits) for digits in (1, 2, 3, 4)]
_MOST_ROUNDING = Decimal("0.04")
_HAS_COUNT = re.compile(rf"{_COUNT}|하루")
_HAS_UNIT = re.compile(rf"(?<![{_LETTER}'’])(?:{_UNIT})|\d{_SCALE}|하루")
_PUNCTUATION = ".,;:!?()*\"'“”"
_ROLES = {
    **dict.fromkeys(("and", "to", "or", "of", "und", "et", "y", "bis", "-", "–", "~"), "+"),
    **dict.fromkeys((word.lower() for name in SPELLINGS for word in name.split()), "u"),
    **dict.fromkeys(("bn", "mn", "k"), "u"),
    **dict.fromkeys((word for name in _WORDS for word in name.split() if word != "of"), "c"),
}
_FIRST_LETTERS = {word[0] for word in (*_ROLES, "하루")}
_STRETCH = re.compile(r"(?<![cub+])[cub+]*(?:cu|b|uc)[cub+]*")


def role_of(word: str) -> str:
    """What a word may be in a quantity: a count (c), unit (u), both (b), a link (+) or none (-)."""
    bare = word.strip(_PUNCTUATION).lower()
    if bare.isascii() and (bare.isalpha() or bare in _ROLES):
        return _ROLES.get(bare, "-")
    if bare.isdecimal():
        return "c"
    if "가" <= bare[:1] <= "힣" and bare.isalpha() and bare[0] not in _FIRST_LETTERS:
        return "-"
    word = normalize("NFKC", word)
    if _HAS_COUNT.search(word):
        return "b" if _HAS_UNIT.search(word) else "c"
    return "u" if _HAS_UNIT.match(word.lstrip(_PUNCTUATION)) else _ROLES.get(bare, "-")


def stretches(words: list[str], roles: str) -> list[tuple[int, int, str]]:
    """The runs of words that may hold quantities, with their text. It spares the rest a search."""
    runs: list[tuple[int, int, str]] = []
    if "cu" in roles or "b" in roles or "uc" in roles:
        for found in _STRETCH.finditer(roles):
            start, end = found.span()
            if not words[start].isascii():  # The words before may show that it is a date: 매월 5일.
                start = max(runs[-1][1] if runs else 0, start - 2)
            runs.append((start, end, normalize("NFKC", " ".join(words[start:end]))))
    return runs


@lru_cache(maxsize=2**12)
def quantities_in(text: str) -> tuple[tuple[int, int, Quantity], ...]:
    """Each with its start and end, in a text that has been through `join_numbers` and NFKC."""
    found: list[tuple[int, int, Quantity]] = []
    for match in _AMOUNT.finditer(text):
        start, end = match.span()
        if _NO_AMOUNT.match(text, start) or not (quantity := _read(match[0])):
            continue
        if match["before"] and _RANGE_GOES_ON.match(text, end):  # "$1-2 million" is not $1.
            quantity = _quantity(quantity.text, [quantity.count], quantity.units, certain=False)
        last_start, last_end, last = found[-1] if found else (0, 0, None)
        if (
            last
            and text[last_end:start] in _BETWEEN_PARTS
            and (whole := _sum(last, quantity, text[last_start:end]))
        ):
            found[-1] = last_start, end, whole
            continue
        if low := _RANGE_START.search(text, max(last_end, start - 16), start):
            counts = _counts(low[1])
            found.append((*low.span(1), _quantity(low[1], counts, quantity.units, certain=False)))
        found.append((start, end, quantity))
    return tuple(found)


def in_one_spelling(source: str, text: str) -> tuple[str, str]:
    """Both texts, where the second now spells as the first does each quantity that they share."""
    joined_source, joined = (normalize("NFKC", join_numbers(each)) for each in (source, text))
    theirs = [quantity for _, _, quantity in quantities_in(joined_source)]
    differs = False
    for start, end, ours in reversed(quantities_in(joined)):
        same = [their for their in theirs if not set(ours.forms).isdisjoint(their.offers)]
        if ours.certain and same and not (ours.text in source and ours.text in text):
            differs = True
            joined = joined[:start] + same[0].text + joined[end:]
    return (joined_source, joined) if differs else (source, text)


@lru_cache(maxsize=2**14)
def _read(text: str) -> Quantity | None:
    match = _AMOUNT.match(text)
    if not match:
        return None
    if match["one_day"]:
        return _quantity(text, [Decimal(1)], units_of("day"), certain=False)
    written = match["count"].lower().replace("-", " ")
    counts = [Decimal(_WORDS[written])] if written in _WORDS else _counts(match["count"])
    if match["half"] or match["and_half"]:
        counts = [count + Decimal(".5") for count in counts]
    if scale := match["money_scale"] or match["scale"]:
        counts = [count * _SCALES[scale.strip().lower()] for count in counts]
    spelling = match["unit"] or (match["before"] or "").strip("(): ")
    units = units_of(match["code"] or "") or units_of(spelling)
    letter = (match["only_scale"] or spelling).strip()
    if letter in ("k", "K", "M", "B", "mn", "bn") or (letter == "m" and not match["gap"]):
        units += (Unit("", "", Decimal(_SCALES[letter.lower()])),)
        units += units_of("min") if letter == "m" else ()
    if letter == "s" and not match["gap"] and written.endswith("0"):  # "In her 30s"
        units += units_of("years")
    # "A week" is an amount, but "a second" and "a g" seldom are.
    is_article = written in ("a", "an") and not match["and_half"]
    if not (counts and units) or (is_article and (units[0].size == 1 or len(letter) < 3)):
        return None
    return _quantity(text, counts, units, certain=not is_article, scaled=bool(scale))


def _counts(written: str) -> list[Decimal]:
    if fraction := re.fullmatch(r"(?:(\d+) )?(\d)[/⁄](\d)", written):
        return [int(fraction[1] or 0) + Decimal(fraction[2]) / int(fraction[3])]
    values = number_values(f"0{written}" if written[0] == "." else written)
    return [Decimal(value) for value in values if re.fullmatch(r"-?\d+(?:\.\d+)?", value)]


def _sum(first: Quantity, second: Quantity, text: str) -> Quantity | None:
    """The whole of "1 hour 30 minutes", counted in its smaller unit."""
    for larger in first.units:
        for smaller in second.units:
            if larger.base == smaller.base != "" and 0 < second.count * smaller.size < larger.size:
                count = first.count * larger.size / smaller.size + second.count
                return _quantity(text, [count], (smaller,), certain=True)
    return None


def _quantity(
    text: str,
    counts: list[Decimal],
    units: tuple[Unit, ...],
    *,
    certain: bool,
    scaled: bool = False,
) -> Quantity:
    """A rounded conversion matches only across systems: 5 miles is 8 km, but not 5.01 miles."""
    forms = [canonical(count) for count in counts if scaled]
    offers = list(forms)
    for count in counts:
        for unit in units:
            value = count * unit.size
            exact = f"{canonical(value)} {unit.base}".strip()
            forms += [exact, f"about {exact}"] if unit.base in _ROUNDED_TO else [exact]
            offers.append(exact)
            if unit.base in METRIC and not (units[0].base == "C" and unit.base == "F"):
                rounded = list(_in_metric(value, unit.base))
                forms += rounded
                offers += [f"about {each}" for each in rounded]
    count = counts[0] if counts else Decimal(0)
    return Quantity(text, count, units, tuple(forms), tuple(offers), certain)


_ROUNDED_TO = {base for base, _, _ in METRIC.values()}


def _in_metric(value: Decimal, base: str) -> Iterator[str]:
    metric, size, zero = METRIC[base]
    exact = (value - zero) * size
    for rounded in dict.fromkeys(rounding.plus(exact) for rounding in _ROUNDINGS):
        if abs(rounded - exact) <= _MOST_ROUNDING * abs(exact):
            yield f"{canonical(rounded)} {metric}"
