"""Turns text into tokens, for metrics that compare two texts word for word.

Unlike terms, tokens are not stemmed.
"""

import re
from functools import lru_cache
from unicodedata import category, normalize

from doryang.text.numbers import (
    NUMBER_PATTERN,
    canonical,
    join_groups,
    join_numbers,
    join_signs,
    number_values,
)
from doryang.text.quantities import quantities_in
from doryang.text.terms import EMAIL_PATTERN, VOWEL_MARKS
from doryang.text.units import CURRENCIES

_ARTICLES = ("a", "an", "the")
_UNSPACED = "가-힣ぁ-ヿ\u3400-\u9fff\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
_TOKEN = re.compile(
    rf"\W{{0,3}}(?P<email>{EMAIL_PATTERN})"
    rf"|(?P<number>{NUMBER_PATTERN}|(?<!\S)\.\d{{1,24}})|[{_UNSPACED}]|[^\s\d{_UNSPACED}]+"
)
_KOREAN_COPULA = re.compile(r"(?<=\w) ?(?:입니다|이에요|예요|이다)(?=[.!]|$)")
_DIGIT = re.compile(r"\d")
_SIGNS = "+#"
"""Kept, to tell C from C++ and C#."""


def tokens_of(text: str) -> list[str]:
    """Without case, punctuation and English articles; numbers by value.

    An amount of money is its value and then one of `CURRENCIES`, however it was written.
    Korean, Chinese, Japanese and Thai go by character, since spaces do not mark their words.
    """
    joined = join_numbers(join_groups(normalize("NFKC", join_signs(text)).strip()))
    plain = VOWEL_MARKS.sub("", _KOREAN_COPULA.sub("", joined))
    tokens: list[str] = []
    done = 0
    for start, end, quantity in quantities_in(plain) if _DIGIT.search(plain) else ():
        kind, currency, size = quantity.units[0]
        if kind == "money" and size == 1 and _DIGIT.search(quantity.text):
            tokens += [*_words(plain[done:start]), canonical(quantity.count), currency]
            done = end + plain.startswith("-", end)  # In "$5-10" it is no minus.
    tokens += _words(plain[done:])
    # Articles stay if there is nothing else, as in the multiple-choice answer "A".
    return [token for token in tokens if token not in _ARTICLES] or tokens


def without_currencies(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token not in CURRENCIES]


def _words(text: str) -> list[str]:
    tokens: list[str] = []
    for word in text.casefold().split():
        if word.isascii() and word.isalpha():
            tokens.append(word)
        else:
            tokens += _parts(word)
    return tokens


@lru_cache(maxsize=2**14)
def _parts(word: str) -> tuple[str, ...]:
    parts: list[str] = []
    for found in _TOKEN.finditer(word):
        if number := found["number"]:
            parts.append(number_values(f"0{number}" if number[0] == "." else number)[0])
        elif found["email"]:
            parts.append(found["email"])
        else:
            parts += "".join(map(_kept, found[0].lstrip("#"))).split()
    return tuple(parts)


def _kept(character: str) -> str:
    kind = category(character)
    if kind[0] in "LMN" or character in _SIGNS:
        return character
    if kind == "Sc":
        return f" {character} "
    return " " if kind == "Pd" or character == "/" else ""


def question_key(text: str | None) -> str:
    """The same for texts that differ only in letter case, spacing or Unicode form."""
    return " ".join(normalize("NFC", text or "").casefold().split())
