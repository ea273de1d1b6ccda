"""Finding every built-in kind of value in a text, while spending little on a clean one."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from doryang.text.redaction import (
    addresses,
    births,
    cards,
    credentials,
    identifiers,
    names,
    phones,
    streets,
)
from doryang.text.redaction.rules import NOT_PERSONAL, Found, Rule, cue
from doryang.text.redaction.signs import Signs, surroundings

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
_ENGLISH_DIGITS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "oh",
)
_KOREAN_DIGITS = "공일이삼사오육칠팔구영륙"
_DIGITS = dict(
    zip((*_ENGLISH_DIGITS, *_KOREAN_DIGITS), "01234567890" + "012345678906", strict=True)
)
_ENGLISH_DIGIT = rf"(?:(?:double|triple) )?(?:{'|'.join(_ENGLISH_DIGITS)}|\d)\b"
_DIGIT_WORD = cue(rf"(?:(?P<times>double|triple) )?(?P<digit>{'|'.join(_DIGITS)}|\d)")
_DIGIT_WORDS = cue(
    rf"\b(?<![\d.]){_ENGLISH_DIGIT}(?:(?:,? |-| dash ){_ENGLISH_DIGIT}){{2,}}+"
    # A last "이" before "에요" or "고" is the verb.
    rf"|(?<![가-힣])[{_KOREAN_DIGITS}](?:(?:[-에, ]|다시){{0,3}}(?!이(?:에요|고|요|야|라"
    rf"|구요))[{_KOREAN_DIGITS}]){{3,}}+"
)
_DIGITS_AND_LETTERS = re.compile(
    r"(?<![0-9A-Za-z])[0-9OolI]++(?:[-. ][0-9OolI]{3,}+)*+(?![A-Za-z])"
)
_LOOKALIKES = str.maketrans("OolI", "0011")
_DIGIT = re.compile("[0-9]")
_MANY_DIGITS = re.compile(
    r"[0-9](?:(?:[\W_xA-Z에다시]{0,4}+[0-9]){5,}+|(?<=[*xX][- ].)[0-9]{3}|(?<=[A-Z]{4}.)[0-9]{3})"
)
_FIRST_TO_LAST_DIGIT = re.compile(r"\d.*\d", re.DOTALL)
_LONG = 500
"""Of a longer text, most finders read only the surroundings of their sign."""
_MARGIN = 40
_LEAD = 7
"""The most that a value holds before its first digit, as in `***-**-6789`."""
_TAIL = 14
"""The most that a rule reads after the last digit, unless its values may end in many letters."""
_MOST_DIGITS = 20
_SPELT_AT = re.compile(
    r"at(?:(?<=[\[({<_-]at)\b|(?<=[\[({<_-] at)\b|(?<=_at)_"
    r"|(?<= at) (?:[\w-]{1,63}+(?: ?\. ?\w| com)|[ghy]\w+[lo]\b))"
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
        card_rules, certain, phone_rules, by_cue = _rules_for(min(digits, _MOST_DIGITS))
        yield from identifiers.find_ibans(text, left, right)
        for card in _by(card_rules, text, left, tail):
            yield card
            yield from cards.find_details(text, card)
        yield from _by(certain, text, max(0, left - _LEAD), tail)
        yield from identifiers.NAMED_ID.find(text, left, right)
        yield from phones.find_international(text, left, right)
        yield from _by(phone_rules, text, left, tail)
        yield from _by(by_cue, text, left, right)


def _dictated(text: str) -> Iterator[Found]:
    """Values with words or letters for digits: "four one five …", "공일공 …" or "O1O-…"."""
    changes: list[tuple[int, int, str]] = []
    long_runs: list[Found] = []
    for run in _DIGIT_WORDS.finditer(text):
        digits = "".join(map(_as_digits, _DIGIT_WORD.finditer(run[0])))
        if len(digits) > 6 and (digits in "0123456789" or digits in "9876543210"):
            continue
        changes.append((*run.span(), digits))
        harmless = NOT_PERSONAL.search(text, max(0, run.start() - 40), run.start())
        if len(digits) >= 9 and not run[0][0].isdigit() and not harmless:
            long_runs.append(Found(*run.span(), "PHONE", digits.lstrip("0")))
    if not changes:
        changes = [
            (*run.span(), run[0].translate(_LOOKALIKES))
            for run in _DIGITS_AND_LETTERS.finditer(text)
            if len(_DIGIT.findall(run[0])) >= 6 and any(map(str.isalpha, run[0]))
        ]
    yield from _find_after(changes, text)
    # Nobody spells out so many digits but to give a number of their own.
    yield from long_runs


def _as_digits(word: re.Match[str]) -> str:
    times = {"double": 2, "triple": 3}.get((word["times"] or "").lower(), 1)
    return _DIGITS.get(word["digit"].lower(), word["digit"]) * times


_FINDERS: dict[str, Callable[[str], Iterable[Found]]] = {
    "://": partial(_by, credentials.IN_URLS),
    "private key": credentials.PRIVATE_KEY.find,
    "[-_.:][-_.0-9a-z]{10}|(?:akia|asia|aiza|eyj)[-_0-9a-z]{8}": _keys,
    **{sign: partial(_by, rules) for sign, rules in credentials.NAMED.items()},
    "@|%40|&#|u0040|골뱅이|앳|엣| dot ": addresses.find_emails,
    r"[\[({<_-] ?at(?:[^a-z]|$)| at (?:[ghy]|[^ .]+(?: ?\.| com))": _spelt_emails,
    " -u|-user": credentials.IN_COMMAND.find,
    "[지한] ?메일|(?:네이버|다음|구글) ?메일|my (?:g|hot)mail": addresses.AT_A_PROVIDER.find,
    ":[0-9a-f]{0,4}:": addresses.IPV6.find,
    r"\.[0-9]{1,3}\.[0-9]": partial(_by, addresses.IPV4_RULES),
    (
        r"(?:birth|born|b-?day|d\.?o\.?b|geburts|naissance|nacimiento|생[일신년]|[0-9년일] ?생|출생"
        r"|태어|生年)"
    ): births.find_birth_dates,
    "[0-9](?:[^0-9]{0,4}[0-9]){5}|[*x][- ][0-9]{4}|[a-z]{5}[0-9]{4}[a-z]": _numbers,
    "ssn|last (?:4|four)|social (?:security )?(?:number )?(?:end|last)": identifiers.LAST_FOUR.find,
    (
        r"\bexp(?:\b|ir|_|date)|(?:valid|good) (?:thr|until|till|to)|runs? out|유효|만료"
        r"|mm/yy"
    ): cards.find_expiries,
    "passport|licen[cs]e|medica|여권": identifiers.NAMED_ID.find,
    "exp[a-z]*[ _-]?(?:month|year)": cards.EXPIRY_PARTS.find,
    rf" (?:{streets.STREET_TYPE})\b": streets.find_english,
    streets.OTHER_SIGN: streets.find_other,
    "[로길동리가] ?(?:산 ?)?[0-9]|[0-9]호|[가-힣] ?[0-9]{3}-[0-9]{3}": streets.find_korean,
    names.ENGLISH_SIGN: names.find_english,
    (
        r"(?-i:[A-Z][a-z]+) (?:here|speaking)|\w here[,.!]|\s[-~]+ ?"
        r"(?-i:[A-Z][a-z])"
    ): names.find_signed,
    names.KOREAN_SIGN: names.find_korean,
}
"""Each runs only if the text holds its sign, whatever its case."""
_DICTATED = (
    rf"(?:\b(?:{'|'.join(_ENGLISH_DIGITS)}|double|triple|[0-9])\b[-, ]+){{2}}"
    rf"(?:{'|'.join(_ENGLISH_DIGITS)}|[0-9]\b)"
    rf"|(?:[{_KOREAN_DIGITS}][-에 ]*){{4}}|(?-i:[0-9][OolI]|[OolI][0-9])[-. 0-9OolI]{{5}}"
    r"|[0-9]{3}[-. ]?(?-i:[Ool])[-. ]?[0-9]"
)


@cache
def _signs() -> Signs:
    return Signs([*_FINDERS, _DICTATED])


def find_values(text: str) -> list[Found]:
    """The values in a `plain` text. They may overlap; the surer reading comes first."""
    found: list[Found] = []
    for sign in _signs().within(text):
        found += _run(sign, text)
    return found + list(names.find_related(text, found)) if found else found


def _run(sign: str, text: str) -> Iterable[Found]:
    finder = _FINDERS.get(sign, _dictated)
    if len(text) < _LONG or finder in (_numbers, _keys, credentials.PRIVATE_KEY.find):
        return finder(text)
    return [
        Found(left + found.start, left + found.end, found.kind, found.value)
        for left, right in surroundings(sign, text)
        for found in finder(text[left:right])
    ]


@cache
def _rules_for(digits: int) -> list[list[Rule]]:
    groups = cards.RULES, identifiers.CERTAIN, phones.RULES, identifiers.BY_CUE
    return [[rule for rule in group if rule.digits <= digits] for group in groups]


def find_disguised(text: str) -> list[Found]:
    """The values that show once invisible characters and guarding brackets are taken out."""
    # No invisible character is ASCII, and this check is far quicker than the pattern.
    if text.isascii() and ")" not in text and "]" not in text and "}" not in text:
        return []
    return _find_after([(*match.span(), "") for match in _DISGUISE.finditer(text)], text)


def _find_after(changes: list[tuple[int, int, str]], text: str) -> list[Found]:
    """The values that show once these spans are replaced, at their places in the given text."""
    if not changes:
        return []
    parts: list[str] = []
    spans: list[tuple[int, int]] = []
    done = 0
    for start, end, new in (*changes, (len(text), len(text), "")):
        parts += text[done:start], new
        spans += [(place, place + 1) for place in range(done, start)] + [(start, end)] * len(new)
        done = end
    changed = plain("".join(parts))
    return [
        Found(spans[found.start][0], spans[found.end - 1][1], found.kind, found.value)
        for sign in _signs().within(changed)
        if sign in _FINDERS
        for found in _run(sign, changed)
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
