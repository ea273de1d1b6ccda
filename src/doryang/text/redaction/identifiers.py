"""National ids and bank accounts."""

import re
from collections.abc import Iterator
from functools import partial

from doryang.text.redaction.rules import (
    ANY_GAP,
    NOT_PERSONAL,
    Found,
    Rule,
    compact,
    cue,
    digits_of,
    labelled,
    passes,
    whole,
)

_SSN_CUE = cue(r"(?<![a-z])(?:ssn?|s\.s\.n?|itin)(?![a-z])|social|soc\.? sec")
_KOREAN_ID_CUE = cue(r"주민|외국인|등록 ?번호|민번|신분증|rrn|resident|registration")
_ID_NAME = labelled(
    r"passport|driv(?:er['’]?s?|ing)[ _]?licen[cs]e|national[ _]?(?:id|insurance|identity)"
    r"|(?:id|identity|green|health|residence|insurance)[ _]?card|licen[cs]e|residence permit"
    r"|(?:tax(?:payer)?|state|government|personal|citizen|emirates|voter|insurance)[ _]?(?:id"
    r"|number)"
    r"|tax file|social (?:security|insurance)|my (?:id|ni|sin|tin|pan|dl)|medicare|medicaid|mrn"
    r"|medical record|(?-i:DL|PAN|NI|SIN|TIN|EIN|NIE|NIF|NIN|NIK|RUT|RFC|PPS|IRD|ARC|CPR|AHV|UTR)"
    r"|(?:ni|sin|pan|pps|dl|ic|identity|identification)(?= n[ou])|tfn|nric|ssn|nhs|nino|aadhaa?r"
    r"|cpf|dni|bsn|pesel|curp|cnic"
    r"|hkid"
    r"|ppsn|ohip|mykad|steuer-?id|personalausweis|personnummer|codice fiscale|sécurité sociale"
    r"|사업자 ?(?:등록)?|건강 ?보험증?|통관 ?(?:고유)? ?(?:부호)?|여권|면허증?|외국인 ?등록증?"
    r"|신분증"
    r"|マイナンバー|身份证号?码?|护照号?码?"
)
_ACCOUNT_CUE = cue(
    r"(?<![a-z])(?:acc(?:oun)?t|a/c|acc|routing|iban|savings|checking|chequing|bank|bsb|aba"
    r"|wire|compte|cuenta|clabe|transit)(?![a-z])|acc(?:oun)?tn[ou]|sort.code|konto|계좌|통장|입금"
    r"|송금|이체"
    r"|은행|뱅크|농협|신한|국민|우체국|새마을|口座|账号|账户|帳號"
    r"|수협|신협|예금|적금|(?:우리|하나|기업|토스|카뱅|케뱅|제일|씨티|산업|부산|대구"
    r"|경남|광주|전북|제주"
    r"|(?<![a-z])(?:kb|nh|ibk|sc)) ?(?:\d{3,6}[- ]\d|\d{11})|\d (?:우리|하나|기업|토스|카뱅)"
)
_BIRTH = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_HIDDEN = "[*xX●○•#]"
_NO_ACCOUNT = re.compile(
    r"(?:19|20)\d\d[- ]?[01]\d[- ]?[0-3]\d(?: \d+)?|\d\d?-\d\d?-\d{4}(?: \d+)?"
    r"|\d{4}-\d{4}|[\d ]+0000"
)
_IBAN = re.compile(
    r"(?<![0-9A-Za-z])(?=([A-Za-z]{2} ?\d\d(?:[- .]?[0-9A-Za-z]){11,30})(?![0-9A-Za-z]))"
)
_WORD_END = re.compile(r"[0-9A-Za-z](?![0-9A-Za-z])")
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


def _account(text: str) -> str | None:
    return None if _NO_ACCOUNT.fullmatch(text) else compact(text)


_BACK_HALF = r"뒷 ?(?:자리|번호)|뒤(?:에| ?7? ?자리)?"

_KOREAN_ID = whole(rf"{_BIRTH}(?:{ANY_GAP}| ?(?:에|다시) ?)?[1-8]\d{{6}}")

CERTAIN = (
    Rule(
        "ID",
        re.compile(
            rf"(?<![0-9]){_BIRTH}[^\d\0]{{0,6}}(?:{_BACK_HALF})[^\d\0]{{0,4}}[1-8]\d{{6}}(?![0-9])"
        ),
        digits_of,
        digits=13,
    ),
    Rule(
        "ID", whole(r"[1-8]\d{6}"), needs=cue(rf"(?:주민|민번).{{0,12}}(?:{_BACK_HALF})"), digits=7
    ),
    Rule("ID", _KOREAN_ID, _korean_id, unless=NOT_PERSONAL, digits=13),
    Rule("ID", _KOREAN_ID, partial(_korean_id, beside_an_order=True), digits=13),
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
        whole(rf"\d{{6}}(?:{ANY_GAP})?\d{{7}}|(?:{_BIRTH}-\d|\*{{6}}-\d{{7}})"),
        needs=_KOREAN_ID_CUE,
        digits=7,
    ),
    Rule("ID", whole(r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}"), digits=9),
    Rule(
        "ID",
        whole(rf"(?:\d{{3}}(?:{ANY_GAP})?\d\d|{_HIDDEN}{{3}}-{_HIDDEN}{{2}})(?:{ANY_GAP})?\d{{4}}"),
        needs=_SSN_CUE,
        unless=NOT_PERSONAL,
    ),
    Rule("ID", whole("|".join(_CHECKED_SHAPES.values())), _checked_id, digits=7),
    Rule(
        "ID",
        whole(
            r"[A-Z]{2} \d\d \d\d \d\d [A-D]|[12]\d-\d\d-\d{6}-\d\d|[STFG]\d{7}[A-Z]"
            r"|[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]|(?!000|666)[0-8]\d\d \d\d \d{4}(?! \d)"
        ),
        unless=NOT_PERSONAL,
    ),
)

_NAMED_ID = whole(
    r"(?:(?:서울|부산|대구|인천|광주|대전|울산|경기|강원|[충전경][북남]|제주)[- ]?)?"
    r"(?=[A-Za-z]{0,6}\d|(?!ID|NO|NI|DL)[A-Z]{1,2}[- ]\d|[a-z]{2} \d\d \d\d )(?:(?:[A-Z]{1,2}"
    r"|[a-z]{2}(?= \d\d \d\d \d\d [a-d]))[- ])?"
    r"[0-9A-Za-z](?:[0-9A-Za-z]|[-./ ]\d|-[A-Z]){5,21}(?: [A-Db-d](?![\w'’])|\([\dA]\))?"
)
_DATE = re.compile(r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{2,4}|\d{4}-\d{4}|\d+000")
NAMED_ID = Rule(
    "ID",
    _NAMED_ID,
    lambda text: None if _DATE.fullmatch(text) or len(digits_of(text)) < 4 else compact(text),
    label=_ID_NAME,
    unless=NOT_PERSONAL,
)
LAST_FOUR = Rule(
    "ID",
    whole(r"\d{4}"),
    label=labelled(
        r"last (?:4|four)(?: digits)?(?: of)?(?: my| the| his| her)? (?:ssn|social(?: security)?)"
        r"|(?:ssn|social(?: security)?)(?: number)?[ _(]{0,2}"
        r"(?:end(?:s|ing)(?: in| with)?|last[ _]?(?:4|four)(?: digits)?\)?)"
    ),
)

BY_CUE = (
    Rule(
        "ACCOUNT",
        whole(
            r"(?<![0-9] )(?<![$€£₩¥])(?:\d(?:[- ]?\d){7,19}|\d{3,6}"
            r"(?:[./_]\d{2,8}){2,3}(?<=\d{4})|(?<=code )\d\d-\d\d-\d\d"
            r"|[A-Z]{2}\d\d(?: ?[0-9A-Z]{4}){3,7}(?: ?\d{1,3})?)"
            r"(?!:\d| \d| ?(?:원|won|円|元|[$€%]))"
        ),
        _account,
        needs=_ACCOUNT_CUE,
        unless=NOT_PERSONAL,
    ),
    Rule(
        "ACCOUNT",
        whole(r"\d\d[- .]?\d\d[- .]?\d\d|\d{3}[- ]\d{3}|\d{5}-\d{3}|[A-Z]{4}0[\dA-Z]{6}"),
        label=labelled(r"sort(?:[ _-]?code)?|bsb|transit|ifsc|branch code|s/c"),
    ),
)


def find_ibans(text: str, left: int, right: int) -> Iterator[Found]:
    for match in _IBAN.finditer(text, left, right):
        # Only the check tells where the code ends and the next word begins.
        for end in _WORD_END.finditer(match[1], 14):
            if passes("iban", code := compact(match[1][: end.end()]), check_country=False):
                yield Found(match.start(), match.start() + end.end(), "ACCOUNT", code)
                break
