"""Finding every built-in kind of value in a text, while spending little on a clean one."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from doryang.text.redaction import addresses, credentials, identifiers, phones
from doryang.text.redaction.rules import Found, Rule
from doryang.text.redaction.signs import Signs

# A pattern that begins with one literal or one set of characters is searched several times as
# fast as one that begins with a choice. Hence these take a character, and then look back at it.
_ODD = re.compile(
    r"[^\0-\[\]-\x7f가-힣](?:"
    r"(?<=[\xa0\xad\u2000-\u2015\u202f\u2060\u2212\u3000\ufeff\uff01-\uff5e\d])"
    r"|(?<=\\)[nrt]|(?<=\d[ㅡー·ㆍ・･∙⋅•‧─━﹣])(?=\d))"
)
# Invisible characters, and the brackets that keep `10[.]0[.]0[.]1` from becoming a link.
_DISGUISE = re.compile(
    r"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u20e3\u3164\ufe00-\ufe0f"
    r"\ufeff\[({\])}](?:(?<![\[({\])}])|(?<=[\[({])(?=[.@:][\])}])|(?<=[\[({][.@:][\])}]))"
)
_DIGIT = re.compile("[0-9]")
_MANY_DIGITS = re.compile(r"[0-9](?:(?:[\W_xA-Z에다시]{0,4}+[0-9]){5,}+|(?<=[*xX][- ].)[0-9]{3})")
_FIRST_TO_LAST_DIGIT = re.compile(r"\d.*\d", re.DOTALL)
_MARGIN = 40
_LEAD = 7
"""The most that a value holds before its first digit, as in `***-**-6789`."""
_TAIL = 14
"""The most that a rule reads after the last digit, unless its values may end in many letters."""
_MOST_DIGITS = 20
_SPELT_AT = re.compile(
    r"at(?:(?<=[\[({<_-]at)\b|(?<=[\[({<_-] at)\b|(?<=_at)_"
    r"|(?<= at) (?:[\w-]{1,63}+ ?\. ?\w|[ghy]\w+[lo]\b))"
)
_KEY_LIKE = re.compile(r"[-_.:AJ][-_.:0-9A-Za-z]{10,}")
_KEY_LEAD = 10
"""How much of a key may stand before its first key-like character."""


def _plain_sign(match: re.Match[str]) -> str:
    sign = match[0]
    if len(sign) > 1 or unicodedata.category(sign) in ("Zs", "Cf"):
        return " " * len(sign)
    if sign.isdecimal():
        return str(int(sign))
    return unicodedata.normalize("NFKC", sign) if "\uff01" <= sign <= "\uff5e" else "-"


def plain(text: str) -> str:
    """With ASCII digits, dashes and spaces, and each character in its old place."""
    return text if text.isascii() and "\\" not in text else _ODD.sub(_plain_sign, text)


def _by(rules: Iterable[Rule], text: str, left: int = 0, right: int = sys.maxsize) -> list[Found]:
    found: list[Found] = []
    for rule in rules:
        # Most rules match nothing, and a search says so at less cost than `find`.
        if first := rule.pattern.search(text, left, right):
            found += rule.find(text, first.start(), right)
    return found


def _keys(text: str) -> Iterator[Found]:
    for word in _KEY_LIKE.finditer(text):
        yield from credentials.PREFIXED.find(text, word.start() - _KEY_LEAD, word.end())


def _spelt_emails(text: str) -> Iterable[Found]:
    return addresses.find_emails(text) if _SPELT_AT.search(text.lower()) else ()


def _numbers(text: str) -> Iterator[Found]:
    for left, right in _around_numbers(text):
        number = _FIRST_TO_LAST_DIGIT.search(text, left, right)
        assert number
        left, tail = max(left, number.start() - _LEAD), min(right, number.end() + _TAIL)
        digits = len(_DIGIT.findall(number[0]))
        certain, phone_rules, by_cue = _rules_for(min(digits, _MOST_DIGITS))
        yield from identifiers.find_ibans(text, left, right)
        yield from _by(certain, text, left, tail)
        yield from identifiers.find_named_ids(text, left, right)
        yield from _by(phone_rules, text, left, tail)
        yield from _by(by_cue, text, left, right)


_FINDERS: dict[str, Callable[[str], Iterable[Found]]] = {
    "://": partial(_by, credentials.IN_URLS),
    "private key": credentials.PRIVATE_KEY.find,
    "[-_.:][-_.0-9a-z]{10}|(?:akia|asia|aiza|eyj)[-_0-9a-z]{8}": _keys,
    **{sign: partial(_by, rules) for sign, rules in credentials.NAMED.items()},
    "@|%40|&#|골뱅이|앳|엣| dot ": addresses.find_emails,
    r"[\[({<_-] ?at(?:[^a-z]|$)| at (?:[ghy]|[^ .]+ ?\.)": _spelt_emails,
    " -u|-user": credentials.IN_COMMAND.find,
    "일[공영]": phones.DICTATED.find,
    ":[0-9a-f]{0,4}:": addresses.IPV6.find,
    r"\.[0-9]{1,3}\.[0-9]": partial(_by, addresses.IPV4_RULES),
    "[0-9](?:[^0-9]{0,4}[0-9]){5}|[*x][- ][0-9]{4}": _numbers,
}
"""Each runs only if the text in lower case holds its sign."""


@cache
def _signs() -> Signs:
    return Signs(_FINDERS)


def find_values(text: str) -> list[Found]:
    """The values in a `plain` text. They may overlap; the surer reading comes first."""
    return [found for sign in _signs().within(text.lower()) for found in _FINDERS[sign](text)]


@cache
def _rules_for(digits: int) -> list[list[Rule]]:
    groups = identifiers.CERTAIN, phones.RULES, identifiers.BY_CUE
    return [[rule for rule in group if rule.digits <= digits] for group in groups]


def find_disguised(text: str) -> list[Found]:
    """The values that show once invisible characters and guarding brackets are taken out."""
    # No invisible character is ASCII, and this check is far quicker than the pattern.
    if text.isascii() and ")" not in text and "]" not in text and "}" not in text:
        return []
    dropped = {match.start() for match in _DISGUISE.finditer(text)}
    if not dropped:
        return []
    places = [place for place in range(len(text)) if place not in dropped]
    return [
        Found(places[found.start], places[found.end - 1] + 1, found.kind, found.value)
        for found in find_values(plain("".join(text[place] for place in places)))
    ]


def _around_numbers(text: str) -> list[tuple[int, int]]:
    """The only parts of a long text that the many rules for numbers need to read."""
    spans: list[tuple[int, int]] = []
    for number in _MANY_DIGITS.finditer(text):
        start = max(0, number.start() - _MARGIN)
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, number.end() + _MARGIN))
    return spans
