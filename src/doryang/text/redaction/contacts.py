"""Where a person can be reached: phone numbers, e-mail addresses and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from doryang.text.redaction.rules import (
    ANY_GAP,
    DATE_OR_AMOUNT,
    END,
    NOT_PERSONAL,
    NUMBER,
    SIX_DIGITS,
    START,
    Cue,
    Finder,
    Found,
    ValuePattern,
    by,
    cue,
    digits_of,
    is_quantity,
    misspelt,
    named,
    whole,
    word,
)
from doryang.text.redaction.wordlists import ORDINARY_WORDS

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

# Phone numbers. Most are known by shape, since a mistyped number is still someone's. The numbering
# plans of phonenumbers decide where the shape leaves doubt.

_GAP = r"(?: ?[-.)/_] ?| {1,2})"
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
    return None if DATE_OR_AMOUNT.fullmatch(text) else _national(text)


_INTERNATIONAL = re.compile(
    r"(?<![0-9+])(?:\(\+[1-9]\d{0,2}\)|(?:\+|%2[Bb]) ?\(?[1-9]\d{0,2}\)?)"
    r"(?:[-. ]?\(\d{1,4}\))?(?:(?: ?[-./_~|*] ?|--|  ?)?\d){6,14}(?![0-9])"
)
_SIGNED_AMOUNT = re.compile(
    r"\+(?:(?!\d\d?\.[1-9]\d{9}$)\d{1,3}\.\d+|\d{1,3}(?:[ .]\d{3})?(?:[ .]000)+)"
)


def _find_international(text: str) -> Iterator[Found]:
    for match in _INTERNATIONAL.finditer(text):
        if _SIGNED_AMOUNT.fullmatch(match[0]):
            continue
        # The plan tells where the number ends, as in "+1 415 555 0132 24 hours a day".
        written = re.sub("%2[Bb]", "((+", match[0])
        parts = [written[: group.end()] for group in re.finditer(r"\d+", written)]
        number = next((part for part in parts[::-1] if _in_use(part.lstrip("("))), written)
        if value := _national(number):
            yield Found(match.start(), match.start() + len(number), "PHONE", value)


def _with_trunk_prefix(text: str) -> str | None:
    return _no_date_or_amount(text) if 10 <= len(digits_of(text)) <= 12 else None


def _phone(pattern: str) -> ValuePattern:
    return ValuePattern("PHONE", re.compile(pattern), _national, unless=NOT_PERSONAL)


_PHONE_RULES = (
    ValuePattern(
        "PHONE",
        re.compile(
            rf"(?<![0-9])(?:(?:\(\+82\)|\+?82){_GAP}?(?:\(0\) ?|0)?|\(0(?=1.\))|0){_KOREAN_MOBILE}"
            rf"{_GAP}\d{{3,4}}{_GAP}?\d{{4}}(?![0-9])"
        ),
        _national,
    ),
    # No word before them makes these two shapes harmless.
    ValuePattern("PHONE", re.compile(rf"{START}010[2-9]\d{{7}}{END}"), _national),
    ValuePattern("PHONE", re.compile(rf"\([2-9]\d\d\) ?\d{{3}}[-. ]\d{{4}}{END}"), _national),
    _phone(rf"(?<![0-9])010{ANY_GAP}\d{{4}}{ANY_GAP}\d{{4}}(?![0-9])"),
    _phone(r"(?<![0-9])0[- .]?1[- .]?0(?:[- .]{1,3}\d){8}(?![0-9])"),
    _phone(
        rf"{START}[2-9]\d\d(?:/|_| [-/.] |[|~*]|--|  |\. |- | -| dash )\d{{3}}{ANY_GAP}\d{{4}}{END}"
    ),
    _phone(rf"{START}[78][- ]?\(?[3489]\d\d\)?[- ]?\d{{3}}[- ]\d\d[- ]\d\d{END}"),
    ValuePattern(
        "PHONE",
        re.compile(rf"{START}(?<![$€£₩¥#])1[3-9]\d{{9}}(?<!000){END}(?! ?[원円元])"),
        lambda text: _national(text) if _in_use(text, "CN") else None,
        unless=NOT_PERSONAL,
    ),
    ValuePattern(
        "PHONE",
        re.compile(r"(?<![0-9])01[016-9][- ][\d*xX]{3,4}[- ](?:\d{4}|\*{4})(?![0-9])"),
    ),
    _phone(
        rf"(?<![0-9])(?<![0-9]\.)(?<![A-Z])(?<![A-Z]-)(?:0"
        rf"|82){_KOREAN_MOBILE}\d{{3,4}}[- ]?\d{{4}}{END}",
    ),
    _phone(
        rf"{START}(?:\(0{_KOREAN_AREA}\) ?|0{_KOREAN_AREA}{_GAP}?)"
        rf"[1-9]\d{{2,3}}{_GAP}?\d{{4}}{END}",
    ),
    _phone(
        rf"{START}(?:1[-. ])?(?:\([2-9]\d\d\)[-. ]?\d{{3}}{_GAP}?"
        rf"|[2-9]\d\d[-. ]\d{{3}}[-. ])\d{{4}}(?![0-9])(?!-\w)",
    ),
    _phone(
        rf"{START}(?:00 ?|011[- ](?=\d\d?\d?[- ](?:[- ]?\d){{9}}))[1-9]\d{{0,2}}[- ]"
        rf"(?:[- ]?\d){{8,12}}{END}",
    ),
    _phone(rf"{START}(?:07\d{{9}}|0[789]0\d{{8}}|1[3-9]\d[- ]\d{{4}}[- ]\d{{4}}){END}"),
    _phone(rf"{START}(?:0[1-9](?:[-. ]\d\d){{4}}|\(\d\d\) ?9?\d{{4}}[- ]\d{{4}}){END}"),
    ValuePattern(
        "PHONE",
        re.compile(
            rf"{START}(?<![0-9] )(?:\(0[1-9]\d{{0,3}}\) ?|0[1-9]\d{{0,3}}[-/ ])"
            rf"\d{{3,8}}(?:[- ]\d{{2,4}}){{0,2}}{END}"
        ),
        _with_trunk_prefix,
        unless=NOT_PERSONAL,
    ),
    ValuePattern(
        "PHONE",
        re.compile(rf"{START}(?<![0-9] )(?<![$€£₩¥#])\d(?:[-. ]?\d){{8,11}}{END}(?! \d)"),
        _in_use_somewhere,
        needs=_LIKELY_CUE,
        unless=NOT_PERSONAL,
    ),
    ValuePattern(
        "PHONE",
        re.compile(
            rf"{START}(?<![0-9] )(?:\d{{5}} \d{{5}}|\d{{3}}(?: \d\d){{3}}"
            r"|\d\d \d{4,5}[- ]\d{4})"
            rf"{END}(?! \d)"
        ),
        _written_as_a_mobile,
        unless=NOT_PERSONAL,
    ),
)
_PHONE_LABEL = Cue(
    "PHONE",
    cue(
        word(
            "tel|mob|cell|fax|call(?:ed|ing|s|back)?|dial|sms|handy|ph|phn|fone?|rang"
            "|voicemail|zelle"
            "|porting|carrier|texts|e?sim"
            r"|te?xt|texted|ring|hp|h\.p|contact|viber|wechat|telegram|signal|wa|tél|tlf|cel"
            r"|portable"
            f"|{misspelt('phone', 'mobile', 'whatsapp', 'landline')}"
        )
        + r"|phone|mobile|\b(?:reach|get) (?:me|us|him|her)\b|\b(?:to|please|pls) port\b"
        r"|\b(?:my|the) line\b|(?:\b(?:my|this|his|her|new|old|home|work|our"
        rf"|their)|['’]s) (?:{misspelt('number')}\b|num\b|no\b|#|digits)|direct line"
        r"|\b[tmp]:|msisdn"
        r"|t[eé]l[eé]fon[eo]?|rufnummer|handynummer|m[oó]vil|celular|telemóvel"
        r"|(?:mi|meu|mon) n[uú]m[eé]ro"
        r"|meine nummer|телефон|전화|전번|연락|[휴핸][대드]폰|폰|[제내] ?번호|팩스|문자|카톡"
        r"|통화|회신"
        r"|[☎☏📞📱]|电话|電話|手机|手機|携帯|連絡先"
    ),
    whole(NUMBER),
    _no_date_or_amount,
    distinct=re.compile(r"(?:\D*\d){8}"),
)

# E-mail addresses

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"
_LOCAL = f"[{_LETTER}0-9_.+'-]"
_NOT_LOCAL = f"[^{_LOCAL[1:]}"
_AT = (
    r"%40|&#0?64;|&#x40;|\\u0040| ?[\[({<*] ?(?i:at|a|@|골뱅이) ?[\])}>*] ?| ?(?:골뱅이|앳|엣) ?"
    r"|\s{0,2}@@?\s{0,2}| ?[-_.](?i:at)[-_.] ?| AT | (?i:at[ -]sign|arroba|arobase|ät) "
)
_DOT = (
    r" ?[\[({<*] ?(?i:dot|점|닷|\.) ?[\])}>*] ?| (?i:dot|period|point|punkt|punto|ponto) "
    r"| ?[-_](?i:dot)[-_] ?|DOT| ?[닷점쩜] ?| \. ?|[.,] (?=(?i:com|net|org|co)\b)|\.\.|[。·]|\.\n"
)
_PROVIDERS = (
    "gmail|googlemail|naver|hanmail|daum|nate|kakao|hotmail|outlook|yahoo|icloud|aol|gmx"
    "|proton(?:mail)?"
)
_PROVIDER = (
    f"(?i:(?:{_PROVIDERS})(?:com)?)(?![A-Za-z])"
    "|지메일|쥐메일|네이버|한메일|다음|네이트|카카오|핫메일|야후|아웃룩"
)
# In "look at outlook.com", the word before "at" is no one's name.
_NO_NAME = (
    r"(?!(?i:me|us|it|is|are|him|her|them|up|in|on|out|here|online|look|looking|looked|available"
    r"|found|account|address|e?-?mail|one|login|more|support|team) at )"
)
_DOMAIN_PART = f"[{_LETTER}0-9-]{{1,63}}+"
_COMMON_END = (
    r"(?i:com|net|org|edu|gov|io|kr|co\.[a-z]{2}|uk|de|fr|jp|cn|ca|au|nl|es|nz|za|br|mx|ru|pl|ch|se"
    r"|ie|eu|sg|info|biz)(?![A-Za-z])"
)
_SIGN = r"\s{0,2}[@%&\\\[({<*#골앳엣]| [-_]?(?i:at[-_ ]|arr?ob|ät)"
"""How whatever follows a local part begins."""
# One match passes over all the words without a sign, far faster than a search would.
_NEXT_LOCAL_PART = re.compile(
    f"(?:{_NOT_LOCAL}*+{_LOCAL}++(?!{_SIGN}))*+{_NOT_LOCAL}*+({_LOCAL}*+)"
)
_FILE = re.compile(r"@\dx\.[a-z]+$")


def _email(text: str) -> str | None:
    address = re.sub(_DOT, ".", re.sub(f"{_AT}| (?i:at) ", "@", text)).lower().replace(" ", "")
    return None if _FILE.search(address) else address


def _after_local_part(rest: str, needs: re.Pattern[str] | None = None) -> ValuePattern:
    # Anchored at the start of a run and possessive, so that a long run is read once.
    pattern = re.compile(rf"(?<!{_LOCAL})[.+'-]*+{_NO_NAME}({_LOCAL}++(?:{rest}))")
    return ValuePattern("EMAIL", pattern, _email, needs, unless=cue(r"://[^\s/:@]*:[^\s/]*$"))


_EMAIL_RULES = (
    _after_local_part(
        rf"@(?:{_DOMAIN_PART}\.){{1,8}}[{_LETTER}]{{2,24}}"
        rf"|(?:{_AT})(?:{_DOMAIN_PART}(?:{_DOT}|[.,;])){{1,4}}{_COMMON_END}"
        rf"|@{_DOMAIN_PART} (?i:com)\b"
        rf"| (?i:at) (?:{_DOMAIN_PART}(?:{_DOT})){{1,4}}{_COMMON_END}"
        rf"|(?:{_AT}| ?[#*&] ?(?=\w+\.)| (?i:at) (?=\w{{1,10}} ?[.닷]"
        r"|(?i:gmail|hotmail|\w+ com\b)))"
        rf"(?:{_PROVIDER})"
        rf"(?:(?:{_DOT}|[., ])?(?:{_COMMON_END}|co\.[a-z]{{2}}|me\b|컴|넷|콤))?"
    ),
    _after_local_part(
        rf" at (?!www\.)(?:{_DOMAIN_PART}\.){{1,4}}{_COMMON_END}(?!/)",
        needs=cue(
            r"mail(?: address)?(?: is|:)|(?:me|us|him|her) (?:at|on) \S+ at |메일|\w[._]\w+ at "
        ),
    ),
)
_KOREAN_EMAIL = ValuePattern(
    "EMAIL",
    re.compile(r"(?<![가-힣])[가-힣]{1,20}+@(?:[a-z0-9가-힣-]{1,63}+\.){1,4}(?:[a-z]{2,24}|한국)"),
)


_JOINED = ValuePattern(
    "EMAIL",
    cue(
        rf"(?<!{_LOCAL})[a-z0-9._-]{{1,40}}?(?:[-_.]at[-_.]|(?-i:AT))(?:[a-z0-9-]{{1,30}}?"
        rf"(?:[-_.]dot[-_.]|(?-i:DOT)|\.)){{1,3}}{_COMMON_END}(?![/\w-])"
    ),
    lambda text: _email(re.sub("(?<=[a-z0-9])AT", "@", text)),
)
_SPELT_SIGNS = {"dot": ".", "underscore": "_", "dash": "-", "hyphen": "-", "plus": "+"}
_SPELT_SIGNS |= {"period": ".", "punkt": ".", "punto": ".", "점": ".", "닷": ".", "언더바": "_"}
_SPELT_SIGN = "|".join(_SPELT_SIGNS)
_SPELT_BEFORE = cue(
    rf"(?:[a-z0-9._]{{1,30}} ?(?: (?:{_SPELT_SIGN}|[._]) |[\[({{<](?:{_SPELT_SIGN})[\])}}>] ?"
    r"|(?:점|닷|언더바) ?)){1,3}$|\b(?:[a-z0-9] ){3,30}$"
)
_MAILBOX = Cue(
    "EMAIL",
    cue(r"(?:네이버|다음|구글) ?메일|지메일|한메일|my (?:gmail|hotmail)"),
    re.compile(r"(?<![A-Za-z0-9])[a-z][a-z._]{1,30}+\d{2,8}[a-z]{0,8}(?![A-Za-z0-9@.])"),
    str,
)
_WITHOUT_AT = Cue(
    "EMAIL",
    cue(r"e-?mail|\bmail\b|메일|이멜"),
    re.compile(
        rf"(?<!{_LOCAL}){_LOCAL}{{3,40}}+[ ,/]{{1,2}}(?:{_PROVIDER})(?:{_DOT}|[. ]){_COMMON_END}"
    ),
    lambda text: None if text.split()[0].lower() in ORDINARY_WORDS else _email(text),
)


def _from_its_first_word(text: str, found: Found) -> Found:
    """All of "jo dot kim at example dot com"."""
    before = _SPELT_BEFORE.search(text, max(0, found.start - 100), found.start)
    if not before:
        return found
    words = re.findall("[a-z0-9._]+|[가-힣]+", before[0].lower())
    local = "".join([_SPELT_SIGNS.get(each, each) for each in words])
    return Found(before.start(), found.end, found.kind, local + found.value)


def _find_emails(text: str) -> Iterator[Found]:
    starts = [match.start(1) for match in _NEXT_LOCAL_PART.finditer(text) if match[1]]
    for rule in _EMAIL_RULES:
        for found in rule.find_at(text, starts):
            yield _from_its_first_word(text, found)
    if "@" in text and not text.isascii():
        yield from _KOREAN_EMAIL.find(text)


# IP addresses

_SHARED_ADDRESSES = re.compile(
    r"(?:0|127\.0|224\.0\.0|2[3-5]\d|169\.254)\..*|192\.168\.\d+\.(?:0|1|254|255)"
    r"|10\.[01]\.[01]\.[01]"
    r"|172\.1[67]\.0\.[01]|8\.8\.(?:8\.8|4\.4)|1\.(?:1\.1|0\.0)\.[1-3]|9\.9\.9\.9|1\.2\.3\.4"
    r"|208\.67\.22[02]\.22[02]|168\.126\.63\.[12]|"
    r"(?:2001:4860:4860|2606:4700:4700|ff0\d|fe80)::\w{1,4}"
    r"|2001:db8::"
)
"""Loopback, netmasks, default routers and public DNS servers are the same for everyone."""


def _ipv4(text: str) -> str | None:
    parts = [int(part) for part in re.findall(r"\d+", text)]
    address = ".".join(map(str, parts))
    return address if max(parts) < 256 and not _SHARED_ADDRESSES.fullmatch(address) else None


def _ipv6(text: str) -> str | None:
    # Slices and scopes in code, such as `1::2` and `Face::add`, are valid addresses too.
    if not re.search(r"\d", text) or not re.search(r"\w{4}:.*\w", text):
        return None
    try:
        address = str(ipaddress.IPv6Address(text))
    except ValueError:
        return None
    return None if _SHARED_ADDRESSES.fullmatch(address) else address


_IP_DOT = r" ?[\[({] ?(?:dot|\.) ?[\])}] ?| ?(?:dot|점|쩜|닷|。) ?| \. ?|\. "
_IPV4 = cue(
    rf"(?<![0-9a-z])(?<![0-9]\.)\d{{1,3}}(?:(?:{_IP_DOT}|\.)\d{{1,3}}){{3}}(?![0-9a-z]|\.[0-9])"
)
_VERSION = named(
    "version|ver|v|build|release|firmware|fw|update|section|clause|chapter|ec|driver|patch|sdk|app"
    "|chrome|edge|firefox|windows|(?:upgraded?|updated?) (?:to|from)|버전|펌웨어|빌드|드라이버"
)
_NETWORK = cue(word("ip|dns|ping|host|ssh") + "|address|server|gateway|://|아이피|주소|서버")


def _find_ipv4(text: str) -> Iterator[Found]:
    """Four numbers with dots may as well be a version, a list or an amount."""
    for match in _IPV4.finditer(text):
        start, end = match.span()
        parts, before = re.findall(r"\d+", match[0]), max(0, start - 40)
        # Versions begin with small numbers.
        large = int(parts[0]) > 30 and int(parts[1]) > 9 and parts[2:] != ["0", "0"]
        if not large and _VERSION.search(text, before, start):
            continue
        thousands = all(len(part) == 3 for part in parts[1:]) and (
            len(parts[0]) == 1 or "000" in parts or is_quantity(text, start, end)
        )
        small = len("".join(parts)) < 6 or (". " in match[0] and len(parts[0] + parts[1]) < 5)
        doubtful = (thousands or small) and not _NETWORK.search(text, before, end + 14)
        if not doubtful and (address := _ipv4(match[0])):
            yield Found(start, end, "IP", address)


_IP_LABEL = Cue(
    "IP",
    cue(word("ip|ipv4|ipaddr|ipaddress") + "|아이피"),
    cue(rf"(?<![0-9])\d{{1,3}}(?:(?:{_IP_DOT}|[^\w\0]{{1,3}}|_)\d{{1,3}}){{3}}(?![0-9]|\.[0-9])"),
    _ipv4,
    distinct=re.compile(r"\d{2,3}\D+\d{2,3}"),
    unless=_VERSION,
)
_IPV6 = ValuePattern(
    "IP",
    re.compile(
        r"(?<![0-9A-Za-z])(?<![0-9]:)(?:::)?[0-9A-Fa-f]{1,4}(?:::?[0-9A-Fa-f]{1,4}){1,7}"
        r"(?:(?:\.\d{1,3}){3}|::)?(?![0-9A-Za-z])"
    ),
    _ipv6,
)

_EMAIL_SIGN = (
    r"@|%40|&#(?:0?64|x40)|u0040|골뱅이|앳|엣| dot |[\[({<*_-] ?at ?[\])}>*_-]|\(a\) ?\w+\."
    r"| (?:at[ -]sign|arroba|arobase|ät) |[#*&] ?[a-z]+\.(?:com|net)| at (?:gmail|hotmail"
    r"|[\w-]+(?: ?\. ?(?:com|net|org)|\.[a-z]| com\b| ?[\[({<]dot| p[eou]\w+ com))"
)
_PHONE_SIGN = (
    r"[0-9]{3}(?:[^0-9a-z,:]{0,3}| dash )[0-9]{3}(?:(?:[^0-9a-z,:]{0,3}| dash )[0-9]){3}"
    r"|\b0[0-9](?:[-./ )]{0,3}[0-9]){7}|01[016-9](?:[^0-9]{1,10}[0-9]{4}|[- ][0-9]*[*x]{2})"
    r"|0[- .]1[- .]0|[0-9]{2}[-./_ )]{1,3}[0-9]{3,5}[-./_ ]{1,3}[0-9]{4}"
    r"|[0-9]{3}(?: [0-9]{2}){3}|[0-9]{5} [0-9]{5}"
)
BY_SHAPE = (
    Finder(_find_emails, _EMAIL_SIGN),
    Finder(_JOINED.find, r"[-_.]at[-_.]\w|(?-i:[a-z0-9]AT[a-z])"),
    Finder(_IPV6.find, "::[0-9a-f]|[0-9a-f]::|(?::[0-9a-f]{1,4}){7}", margin=50, numeric=True),
    Finder(_find_ipv4, rf"[0-9](?:(?:{_IP_DOT}|\.)[0-9]{{1,3}}){{3}}", margin=50, numeric=True),
    Finder(
        _find_international,
        r"(?:\+|%2b) ?\(?[1-9](?:[^0-9a-z]{0,3}[0-9]){6}",
        margin=30,
        numeric=True,
    ),
    Finder(by(*_PHONE_RULES), _PHONE_SIGN, margin=50, numeric=True),
)
BY_LABEL = (
    _MAILBOX.finder("[a-z._][0-9]{2}"),
    Finder(_WITHOUT_AT.find, rf"[ ,/](?:{_PROVIDERS})(?:\.| ?dot| com| ?[닷점])"),
    _IP_LABEL.finder("[0-9]"),
    _PHONE_LABEL.finder(SIX_DIGITS),
)
