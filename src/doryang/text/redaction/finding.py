"""Finding every built-in kind of value in a text, while spending little on a clean one."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache

from doryang.text.redaction import addresses, credentials, identifiers, phones
from doryang.text.redaction.rules import Found, Rule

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
_PHONE_START = re.compile(r"[\d(+]")
_MARGIN = 40
_MOST_DIGITS = 20
_COLONS = re.compile(":[0-9A-Fa-f]{0,4}:")
_DOTTED = re.compile(r"\.[0-9]{1,3}\.[0-9]")
_MAIL_SIGNS = ("@", "%40", "&#", "골뱅이", "앳", "엣", " dot ")
_SPELT_AT = re.compile(
    r"at(?:(?<=[\[({<_-]at)\b|(?<=[\[({<_-] at)\b|(?<=_at)_"
    r"|(?<= at) (?:[\w-]{1,63}+ ?\. ?\w|[ghy]\w+[lo]\b))"
)
_KEY_LIKE = re.compile(r"[-_.:AJ][-_.0-9A-Za-z]{10}")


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


def _holds_any(text: str, words: Iterable[str]) -> bool:
    for word in words:  # noqa: SIM110 (twice as fast as `any`)
        if word in text:
            return True
    return False


def _by(rules: Iterable[Rule], text: str, left: int = 0, right: int = sys.maxsize) -> list[Found]:
    found: list[Found] = []
    for rule in rules:
        # Most rules match nothing, and a search says so at less cost than `find`.
        if first := rule.pattern.search(text, left, right):
            found += rule.find(text, first.start(), right)
    return found


def find_values(text: str) -> list[Found]:
    """The values in a `plain` text. They may overlap; the surer reading comes first."""
    found: list[Found] = []
    lower = text.lower()
    if "://" in text:
        found += _by(credentials.IN_URLS, text)
    if "PRIVATE KEY" in text:
        found += credentials.PRIVATE_KEY.find(text)
    if _KEY_LIKE.search(text):
        found += credentials.PREFIXED.find(text)
    for words, cue, rules in credentials.NAMED:
        if _holds_any(lower, words) and cue.search(lower):
            found += _by(rules, text)
    if _holds_any(lower, _MAIL_SIGNS) or _SPELT_AT.search(lower):
        found += _by(addresses.EMAIL_RULES, text)
    if " -u" in text or "-user" in text:
        found += credentials.IN_COMMAND.find(text)
    if "일공" in text or "일영" in text:
        found += phones.DICTATED.find(text)
    if not _DIGIT.search(text):
        return found
    if _COLONS.search(text):
        found += addresses.IPV6.find(text)
    if _DOTTED.search(text):
        found += _by(addresses.IPV4_RULES, text)
    for span in _around_numbers(text):
        digits = len(_DIGIT.findall(text, *span))
        certain, phone_rules, by_cue = _rules_for(min(digits, _MOST_DIGITS))
        found += identifiers.find_ibans(text, *span)
        found += _by(certain, text, *span)
        found += identifiers.find_named_ids(text, *span)
        first = _PHONE_START.search(text, *span)
        found += _by(phone_rules, text, first.start() if first else span[0], span[1])
        found += _by(by_cue, text, *span)
    return found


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
