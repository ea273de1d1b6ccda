"""Dates of birth. A date is one only where the words around it say so."""

import re
from collections.abc import Iterator

from doryang.text.redaction.rules import Found, cue, labelled

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_UNIT = "(?:one|two|three|four|five|six|seven|eight|nine)"
_ORDINAL = (
    r"(?:(?:twenty|thirty)[- ])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven"
    r"|twelf|[a-z]{3,5}teen|twentie|thirtie)th)"
)
_DAY = rf"(?:the (?=[a-z]))?(?P<day>[0-3]?\d(?!\d)|{_ORDINAL})(?:st|nd|rd|th)?"
_YEAR = (
    r"(?P<year>(?:19|20)?\d\d(?![\d:])|(?:nineteen|two thousand(?: and)?)"
    rf"(?: [a-z]{{3,5}}(?:ty|teen))?(?:[- ]{_UNIT})?)"
)
_GAP = r"(?: ?[-./] ?| )"
_DATES = [
    cue(rf"(?<![0-9a-z])(?<!\d[-./]){pattern}(?![0-9]|[-./]\d)")
    for pattern in (
        rf"(?P<year>(?:19|20)\d\d){_GAP}(?P<month>[01]?\d|{MONTH}){_GAP}{_DAY}",
        r"(?:(?P<year>(?:19|20)?\d\d) ?[년年]생? ?)?(?P<month>[01]?\d) ?[월月] ?(?P<day>[0-3]?\d)"
        r"(?: ?[일日])?",
        rf"{_DAY}(?: of |[-./ ]{{0,2}})(?P<month>{MONTH})(?:[-./, '’]{{0,3}}(?:in |of )?{_YEAR})?",
        rf"(?P<month>{MONTH})[-./ ]{{0,2}}(?:the )?{_DAY}(?:[-./, '’]{{1,3}}(?:in |of )?{_YEAR})?",
        rf"(?P<a>\d\d?){_GAP}(?P<b>\d\d?){_GAP}(?P<c>(?:19|20)?\d\d)",
        r"(?P<a>\d\d?)/(?P<b>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        r"(?P<a>\d\d)(?P<b>\d\d)(?P<c>(?:19|20)?\d\d)",
    )
]
_BIRTH = (
    r"d\.?o\.?b\.?|date[ _-]?of[ _-]?birth|birth[ _-]?(?:date|day|dt)?|b-?day|geburtsdatum"
    r"|date de naissance|fecha de nacimiento|생년 ?월일|생일|생신|출생일?자?|생년|生年月日"
)
_LABEL = labelled(rf"(?:{_BIRTH})(?: ?\([^()]{{1,14}}\)| ?[68]자리)?(?:[은는이]? ?[양음]력)?")
_LABEL_AFTER = cue(
    rf" ?생(?![가-힣])| ?생(?:이|입|인|으로)| ?출생|에? ?태어|[이가]? (?:제 |내 )?(?:생일|생년월일)"
    rf"|(?: is| was|,? that['’]s) my (?:{_BIRTH})| ?\((?:{_BIRTH})\)"
)
_BORN = cue(r"\bborn(?: in [a-z ]{2,20}?)?[:,]?(?: on)?(?: the)? $")
# The birthdays of the famous are what many applications are asked about.
_OF_ANOTHER = cue(r"(?:(?:was|were|is) |\()born|['’]s (?:birth|date)|님의 생|의 생[일년]")
_OF_THE_USER = cue(
    r"\b(?:i|my|our|patient|customer|applicant)\b|(?<![가-힣])(?:저|제|내|나|우리|전)"
)
_AROUND = re.compile(r"(?i)birth|born|b-?day|d\.?o\.?b|geburts|naissance|nacimiento|생|태어|生")
_REACH = 70


def _read(match: re.Match[str], korean: bool) -> str | None:
    parts = match.groupdict()
    if "a" in parts:
        a, b, c = parts["a"], parts["b"], parts.get("c")
        orders = [(c, b, a), (c, a, b)] if "." in match[0] else [(c, a, b), (c, b, a)]
        if c and len(a) == len(c) == 2:
            orders.insert(0 if korean else 2, (a, b, c))
    else:
        orders = [(parts["year"], parts["month"], parts["day"])]
    for year, month, day in orders:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        if 1 <= number <= 12 and (not day.isdigit() or 1 <= int(day) <= 31):
            year = (year or "").lower()
            return f"{year[-2:] if year.isdigit() else year}-{number}-{day.lstrip('0').lower()}"
    return None


def _is_birth_date(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - _REACH) : start]
    after = _LABEL_AFTER.match(text, end)
    if not (after or "년생" in text[start:end] or _LABEL.search(before) or _BORN.search(before)):
        return False
    # A date in an earlier century, whose year the patterns do not read.
    if re.match(r",? 1[0-8]\d\d", text[end : end + 6]) or re.search(r"1[0-8]\d\d년 ?$", before):
        return False
    another = _OF_ANOTHER.search(before) or (after and "태어" in after[0])
    return not another or bool(_OF_THE_USER.search(re.split(r"[.?!] ", before)[-1]))


def find_birth_dates(text: str) -> Iterator[Found]:
    done = 0
    for word in _AROUND.finditer(text):
        if word.end() + 2 * _REACH < done:
            continue
        left, done = max(0, word.start() - _REACH), word.end() + 3 * _REACH
        for pattern in _DATES:
            for match in pattern.finditer(text, left, done):
                value = _read(match, korean=not word[0].isascii())
                if value and _is_birth_date(text, *match.span()):
                    yield Found(*match.span(), "BIRTHDATE", value)
