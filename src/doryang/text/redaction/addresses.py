"""E-mail and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from doryang.text.redaction.rules import Found, Rule, cue, labelled, named

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"
_LOCAL = f"[{_LETTER}0-9_.+'-]"
_NOT_LOCAL = f"[^{_LOCAL[1:]}"
_AT = (
    r"%40|&#0?64;|&#x40;|\\u0040| ?[\[({<] ?(?i:at|골뱅이) ?[\])}>] ?| ?(?:골뱅이|앳|엣) ?| @ "
    r"| [-_](?i:at)[-_] | AT "
)
_DOT = r" ?[\[({<] ?(?i:dot|점|닷) ?[\])}>] ?| (?i:dot) | ?[닷점쩜] ?| \. ?|\. (?=com\b)"
_PROVIDER = (
    "(?i:gmail|googlemail|naver|hanmail|daum|nate|kakao|hotmail|outlook|yahoo|icloud|aol|gmx"
    "|proton(?:mail)?)(?![A-Za-z])|지메일|쥐메일|네이버|한메일|다음|네이트|카카오|핫메일|야후"
    "|아웃룩"
)
# In "look at outlook.com", the word before "at" is no one's name.
_NO_NAME = (
    r"(?!(?i:me|us|it|is|are|him|her|them|up|in|on|out|here|online|look|looking|looked|available"
    r"|found|account|address|e?-?mail|one|login|more|support|team) at )"
)
_LABEL = f"[{_LETTER}0-9-]{{1,63}}+"
_COMMON_END = (
    r"(?i:com|net|org|edu|gov|io|kr|co\.[a-z]{2}|uk|de|fr|jp|cn|ca|au|nl|es|nz|za|br|mx|ru|pl|ch|se"
    r"|ie|eu|sg|info|biz)(?![A-Za-z])"
)
_SIGN = r" ?[@%&\\\[({<골앳엣]| [-_]?[Aa][Tt][-_ ]"
"""How whatever follows a local part begins."""
# One match passes over all the words without a sign, far faster than a search would.
_NEXT_LOCAL_PART = re.compile(
    f"(?:{_NOT_LOCAL}*+{_LOCAL}++(?!{_SIGN}))*+{_NOT_LOCAL}*+({_LOCAL}*+)"
)
_FILE = re.compile(r"@\dx\.[a-z]+$")


def _email(text: str) -> str | None:
    address = re.sub(_DOT, ".", re.sub(f"{_AT}| (?i:at) ", "@", text)).lower().replace(" ", "")
    return None if _FILE.search(address) else address


def _after_local_part(rest: str, needs: re.Pattern[str] | None = None) -> Rule:
    # Anchored at the start of a run and possessive, so that a long run is read once.
    pattern = re.compile(rf"(?<!{_LOCAL})[.+'-]*+{_NO_NAME}({_LOCAL}++(?:{rest}))")
    return Rule("EMAIL", pattern, _email, needs, unless=cue(r"://[^\s/:@]*:[^\s/]*$"))


_EMAIL_RULES = (
    _after_local_part(
        rf"@(?:{_LABEL}\.){{1,8}}[{_LETTER}]{{2,24}}"
        rf"|(?:{_AT}|@ ?| @)(?:{_LABEL}(?:[.,]|{_DOT})){{1,4}}{_COMMON_END}"
        rf"| (?i:at) (?:{_LABEL}(?:{_DOT})){{1,4}}{_COMMON_END}"
        rf"|(?:{_AT}|@ ?| @| (?i:at) (?=\w{{1,10}} ?[.닷]|(?i:gmail|hotmail|\w+ com\b)))"
        rf"(?:{_PROVIDER})"
        rf"(?:(?:[. ]|{_DOT})(?:{_COMMON_END}|co\.[a-z]{{2}}|me\b|컴|넷|콤))?"
    ),
    _after_local_part(
        rf" at (?!www\.)(?:{_LABEL}\.){{1,4}}{_COMMON_END}(?!/)",
        needs=cue(
            r"mail(?: address)?(?: is|:)|(?:me|us|him|her) (?:at|on) \S+ at |메일|\w[._]\w+ at "
        ),
    ),
)
_KOREAN_EMAIL = Rule(
    "EMAIL",
    re.compile(r"(?<![가-힣])[가-힣]{1,20}+@(?:[a-z0-9가-힣-]{1,63}+\.){1,4}(?:[a-z]{2,24}|한국)"),
)


_SPELT_BEFORE = cue(
    r"(?:[a-z0-9]{1,30} ?(?: dot | underscore | dash | hyphen |[\[(]dot[\])] ?)){1,3}$"
)
_SPELT_SIGNS = {"dot": ".", "underscore": "_", "dash": "-", "hyphen": "-"}
AT_A_PROVIDER = Rule(
    "EMAIL",
    re.compile(r"(?<![A-Za-z0-9])[a-z][a-z._]{1,30}+\d{2,8}[a-z]{0,8}(?![A-Za-z0-9@.])"),
    str,
    label=labelled(r"(?:네이버|다음|구글) ?메일|지메일|한메일|my (?:gmail|hotmail)"),
)


def _from_its_first_word(text: str, found: Found) -> Found:
    """All of "jo dot kim at example dot com"."""
    before = _SPELT_BEFORE.search(text, max(0, found.start - 100), found.start)
    if not before:
        return found
    words = re.findall("[a-z0-9]+", before[0].lower())
    local = "".join([_SPELT_SIGNS.get(word, word) for word in words])
    return Found(before.start(), found.end, found.kind, local + found.value)


def find_emails(text: str) -> Iterator[Found]:
    starts = [match.start(1) for match in _NEXT_LOCAL_PART.finditer(text) if match[1]]
    for rule in _EMAIL_RULES:
        for found in rule.find_at(text, starts):
            yield _from_its_first_word(text, found)
    if "@" in text and not text.isascii():
        yield from _KOREAN_EMAIL.find(text)


def _ipv4(text: str) -> str | None:
    parts = [int(part) for part in text.split(".")]
    return ".".join(map(str, parts)) if max(parts) < 256 else None


def _ipv6(text: str) -> str | None:
    # Slices and scopes in code, such as `1::2` and `Face::add`, are valid addresses too.
    if not re.search(r"\d", text) or not re.search(r"\w{4}:.*\w", text):
        return None
    try:
        return str(ipaddress.IPv6Address(text))
    except ValueError:
        return None


_QUAD = r"(?<![0-9A-Za-z])(?<![0-9]\.){}(?![0-9A-Za-z]|\.[0-9])"
_NO_ADDRESS = named(
    "version|ver|v|build|release|firmware|update|section|clause|chapter|ec|driver|patch|sdk|app"
    "|chrome|edge|firefox|windows|upgraded? to|upgraded from|버전|펌웨어|빌드|드라이버"
)
IPV4_RULES = (
    Rule(
        "IP",
        re.compile(_QUAD.format(r"(?!\d\.\d\d?\.\d\.\d\b|\d+\.000\.000)\d{1,3}(?:\.\d{1,3}){3}")),
        _ipv4,
        unless=_NO_ADDRESS,
    ),
    Rule(
        "IP",
        re.compile(_QUAD.format(r"\d\.\d\d?\.\d\.\d")),
        _ipv4,
        needs=cue(
            r"(?<![a-z])(?:ip|dns|ping|host|ssh)(?![a-z])|address|server|gateway|://"
            r"|아이피|주소|서버"
        ),
        unless=_NO_ADDRESS,
    ),
)
IPV6 = Rule(
    "IP",
    re.compile(
        r"(?<![0-9A-Za-z])(?<![0-9]:)(?:::)?[0-9A-Fa-f]{1,4}(?:::?[0-9A-Fa-f]{1,4}){1,7}"
        r"(?:(?:\.\d{1,3}){3}|::)?(?![0-9A-Za-z])"
    ),
    _ipv6,
)
