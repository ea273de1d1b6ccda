"""What proves who a person is: national ids, and the date of birth."""

import re
from collections.abc import Iterator
from functools import partial

from doryang.text.redaction.rules import (
    ANY_GAP,
    HIDDEN,
    IN_A_LIST,
    NOT_PERSONAL,
    NUMBER,
    SIX_DIGITS,
    Cue,
    Finder,
    Found,
    ValuePattern,
    as_sign,
    by,
    compact,
    cue,
    digits_of,
    misspelt,
    passes,
    whole,
    word,
)

# National ids

_YYMMDD = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_CHECKED_SHAPES = {
    "be.nn": r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "cl.rut": r"\d\d?\.\d{3}\.\d{3}-[\dKk]",
    "cn.ric": r"[1-8]\d{5}(?:19|20)\d{9}[\dXx]",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fi.hetu": r"\d{6}[-A]\d{3}[A-Y]",
    "fr.nir": r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} \d\d",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[\dA-Z]\d",
    "pk.cnic": r"\d{5}-\d{7}-\d",
    "se.personnummer": r"(?:19)?[4-9]\d{5}-\d{4}",
    "th.pin": r"\d-\d{4}-\d{5}-\d\d-\d",
}
"""Ids that need no word beside them, under the python-stdnum module that checks them."""
_CHECKED = [(scheme, re.compile(shape)) for scheme, shape in _CHECKED_SHAPES.items()]


def _checked_id(text: str) -> str | None:
    valid = any(shape.fullmatch(text) and passes(scheme, text) for scheme, shape in _CHECKED)
    return compact(text) if valid else None


def _korean_id(text: str, beside_an_order: bool = False) -> str | None:
    """Thirteen digits may as well be a barcode, a timestamp or a dated order."""
    number = digits_of(text)
    year = int(number[:2])
    if not (year < 40 if number[6] in "3478" else year >= 30):
        return None
    # Numbers issued since October 2020 have no check digit.
    if passes("kr.rrn", number):
        return number
    barcode = number.startswith("880") and text == number
    doubtful = (year < 40 or text == number) if beside_an_order else 15 <= year < 20
    return None if barcode or doubtful else number


_BACK_HALF = r"뒷 ?(?:자리|번호)|뒤(?:에| ?7? ?자리)?"

_KOREAN_ID = whole(rf"{_YYMMDD}{ANY_GAP}?[1-8]\d{{6}}")

_KOREAN_RULES = (
    ValuePattern(
        "ID",
        re.compile(
            rf"(?<![0-9]){_YYMMDD}[^\d\0]{{0,6}}(?:{_BACK_HALF})[^\d\0]{{0,4}}[1-8]\d{{6}}(?![0-9])"
        ),
        digits_of,
    ),
    ValuePattern("ID", _KOREAN_ID, _korean_id, unless=NOT_PERSONAL),
    ValuePattern("ID", _KOREAN_ID, partial(_korean_id, beside_an_order=True)),
    ValuePattern(
        "ID",
        re.compile(rf"(?<![0-9])(?<![0-9A-Z]-){_YYMMDD} ?- ?[1-8]\d{{6}}(?![0-9])"),
        unless=NOT_PERSONAL,
    ),
    ValuePattern(
        "ID",
        re.compile(rf"(?<![0-9]){_YYMMDD} ?-? ?(?:[1-8]\d{{0,3}}{HIDDEN}{{3,6}}|{HIDDEN}{{7}})"),
    ),
)
_SSN = r"\d{3}-\d\d-\d{4}"
_UNCHECKED_SHAPES = (
    r"[A-Z]{2} \d\d \d\d \d\d [A-D]|[12]\d-\d\d-\d{6}-\d\d|[STFG]\d{7}[A-Z]"
    r"|[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]|[0-8]\d\d \d\d \d{4}"
)
_OTHER_RULES = (
    ValuePattern("ID", whole(rf"(?!000|666|...-00|.{{7}}0000){_SSN}")),
    ValuePattern("ID", whole("|".join(_CHECKED_SHAPES.values())), _checked_id),
    ValuePattern("ID", whole(rf"(?!000|666)(?:{_UNCHECKED_SHAPES})(?! \d)"), unless=NOT_PERSONAL),
)

_SOCIAL = (
    word(r"ssn?|s\.s\.n?|s s n|itin")
    + r"|soc(?:ial|ail|\.)? ?sec|\bmy soc(?:ial|ail)|social (?![a-z])|social(?: ?[:#=]| is| n[ou])"
)
_ID_WORDS = (
    rf"{_SOCIAL}|{misspelt('passport')}|{misspelt('licence', 'license')}|lisen[cs]e"
    r"|national[ _]?(?:id|insurance|identity)|(?:id|identity|green|health|residence"
    r"|insurance)[ _]?card"
    r"|residen(?:ce|t) (?:permit|reg\w*|number|id)|tax file|medicare|medicaid|medical record"
    r"|(?:tax(?:payer)?|state|government|govt|personal|citizen|emirates|voter|insurance|alien)[ _]?"
    r"(?:id|number)|\bmy (?:id|ni|sin|tin|pan|number card)\b"
    r"|\b(?:ni|sin|pan|pps|ic|identity|identification) n(?:o|umber)|"
    + word(
        "(?-i:PAN|NI|SIN|TIN|EIN|NIE|NIF|NIN|NIK|RUT|RFC|PPS|IRD|ARC|CPR|AHV|UTR|RG|BRP)|dl"
        "|lic|mrn|tfn"
        "|nin|nric|nhs|nino|aadh?aa?r|cpf|dni|bsn|pesel|curp|cnic|hkid|ppsn|ohip|mykad|rrn"
        "|cnh|cédula"
    )
    + r"|steuer-?(?:id|nummer)|ausweis|reisepass|passnummer|führerschein|versicherungsnummer"
    r"|personnummer|codice fiscale|sécu(?:rité sociale)?|passeport|permis de conduire"
    r"|carte d.identité"
    r"|pas+aporte|seguro social|seguridad social|사업자|건강 ?보험|통관|여권|면허"
    r"|외국인 ?(?:등록|번호)"
    r"|신분증|주민|민번|등록 ?번호|マイナンバー|パスポート|旅券|免許|身[份分][证證]|护照|護照|驾照"
)
_ID = (
    r"(?:(?:서울|부산|대구|인천|광주|대전|울산|경기|강원|[충전경][북남]|제주)[- ]?)?"
    r"(?=[A-Za-z]{0,7}\d|(?!ID|NO|NI|DL|IS)[A-Z]{1,3}[- ]\d|[a-z]{2} \d\d \d\d |[A-Za-z]{1,5}-\d"
    r"|[b-hj-z] \d{6})"
    r"(?:(?:[A-Z]{1,3}|[a-z]{2}(?= \d\d \d\d \d\d [a-d])|[b-hj-z])[- ]|[A-Za-z]{1,5}-)?"
    r"[0-9A-Za-z](?:[0-9A-Za-z]|[-./ ]\d|-[A-Z]|(?<=\d) (?=[A-Z]{2}\d[A-Z]{2}\b)){5,23}"
    r"(?: [A-Db-d](?![\w'’])|\([\dA]\))?"
)
_NO_ID = re.compile(
    r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{2,4}|\d{4}-\d{4}|\d+000|\d+\.\d\d"
    r"|[A-Z]{3}-\d{1,5}"
)


def _id(text: str) -> str | None:
    return None if _NO_ID.fullmatch(text) or len(digits_of(text)) < 4 else compact(text)


_ID_LABEL = Cue(
    "ID",
    cue(_ID_WORDS),
    whole(
        rf"{HIDDEN}{{3,6}}(?:[- ]?{HIDDEN}{{2}})?[- ]?\d{{4,7}}|\d{{6}}{ANY_GAP}\d{{7}}"
        rf"|\d{{3}}{ANY_GAP}\d\d{ANY_GAP}\d{{4}}(?![-. ]\d)"
        rf"|(?=\d+[^\w. -]|\d+ \W|\d+_){NUMBER}|{_ID}"
    ),
    _id,
    distinct=re.compile(r"(?:\D*\d){7}"),
)
_LAST_FOUR = Cue(
    "ID",
    cue(
        r"last (?:4|four)(?: digits)?(?: of)?(?: my| the| his| her)? (?:ssn|social(?: security)?)"
        r"|(?:ssn|social(?: security)?)(?: number)?[ _(]{0,2}"
        r"(?:end(?:s|ing)(?: in| with)?|last[ _]?(?:4|four)(?: digits)?\)?)"
    ),
    whole(r"\d{4}"),
)

# Dates of birth. A date is one only where the words around it say so.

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
_GAP = r"(?: ?[-./_|,~\\] ?|  ?)"
_DATES = [
    cue(rf"(?<![0-9])(?<!\d[-./]){pattern}(?![0-9]|[-./]\d)")
    for pattern in (
        rf"(?P<year>(?:19|20)\d\d){_GAP}(?P<month>[01]?\d|{MONTH}){_GAP}{_DAY}",
        r"(?:(?P<year>(?:19|20)?\d\d) ?[년年]생? ?)?(?P<month>[01]?\d) ?[월月] ?(?P<day>[0-3]?\d)"
        r"(?: ?[일日])?",
        rf"{_DAY}(?: of |[-./ ]{{0,2}})(?P<month>{MONTH})(?:[-./, '’]{{0,3}}(?:in |of )?{_YEAR})?",
        rf"(?<![a-z])(?P<month>{MONTH})[-./ ]{{0,2}}(?:the )?{_DAY}"
        rf"(?:[-./, '’]{{1,3}}(?:in |of )?{_YEAR})?",
        rf"(?P<a>\d\d?){_GAP}(?P<b>\d\d?){_GAP}(?P<c>(?:19|20)?\d\d)",
        r"(?P<a>\d\d?)/(?P<b>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        r"(?P<a>\d\d)(?P<b>\d\d)(?P<c>(?:19|20)?\d\d)",
    )
]
_DATE_OF_BIRTH = (
    word(r"d[./ ]?o[./ ]?b")
    + rf"|date[ _-]?o[f']?[ _-]?{misspelt('birth')}|{misspelt('birth')}[ _-]?(?:date|dt)"
    r"|geburtsdatum"
    r"|date de naissance|fecha de nacimiento|data de nascimento|생[년연] ?[월원]일|출생일|생년"
    r"|生年月日"
)
_BIRTHDAY = rf"{misspelt('birthday')}|birth(?:[ _-]day)?\b|\bb[-' ]?day|생일|생신|출생"
# A birthday is also a party or a gift, so only a few words may stand before its date.
_BIRTHDAY_BEFORE = cue(
    rf"(?:{_BIRTHDAY})(?: ?\([^()]{{1,14}}\))?"
    r"(?:(?:,? (?:on|in|for|which|that|it|should|btw|by)(?: [a-z'’]{1,12}){0,5}?)?[ ,?]{1,2}"
    r"(?:is|was|be|to|as|from|falls|says|it['’]?s)(?: on| the| actually){0,2}"
    r"|['’]s(?: on| the| actually){0,2}"
    r"|[은는이가을를도요]{0,2}(?: ?(?:[양음]력|실제|원래)"
    r"(?:으?로|[은는])?)?)[\s\"'`.,:=(\[>|?*-]{0,6}$"
)
_BIRTHDAY_AFTER = cue(
    r" ?생(?![가-힣])| ?생(?:이|입|인|으로|요|임)| ?출생|에? ?태어"
    r"|[가-힣]{0,3}[ ,.]{0,2}(?:이게 |그게 |그날이 )?(?:제 ?|내 ?)생일|[이가] 생일"
    rf"|(?: is| was|\W{{1,4}}(?:that|which|it)(?:['’]?s| is)) (?:my (?:{_BIRTHDAY})"
    rf"|(?:when|the day) i was born)| ?\((?:my )?(?:{_BIRTHDAY}|born)\)"
)
_BORN = cue(
    r"\b(?:born|bron)(?: (?:in|at) [a-z ,]{2,30}?| here| back| way back)?(?: on)?"
    r"(?: the)?[\s:,=-]{0,3}$"
    r"|태어난 ?(?:날짜?|건|게)[은는이가]? ?$"
)
# The birthdays of the famous are what many applications are asked about.
_OF_ANOTHER = cue(r"(?:(?:was|were|is) |\()born|['’]s (?:birth|date)|님의 생|의 생[일년]")
_OF_THE_USER = cue(
    r"\b(?:i|my|our|im|infant|baby|son|daughter|child|patient|customer|applicant)\b"
    r"|(?<![가-힣])(?:저|제|내|나|우리|전)"
)
_BIRTHDAY_SIGN = rf"{_BIRTHDAY}|\b(?:born|bron)|[0-9년일] ?생|태어"
_REACH = 70


def _date(match: re.Match[str], korean: bool) -> str | None:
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
    after = _BIRTHDAY_AFTER.match(text, end)
    announced = _BIRTHDAY_BEFORE.search(before) or _BORN.search(before)
    if not (after or announced or "년생" in text[start:end]):
        return False
    # A date in an earlier century, whose year the patterns do not read.
    if re.match(r",? 1[0-8]\d\d", text[end : end + 6]) or re.search(r"1[0-8]\d\d년 ?$", before):
        return False
    another = _OF_ANOTHER.search(before) or (after and "태어" in after[0])
    of_a_child = re.search(r"20[12]\d", text[start:end])
    return not another or bool(of_a_child or _OF_THE_USER.search(re.split(r"[.?!] ", before)[-1]))


_ANY_DATE = cue("|".join(re.sub(r"\?P<\w+>", "?:", date.pattern) for date in _DATES))
_DATE_SIGN = (
    r"[0-9](?:[^0-9a-z]{1,3}[0-9]|[0-9]{5})|first|second|third|(?:teen|t|ie|ur|f|x|en|gh|in)th\b"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./ ]*(?:the )?[0-9]"
    r"|[0-9](?:st|nd|rd|th)?(?: of)?[-./ ]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)


def _read_date(text: str, korean: bool = False) -> str | None:
    matches = (date.fullmatch(text) for date in _DATES)
    return next(filter(None, (_date(match, korean) for match in matches if match)), None)


def _find_birthdays(text: str) -> Iterator[Found]:
    korean = bool(re.search("[가-힣]", text))
    done = 0
    for match in _ANY_DATE.finditer(text):
        listed = done and IN_A_LIST.fullmatch(text, done, match.start())
        if (listed or _is_birth_date(text, *match.span())) and (
            value := _read_date(match[0], korean)
        ):
            done = match.end()
            yield Found(*match.span(), "BIRTHDATE", value)


_BIRTH_LABEL = Cue(
    "BIRTHDATE",
    cue(_DATE_OF_BIRTH),
    _ANY_DATE,
    _read_date,
    distinct=re.compile(r".*19\d\d"),
    unless=cue(r"(?:before|after|since|until|e\.g\.?|like|example|format|예시?)\W*$"),
)


def _find_dates_of_birth(text: str) -> Iterator[Found]:
    """Six digits begin with the year in Korean, and end with it in English."""
    korean = bool(re.search("[가-힣]", text))
    for found in _BIRTH_LABEL.find(text):
        value = _read_date(text[found.start : found.end], korean)
        yield Found(found.start, found.end, found.kind, value or found.value)


BY_SHAPE = (
    Finder(_find_dates_of_birth, as_sign(_DATE_OF_BIRTH), _DATE_SIGN),
    Finder(_find_birthdays, _BIRTHDAY_SIGN, _DATE_SIGN, margin=80),
    Finder(
        by(*_KOREAN_RULES),
        rf"{_YYMMDD}[^0-9]{{0,16}}(?:[0-9]{{7}}|[0-9]{{0,4}}{HIDDEN}{{3}})",
        margin=50,
        numeric=True,
    ),
    Finder(
        by(*_OTHER_RULES),
        f"(?-i:{'|'.join((_SSN, _UNCHECKED_SHAPES, *_CHECKED_SHAPES.values()))})",
        margin=50,
        numeric=True,
    ),
)
BY_LABEL = (
    _ID_LABEL.finder(
        rf"{SIX_DIGITS}|(?:(?-i:[A-Z*])[- ]|[a-z*])[0-9]{{4}}|[0-9][a-z]+[0-9]+[-a-z0-9]"
    ),
    _LAST_FOUR.finder("[0-9]{4}"),
)
