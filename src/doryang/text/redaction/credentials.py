"""Keys, tokens and passwords."""

import re

from doryang.text.redaction.rules import (
    ASSIGNED,
    NOT_PERSONAL,
    Cue,
    Finder,
    ValuePattern,
    as_sign,
    by,
    compact,
    cue,
    misspelt,
    word,
)
from doryang.text.redaction.wordlists import FUNCTION_WORDS, ORDINARY_WORDS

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
    rf"(?:{misspelt('password')}|pass(?:wd|code|phrase|wort| word)|p[a@][s$]{{2}}w0rd|"
    + word("pwd?|p/w|pswd?|pswrd|pword|psw|mdp|clave")
    + "|kennwort|mot de passe|senha|contrase[ñn]a|пароль|비[밀빌] ?번[호오]|비번|패[스쓰]워드"
    "|패스웓|암호"
    "|密码|密碼|パスワード)"
)
_KEY = (
    r"(?:api|access|secret|private|account|licen[cs]e|subscription|auth)[ _-]?key|secret|token"
    r"|[?&]sig(?:nature)?|sess(?:ion)?_?id|session=|bearer|: ?basic|토큰|api ?키|인증키|시크릿|키값"
    r"|액세스 ?키|schlüssel|clé|chave|密钥|トークン|キー|" + word("key|sid|auth|cookie|jwt")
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
    r"|\d{4}-\d\d-\d\d|none|null|true|false|required|optional|incorrect|invalid|expired|reset"
    r"|1password\W*",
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
    """A key has no pattern, unlike `max_tokens_2` or `SHA-256`."""
    changes = len(re.findall(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])", text))
    return _given(text) if changes > 2 or re.search(r"\d{16}|[A-Za-z]{4}\d{3}", text) else None


_PREFIXED_KEY = ValuePattern("SECRET", re.compile(rf"(?<![\w-])(?:{_PREFIXED})", re.ASCII), str)
_PRIVATE_KEY = ValuePattern(
    "SECRET",
    re.compile(
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\s0-9A-Za-z+/=:,\\]|-(?!-))*+"
        r"(?:-----END [A-Z ]{0,40}-----)?"
    ),
    lambda text: "".join(text.split()),
)
_IN_URLS = (
    ValuePattern(
        "SECRET", re.compile(r"://([^\s/:@\0]{0,100}+:[^\s/\0]{1,200})@(?=[\w\[\0])"), str
    ),
    ValuePattern(
        "SECRET",
        re.compile(r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})", re.A),
        str,
    ),
)
_IN_COMMAND = ValuePattern(
    "SECRET",
    re.compile(r" (?:-u ?|--user[ =]|--proxy-user )[\"']?([^\s:\"'\0]{1,100}+:[^\s\"'\0]{1,200})"),
    # Two numbers are a user and a group, as in `docker run -u 1000:1000`.
    lambda text: None if re.fullmatch(r"\d+:\d+|\$.*", text) else text,
)
_ARGUMENT = r"[\"']?([^\s\"'\0$-][^\s\"'\0]{0,200})"
_IN_OPTIONS = (
    ValuePattern(
        "SECRET",
        re.compile(rf"(?:mysql|mariadb)\w{{0,5}} [^\n]{{0,100}}?(?<= )-p{_ARGUMENT}"),
        _given,
    ),
    ValuePattern(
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
    # After a user's name, "pass" and "p" can only mean a password.
    ValuePattern(
        "SECRET",
        cue(
            rf"{_USER}{_IS}[\"']?[^\s,;/|]{{1,60}}+[\s,;/|&\"']{{1,6}}(?:and )?(?:the |my )?"
            rf"(?!pass [a-z]+(?!{_VALUE})(?: [a-z]|(?<![a-z]{{6}}))){_PASS}"
            rf"{_IS}[\"']?({_VALUE}{{3,}})(?<![.?)])"
        ),
        _no_remark,
    ),
    ValuePattern(
        "SECRET",
        cue(
            rf"(?:{_USER} ?(?:/|and|,|랑) ?{_PASS}|cred(?:ential)?s|log(?:ged|ging)? ?in(?: details"
            r"| info| with| as|(?=:| is))"
            rf"|계정(?: 정보)?)(?:{_IS}| are )[^\s/:,]{{1,60}}+(?: ?[/:] ?| and |, )(?!/)"
            rf"({_VALUE}{{4,}})(?<![.?)])"
        ),
        lambda text: None if re.fullmatch(r"[\d:./-]+|.*@.*\.\w+", text) else _unlike_a_word(text),
    ),
    ValuePattern(
        "SECRET",
        cue(rf"(?<![a-z])pass(?:{ASSIGNED}| is | )({_VALUE}{{6,}})(?<![.?)])"),
        lambda text: _unlike_a_word(text) if re.search("[A-Za-z]{3}", text) else None,
        unless=cue(r"(?:boarding|day|season|bus|rail|to|will|can|you|we|i) pass\W*$"),
    ),
)
_PASSWORDS = (
    # A password with Korean letters ends in digits or signs, or else stands alone after a colon.
    ValuePattern(
        "SECRET",
        cue(
            rf"{_PASSWORD}(?:[은는이가을를]? | ?: ?)((?![가-힣]*"
            r"(?:자리|번호|오류|에러))[a-z0-9]{0,12}[가-힣ㄱ-ㅣ]{2,12}"
            rf"(?={_VALUE}{{0,8}}(?:\d\d|[@#$*]|\d!)){_VALUE}{{2,20}}+(?<![.?)])"
            r"(?![년자회번분초일개])"
            r"|(?<=: )[가-힣]{4,12}(?<![요다음함됨림])(?=\n|$))"
        ),
        str,
    ),
    ValuePattern(
        "SECRET",
        cue(rf"{_PASSWORD}(?=[^ ]| [=:iw]){_IS}[\"'`]([^\"'`\n\0]{{1,200}})[\"'`]"),
        _given,
    ),
    ValuePattern(
        "SECRET",
        cue(rf"(?:{_PASSWORD}|(?<![a-z])pass(?==)) ?= ?((?:(?!&\w{{1,30}}=){_VALUE})+)"),
        _given,
    ),
    ValuePattern("SECRET", cue(r"<(?:\w{1,20}:)?(?:password|pwd|pass)>([^<\0]{1,200})</"), _given),
    ValuePattern(
        "SECRET", cue(rf"{_PASSWORD} ?: ?([a-z]{{4,64}})(?![\w'’-])(?! [a-z]+ [a-z]+:)"), _no_remark
    ),
    ValuePattern(
        "SECRET",
        cue(
            rf"\b(?:my|our|his|her|the) (?:[a-z-]{{1,12}} ){{0,2}}{_PASSWORD}(?: is| was|['’]s)"
            r" (?:just |still |now )?([a-z]{4,64})(?![\w'’-])"
        ),
        _no_remark,
    ),
    ValuePattern(
        "SECRET",
        cue(r"(?:비밀 ?번호|비번|패스워드|암호)[은는이가]? ?([a-z]{4,64})(?![ -~])"),
        _no_remark,
    ),
    ValuePattern(
        "SECRET",
        cue(
            rf"(?:{_PASSWORD}|wifi pass)(?: is|:) ((?:[a-z]{{3,12}} ){{1,4}}\d{{1,4}}"
            r"|(?:[a-z]{3,12}[-_.]){2,5}[a-z]{3,12})\b"
        ),
        lambda text: (
            text if all(map(_no_remark, re.findall(r"[a-z]+", text.lower())[:2])) else None
        ),
    ),
    ValuePattern(
        "SECRET",
        cue(rf"\bmy {_PASSWORD} ([a-z]{{6,30}}) (?:does ?n.?t|is ?n.?t|is not|won.?t|stopped)"),
        _no_remark,
    ),
    ValuePattern(
        "SECRET", cue(r"passphrase(?: is|:) ((?:[a-z]{3,12}[ -]){3,7}[a-z]{3,12})"), _given
    ),
    ValuePattern(
        "SECRET",
        cue(
            rf"(?<!1){_PASSWORD}(?!=){_IS}({_VALUE}{{4,}})(?<![.?)])(?!\d|[년자회번]| "
            rf"(?:char|digit|times))"
        ),
        _unlike_a_word,
    ),
)
_NO_PASSWORD = cue(
    r"(?:i(?:phone|pad|os)|windows|win|android|galaxy|office|pixel|mac|oauth|https?|sha|aes"
    r"|rsa|md|wpa"
    r"|fido|base|argon|pbkdf|utf|tls|iso|covid|err(?:or)?|v(?=\d+\.)|ps|[mo](?=365))[-_]?\d{1,5}"
    r"(?:[a-z.][\w.]*)?"
    r"|0x\w+|\d+[-/][a-z]{3}[-/]\d+|.*@v?\d+(?:\.\d+)+|.*/.*@v\d+|\d[\d.:/-]*(?:(?-i:[a-z-]*)"
    r"|[a-z]{2,3})|(?-i:[A-Z]+(?:[-_][A-Z\d]+)+|[A-Z]{1,3}\d+)|.*@.*\.[a-z]+|.*://.*|/.*"
    r"|\w+=.*|.*\.(?:com|net|org|io|[a-z]{2,4}(?<=pdf|txt|png|jpg|csv))"
    r"|[a-z]+(?:[-_/][a-z]+)*[-_/]\d"
)


def _mixed(text: str) -> str | None:
    """Letters with digits or signs, and no product, error code or address."""
    mixed = re.search("[A-Za-z]", text) and re.search(r"[\d@#$%^*]|![^!]|(?:[a-z][A-Z].*){3}", text)
    return _given(text) if mixed and not _NO_PASSWORD.fullmatch(text) else None


_TOKEN = re.compile(
    rf"(?<![\w@#$%^&*!])[\w@#$%^&*!~](?:(?![:=]){_VALUE}){{5,63}}(?<![.?)\]>-])", re.ASCII
)
_OF_SOMETHING_ELSE = cue(
    rf"{NOT_PERSONAL.pattern}|(?:{_USER}|\b(?:code|for|on|in|at|via|like|as in|e\.g\.|ssid"
    rf"|network)){_IS}$"
)
_IN_ONE_SENTENCE = cue(r"(?:[.!?] (?:that|this|it|이게|그게))?[^.!?\n]*")
_PASSWORD_LABEL = Cue(
    "SECRET",
    cue(_PASSWORD),
    _TOKEN,
    _mixed,
    distinct=re.compile(""),
    unless=_OF_SOMETHING_ELSE,
    points_back=_IN_ONE_SENTENCE,
)
_SIGN_IN_LABEL = Cue(
    "SECRET",
    cue(r"\b(?:log(?:ged|ging)?|sign(?:ed|ing)?)[ -]?in\b|로그인"),
    re.compile(
        r"(?=\S{0,30}[A-Z!#$*])(?=\S{0,30}[a-z]{2})(?=\S{0,30}\d)"
        rf"(?=\S{{8}}){_TOKEN.pattern}",
        re.ASCII,
    ),
    _mixed,
    distinct=re.compile(""),
    unless=_OF_SOMETHING_ELSE,
    points_back=_IN_ONE_SENTENCE,
)
_KEY_LABEL = Cue(
    "SECRET",
    cue(_KEY),
    cue(r"(?<![a-z0-9_+/%~])[a-z0-9_+/%~][a-z0-9_+/%~.-]{7,}(?<!\.)={0,2}"),
    _random,
    distinct=re.compile(r"[\w+/-]{20}"),
    points_back=cue(
        r"\W{1,4}(?:(?:is|was|as|that['’]?s) )(?:my|our|the) (?:\w+ )?|[이가] (?:제 ?|내 ?)?"
    ),
    unless=cue(rf"{NOT_PERSONAL.pattern}|(?:commit|hash|sha\d*|_id|uuid|https?:)\W*$"),
)
_CODE = r"(?<![0-9A-Za-z])(?<!\d[-./,:])(?:[A-Z]-)?{}[#*]?(?![0-9A-Za-z]|[-./,:]\d)"
_NO_CODE = cue(
    rf"{NOT_PERSONAL.pattern}|\b(?:since|in|of|than|about|like|e\.g\.|room|port|ending|with|at"
    r"|status|not)\W*$"
)
_CODE_LABEL = Cue(
    "SECRET",
    cue(
        word("pin|pincode|otp|2fa|mfa|totp|tan|puk")
        + rf"|{_PASSWORD}|(?:{misspelt('verification')}|verify|access|sms|text|login|one.?time"
        r"|auth[a-z]*|backup|recovery|reset|door|gate|lock(?:box)?|entry|buzzer|alarm|unlock"
        r"|(?:[468]|four|six).digit)"
        r"[ _-]?(?:code|number)|code (?:that )?(?:you|u|they|i|we) (?:just )?"
        r"(?:sent|texted|e?mailed|got"
        r"|received|gave)|code (?:from|in|on) (?:the|my|your) (?:text|sms|e?mail|app|auth|phone)"
        r"|(?:texted|sent|got|received)(?: me)? (?:a|the|this) code|(?:인증|핀|승인) ?(?:코드|문자)"
        r"|(?:인증|핀) ?번호|인증|문자로 (?:온|받은)|공동 ?현관|현관 ?번호|도어락"
        r"|bestätigungscode|code de vérification|c[oó]digo de verifica"
        r"|暗証番号|認証コード|確認コード|验证码|驗證碼"
    ),
    re.compile(
        _CODE.format(
            r"(?:(?=\w{0,4}[a-z])(?=\w{0,4}\d)\w{4,6}(?:-\w{4,6}){1,5}"
            r"|\d{4,5}(?:-\w{4,5}){1,3}|\d{4} \d{4}"
            r"|\d(?:[- ]?\d){3,7}|\d(?:[,.] ?\d){3,5}"
            r"|(?=[a-z-]*[\dA-Z])(?![A-Z][a-z-]+\b)\w{4,6}(?:-\w{4,6}){1,5}"
            r"|(?=(?:[A-Z]*\d){2})(?!E\d)[A-Z\d]{6,10})"
        ),
        re.ASCII,
    ),
    lambda text: None if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else compact(text),
    distinct=re.compile(r"\d{3}[- ]?\d{3}"),
    unless=_NO_CODE,
)
_SECURITY_CODE_LABEL = Cue(
    "SECRET",
    cue(
        word("cv[vcn2]2?|ccv|csc|(?-i:CID)|cv2")
        + rf"|(?:{misspelt('security')}|sec|(?:3|three).digit)[ _-]?(?:code|number)"
        r"|(?:3|three) (?:digits|numbers)"
        r"|on the back|back of (?:the|my) card|보안 ?(?:번호|코드)|뒷면|카드 ?[뒤뒷]"
        r"|prüfziffer|cryptogramme"
        r"|c[oó]digo de seguran?[çi]|セキュリティコード|安全码"
    ),
    re.compile(_CODE.format(r"\d(?:[- ]?\d){2,5}")),
    unless=_NO_CODE,
)
_OTHER_CODES = (
    ValuePattern(
        "SECRET",
        cue(rf"\bcode:? ({_CODE.format('[0-9]{3}[- ]?[0-9]{3}')})"),
        needs=cue(r"sms|text|sent|\bgot\b|receiv|expired|invalid|not work|n.?t work|verif|log ?in"),
        unless=cue(
            r"\b(?!(?:the|a|my|this|that|got|with|enter\w*|typed|tried|used)\b)\w+ code:? $"
        ),
    ),
    ValuePattern(
        "SECRET",
        cue(
            r"(?:seed|recovery|secret) (?:phrase|words)(?: is| are)?:? [\"']?"
            r"((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b"
        ),
        lambda text: text if len(FUNCTION_WORDS.intersection(text.split())) < 3 else None,
    ),
    ValuePattern(
        "SECRET",
        cue(
            rf"\b(?:the|my|your) code (?:is|was|says):? ({_CODE.format('[0-9]{3}[- ]?[0-9]{1,5}')})"
        ),
        unless=cue("error|status|exit|fail|promo|coupon|discount|zip|post"),
    ),
    ValuePattern("SECRET", cue(r"(?:비밀 ?번호|비번) ?앞 ?(?:두|2) ?자리[는은:]? ?(\d\d)(?!\d)")),
    ValuePattern(
        "SECRET",
        cue(r"(?:security|secret) (?:answer|word)(?: is|:) [\"']?([a-z]{2,30})"),
        _no_remark,
    ),
)

_MIXED_SIGN = "[a-z][0-9@#$%^*]|[0-9@#$%^*!][a-z]|[a-z][-_.!&+~]+[0-9]|(?-i:[a-z][A-Z]+[a-z]+[A-Z])"
_PREFIX_SIGN = (
    r"(?-i:\b(?:[spr]k|xai|pplx|key|gh[pousr]|github|hf|npm|gsk|r8|whsec|shp..|dop|lsv2|glpat|xox."
    r"|xapp|GOCSPX|pypi)[-_]|AKIA|ASIA|AIza|ya29\.|SG\.|eyJ|:AA)[\w.-]{8}"
)
FINDERS = (
    Finder(by(*_IN_URLS), r"://[^ /]*:[^ /]+@|hooks\.slack|api/webhooks", margin=0),
    Finder(_PRIVATE_KEY.find, "-BEGIN [a-z ]*PRIVATE KEY", margin=None),
    Finder(_PREFIXED_KEY.find, _PREFIX_SIGN, margin=0),
    Finder(_IN_COMMAND.find, " -u|-user"),
    Finder(
        by(*_IN_OPTIONS),
        "mysql|mariadb|sshpass|redis-cli|docker login|mongo|--pass|identified by",
        " -[-pa]|by [\"']",
    ),
    Finder(
        by(*_PASSWORDS),
        as_sign(f"{_PASSWORD}|pass=|wifi pass"),
        "[a-z0-9]{2}|[:=]",
        margin=220,
    ),
    Finder(
        by(*_PAIRS),
        as_sign(word("pass|pwd?|cred(?:ential)?s|log(?:ged|ging)? ?in"))
        + r"|\bp ?[:=]|password|비번|비밀번호|계정",
        rf"\b(?:user ?(?:name|id)?|login|id|un?|usr)[ :=\"']|pass\w*[:=]|{_MIXED_SIGN}|아이디",
    ),
    _PASSWORD_LABEL.finder(_MIXED_SIGN),
    _SIGN_IN_LABEL.finder(_MIXED_SIGN),
    _KEY_LABEL.finder(
        r"[a-z][0-9][\w+/-]{2}|[0-9][a-z]+[0-9]|[0-9]{16}|(?-i:[a-z][A-Z]+[a-z]+[A-Z])"
    ),
    _CODE_LABEL.finder(rf"[0-9](?:[-,. ]{{0,2}}[0-9]){{3}}|\w{{4}}-\w{{4}}|{_MIXED_SIGN}"),
    _SECURITY_CODE_LABEL.finder("[0-9](?:[- ]?[0-9]){2}"),
    Finder(
        by(*_OTHER_CODES),
        "code(?: is| was| says)?:? [0-9]|앞 ?[두2] ?자리"
        "|(?:security|secret|seed|recovery) (?:answer|word|phrase)",
    ),
)
