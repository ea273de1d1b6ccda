"""Phone numbers.

Most are known by shape, since a mistyped number is still someone's. The numbering plans of
phonenumbers decide where the shape leaves doubt.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from doryang.text.redaction.rules import (
    ANY_GAP,
    END,
    NOT_PERSONAL,
    START,
    Found,
    Rule,
    cue,
    digits_of,
)

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

_DATE_OR_AMOUNT = re.compile(
    r"(?:(?:19|20)\d\d[-./ ]{0,2}[01]?\d[-./ ]{0,2}[0-3]?\d"
    r"|[0-3]?\d[-./ ][0-3]?\d[-./ ](?:19|20)\d\d)"
    r"(?: \d{1,4})?|(?:19|20)\d\d ?- ?(?:19|20)\d\d|[\d. ]+000|\d+\.\d+|\d{1,3}(?:\.\d{3}){2}"
)
_CUE = cue(
    r"phone|(?<![a-z])(?:tel|mob|mobile|cell|fax|call|called|calling|dial|sms|whatsapp|handy|ph"
    r"|calls|rang|voicemail|zelle|text|txt|texted|ring|landline|hp|h\.p|contact|callback|viber"
    r"|wechat|telegram|signal)"
    r"(?![a-z])|\b(?:text|ring|reach|contact) (?:me|us|him|her)|(?:my|this|\bhis|\bher|new"
    r"|old|home|work|our|their|['’]s) (?:number|num|no\b|#)|direct line|\b[tmp]: ?[\d(]|msisdn"
    r"|t[eé]l[eé]fon|\btél|móvil|celular|телефон|전화|연락|[휴핸][대드]폰|폰 ?번호|[제내] 번호|팩스"
    r"|문자|카톡|통화|회신|[☎☏📞📱]|电话|電話|手机|手機|携帯"
)
_GAP = r"(?: ?[-.)/_] ?| {1,2})"
_SPOKEN_GAP = rf"{ANY_GAP}| ?(?:에|다시) ?"
_KOREAN_AREA = "(?:2|3[1-3]|4[1-4]|5[1-5]|6[1-4]|70|50[2-8]?)"
_KOREAN_MOBILE = "1[016-9]"
_LIKELY_CUE = cue(
    r"\b(?:the|this|that|a|changed?|which|wrong|right|correct|other) numbers?\b(?! of)|\breach"
    r"|\b(?:me|us|him|her|available) (?:back )?(?:at|on)\b|(?<![가-힣])번호"
)
_REGIONS = ("US", "GB", "KR", "IN", "AU", "FR", "ES", "IT", "BR", "MX", "CN")
"""Where a number without a country code is looked for."""


def _parse(text: str, region: str | None = None) -> "PhoneNumber | None":
    import phonenumbers

    with suppress(phonenumbers.NumberParseException):
        return phonenumbers.parse(text, region)
    return None


def _in_use(text: str, region: str | None = None) -> bool:
    import phonenumbers

    number = _parse(text, region)
    return number is not None and phonenumbers.is_valid_number(number)


def _national(text: str) -> str | None:
    """Without country code and trunk prefix, which the same number may have or lack."""
    text = re.sub(r"^011[- ](?=(?:\D?\d){11})", "+", text)
    digits = digits_of(text).lstrip("0")
    if text.lstrip("(").startswith(("+", "00")) or re.match(r"82\D*0?1|1\D|1\d{10}$", text):
        number = _parse(f"+{digits}")
        if number and (text[0] != "1" or not text.isdigit() or _in_use(f"+{digits}")):
            digits = str(number.national_number)
    return digits if 7 <= len(digits) <= 13 else None


def _in_use_somewhere(text: str) -> str | None:
    known = any(_in_use(text, region) for region in _REGIONS)
    return _no_date_or_amount(text) if known else None


def _written_as_a_mobile(text: str) -> str | None:
    """A mobile number in just the groups that its country uses, such as `612 34 56 78`."""
    import phonenumbers

    for region in _REGIONS:
        number = _parse(text, region)
        if number and phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.MOBILE:
            usual = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
            if re.findall(r"\d+", usual.lstrip("0")) == re.findall(r"\d+", text):
                return _national(text)
    return None


def _no_date_or_amount(text: str) -> str | None:
    return None if _DATE_OR_AMOUNT.fullmatch(text) else _national(text)


_INTERNATIONAL = re.compile(
    r"(?<![0-9+])(?:\(\+[1-9]\d{0,2}\)|(?:\+|%2[Bb]) ?\(?[1-9]\d{0,2}\)?)"
    r"(?:[-. ]?\(\d{1,4}\))?(?:(?: - |[-./ _]|  )?\d){6,14}(?![0-9])"
)
_SIGNED_AMOUNT = re.compile(
    r"\+(?:(?!\d\d?\.[1-9]\d{9}$)\d{1,3}\.\d+|\d{1,3}(?:[ .]\d{3})?(?:[ .]000)+)"
)


def find_international(text: str, left: int, right: int) -> Iterator[Found]:
    for match in _INTERNATIONAL.finditer(text, left, right):
        if _SIGNED_AMOUNT.fullmatch(match[0]):
            continue
        # The plan tells where the number ends, as in "+1 415 555 0132 24 hours a day".
        whole = re.sub("%2[Bb]", "((+", match[0])
        parts = [whole[: group.end()] for group in re.finditer(r"\d+", whole)]
        number = next((part for part in parts[::-1] if _in_use(part.lstrip("("))), whole)
        if value := _national(number):
            yield Found(match.start(), match.start() + len(number), "PHONE", value)


def _with_trunk_prefix(text: str) -> str | None:
    return _no_date_or_amount(text) if 10 <= len(digits_of(text)) <= 12 else None


def _rule(pattern: str, digits: int) -> Rule:
    return Rule("PHONE", re.compile(pattern), _national, unless=NOT_PERSONAL, digits=digits)


RULES = (
    Rule(
        "PHONE",
        re.compile(
            rf"(?<![0-9])(?:(?:\(\+82\)|\+?82){_GAP}?(?:\(0\) ?|0)?|\(0(?=1.\))|0){_KOREAN_MOBILE}"
            rf"{_GAP}\d{{3,4}}{_GAP}?\d{{4}}(?![0-9])"
        ),
        _national,
        digits=10,
    ),
    # No word before them makes these two shapes harmless.
    Rule("PHONE", re.compile(rf"{START}010[2-9]\d{{7}}{END}"), _national, digits=11),
    Rule("PHONE", re.compile(rf"\([2-9]\d\d\) ?\d{{3}}[-. ]\d{{4}}{END}"), _national, digits=10),
    _rule(rf"(?<![0-9])010(?:{_SPOKEN_GAP})\d{{4}}(?:{_SPOKEN_GAP})\d{{4}}(?![0-9])", digits=11),
    _rule(r"(?<![0-9])0[- .]?1[- .]?0(?:[- .]{1,3}\d){8}(?![0-9])", digits=11),
    _rule(rf"{START}[2-9]\d\d(?:/|_| [-/.] |[|~*])\d{{3}}{ANY_GAP}\d{{4}}{END}", digits=10),
    _rule(rf"{START}[78][- ]?\(?[3489]\d\d\)?[- ]?\d{{3}}[- ]\d\d[- ]\d\d{END}", digits=11),
    Rule(
        "PHONE",
        re.compile(rf"{START}(?<![$€£₩¥#])1[3-9]\d{{9}}(?<!000){END}(?! ?[원円元])"),
        lambda text: _national(text) if _in_use(text, "CN") else None,
        unless=NOT_PERSONAL,
        digits=11,
    ),
    Rule(
        "PHONE",
        re.compile(r"(?<![0-9])01[016-9][- ][\d*xX]{3,4}[- ](?:\d{4}|\*{4})(?![0-9])"),
        digits=7,
    ),
    _rule(
        rf"(?<![0-9])(?<![0-9]\.)(?<![A-Z])(?<![A-Z]-)(?:0"
        rf"|82){_KOREAN_MOBILE}\d{{3,4}}[- ]?\d{{4}}{END}",
        digits=10,
    ),
    _rule(
        rf"{START}(?:\(0{_KOREAN_AREA}\) ?|0{_KOREAN_AREA}{_GAP}?)"
        rf"[1-9]\d{{2,3}}{_GAP}?\d{{4}}{END}",
        digits=9,
    ),
    _rule(
        rf"{START}(?:1[-. ])?(?:\([2-9]\d\d\)[-. ]?\d{{3}}{_GAP}?"
        rf"|[2-9]\d\d[-. ]\d{{3}}[-. ])\d{{4}}(?![0-9])(?!-\w)",
        digits=10,
    ),
    _rule(
        rf"{START}(?:00 ?|011[- ](?=\d\d?\d?[- ](?:[- ]?\d){{9}}))[1-9]\d{{0,2}}[- ]"
        rf"(?:[- ]?\d){{8,12}}{END}",
        digits=11,
    ),
    _rule(rf"{START}(?:07\d{{9}}|0[789]0\d{{8}}|1[3-9]\d[- ]\d{{4}}[- ]\d{{4}}){END}", digits=11),
    _rule(rf"{START}(?:0[1-9](?:[-. ]\d\d){{4}}|\(\d\d\) ?9?\d{{4}}[- ]\d{{4}}){END}", digits=10),
    Rule(
        "PHONE",
        re.compile(
            rf"{START}(?<![0-9] )(?:\(0[1-9]\d{{0,3}}\) ?|0[1-9]\d{{0,3}}[-/ ])"
            rf"\d{{3,8}}(?:[- ]\d{{2,4}}){{0,2}}{END}"
        ),
        _with_trunk_prefix,
        unless=NOT_PERSONAL,
        digits=10,
    ),
    Rule(
        "PHONE",
        re.compile(
            rf"{START}(?<![0-9] )(?<![$€£₩¥#])(?:\(\d{{1,4}}\) ?)?\d(?:(?: - "
            rf"|[-./ _])?\d){{6,13}}{END}"
            r"(?!:\d| \d| ?(?:원|won|円|元|[$€%]))"
        ),
        _no_date_or_amount,
        needs=_CUE,
        unless=NOT_PERSONAL,
        digits=7,
    ),
    Rule(
        "PHONE",
        re.compile(rf"{START}(?<![0-9] )(?<![$€£₩¥#])\d(?:[-. ]?\d){{8,11}}{END}(?! \d)"),
        _in_use_somewhere,
        needs=_LIKELY_CUE,
        unless=NOT_PERSONAL,
        digits=9,
    ),
    Rule(
        "PHONE",
        re.compile(
            rf"{START}(?<![0-9] )(?:\d{{5}} \d{{5}}|\d{{3}}(?: \d\d){{3}}"
            r"|\d\d \d{4,5}[- ]\d{4})"
            rf"{END}(?! \d)"
        ),
        _written_as_a_mobile,
        unless=NOT_PERSONAL,
        digits=9,
    ),
)
