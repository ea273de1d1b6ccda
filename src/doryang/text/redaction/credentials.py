"""Keys, tokens and passwords."""

import re

from doryang.text.redaction.rules import Rule

_PREFIXED = "|".join(
    (
        r"(?:sk|pk|rk|xai|pplx|key)[-_](?=[\w-]{0,40}[0-9A-Z])(?=[\w-]{0,60}[a-z])[\w-]{16,}",
        r"(?:gh[pousr]|github_pat|hf|npm|gsk|r8|whsec|shp(?:at|ss|ca)|dop_v1|lsv2_pt)_"
        r"(?=\w{0,40}[0-9A-Z])\w{20,}",
        r"(?:glpat|xox[abeprs]|xapp|GOCSPX)-[\w-]{10,}|pypi-AgE[\w-]{20,}",
        r"(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,64}\.[\w-]{16,}",
        r"eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]++){0,3}",
        r"\d{8,10}:AA[\w-]{30,}",
    )
)
_PASSWORD = (
    r"(?:pass(?:word|wd|code|phrase|wort)|(?<![a-z])(?:pwd?|pass(?==))|mot de passe"
    r"|contraseña|пароль"
    r"|비밀 ?번호|비번|패스워드|암호|密码|密碼|パスワード)"
)
_KEY = (
    r"(?:(?:api|access|secret|private|account|licen[cs]e|subscription)[ _-]?key|(?<=[?&_])key"
    r"|secret|token|(?<=[?&])sig(?:nature)?|session_?id|토큰|api ?키|인증키|시크릿)"
)
_IS = r"(?:[\"']?[ \t]{0,3}(?:=>?|:)| (?:is|was|to|ist|est|es):? |[은는이가을를是はが]| )[ \t]{0,3}"
_VALUE = r"[!#-&(-+\--:<-_a-~]"
"""Printable ASCII, apart from quotes and the comma and semicolon that end a value."""
_NO_SECRET = re.compile(
    r"[*x.]+|\$\{?[A-Z_]+\}?|[<{\[(].*[>}\])]|https?:.*|\d+-[a-z]+|[\d-]+(?:st|nd|rd"
    r"|th)|2fa|\d\d?-\d\d?"
    r"|\d{4}-\d\d-\d\d|none|null|true|false|required|optional|incorrect|invalid|expired|reset",
    re.IGNORECASE,
)

SECRET_FIELD = re.compile(
    rf"(?:{_PASSWORD}|authorization|cookie|(?<!is_)secret|^token"
    r"|(?:api|access|secret|private|refresh|auth|id|session)[_-]?(?:key|token)"
    r"|(?<![a-z])(?:pin|cvv|cvc))$",
    re.IGNORECASE,
)


def _given(text: str) -> str | None:
    return None if _NO_SECRET.fullmatch(text) else text


def _unlike_a_word(text: str) -> str | None:
    return _given(text) if re.search(r"[\d@#$%^&*+]|[a-z][A-Z].*[a-z][A-Z]", text) else None


def _random(text: str) -> str | None:
    return None if text.isdigit() and len(text) < 16 else _unlike_a_word(text)


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


PREFIXED = Rule("SECRET", re.compile(rf"(?<![\w-])(?:{_PREFIXED})", re.ASCII), str)
PRIVATE_KEY = Rule(
    "SECRET",
    re.compile(
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\s0-9A-Za-z+/=:,\\]|-(?!-))*+"
        r"(?:-----END [A-Z ]{0,40}-----)?"
    ),
    lambda text: "".join(text.split()),
)
IN_URLS = (
    Rule("SECRET", re.compile(r"://([^\s/:@\0]{0,100}+:[^\s/\0]{1,200})@(?=[\w\[\0])"), str),
    Rule(
        "SECRET",
        re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})", re.A),
        str,
    ),
)
IN_COMMAND = Rule(
    "SECRET",
    re.compile(r" (?:-u ?|--user[ =]|--proxy-user )[\"']?([^\s:\"'\0]{1,100}+:[^\s\"'\0]{1,200})"),
    # Two numbers are a user and a group, as in `docker run -u 1000:1000`.
    lambda text: None if re.fullmatch(r"\d+:\d+|\$.*", text) else text,
)
_PASSWORDS = (
    Rule(
        "SECRET",
        _any_case(
            rf"(?<!{_VALUE})({_VALUE}{{4,64}}+)[\"']?(?: (?:as|is|was|for) (?:my|the"
            rf"|a|our) (?:\w+ )?"
            rf"|(?:[이가을를]|으?로) (?:제 |내 )?){_PASSWORD}"
        ),
        _unlike_a_word,
    ),
    Rule(
        "SECRET",
        _any_case(
            rf"{_PASSWORD} (?:(?:for|on|of|to) (?:[a-z]+ ){{1,3}}(?:is|was)|(?:is"
            rf"|was) (?:now|still|just)"
            rf"|should be|from) ({_VALUE}{{6,}})(?<![.?)])"
        ),
        _unlike_a_word,
    ),
    Rule(
        "SECRET",
        _any_case(rf"{_PASSWORD}(?=[^ ]| [=:iw]){_IS}[\"'`]([^\"'`\n\0]{{1,200}})[\"'`]"),
        _given,
    ),
    Rule("SECRET", _any_case(rf"{_PASSWORD} ?= ?((?:(?!&\w{{1,30}}=){_VALUE})+)"), _given),
    Rule("SECRET", _any_case(rf"{_PASSWORD}: ?([a-z]{{4,64}})(?=[,;\n]|\.?$)"), _given),
    Rule(
        "SECRET",
        _any_case(
            rf"{_PASSWORD}(?!=){_IS}({_VALUE}{{4,}})(?<![.?)])(?!\d|[년자회번]| "
            rf"(?:char|digit|times))"
        ),
        _unlike_a_word,
    ),
)
_KEYS = (
    Rule(
        "SECRET", _any_case(rf"{_KEY}{_IS}[\"'`]?([a-z0-9_+/%~.-]{{8,}}={{0,2}})(?<!\.)"), _random
    ),
    Rule("SECRET", _any_case(r"(?:bearer|: ?basic) ([a-z0-9_+/~.-]{8,}={0,2})(?<!\.)"), _random),
)
_CODES = (
    Rule(
        "SECRET",
        _any_case(
            r"(?:(?<![a-z])(?:pin|cvv2?|cvc|otp)(?: ?(?:code|number|번호))?"
            rf"|(?:security|verification|access|sms|2fa|login|one-time|auth\w{{0,10}}) code"
            rf"|(?:인증|보안) ?(?:번호|코드)){_IS}(\d{{3,8}})(?![0-9a-z]| times)"
        ),
    ),
)
_IN_KEY = "[a-z0-9_+/%~.-]"
NAMED = {
    (
        "pass(?:w|code|phrase|=)|pw|de passe|contraseña|пароль"
        "|비밀|비번|패스워드|암호|密|パスワード"
    ): _PASSWORDS,
    (
        "(?:key|secret|token|session_?id|bearer|basic|토큰|키|시크릿)"
        rf"(?:[^a-z\0][^\0]{{0,9}}{_IN_KEY}|[0-9_+/%~.-]){_IN_KEY}{{7}}"
        rf"|sig(?:nature)?=[^\0]{{0,9}}{_IN_KEY}{{8}}"
    ): _KEYS,
    r"(?:pin|cvv|cvc|otp|code|인증|보안)[^\0]{0,16}[0-9]{3}": _CODES,
}
"""Slow rules, each under a sign that the text in lower case must hold."""
