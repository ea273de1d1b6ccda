"""Payment cards, with their expiry date and security code, and bank accounts."""

import re
from collections.abc import Iterator

from doryang.text.redaction.identity import MONTH
from doryang.text.redaction.rules import (
    ANY_GAP,
    DATE_OR_AMOUNT,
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

# Cards

_CARD_WORDS = (
    word("cc|pan|mc|crad|cadr|crd|cb")
    + r"|card|visa|amex|debit|maestro|american express|long number|16 digits|cvv|cvc|카드|カード"
    r"|卡号|信用卡|karte|carte|tarjeta|cart[aã]o"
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
_PARCEL = cue(r"(?<!\d)9[2-5]\d\d (?:\d{4} )?$")

_CARD_RULES = (
    ValuePattern(
        "CARD",
        _overlapping(rf"\d{{4}}{ANY_GAP}\d{{4}}{ANY_GAP}?\d{{4}}{ANY_GAP}\d{{4}}"),
        _card,
        unless=_PARCEL,
    ),
    ValuePattern(
        "CARD",
        _overlapping(rf"{_FOUR_GROUPS}{_GAP}\d{{3}}"),
        lambda text: None if _card(digits_of(text)[:16]) else _card(text),
    ),
    ValuePattern(
        "CARD",
        _overlapping(
            rf"3\d{{3}}{_GAP}(?:\d{{6}}{_GAP}\d{{4,5}}|\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{3}})"
        ),
        _card,
    ),
    # No word before it makes such a number harmless: people do write "transaction 4111…".
    ValuePattern(
        "CARD",
        re.compile(
            r"(?<![0-9])(?<![0-9]\.)(?<![0-9a-f]{3}[a-f])\d"
            r"(?:(?:[- _]|\.(?=\d\d\.|\d\d$)|\n)?\d){13,15}(?![0-9])"
        ),
        _of_a_big_network,
        unless=_PARCEL,
    ),
    ValuePattern("CARD", whole(r"\d{13,19}|\d{8}[- ]\d{8}"), _card, unless=NOT_PERSONAL),
    ValuePattern("CARD", whole(r"[3-69]\d{3}[- ]?\d\d[\d*xX]{2}[- ]?[*xX]{4}[- ]?[\d*]{4}")),
)
_CARD_LABEL = Cue(
    "CARD",
    cue(_CARD_WORDS),
    whole(
        r"\d{4}[- ]?(?:[\d*xX•]{4}[- ]?){2}(?<=[*xX•, -])\d{4}|\d{4}(?:[- ]\d{4}){2}[- ]\*{4}"
        rf"|\d{{4}}(?:{ANY_GAP}\d{{3,5}}){{3}}|{NUMBER}"
    ),
    lambda text: compact(text) if 14 <= len(re.findall(r"[\d*xX•]", text)) <= 19 else None,
    distinct=re.compile("[3-69]"),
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


def _expiry(text: str) -> str:
    digits = digits_of(text)
    return re.sub(r"^(\d\d)20(?=\d\d$)", r"\1", digits.zfill(len(digits) + len(digits) % 2))


_EXPIRY_LABEL = Cue(
    "EXPIRY",
    cue(
        word(f"exp|xp|expdate|{misspelt('expiry', 'expires')}")
        + r"|expir[a-z]*|(?:valid|good) (?:thru|through|until|till?|to)"
        r"|runs? out|mm/yy|유효 ?기[간한]|만료|gültig bis|ablauf|validade|vence|caduc"
        r"|有効期限|有效期"
    ),
    cue(rf"(?<![0-9a-z/.-]){_EXPIRY}"),
    _expiry,
    distinct=cue(r"\d\d?/|[a-z]"),
)
_OF_A_CARD = cue(rf"{_CARD_WORDS}|\d{{4}}\W?\d{{4,6}}\W?\d{{4}}|security code|보안 ?코드|뒷면")
_FIELD = re.compile(r"\w+: \S+")
_PERISHABLE = cue(
    r"coupon|offer|promo|voucher|milk|\blot\b|batch|licen[cs]e|warranty|option|certificate|ticket"
    r"|subscription|gift|passport|member|쿠폰|상품권|포인트|이벤트|제품"
)


def _find_details(text: str, number: Found) -> Iterator[Found]:
    """The expiry date and the code that follow a card's number without any label."""
    if match := _AFTER_NUMBER.match(text, number.end):
        for part, value in match.groupdict().items():
            if value and part == "expiry":
                yield Found(*match.span(part), "EXPIRY", _expiry(value))
            elif value:
                yield Found(*match.span(part), "SECRET", value)


def _find_cards(text: str) -> Iterator[Found]:
    for card in (*by(*_CARD_RULES)(text), *_CARD_LABEL.find(text)):
        yield card
        yield from _find_details(text, card)


def _find_expiries(text: str) -> Iterator[Found]:
    """Many things expire, so a card must be named, unless the text is one field of a record."""
    for found in _EXPIRY_LABEL.find(text):
        of_a_card = _OF_A_CARD.search(text, max(0, found.start - 120), found.end + 80)
        perishable = _PERISHABLE.search(text, max(0, found.start - 30), found.start)
        if (of_a_card or _FIELD.fullmatch(text)) and not perishable:
            yield found
            if code := _CODE_AFTER.match(text, found.end):
                yield Found(*code.span(1), "SECRET", code[1])


_CODE_AFTER = cue(
    r"[ ,;/|]{1,3}(?:and )?(?:(?:the )?(?:code|sec|security):? (?:is )?)?(\d{3,4})(?![\w.,]\w)"
)
_EXPIRY_PARTS = ValuePattern(
    "EXPIRY", cue(r"exp(?:iry|iration)?[ _-]?(?:month|year)[\"']? ?[:=] ?[\"']?(\d{1,4})(?!\d)")
)

# Bank accounts

_IBAN = re.compile(
    r"(?<![0-9])(?:(?<![A-Za-z])|(?<=(?i:iban)))"
    r"(?=([A-Za-z]{2}[- ]?\d\d(?:(?:[^\w\0]|_){0,3}[0-9A-Za-z]){11,30})(?![0-9A-Za-z]))"
)
_WORD_END = re.compile(r"[0-9A-Za-z](?![0-9A-Za-z])")


def _find_ibans(text: str) -> Iterator[Found]:
    for match in _IBAN.finditer(text):
        # Only the check tells where the code ends and the next word begins.
        for end in _WORD_END.finditer(match[1], 14):
            if passes("iban", code := compact(match[1][: end.end()]), check_country=False):
                yield Found(match.start(), match.start() + end.end(), "ACCOUNT", code)
                break


def _account(text: str) -> str | None:
    other = DATE_OR_AMOUNT.fullmatch(text) or re.fullmatch(r"\d{4}-\d{4}", text)
    return None if other or len(digits_of(text)) < 7 else compact(text)


_BANKS = "우리|하나|기업|토스|카뱅|케뱅|제일|씨티|산업|부산|대구|경남|광주|전북|제주|카카오"
_ACCOUNT_LABEL = Cue(
    "ACCOUNT",
    cue(
        word(
            f"{misspelt('account', 'routing', 'savings', 'checking')}|acct?|acnt|accnt|a/c|ac"
            "|iban|rtn"
            "|chequing|bank|bsb|aba|ach|wire|deposit|compte|rib|cuenta|conta|clabe|transit|nh|ibk"
        )
        + r"|\b(?:refund|pay|wages|salary)(?: it)? (?:in)?to\b|wells fargo|barclays|hsbc|natwest"
        r"|lloyds|\bchase\b"
        r"|환불|(?-i:Account)|sort.?code|konto|계[좌죄자]|게좌|통장|입금|송금|이체|은행|뱅크"
        r"|농협|신한|국민|우체국"
        rf"|새마을|수협|신협|예금|적금|(?:{_BANKS})(?:(?![가-힣])|이?[요에예]|입니|으?로)|口座"
        r"|[账帐帳][号户號戶]"
    ),
    whole(
        rf"[A-Z]{{2}}\d\d(?: ?[0-9A-Z]{{4}}){{3,7}}(?: ?\d{{1,3}})?|(?!\d+\.\d+(?![.\d])){NUMBER}"
    ),
    _account,
    distinct=re.compile(r"(?:\D*\d){8}"),
)
_BRANCH_LABEL = Cue(
    "ACCOUNT",
    cue(word("sort|bsb|transit|ifsc|s/c|sc|blz") + "|sort.?code|branch code|ag[eê]ncia"),
    whole(r"\d\d[- ./]?\d\d[- ./]?\d\d|\d{3}[- ]\d{3}|\d{5}(?:-\d{3})?|[A-Z]{4}0[\dA-Z]{6}"),
)

_IBAN_SIGN = (
    r"(?:\b|iban)[a-z]{2}[- ]?[0-9]{2}[^0-9a-z]{0,3}(?:[0-9a-z]{4}[^0-9a-z]{0,3})?"
    r"[0-9](?:[^0-9a-z]{0,3}[0-9]){6}"
)
_CARD_SIGN = (
    r"[0-9]{4}(?:[^0-9a-z]{0,3}|x|,? (?:dash|hyphen|(?:and )?then) )[0-9]{3}"
    r"(?:[^0-9]{0,11}[0-9]){6}"
    r"|[0-9](?:[-._ ]?[0-9]){13}|[0-9][- ]?[*x•]{2}"
)
BY_SHAPE = (
    Finder(_find_ibans, _IBAN_SIGN, margin=50, numeric=True),
    Finder(_find_cards, _CARD_SIGN, numeric=True),
)
BY_LABEL = (
    Finder(_find_expiries, as_sign(_EXPIRY_LABEL.words.pattern), "[0-9]{2}"),
    Finder(_EXPIRY_PARTS.find, "exp[a-z]*[ _-]?(?:month|year)"),
    _ACCOUNT_LABEL.finder(SIX_DIGITS),
    _BRANCH_LABEL.finder(f"{SIX_DIGITS}|[0-9]{{5}}|[a-z]{{4}}0"),
)
