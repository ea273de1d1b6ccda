"""Card numbers, national ids and bank accounts."""

import re
from collections.abc import Callable, Iterator

from doryang.text.redaction import checksums
from doryang.text.redaction.rules import (
    ANY_GAP,
    END,
    NOT_PERSONAL,
    START,
    Found,
    Rule,
    compact,
    cue,
    digits_of,
    named,
)

_CARD_CUE = cue(r"card|visa|amex|debit|(?<![a-z])cc(?![a-z])|카드|カード|卡号|karte|carte|tarjeta")
_SSN_CUE = cue(r"(?<![a-z])(?:ssn?|s\.s\.n?|itin)(?![a-z])|social|soc\.? sec")
_KOREAN_ID_CUE = cue(r"주민|외국인|등록 ?번호|민번|신분증|rrn|resident|registration")
_ID_NAME = named(
    r"passport|driv(?:er'?s?|ing)[ _]licen[cs]e|national[ _](?:id|insurance)|id[ _]card|tax[ _]id"
    r"|licen[cs]e|(?-i:DL|PAN|TFN|NRIC|SSN)|medicare|medicaid|사업자 ?등록"
    r"|건강 ?보험증?|통관 ?고유 ?부호"
    r"|identity[ _]card|nhs|nino|aadhaa?r|(?-i:NI|SIN|TIN|EIN)|cpf|dni|bsn|pesel|steuer-?id"
    r"|personnummer|codice fiscale|sécurité sociale|여권|면허증?|マイナンバー"
    r"|身份证号?码?|护照号?码?"
)
_ACCOUNT_CUE = cue(
    r"(?<![a-z])(?:acc(?:oun)?t|a/c|acc|routing|iban|savings|checking|chequing|bank|bsb|aba"
    r"|wire|compte|cuenta)(?![a-z])|sort.code|konto|계좌|통장|입금|송금|이체"
    r"|은행|뱅크|농협|신한|국민|우체국|새마을|口座|账号|账户|帳號"
    r"|수협|신협|예금|적금|(?:우리|하나|기업|토스|카뱅|케뱅|제일|씨티|산업|부산|대구"
    r"|경남|광주|전북|제주"
    r"|(?<![a-z])(?:kb|nh|ibk|sc)) ?(?:\d{3,6}[- ]\d|\d{11})"
)
_BIRTH = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_HIDDEN = "[*xX●○•#]"
_NO_ACCOUNT = re.compile(
    r"(?:19|20)\d\d[- ]?[01]\d[- ]?[0-3]\d(?: \d+)?|\d\d?-\d\d?-\d{4}(?: \d+)?"
    r"|\d{4}-\d{4}|[\d ]+0000"
)
_IBAN = re.compile(
    r"(?<![0-9A-Za-z])(?=([A-Za-z]{2}\d\d(?:[- ]?[0-9A-Za-z]{4}){2,7}(?:[- ]?[0-9A-Za-z]{1,3})?))"
)
_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FO GL NL",
        19: "MK SI",
        20: "AT BA EE KZ LT LU XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "PT",
        26: "IS TR",
        27: "FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HU LB PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU",
        31: "MT SC",
    }.items()
    for country in countries.split()
}


def _checked(check: Callable[[str], object]) -> Callable[[str], str | None]:
    return lambda text: code if check(code := compact(text)) else None


def _is_card(number: str) -> bool:
    """Korean domestic cards begin with 9; numbers that begin with a year are orders."""
    issued = re.match(r"4|3[04-9].{12}|(?:[569]|2[2-7]).{14}", number)
    return bool(issued) and checksums.luhn(number)


def _is_korean_id(number: str) -> bool:
    """For thirteen bare digits, which may as well be a barcode, a timestamp or a dated order."""
    year = int(number[:2])
    if not (year < 40 if number[6] in "3478" else year >= 30):
        return False
    # Numbers issued since October 2020 have no check digit.
    korean_barcode = number.startswith("880") and checksums.barcode(number)
    return checksums.korean_resident(number) or not (korean_barcode or 15 <= year < 20)


def _account(text: str) -> str | None:
    return None if _NO_ACCOUNT.fullmatch(text) else compact(text)


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{START}(?:{pattern}){END}")


def _overlapping(pattern: str) -> re.Pattern[str]:
    """Tries each group of digits as the first, since another number may stand before a card."""
    return re.compile(rf"(?<![0-9])(?<![A-Z]-)(?=({pattern})(?![0-9]))")


_GAP = r"(?: - |[-.]|\s{1,2})"
_FOUR_GROUPS = rf"\d{{4}}(?:{_GAP}\d{{4}}){{3}}"
_BACK_HALF = r"뒷 ?(?:자리|번호)|뒤(?:에| ?7? ?자리)?"

CERTAIN = (
    Rule("CARD", _overlapping(_FOUR_GROUPS), _checked(_is_card), digits=16),
    Rule(
        "CARD",
        _overlapping(rf"\d{{4}}(?P<gap>{ANY_GAP})\d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{4}}"),
        lambda text: _checked(_is_card)(digits_of(text)),
        digits=16,
    ),
    Rule(
        "ID",
        re.compile(
            rf"(?<![0-9]){_BIRTH}[^\d\0]{{0,6}}(?:{_BACK_HALF})[^\d\0]{{0,4}}[1-8]\d{{6}}(?![0-9])"
        ),
        digits_of,
        digits=13,
    ),
    Rule(
        "ID", _whole(r"[1-8]\d{6}"), needs=cue(rf"(?:주민|민번).{{0,12}}(?:{_BACK_HALF})"), digits=7
    ),
    Rule(
        "ID",
        _whole(rf"{_BIRTH}{ANY_GAP}[1-8]\d{{6}}"),
        lambda text: _checked(_is_korean_id)(digits_of(text)),
        unless=NOT_PERSONAL,
        digits=13,
    ),
    Rule(
        "CARD",
        _overlapping(rf"{_FOUR_GROUPS}{_GAP}\d{{3}}"),
        _checked(lambda number: _is_card(number) and not _is_card(number[:16])),
        digits=19,
    ),
    Rule(
        "CARD",
        _overlapping(
            rf"3\d{{3}}{_GAP}(?:\d{{6}}{_GAP}\d{{4,5}}|\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{3}})"
        ),
        _checked(_is_card),
        digits=14,
    ),
    Rule(
        "ID",
        re.compile(rf"(?<![0-9])(?<![0-9A-Z]-){_BIRTH} ?- ?[1-8]\d{{6}}(?![0-9])"),
        unless=NOT_PERSONAL,
        digits=13,
    ),
    Rule(
        "ID",
        re.compile(rf"(?<![0-9]){_BIRTH} ?-? ?(?:[1-8]\d{{0,3}}{_HIDDEN}{{3,6}}|{_HIDDEN}{{7}})"),
    ),
    Rule(
        "ID",
        _whole(rf"{_BIRTH}[1-8]\d{{6}}"),
        _checked(_is_korean_id),
        unless=NOT_PERSONAL,
        digits=13,
    ),
    Rule(
        "ID",
        _whole(rf"\d{{6}}(?:{ANY_GAP})?\d{{7}}|(?:{_BIRTH}-\d|\*{{6}}-\d{{7}})"),
        needs=_KOREAN_ID_CUE,
        digits=7,
    ),
    Rule("ID", _whole(r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}"), unless=NOT_PERSONAL, digits=9),
    Rule(
        "ID",
        _whole(rf"(?:\d{{3}}[-. ]?\d\d|{_HIDDEN}{{3}}-{_HIDDEN}{{2}})[-. ]?\d{{4}}"),
        needs=_SSN_CUE,
        unless=NOT_PERSONAL,
    ),
    Rule(
        "ID",
        _whole(rf"[1-8]\d{{5}}(?:19|20){_BIRTH}\d{{3}}[\dXx]"),
        _checked(checksums.chinese_resident),
        digits=17,
    ),
    Rule(
        "ID", _whole(r"\d{3}\.\d{3}\.\d{3}-\d\d"), _checked(checksums.brazilian_taxpayer), digits=11
    ),
    Rule(
        "ID",
        _whole(r"[\dXYZ]\d{7}-?[A-Z]"),
        _checked(checksums.spanish_resident),
        unless=NOT_PERSONAL,
        digits=7,
    ),
    Rule(
        "ID", _whole(r"[A-Z]{2} \d\d \d\d \d\d [A-D]|[12]\d-\d\d-\d{6}-\d\d"), unless=NOT_PERSONAL
    ),
    Rule(
        "CARD",
        _whole(r"\d{13,19}|\d{8}[- ]\d{8}"),
        _checked(_is_card),
        unless=NOT_PERSONAL,
        digits=13,
    ),
    Rule(
        "CARD",
        _whole(
            rf"{_FOUR_GROUPS}|[3-6]\d{{14,15}}|\d{{4}}[- ]?"
            rf"(?:[\d*xX]{{4}}[- ]?){{2}}(?<=[*xX ,-])\d{{4}}"
        ),
        needs=_CARD_CUE,
        unless=NOT_PERSONAL,
        digits=8,
    ),
)

_NAMED_ID = _whole(r"(?=[A-Z]{0,6} ?\d)(?:[A-Z]{2} )?[0-9A-Z](?:[0-9A-Z]|[-. ]\d){6,19}")

BY_CUE = (
    Rule(
        "ACCOUNT",
        _whole(
            r"(?<![0-9] )(?<![$€£₩¥])(?:\d(?:[- ]?\d){7,16}|\d{3,6}"
            r"(?:[./_]\d{2,8}){2,3}(?<=\d{4})|(?<=code )\d\d-\d\d-\d\d"
            r"|[A-Z]{2}\d\d(?: ?[0-9A-Z]{4}){3,7}(?: ?\d{1,3})?)"
            r"(?!:\d| \d| ?(?:원|won|円|元|[$€%]))"
        ),
        _account,
        needs=_ACCOUNT_CUE,
        unless=NOT_PERSONAL,
    ),
)


def find_named_ids(text: str, left: int, right: int) -> Iterator[Found]:
    """Any code that comes straight after the name of a document, such as "passport no."."""
    for match in _NAMED_ID.finditer(text, left, right):
        if _ID_NAME.search(text, max(0, match.start() - 40), match.start()):
            yield Found(*match.span(), "ID", compact(match[0]))


def find_ibans(text: str, left: int, right: int) -> Iterator[Found]:
    for match in _IBAN.finditer(text, left, right):
        # The country's length tells where the code ends and the next word begins.
        length = _IBAN_LENGTHS.get(match[1][:2].upper())
        code = compact(match[1])[:length]
        if len(code) == length and checksums.iban(code):
            places = [place for place, sign in enumerate(match[1]) if sign.isalnum()]
            yield Found(match.start(), match.start() + places[len(code) - 1] + 1, "ACCOUNT", code)
