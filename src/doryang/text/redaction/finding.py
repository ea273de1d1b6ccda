"""Finding every built-in kind of value in a text, while spending little on a clean one.

RE2 quickly tells which signs a text holds, and only the finders with those signs run. A text
with odd characters or spelt-out digits is read again in a plain spelling.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import re2

from doryang.text.redaction import addresses, contacts, credentials, identity, names, payments
from doryang.text.redaction.rules import NOT_PERSONAL, SIX_DIGITS, Finder, Found, cue, spans_of

_FINDERS = (
    *credentials.FINDERS,
    *payments.BY_SHAPE,
    *identity.BY_SHAPE,
    *contacts.BY_SHAPE,
    *identity.BY_LABEL,
    *contacts.BY_LABEL,
    *payments.BY_LABEL,
    *addresses.FINDERS,
    *names.FINDERS,
)
"""Where two find the same stretch, the earlier one names its kind."""
_LONG = 300
"""Of a longer text, a finder reads only the surroundings of its sign."""
_REST_OF_WORD = re.compile(r"\S*")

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
_ENGLISH_DIGITS = "zero|one|two|three|four|five|six|seven|eight|nine|oh"
_KOREAN_DIGITS = "공일이삼사오육칠팔구영륙"
_DIGITS = dict(
    zip((*_ENGLISH_DIGITS.split("|"), *_KOREAN_DIGITS), "01234567890" + "012345678906", strict=True)
)
_ENGLISH_DIGIT = rf"(?:(?:double|triple) )?(?:{_ENGLISH_DIGITS}|\d)\b"
_DIGIT_WORD = cue(rf"(?:(?P<times>double|triple) )?(?P<digit>{'|'.join(_DIGITS)}|\d)")
_DIGIT_WORDS = cue(
    rf"\b(?<![\d.]){_ENGLISH_DIGIT}(?:(?:,? |-| dash ){_ENGLISH_DIGIT}){{2,}}+"
    # A last "이" before "에요" or "고" is the verb.
    rf"|(?<![가-힣])[{_KOREAN_DIGITS}](?:(?:[-에, ]|다시){{0,3}}(?!이(?:에요|고|요|야|라"
    rf"|구요))[{_KOREAN_DIGITS}]){{3,}}+"
    r"|[공영]일[공영](?=[-. 에]*\d{3})"
)
_DIGITS_AND_LETTERS = re.compile(
    r"(?<![0-9A-Za-z])[0-9OolI]++(?:[-. ][0-9OolI]{3,}+)*+(?![A-Za-z])"
)
_LOOKALIKES = str.maketrans("OolI", "0011")
_DIGIT = re.compile("[0-9]")

_ODD_SIGN = r"(?-i:[^\x00-\x7f가-힣À-˿Α-ӿ‘-„]|\\[nrt])|[\[({][.@:][\])}]"
_DICTATED_SIGN = (
    rf"\b(?:{_ENGLISH_DIGITS}|double|triple)[-, ]+(?:dash )?"
    rf"(?:{_ENGLISH_DIGITS}|double|triple|\d)\b"
    rf"|\b\d[-, ]+(?:{_ENGLISH_DIGITS})\b|\b\d \d \d\b|(?:[{_KOREAN_DIGITS}][-에 ]*){{4}}"
    r"|[공영]일[공영]"
)
_LOOKALIKE_SIGN = (
    r"(?-i:[0-9][OolI]|[OolI][0-9])[-. 0-9OolI]{5}|[0-9]{3}[-. ]?(?-i:[Ool])[-. ]?[0-9]"
)
_DIGIT_SIGN = "[0-9]"
# Apart, the two automata have far fewer states than together.
_WORD_SIGNS = (
    _ODD_SIGN,
    _DICTATED_SIGN,
    _DIGIT_SIGN,
    *(each.sign for each in _FINDERS if not each.numeric),
)
_NUMBER_SIGNS = (_LOOKALIKE_SIGN, *(each.sign for each in _FINDERS if each.numeric))


class _Signs:
    """Tells in one pass which of many signs a text holds."""

    def __init__(self, *signs: str) -> None:
        # RE2 answers a failure as it does a clean text. A sign that all hold tells them apart.
        self._signs = ("^", *signs)
        options = re2.Options()
        # With the default of 8 MiB, the automaton is built again and again, and is 25 times slower.
        options.max_mem = 64 << 20
        self._set = re2.Set.SearchSet(options)
        for sign in self._signs:
            self._set.Add(f"(?i){sign}")
        self._set.Compile()

    def within(self, text: bytes) -> list[str]:
        places = self._set.Match(text) or range(len(self._signs))
        return [self._signs[place] for place in places if place] if len(places) > 1 else []


@cache
def _word_signs() -> _Signs:
    return _Signs(*_WORD_SIGNS)


@cache
def _number_signs() -> _Signs:
    return _Signs(*_NUMBER_SIGNS)


_one_sign = cache(_Signs)


def _holds(sign: str, text: str) -> bool:
    return not sign or bool(_one_sign(sign).within(text.encode(errors="replace")))


def _signs_in(text: str) -> list[str]:
    encoded = text.encode(errors="replace")
    signs = _word_signs().within(encoded)
    return signs + _number_signs().within(encoded) if _DIGIT_SIGN in signs else signs


def find_values(text: str) -> list[Found]:
    """The values may overlap; the surer reading comes first."""
    if not (signs := _signs_in(text)):
        return []
    found: list[Found] = []
    if _ODD_SIGN in signs:
        found += _find_after([(*match.span(), "") for match in _DISGUISE.finditer(text)], text)
        if (readable := plain(text)) != text:
            text, signs = readable, _signs_in(readable)
    for finder in _finders_with(*signs):
        found += _run(finder, text)
    if _DICTATED_SIGN in signs or _LOOKALIKE_SIGN in signs:
        found += _dictated(text)
    return found + list(names.find_related(text, found)) if found else found


@lru_cache(4096)
def _finders_with(*signs: str) -> list[Finder]:
    # Most labels are of numbers, and most texts with such a label hold no digit.
    absent = () if _DIGIT_SIGN in signs else (SIX_DIGITS, _DIGIT_SIGN)
    return [each for each in _FINDERS if each.sign in signs and each.also not in absent]


def _run(finder: Finder, text: str) -> Iterable[Found]:
    if not _holds(finder.also, text):
        return ()
    if len(text) < _LONG or finder.margin is None:
        return finder.find(text)
    return [
        Found(left + found.start, left + found.end, found.kind, found.value)
        for left, right in _surroundings(finder.sign, finder.margin, text)
        if _holds(finder.also, text[left:right])
        for found in finder.find(text[left:right])
    ]


def _surroundings(sign: str, margin: int, text: str) -> list[tuple[int, int]]:
    """The stretches of a text around the sign. They cut no word in two."""
    spans: list[tuple[int, int]] = []
    done = 0
    for start, end in spans_of(sign, text):
        if end + margin <= done:
            continue
        start = max(done, text.rfind(" ", done, max(0, start - margin)))
        if spans and start == done:
            start = spans.pop()[0]
        rest = _REST_OF_WORD.match(text, min(end + margin, len(text)))
        assert rest
        done = rest.end()
        spans.append((start, done))
    return spans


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
        for finder in _finders_with(*_signs_in(changed))
        for found in _run(finder, changed)
    ]
