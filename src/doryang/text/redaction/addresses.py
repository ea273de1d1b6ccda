"""E-mail and IP addresses."""

import ipaddress
import re

from doryang.text.redaction.rules import Rule, cue, named

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ"
_LOCAL = f"[{_LETTER}0-9_.+'-]"
_AT = r"%40| ?[\[({](?i:at)[\])}] ?| ?골뱅이 ?| @ "
_DOT = r" ?[\[({](?i:dot)[\])}] ?| (?i:dot) "
_LABEL = f"[{_LETTER}0-9-]{{1,63}}+"
_COMMON_END = "(?i:com|net|org|edu|gov|io|kr|uk|de|fr|jp|cn)(?![A-Za-z])"
_FILE = re.compile(r"@\dx\.[a-z]+$")


def _email(text: str) -> str | None:
    address = re.sub(_DOT, ".", re.sub(f"{_AT}| (?i:at) ", "@", text)).lower().replace(" ", "")
    return None if _FILE.search(address) else address


def _after_local_part(rest: str) -> Rule:
    # Anchored at the start of a run and possessive, so that a long run is read once.
    pattern = re.compile(rf"(?<!{_LOCAL})[.+'-]*+({_LOCAL}++(?:{rest}))")
    return Rule("EMAIL", pattern, _email, unless=cue(r"://[^\s/:@]*:[^\s/]*$"))


EMAIL_RULES = (
    _after_local_part(
        rf"@(?:{_LABEL}\.){{1,8}}[{_LETTER}]{{2,24}}"
        rf"|(?:{_AT}|@ ?| @)(?:{_LABEL}(?:[.,]|{_DOT})){{1,4}}{_COMMON_END}"
        rf"| (?i:at) (?:{_LABEL}(?:{_DOT})){{1,4}}{_COMMON_END}"
        r"|(?:@| at (?=\w{1,8}\.))(?i:gmail|naver|hanmail|daum|hotmail|yahoo|icloud)"
        r"(?:\.com|\.net)?"
    ),
    Rule(
        "EMAIL",
        re.compile(
            r"(?<![가-힣])[가-힣]{1,20}+@(?:[a-z0-9가-힣-]{1,63}+\.){1,4}(?:[a-z]{2,24}|한국)"
        ),
    ),
)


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
    "version|ver|v|build|release|firmware|update|section|clause|chapter|ec|버전|펌웨어|빌드"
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
        needs=cue(r"(?<![a-z])(?:ip|dns|ping|host)(?![a-z])|address|://|아이피|주소"),
        unless=_NO_ADDRESS,
    ),
)
IPV6 = Rule(
    "IP",
    re.compile(
        r"(?<![0-9A-Za-z])(?<![0-9]:)[0-9A-Fa-f]{1,4}(?:::?[0-9A-Fa-f]{1,4}){1,7}"
        r"(?:(?:\.\d{1,3}){3}|::)?(?![0-9A-Za-z])"
    ),
    _ipv6,
)
