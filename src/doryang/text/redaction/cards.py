"""Payment cards: the number, the expiry date and the security code."""

import re
from collections.abc import Iterator

from doryang.text.redaction.births import MONTH
from doryang.text.redaction.rules import (
    ANY_GAP,
    NOT_PERSONAL,
    Found,
    Rule,
    cue,
    digits_of,
    labelled,
    passes,
    whole,
)

_CUE = cue(
    r"card|visa|amex|debit|maestro|american express|(?<![a-z])(?:cc|pan|mc)(?![a-z])"
    r"|cvv|cvc|카드|カード|卡号|karte|carte|tarjeta"
)
_BIG_NETWORK = re.compile(
    r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|6[25]\d\d|64[4-9]\d|35\d\d)\d{12}"
    r"|3[47]\d{13}|3[068]\d{12}"
)
# Korean domestic cards begin with 9. Numbers that begin with a year are orders.
_ANY_NETWORK = re.compile(r"[4569]\d{15}|[46]\d{18}|4\d{12}(?!\d)")


def _of_a_big_network(text: str) -> str | None:
    number = digits_of(text)
    return number if _BIG_NETWORK.fullmatch(number) and passes("luhn", number) else None


def _card(text: str) -> str | None:
    number = digits_of(text)
    known = _BIG_NETWORK.fullmatch(number) or _ANY_NETWORK.fullmatch(number)
    barcode = len(number) == 13 and passes("ean", number)
    return number if known and not barcode and passes("luhn", number) else None


def _overlapping(pattern: str) -> re.Pattern[str]:
    """Tries each group of digits as the first, since another number may stand before a card."""
    return re.compile(rf"(?<![0-9])(?<![A-Z]-)(?=({pattern})(?![0-9]))")


_GAP = r"(?: - |[-.]|\s{1,2})"
_FOUR_GROUPS = rf"\d{{4}}(?:{_GAP}\d{{4}}){{3}}"
_PARCEL = cue(r"(?<!\d)9[2-5]\d\d $")

RULES = (
    Rule("CARD", _overlapping(_FOUR_GROUPS), _card, unless=_PARCEL, digits=16),
    Rule(
        "CARD",
        _overlapping(rf"\d{{4}}(?P<gap>{ANY_GAP}| ?에 ?)\d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{4}}"),
        _card,
        unless=_PARCEL,
        digits=16,
    ),
    Rule(
        "CARD",
        _overlapping(rf"{_FOUR_GROUPS}{_GAP}\d{{3}}"),
        lambda text: None if _card(digits_of(text)[:16]) else _card(text),
        digits=19,
    ),
    Rule(
        "CARD",
        _overlapping(
            rf"3\d{{3}}{_GAP}(?:\d{{6}}{_GAP}\d{{4,5}}|\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{3}})"
        ),
        _card,
        digits=14,
    ),
    # No word before it makes such a number harmless: people do write "transaction 4111…".
    Rule(
        "CARD",
        re.compile(r"(?<![0-9])(?<![0-9]\.)(?<![0-9a-f]{3}[a-f])\d(?:[- ]?\d){13,15}(?![0-9])"),
        _of_a_big_network,
        unless=_PARCEL,
        digits=14,
    ),
    Rule("CARD", whole(r"\d{13,19}|\d{8}[- ]\d{8}"), _card, unless=NOT_PERSONAL, digits=13),
    Rule(
        "CARD",
        whole(
            rf"\d{{4}}(?:{_GAP}\d{{3,5}}){{3}}|[3-69]\d{{13,18}}|3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{5}}"
            r"|\d{4}[- ]?(?:[\d*xX•]{4}[- ]?){2}(?<=[*xX• ,-])\d{4}|\d{4}(?:[- ]\d{4}){2}[- ]\*{4}"
        ),
        needs=_CUE,
        unless=NOT_PERSONAL,
        digits=8,
    ),
    Rule("CARD", whole(r"[3-69]\d{3}[- ]?\d\d[\d*xX]{2}[- ]?[*xX]{4}[- ]?[\d*]{4}"), digits=6),
)

_MONTH = r"(?:0?[1-9]|1[0-2])"
_YEAR = r"(?:20)?[1-4]\d"
_EXPIRY = (
    rf"(?:{_MONTH} ?[-/.|] ?{_YEAR}|20[1-4]\d[-/.]{_MONTH}|{MONTH},? '?{_YEAR}"
    rf"|{_YEAR}년 ?{_MONTH}월|{_MONTH}월 ?{_YEAR}년|(?:0[1-9]|1[0-2]) ?{_YEAR})"
    r"(?![0-9]|[-/.]\d\d?(?!\d)|/\d{4}| ?\d\d?일)"
)
_AFTER_NUMBER = cue(
    rf"[\s,;/|:(-]{{1,4}}(?:(?P<first>\d{{3}})[\s,;/|]{{1,3}})?(?P<expiry>{_EXPIRY})"
    r"(?:[\s,;/|:)-]{1,4}(?:and |code )?(?P<code>\d{3,4})(?![0-9]|[.,]\d| ?(?:원|usd|eur|dollar)))?"
    r"|[ ,;/|]{1,3}(?P<only>\d{3})(?=[,.]?(?:\n|$))"
)
_EXPIRY_ALONE = cue(rf"(?<![0-9a-z/.-]){_EXPIRY}")
_EXPIRY_NOUN = labelled(
    r"exp(?:iry|iration)?\.?(?:[ _-]?date)?|(?:valid|good) (?:thru|through)|유효 ?기간|mm/yy"
)
_EXPIRY_VERB = labelled(
    r"(?:expir(?:es?|ed|ing)|(?:valid|good) (?:until|till|to)|runs? out)(?: on| in)?|만료일?"
)
_PERISHABLE = cue(
    r"coupon|offer|promo|voucher|milk|\blot\b|batch|licen[cs]e|warranty|option|certificate|ticket"
    r"|subscription|쿠폰|상품권|포인트|이벤트|제품"
)


def _expiry(text: str) -> str:
    digits = digits_of(text)
    return re.sub(r"^(\d\d)20(?=\d\d$)", r"\1", digits.zfill(len(digits) + len(digits) % 2))


def find_details(text: str, number: Found) -> Iterator[Found]:
    """The expiry date and the code that follow a card's number without any label."""
    if match := _AFTER_NUMBER.match(text, number.end):
        for part, value in match.groupdict().items():
            if value and part == "expiry":
                yield Found(*match.span(part), "EXPIRY", _expiry(value))
            elif value:
                yield Found(*match.span(part), "SECRET", value)


def find_expiries(text: str) -> Iterator[Found]:
    for match in _EXPIRY_ALONE.finditer(text):
        before = text[max(0, match.start() - 60) : match.start()]
        of_a_card = _CUE.search(before + text[match.start() : match.end() + 20]) or re.search(
            r"\d{4}[- ]?\d{4,6}[- ]?\d{4}", before
        )
        if _EXPIRY_NOUN.search(before):
            sure = bool(of_a_card) or "/" in match[0]
        else:
            sure = bool(of_a_card and _EXPIRY_VERB.search(before))
        if sure and not _PERISHABLE.search(before[-30:]):
            yield Found(*match.span(), "EXPIRY", _expiry(match[0]))
            if code := _CODE_AFTER.match(text, match.end()):
                yield Found(*code.span(1), "SECRET", code[1])


_CODE_AFTER = cue(
    r"[ ,;/|]{1,3}(?:and )?(?:(?:the )?(?:code|sec|security):? (?:is )?)?(\d{3,4})(?![\w.,]\w)"
)
EXPIRY_PARTS = Rule(
    "EXPIRY", cue(r"exp(?:iry|iration)?[ _-]?(?:month|year)[\"']? ?[:=] ?[\"']?(\d{1,4})(?!\d)")
)
