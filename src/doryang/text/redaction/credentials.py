"""Keys, tokens and passwords."""

import re

from doryang.text.redaction.rules import ASIDE, ASSIGNED, NOT_PERSONAL, Rule, cue, labelled
from doryang.text.redaction.wordlists import ORDINARY_WORDS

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
    r"(?:pass(?:word|wd|code|phrase|wort)|(?<![a-z])(?:pwd?|p/w|pswd?|passwrd|pasword|pass(?==))"
    r"|mot de passe|senha"
    r"|contraseña|пароль"
    r"|비밀 ?번호|비번|패스워드|암호|密码|密碼|パスワード)"
)
_KEY = (
    r"(?:(?:api|access|secret|private|account|licen[cs]e|subscription)[ _-]?key|(?<=[?&_])key"
    r"|auth[_-]?key|secret|token|(?<=[?&])sig(?:nature)?|sess(?:ion)?_?id|session(?==)|토큰|api ?키"
    r"|인증키|시크릿)"
)
_IS = (
    r"(?:[\"']?[ \t]{0,3}(?:=>?|:|->)| - |['’]s |:?\r?\n| (?:is|was|to|ist|est|es):? "
    r"|[은는이가을를是はが]| )[ \t]{0,3}"
)
_VALUE = r"[!#-&(-+\--:<-_a-~]"
"""Printable ASCII, apart from quotes and the comma and semicolon that end a value."""
_NO_SECRET = re.compile(
    r"[*x.]+|\$\{?[A-Z_]+\}?|[<{\[(].*[>}\])]|https?:.*|\d+-[a-z]+|[\d-]+(?:st|nd|rd"
    r"|th)|2fa|\d\d?-\d\d?"
    r"|\d{4}-\d\d-\d\d|none|null|true|false|required|optional|incorrect|invalid|expired|reset",
    re.IGNORECASE,
)

_REMARK = re.compile(
    r".*(?:ed|ing|ble|ally|[^afilr]ly|ive|ory|ary|ent|ant|n't)|long|hard|safe|forgotten|stolen"
    r"|complex|compromised"
    r"|lowercase|uppercase|numeric|alphanumeric|case.*|changes?|works?|fails?|please|click|enter"
    r"|kept|sent|held|given|chosen|saved|right|expires?|resets?|policy|rules?|link|page|yours"
)

SECRET_FIELD = re.compile(
    rf"(?:{_PASSWORD}|authorization|cookie|(?<!is_)secret|^token"
    r"|(?:api|access|secret|private|refresh|auth|id|session)[_-]?(?:key|token)"
    r"|(?<![a-z])(?:pin|otp|cvv2?|cvc2?|security[_ ]?(?:code|answer))|(?:^|db_|user_|smtp_)pass)$",
    re.IGNORECASE,
)


def _given(text: str) -> str | None:
    return None if _NO_SECRET.fullmatch(text) else text


def _unlike_a_word(text: str) -> str | None:
    return _given(text) if re.search(r"[\d@#$%^&*+]|[a-z][A-Z].*[a-z][A-Z]", text) else None


def _no_remark(text: str) -> str | None:
    """A password may be a plain word, but not one that says how a password is."""
    word = text.lower().rstrip("!")
    return None if word in ORDINARY_WORDS or _REMARK.fullmatch(word) else _given(text)


def _random(text: str) -> str | None:
    return None if text.isdigit() and len(text) < 16 else _unlike_a_word(text)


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
_ARGUMENT = r"[\"']?([^\s\"'\0$-][^\s\"'\0]{0,200})"
_IN_OPTIONS = (
    Rule(
        "SECRET",
        re.compile(rf"(?:mysql|mariadb)\w{{0,5}} [^\n]{{0,100}}?(?<= )-p{_ARGUMENT}"),
        _given,
    ),
    Rule(
        "SECRET",
        cue(
            r"(?:sshpass -p|(?:redis-cli [^\n]{0,80}?)-a|(?:docker login"
            r"|mongo\w{0,7}) [^\n]{0,80}?-p"
            rf"|--pass(?:word)?|identified by(?= [\"'])) {_ARGUMENT}"
        ),
        _no_remark,
    ),
)
_USER = r"(?<![a-z])(?:user ?(?:name|id)?|login|log-in|id|u|un|usr|e?-?mail|account|아이디|계정)"
_PASS = r"(?<![a-z])(?:pass(?:word)?|pwd?|p(?= ?[:=])|비번|비밀번호)"
_PAIRS = (
    # Capitals, small letters and digits in one word, in a text about signing in.
    Rule(
        "SECRET",
        re.compile(
            r"(?<![^\s\"'(])(?=[!-~]{0,30}[A-Z])(?=[!-~]{0,30}[a-z]{2})(?=[!-~]{0,30}\d)"
            r"(?!i[PO]|Windows|Android|Galaxy|Office|Pixel|Mac|OAuth|0x)"
            r"[\w!@#$%^&*]{8,32}+(?![-./:=(]\w)",
            re.ASCII,
        ),
        str,
        needs=cue(r"password|(?:new|old) one|\bpwd?\b|\b(?:log|sign) ?in\b|비번|비밀번호"),
        reach=32,
        unless=cue(rf"{NOT_PERSONAL.pattern}|(?:{_USER}|code|for|on|in){_IS}$"),
    ),
    # After a user's name, "pass" and "p" can only mean a password.
    Rule(
        "SECRET",
        cue(
            rf"{_USER}{_IS}[\"']?[^\s,;/|]{{1,60}}+[\s,;/|&\"']{{1,6}}(?:and )?(?:the |my )?"
            rf"(?!pass [a-z]+(?!{_VALUE})(?: [a-z]|(?<![a-z]{{6}}))){_PASS}"
            rf"{_IS}[\"']?({_VALUE}{{3,}})(?<![.?)])"
        ),
        _no_remark,
    ),
    Rule(
        "SECRET",
        cue(
            rf"(?:{_USER} ?(?:/|and|,|랑) ?{_PASS}|cred(?:ential)?s|log(?:ged|ging)? ?in(?: details"
            r"| info| with| as|(?=:| is))"
            rf"|계정(?: 정보)?)(?:{_IS}| are )[^\s/:,]{{1,60}}+(?: ?[/:] ?| and |, )(?!/)"
            rf"({_VALUE}{{4,}})(?<![.?)])"
        ),
        lambda text: None if re.fullmatch(r"[\d:./-]+|.*@.*\.\w+", text) else _unlike_a_word(text),
    ),
    Rule(
        "SECRET",
        cue(rf"(?<![a-z])pass(?:{ASSIGNED}| is | )({_VALUE}{{6,}})(?<![.?)])"),
        lambda text: _unlike_a_word(text) if re.search("[A-Za-z]{3}", text) else None,
        unless=cue(r"(?:boarding|day|season|bus|rail|to|will|can|you|we|i) pass\W*$"),
    ),
)
_PASSWORDS = (
    Rule(
        "SECRET",
        cue(
            rf"(?<!{_VALUE})({_VALUE}{{4,64}}+)[\"']?(?: (?:as|is|was|for) (?:my|the"
            rf"|a|our) (?:\w+ )?"
            rf"|(?:[이가을를]|으?로) (?:제 |내 )?){_PASSWORD}"
        ),
        _unlike_a_word,
    ),
    Rule(
        "SECRET",
        cue(
            rf"{_PASSWORD}(?:(?: is| was)?(?:{ASIDE})?[ ,?]{{1,2}}"
            r"(?:is|was|be|to|as|from|it['’]?s|tried|typed|used?|entered)(?: now| still| just)?:?"
            r"|[은는이가을를]?(?: [가-힣]{1,6}){1,3}) [\"']?"
            rf"((?={_VALUE}{{0,40}}[a-z]){_VALUE}{{6,}})(?<![.?)])"
        ),
        _unlike_a_word,
    ),
    Rule(
        "SECRET",
        cue(rf"{_PASSWORD}(?=[^ ]| [=:iw]){_IS}[\"'`]([^\"'`\n\0]{{1,200}})[\"'`]"),
        _given,
    ),
    Rule("SECRET", cue(rf"{_PASSWORD} ?= ?((?:(?!&\w{{1,30}}=){_VALUE})+)"), _given),
    Rule("SECRET", cue(r"<(?:\w{1,20}:)?(?:password|pwd|pass)>([^<\0]{1,200})</"), _given),
    Rule(
        "SECRET", cue(rf"{_PASSWORD} ?: ?([a-z]{{4,64}})(?![\w'’-])(?! [a-z]+ [a-z]+:)"), _no_remark
    ),
    Rule(
        "SECRET",
        cue(
            rf"\b(?:my|our|his|her|the) (?:[a-z-]{{1,12}} ){{0,2}}{_PASSWORD}(?: is| was|['’]s)"
            r" (?:just |still |now )?([a-z]{4,64})(?![\w'’-])"
        ),
        _no_remark,
    ),
    Rule(
        "SECRET",
        cue(r"(?:비밀 ?번호|비번|패스워드|암호)[은는이가]? ?([a-z]{4,64})(?![ -~])"),
        _no_remark,
    ),
    Rule("SECRET", cue(r"passphrase(?: is|:) ((?:[a-z]{3,12}[ -]){3,7}[a-z]{3,12})"), _given),
    Rule(
        "SECRET",
        cue(
            rf"{_PASSWORD}(?!=){_IS}({_VALUE}{{4,}})(?<![.?)])(?!\d|[년자회번]| "
            rf"(?:char|digit|times))"
        ),
        _unlike_a_word,
    ),
)
_KEYS = (
    Rule("SECRET", cue(rf"{_KEY}{_IS}[\"'`]?([a-z0-9_+/%~.-]{{8,}}={{0,2}})(?<!\.)"), _random),
    Rule("SECRET", cue(r"(?:bearer|: ?basic) ([a-z0-9_+/~.-]{8,}={0,2})(?<!\.)"), _random),
)
_CODE = r"(?:[A-Z]-)?\d(?:[- ]?\d){2,7}[#*]?"
_CODE_NAME = (
    r"pin|cv[vcn2]2?|ccv|csc|(?-i:CID)|otp|2fa|mfa|totp|tan(?= ?:)|passcode"
    r"|(?:security|sec|verification|access|sms|text|login|one.time|auth\w{0,10}|backup|recovery"
    r"|reset"
    r"|door|gate|alarm|unlock|(?:[3468]|three|four|six).digit)[ _-]?(?:code|number)"
    r"|code (?:that )?(?:you|they|i|we) (?:just )?(?:sent|texted|e?mailed|got|received|gave)(?: me"
    r"| us)?"
    r"|code (?:from|in) (?:the|my|your) (?:text|sms|e?mail|app|authenticator)"
    r"|(?:digits|numbers?|code) on the back|(?:texted|sent|got|received)(?: me)? (?:a|the"
    r"|this) code"
    r"|(?:인증|보안|핀) ?(?:번호|코드)|(?:뒷면|카드 뒤)(?:에|의)?(?: 있는)? ?(?:세|3)? ?(?:자리"
    r"|숫자|번호)"
    r"|(?:공동)?현관 ?(?:번호|비번)?"
)
_NO_CODE = r"(?![0-9A-Za-z]|[-./,:]\d| times| ?[원년자회초분동호])"
_CODES = (
    Rule(
        "SECRET", re.compile(rf"(?<![0-9A-Za-z$€£]){_CODE}{_NO_CODE}"), label=labelled(_CODE_NAME)
    ),
    Rule(
        "SECRET",
        cue(
            rf"(?<![0-9a-z])({_CODE})(?: (?:is|as|was) (?:my|your|the) (?:\w+ )?(?:{_CODE_NAME})"
            r"| on the back)"
        ),
    ),
    Rule(
        "SECRET",
        cue(rf"\b(?:the|my|your) code (?:is|was|says):? (\d{{4,8}}|\d{{3}}[- ]\d{{3}}){_NO_CODE}"),
        unless=cue("error|status|exit|fail|promo|coupon|discount|zip|post"),
    ),
    Rule("SECRET", cue(r"(?:비밀 ?번호|비번) ?앞 ?(?:두|2) ?자리[는은:]? ?(\d\d)(?!\d)")),
)
_ANSWERS = (
    Rule(
        "SECRET",
        cue(r"(?:security|secret) (?:answer|word)(?: is|:) [\"']?([a-z]{2,30})"),
        _no_remark,
    ),
)
_IN_KEY = "[a-z0-9_+/%~.-]"
NAMED = {
    (
        "pass(?:w|code|phrase|[=>])|pw|p/w|pswd?|pasword|de passe|contraseña|senha|пароль"
        "|비밀|비번|패스워드|암호|密|パスワード"
    ): _PASSWORDS,
    (
        "(?:key|secret|token|sess(?:ion)?_?id|session|bearer|basic|토큰|키|시크릿)"
        rf"(?:[^a-z\0][^\0]{{0,9}}{_IN_KEY}|[0-9_+/%~.-]){_IN_KEY}{{7}}"
        rf"|sig(?:nature)?=[^\0]{{0,9}}{_IN_KEY}{{8}}"
    ): _KEYS,
    (
        r"\b(?:pin|cv[vcn2]2?|ccv|csc|cid|t?otp|[2m]fa|tan)(?:\b|_|n[ou]|code)"
        r"|[a-z _-]code\b|passcode|on the back"
        r"|(?:security|verification|access|digit) number|인증|보안|핀 ?[번코]|뒷면|카드 뒤|현관"
        r"|앞 ?[두2] ?자리"
    ): _CODES,
    (
        r"(?:\b|_)pass\b|\bpwd?\b|\bp ?[:=] ?[a-z]|\bp[:=]|password|cred(?:ential)?s"
        r"|\b(?:log(?:ged|ging)?|sign) ?in\b|비번|비밀번호|계정"
    ): _PAIRS,
    r"mysql|mariadb|sshpass|redis-cli|docker login|mongo|--pass|identified by [\"']": _IN_OPTIONS,
    "(?:security|secret) (?:answer|word)": _ANSWERS,
}
"""Slow rules, each under a sign that the text must hold."""
