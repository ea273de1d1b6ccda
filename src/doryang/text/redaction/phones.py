"""Phone numbers. They are known by shape, since a mistyped number is still someone's."""

import re

from doryang.text.redaction.rules import ANY_GAP, END, NOT_PERSONAL, START, Rule, cue, digits_of

_COUNTRY = re.compile(
    r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[2-9][0-9][0-9]|"
)
_DATE_OR_AMOUNT = re.compile(
    r"(?:(?:19|20)\d\d[-./ ]{0,2}[01]?\d[-./ ]{0,2}[0-3]?\d"
    r"|[0-3]?\d[-./ ][0-3]?\d[-./ ](?:19|20)\d\d)"
    r"(?: \d{1,4})?|(?:19|20)\d\d ?- ?(?:19|20)\d\d|[\d. ]+000|\d+\.\d+|\d{1,3}(?:\.\d{3}){2}"
)
_CUE = cue(
    r"phone|(?<![a-z])(?:tel|mob|mobile|cell|fax|call|called|calling|dial|sms|whatsapp|handy|ph"
    r"|text|txt|texted|ring|landline|hp|h\.p|contact|callback|viber|wechat|telegram|signal)"
    r"(?![a-z])|\b(?:text|ring|reach|contact) (?:me|us|him|her)|(?:my|his|her|new"
    r"|old|home|work) (?:number|num|no\b|#)"
    r"|t[eé]l[eé]fon|\btél|móvil|celular|телефон|전화|연락|[휴핸][대드]폰|폰 ?번호|[제내] 번호|팩스"
    r"|문자|카톡|통화|회신|[☎☏📞📱]|电话|電話|手机|手機|携帯"
)
_GAP = r"(?: ?[-.)/_] ?| {1,2})"
_SPOKEN_GAP = rf"{ANY_GAP}| ?(?:에|다시) ?"
_KOREAN_AREA = "(?:2|3[1-3]|4[1-4]|5[1-5]|6[1-4]|70|50[2-8]?)"
_KOREAN_MOBILE = "1[016-9]"
_KOREAN_DIGITS = str.maketrans("공영일이삼사오육륙칠팔구", "001234566789")


def _national(text: str) -> str | None:
    """Without country code and trunk prefix, which the same number may have or lack."""
    digits = digits_of(text)
    if text.lstrip("(").startswith(("+", "00")) or re.match(r"82\D*0?1|1\D", text):
        digits = _COUNTRY.sub("", digits.lstrip("0"), count=1)
    digits = digits.lstrip("0")
    return digits if 7 <= len(digits) <= 13 else None


def _no_date_or_amount(text: str) -> str | None:
    return None if _DATE_OR_AMOUNT.fullmatch(text) else _national(text)


def _international(text: str) -> str | None:
    return (
        None
        if re.fullmatch(r"\+(?:\d{1,3}\.\d+|\d{1,3}(?:[ .]000)+)", text)
        and (not re.fullmatch(r"\+\d\d?\.[1-9]\d{9}", text))
        else _national(text)
    )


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
    _rule(rf"(?<![0-9])010(?:{_SPOKEN_GAP})\d{{4}}(?:{_SPOKEN_GAP})\d{{4}}(?![0-9])", digits=11),
    _rule(r"(?<![0-9])0[- .]1[- .]0(?:[- .]{1,3}\d){8}(?![0-9])", digits=11),
    _rule(rf"{START}[2-9]\d\d(?:/|_| [-/.] |[|~*])\d{{3}}{ANY_GAP}\d{{4}}{END}", digits=10),
    _rule(rf"{START}[78][- ]?\(?[3489]\d\d\)?[- ]?\d{{3}}[- ]\d\d[- ]\d\d{END}", digits=11),
    _rule(rf"{START}(?<![$€£₩¥#])1[3-9]\d{{9}}(?<!000){END}(?! ?[원円元])", digits=11),
    Rule(
        "PHONE",
        re.compile(r"(?<![0-9])01[016-9][- ][\d*xX]{3,4}[- ](?:\d{4}|\*{4})(?![0-9])"),
        digits=7,
    ),
    Rule(
        "PHONE",
        re.compile(
            r"(?<![0-9+])(?:\(\+[1-9]\d{0,2}\)|\+ ?[1-9]\d{0,2})"
            r"(?:[-. ]?\(\d{1,4}\))?(?:(?: - |[-./ _])?\d){6,12}(?![0-9])"
            r"(?<!\d{3}[-. ]\d{4} \d)(?<!\d{3}[-. ]\d{4} \d\d)"
        ),
        _international,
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
    _rule(rf"{START}00[1-9]\d{{0,2}}[- ](?:[- ]?\d){{8,12}}{END}", digits=11),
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
)

DICTATED = Rule(
    "PHONE",
    re.compile("[공영]일[공영](?:[-에 ]{0,2}[공영일이삼사오육륙칠팔구]){8}"),
    lambda text: _national(text.translate(_KOREAN_DIGITS)),
)
