"""Names that people give for themselves, and by which they are then greeted."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import partial

from doryang.text.redaction.rules import (
    ASSIGNED,
    LATIN,
    WORD_EDGE,
    Finder,
    Found,
    cue,
    spans_of,
)
from doryang.text.redaction.wordlists import (
    FUNCTION_WORDS,
    GIVEN_NAMES,
    KOREAN_GIVEN_NAME,
    KOREAN_LIKELY_NAME,
    KOREAN_SURNAME,
    KOREAN_WORDS,
    NAME_PARTICLES,
    ORDINARY_WORDS,
    SURNAMES,
    WORD_NAMES,
)


class _Hint(IntEnum):
    """How surely the words around a place announce a name."""

    WEAK = 1
    """As in "this is …": only a well-known name counts."""
    FAIR = 2
    """As in "I am …": anything that looks like a name."""
    SURE = 3
    """As in "my name is …": anything but an ordinary word."""


_GREETING = r"(?:hi|hello|hey|hiya|dear|(?:good )?(?:morning|afternoon|evening))"
_CLOSING = r"(?:regards|sincerely|faithfully|best wishes|cheers|signed|yours truly)"
_THANKS = r"(?:thanks|thank you|thx|best|yours|warmly|in advance)"
_PERSON = (
    "(?:full|first|last|given|family|middle|legal|maiden|real|married|preferred|customer|patient"
    "|passenger|guest|holder|cardholder|contact|applicant|recipient|employee|member|billing|your)"
)
_NAME = "(?:name|nmae|naem|nam|mame|nane|namee)"
_INTRODUCTIONS = (
    (
        _Hint.SURE,
        rf"m[yi] ?(?:\w+ )?(?:sur|nick)?{_NAME}(?:(?: (?:on|in|as|for) [a-z ]{{3,24}}"
        r"|,? btw,?)? (?:is|was|iz|si)"
        r"|['’]?s| should (?:be|read)| ?[:=-])(?: actually| now| spel\w+| just)?[,:. ]{0,3} [\"'“]?"
        rf"|(?:{_PERSON}[ _-]?name|surname|forename|[fl]name|name (?:on|as on) (?:the |my )?\w+"
        rf"|card ?holder|account holder)(?:{ASSIGNED}| is | should (?:be|read) )"
        r"|name['’]s |i go by |under (?:the|my) name(?: of|,|:)? "
        r"|i(?: am|['’]?m) (?:called|named|known as) ",
    ),
    (
        _Hint.FAIR,
        r"(?:i am|i['’]?m|calls? me|address me as|find me under|my name"
        r"|(?:you['’]?re|you are) (?:speak|talk|chatt)ing (?:to|with)"
        r"|(?:in|by) (?:the|my) name(?: of)?|(?:my|the) name (?:from \w+ )?to"
        r"|(?:first|last|full|sur) ?name|(?:it['’]?s|it is|this is) me)[,:]? "
        r"|(?:booking|booked|reservation|account|order)(?:['’]s| is| was)? under "
        r"(?:(?:the )?name (?:of )?)?"
        rf"|{_GREETING}(?: \w+)?[,.! ]{{1,3}}(?:this is|it['’]?s) "
        rf"|{_CLOSING}[,:!.]?\s{{1,4}}|{_THANKS}[,!.]? ?\r?\n\s{{0,3}}",
    ),
    (
        _Hint.FAIR,
        rf"(?:my (?:\w+ )?(?:sur)?{_NAME}(?:[ ,.?!]+[a-z'’]+){{0,7}}[ ,.?!]+"
        r"(?:it['’]?s|it is|is|be|read|to|as)"
        rf"|(?:correct|right|real) (?:name|spelling) is|{_GREETING}\W+myself"
        rf"|(?:thanks|thank you|thx|cheers)[a-z ,.!]{{0,30}}[-~]+) ?(?-i:[A-ZÀ-Þ])",
    ),
    (
        _Hint.WEAK,
        rf"(?:(?:this is|it['’]?s|it is|name is|{_GREETING}(?: there)?,?|{_THANKS}[,!.]?(?: [-~])?"
        r"|welcome(?: back)?,?|sorry,|meet you,?|i,|me,|attn:?|(?:ship|deliver|bill) to:?"
        r"|(?:it['’]?s|it is) under|(?:booking|reservation|appointment)(?: is)? for|holder,|name"
        r"|me up,|ta,|patient,|customer,|me under|myself"
        r"|yours,) (?-i:[A-ZÀ-Þ])"
        rf"|(?:name|from|customer|patient|passenger|guest|recipient|sender|user){ASSIGNED})",
    ),
    (_Hint.WEAK, r"(?-i:this is) |[.?!] [-~]+ (?-i:[A-Z])|(?:^|[.?!]?\s+)[-~]+\r?\n"),
)
"""Signs. One may end with the name's capital, so that it is rarer."""
_WORD = rf"[{LATIN}]{{1,30}}+(?:['’-](?!s\b)[{LATIN}]{{1,30}}+){{0,2}}"
_NEXT_WORD = re.compile(rf"(?:(?:(?<=\b[A-Z])|(?<=\bSt))\.)? ?({_WORD})(?![0-9_@]|\.[a-z]|[:=])")
_SURNAME_FIRST = re.compile(", ?|/")
_TITLE = cue(r"(?:mrs?|ms|mx|miss|dr|prof)\.? ")
_ENGLISH_ENDING = re.compile(
    r"...(?:ing|ed|ful|less|ous|ible|able|ive|tion|ment|ness|ese|ish|ist|.[ie]an)$"
)
_SPEAKING = cue(r",? (?:here|speaking|calling|writing|again)\b| from ")
_OF_ONESELF = re.compile(
    rf"(?:this is|{_THANKS}[,!.]?|(?<![-/\w])(?:i|me|up|ta|holder|patient|customer),|under|myself"
    r"|(?<![a-z] )\bname(?: is)?[ :]*|(?:^|[.?!]|\n) ?[-~]+)\s$"
)
_FIELD = re.compile(r"(?<![a-z] )(?<![\w\"'])Name ?[-:] *$")
_FORM = cue(
    r"\b(?:user|customer)[\"':]|phone|\btel\b|mobile|mail|\bdob\b|birth|\bage\b|ssn|passport"
)
_THING = cue(
    r"(?:product|file|item|company|business|store|shop|brand|model|plan|host|user|domain|app|tool"
    r"|project|bank|city|street|hotel|pet|dog|cat|display|span|service)"
    r"(?:['’]s)?[ _-]?name\W*\w*\W*$"
)
_SIGNED = re.compile(
    r"(?:^|(?<=[.,!?\n] )|(?<=\n)|(?<= )(?=[A-Z]\w+ [A-Z]\w+ here[,.]))"
    rf"(?={_WORD}(?: {_WORD})? (?:here|speaking)(?:[,.!]| from| -|$))"
    rf"|(?<![^\s])[-~]{{1,2}} ?(?=[A-Z]{_WORD}(?: {_WORD})?\.?\s*$)"
)
_AGAIN = cue(
    rf"\b(?:{_GREETING},?|it['’]?s) ({_WORD})(?: {_WORD})? (?:here|again|from|this side)\b"
)
_LABEL_AFTER = (
    r"(?: is|,? (?:that|which)(?:['’]?s| is)| ?[(<=-]+) ?"
    r"(?:(?:my|the) (?:\w+ )?(?:sur)?name\b|me[).,\n]|me$)"
)
_BEFORE_LABEL = cue(rf"(?<![{LATIN}])({_WORD}(?: {_WORD}){{0,2}}?){_LABEL_AFTER}")


def _is_capitalised(word: str) -> bool:
    """Also after a particle, as in "al-Rashid" and "d'Souza"."""
    return word[0].isupper() or bool(re.match(r"[a-z]{1,3}[-'’][A-Z]", word))


def _is_ordinary(word: str) -> bool:
    word = word.lower().replace("’", "'")
    if word in GIVEN_NAMES or word in SURNAMES or word in WORD_NAMES:
        return False
    last = word.split("-")[-1]
    return word in ORDINARY_WORDS or last in ORDINARY_WORDS or bool(_ENGLISH_ENDING.search(last))


def _sounds_like_a_name(word: str) -> bool:
    return len(word) > 2 and not _is_ordinary(word) and not re.search("(?:ly|s|e|y|t|al|ic)$", word)


def _words_at(text: str, start: int) -> list[re.Match[str]]:
    """The words from here on that can be parts of one name."""
    words: list[re.Match[str]] = []
    while len(words) < 5 and (match := _NEXT_WORD.match(text, start)):
        word, start = match[1], match.end()
        if words and word.lower() not in NAME_PARTICLES:
            if _is_capitalised(word) and any(
                _is_capitalised(each[1]) or each[1] in NAME_PARTICLES for each in words
            ):
                initial = len(word) == 1 and word != "I"
                fits = initial or word.lower().replace("’", "'") not in ORDINARY_WORDS
            else:
                # Without capitals, nothing shows where the name ends.
                known = words[0][1].islower() or word in SURNAMES
                fits = known and len(words) < 4 and not _is_ordinary(word)
                fits = fits and word not in ("will", "may")
            if not fits:
                break
        words.append(match)
    while len(words) > 1 and words[-1][1] in NAME_PARTICLES:
        words.pop()
    return words


def _is_unusual(words: list[re.Match[str]]) -> bool:
    first = words[0][1].lower()
    if len(words) == 1:
        return _sounds_like_a_name(first) and first not in WORD_NAMES
    return not _is_ordinary(first)


def _is_name(words: list[str], hint: _Hint) -> bool:
    first, lower = words[0], [word.lower() for word in words]
    if len(first) == 1:
        return hint > _Hint.WEAK and first.isupper() and len(words) > 1 + (first in "AI")
    if hint == _Hint.SURE:
        capitalised = first.istitle() and lower[0] not in ORDINARY_WORDS
        # Some surnames are words, as in "OH SEUNGMIN".
        capitalised |= lower[0] in ("oh", "do", "an", "go") and any(
            map(_sounds_like_a_name, lower[1:2])
        )
        return capitalised or not _is_ordinary(first)
    if lower[0] in GIVEN_NAMES:
        return hint == _Hint.FAIR or first[0].isupper() or len(words) > 1
    if _is_ordinary(first):
        return False
    if len(words) > 1 and (lower[0] in SURNAMES or not SURNAMES.isdisjoint(lower[1:])):
        return True
    if not any(map(_is_capitalised, words)) or first.isupper():
        # Case tells nothing here, so it takes two words that are not ordinary.
        return hint == _Hint.FAIR and len(words) > 1 and all(map(_sounds_like_a_name, lower[:2]))
    return hint == _Hint.FAIR or (lower[0] in WORD_NAMES and len(words) > 1)


def _name_at(text: str, start: int, hint: _Hint) -> Iterator[Found]:
    if title := _TITLE.match(text, start):
        start, hint = title.end(), _Hint(min(hint + 1, _Hint.SURE))
    if not (words := _words_at(text, start)):
        return
    end = words[-1].end()
    if hint < _Hint.SURE and text.startswith(("'s", "’s"), end):
        return
    lead = text[max(0, start - 30) : start].lower()
    if "name" in lead and "my name" not in lead and _THING.search(lead):
        return
    on_a_form = len(words) > 1 and _FIELD.search(text, max(0, start - 12), start)
    if hint == _Hint.WEAK and (
        on_a_form
        or (lead.endswith(("is ", "s ")) and _SPEAKING.match(text, end))
        or (_OF_ONESELF.search(lead) and _is_unusual(words))
        or ("name" in lead[-10:] and _FORM.search(text, max(0, start - 80), end + 80))
    ):
        hint = _Hint.FAIR
    # A form may have the surname first: "Name: Doe, Jane".
    if len(words) < 3 and (comma := _SURNAME_FIRST.match(text, end)):
        given = _words_at(text, comma.end())
        first = given[0][1] if given else "the"
        alike = (
            hint == _Hint.SURE
            or lead.endswith(": ")
            or (hint > _Hint.WEAK and words[0][1].isupper())
        )
        if not _is_ordinary(first) and (
            first.lower() in GIVEN_NAMES - WORD_NAMES or (alike and first[0].isupper())
        ):
            words += given
            hint = _Hint.SURE if alike and not _is_ordinary(words[0][1]) else hint
    if _is_name([word[1] for word in words], hint):
        yield _found(text, words[0].start(1), words[-1].end())


def _found(text: str, start: int, end: int) -> Found:
    return Found(start, end, "NAME", text[start:end].casefold())


def _find_introduced(hint: _Hint, sign: str, text: str) -> Iterator[Found]:
    for _, end in spans_of(sign, text):
        yield from _name_at(text, end - text[end - 1].isalpha(), hint)


def _find_before_label(text: str) -> Iterator[Found]:
    """As in "Ann Lee is my name"."""
    for match in _BEFORE_LABEL.finditer(text):
        hint = _Hint.SURE if match[0].lower().endswith("name") else _Hint.FAIR
        for each in re.finditer(r"\S+", match[1]):
            if names := list(_name_at(text, match.start() + each.start(), hint)):
                yield from names
                break


def _find_again(text: str) -> Iterator[Found]:
    """As in "hi tina here" and "its marcus again", where only a well-known name counts."""
    for match in _AGAIN.finditer(text):
        if match[1].lower() in GIVEN_NAMES:
            yield from _name_at(text, match.start(1), _Hint.FAIR)


def _find_signed(text: str) -> Iterator[Found]:
    """Those that no word introduces: "Ann here", or "- Ann" at the end."""
    for match in _SIGNED.finditer(text):
        words = _words_at(text, match.end())
        if words and (words[0][1].lower() in GIVEN_NAMES or (len(words) > 1 and not match[0])):
            yield from _name_at(text, match.end(), _Hint.FAIR)


_FULL_NAME = re.compile(f"(?:{KOREAN_SURNAME}) ?(?:{KOREAN_GIVEN_NAME})")
_LIKELY_NAME = re.compile(KOREAN_LIKELY_NAME)
_IS = (
    r"(?:입니[다당]|맞[습아고는]|이?[에예]요|이?[고구]요?|이며|인데|이?요|이?야|임|이라고|라고"
    r"|이?라는|이?거든)"
)
_CALLED = r"이?라고 ?(?:합니다|해요?|하는데|하고|불러)"
_ENDS = rf"(?:{_IS}|으?로|님|씨|이?(?![가-힣]))"
_KOREAN_PERSON = (
    "성함|성명|실명|본명|예금주|수령인|수취인|받는 ?(?:사람|분|이)|보내는 ?(?:사람|분)|고객명"
    "|환자명|회원명|영문 ?(?:이름|성명|명)"
    "|(?:예약|주문|신청|입금|가입|구매|작성|계약|명의|탑승|보호)자"
)
_AFTER_A_NAME = (
    r"(?:입니[다당]|으?로 (?:예약|주문|가입|신청)했|이에요|예요|인데|이고|이며|이요"
    r"|(?:고객|회원)(?:님|입니다|인데)|님(?:$|[^가-힣])"
    r"|드림|올림|배상|본인"
    r"|[이가] (?:제|내) 이름|이름으로|명의|(?:사원|주임|대리|과장|차장|부장|팀장|매니저|학생)"
    r"(?:입니다|이에요|예요|인데"
    r"|이?라고))"
)
_KOREAN_HINTS = (
    (_Hint.SURE, r"(?<![가-힣])(?:(?:제|내|저의|나의|저|본인) ?이름|성함|성명)[은이]? ?", _IS),
    (_Hint.SURE, rf"(?:{_KOREAN_PERSON}|(?<![가-힣] )(?<![가-힣])이름)명?{ASSIGNED}", _ENDS),
    (
        _Hint.FAIR,
        rf"(?:{_KOREAN_PERSON}|이름|명의|name)명?(?:{ASSIGNED}|[은는이가을를]? ?)(?!가지|하나"
        r"|이상)",
        _ENDS,
    ),
    (_Hint.WEAK, r"(?:감사합니다|부탁드립니다|부탁드려요)[.!]?(?:\s*\n| - )", r"(?![가-힣])"),
    (_Hint.FAIR, r"안녕하(?:세요|십니까)[,.!~ ]*", "(?:입니다|이에요|예요|인데|이구요)"),
    (_Hint.FAIR, r"(?<![가-힣])(?:저는|나는|전|난|저|나|제가|본인은?) ", _IS),
    (_Hint.FAIR, r"(?<![가-힣])(?=[가-힣]{2,4} ?이?라고 ?(?:합|해|하|불))", f" ?{_CALLED}"),
    (
        _Hint.WEAK,
        r"(?<![가-힣])(?=[가-힣]{3,4}?(?:입니|이에|예요|인데|이고|이며|이요|님|으?로 "
        r"|이?가? [가-힣]))",
        _AFTER_A_NAME,
    ),
)
_KOREAN_INTRODUCTIONS = [
    (hint, re.compile(before), re.compile(f" ?{after}")) for hint, before, after in _KOREAN_HINTS
]
_KOREAN_THING = re.compile(
    r"(?:상품|제품|파일|가게|매장|회사|메뉴|브랜드|모델|요금제|강아지|고양이|폴더|그룹|카페"
    r"|식당|책|앱)의? ?이름\S* $"
)
_SPACED_NAME = re.compile(
    r"[가-힣](?: [가-힣]){2}(?= ?입니| ?이?[에예]요|$)"
    r"|[가-힣]{2,5} [가-힣]{2,5}?(?=입니다)(?<![자객원명름])"
)
_SUBJECT = re.compile("[은이도만] [가-힣]")
_HANGUL = re.compile("[가-힣]+|[가-힣]{1,2} [가-힣]{1,2}")


def _is_korean_name(name: str, hint: _Hint) -> bool:
    if name in KOREAN_WORDS or not _HANGUL.fullmatch(name):
        return False
    # A noun with the ending of a verb, as in "변경하고".
    if name[:-1] in KOREAN_WORDS and name[-1] in "하해한중":
        return False
    if _FULL_NAME.fullmatch(name):
        return " " not in name or hint > _Hint.WEAK
    if hint == _Hint.SURE:
        return " " not in name and len(name) < 5 and name[:2] not in KOREAN_WORDS
    return (
        hint == _Hint.FAIR and name[:2] not in KOREAN_WORDS and bool(_LIKELY_NAME.fullmatch(name))
    )


def _find_korean(text: str) -> Iterator[Found]:
    for hint, before, after in _KOREAN_INTRODUCTIONS:
        for match in before.finditer(text):
            start = match.end()
            if _KOREAN_THING.search(text, max(0, start - 16), start):
                continue
            # A noun as the subject, as in "이름 변경은 어디서".
            if text[start : start + 2] in KOREAN_WORDS and _SUBJECT.match(text, start + 2):
                continue
            # Particles are attached, so each length is tried. Most names have three syllables.
            ends = [
                end
                for end in (start + 3, start + 2, start + 4, start + 5)
                if end <= len(text) and after.match(text, end)
            ]
            names = [
                end
                for level in _Hint
                for end in ends
                if level <= hint and _is_korean_name(text[start:end], level)
            ]
            if hint == _Hint.SURE and (spaced := _SPACED_NAME.match(text, start)):
                names = names or [spaced.end()]
            if names:
                yield _found(text, start, names[0])
            elif match[0] and hint > _Hint.WEAK:
                sure = hint == _Hint.SURE or "영문" in match[0]
                yield from _name_at(text, start, _Hint.SURE if sure else _Hint.WEAK)


_BESIDE = re.compile(
    rf"(?<![가-힣{LATIN}])(?:([가-힣]{{3,4}})|[A-Z]{_WORD}(?: [A-Z]\.?)? [A-Z]{_WORD})"
)
_BETWEEN = re.compile(r"[\s,/|(<:;-]{1,4}(?:(?i:dob|born|tel|phone)[.:]? )?")
_OF_A_PERSON = frozenset(("PHONE", "EMAIL", "ID", "ACCOUNT", "CARD", "ADDRESS", "BIRTHDATE"))
_TOKEN = re.compile(f"{_WORD}|[가-힣]+")


def find_related(text: str, values: Iterable[Found]) -> Iterator[Found]:
    """A full name next to a personal value, as on a form, and each name wherever it recurs."""
    names = []
    for value in values:
        if value.kind == "NAME":
            names.append(value)
        elif value.kind in _OF_A_PERSON:
            beside = list(_beside(text, value))
            names += beside
            yield from beside
    if names:
        yield from _repeats(text, names)


def _beside(text: str, value: Found) -> Iterator[Found]:
    for match in _BESIDE.finditer(text, max(0, value.start - 40), value.start):
        if _BETWEEN.fullmatch(text, match.end(), value.start):
            yield from _full_name(text, match)
    if (gap := _BETWEEN.match(text, value.end)) and (after := _BESIDE.match(text, gap.end())):
        yield from _full_name(text, after)


def _full_name(text: str, match: re.Match[str]) -> Iterator[Found]:
    if not match[1]:
        yield from _name_at(text, match.start(), _Hint.WEAK)
    elif _is_korean_name(match[1], _Hint.WEAK):
        yield _found(text, *match.span())


def _repeats(text: str, names: list[Found]) -> Iterator[Found]:
    """A name that is also a word, such as "Will", is masked only where it was introduced."""
    parts = {part for name in names for part in name.value.split() if len(part) > 1}
    alone = parts - WORD_NAMES - NAME_PARTICLES - FUNCTION_WORDS
    run: list[re.Match[str]] = []
    for word in (*_TOKEN.finditer(text), None):
        known = word is not None and word[0].casefold() in parts
        if run and not (word and known and text[run[-1].end() : word.start()] == " "):
            whole = len(run) > 1 and all(each[0][0].isupper() for each in run)
            sure = run if whole else [each for each in run if each[0].casefold() in alone]
            if sure:
                # "I'm Jo, Jo Pruitt."
                more = _words_at(text, sure[-1].start()) if sure[-1][0].istitle() else []
                yield _found(text, sure[0].start(), (more or sure)[-1].end())
            run = []
        if word and known:
            run.append(word)
        elif word and not word[0].isascii():
            for length in (4, 3, 2):
                if word[0][:length] in parts and _PARTICLE.match(word[0], length):
                    yield _found(text, word.start(), word.start() + length)
                    break


_PARTICLE = re.compile(rf"{_ENDS}|이?(?:[은는이가을를의도만과와랑]|에게|한테|께)$")


def _introduced(hint: _Hint, words: str) -> Finder:
    sign = f"(?:^|{WORD_EDGE})(?:{words})"
    return Finder(partial(_find_introduced, hint, sign), sign, margin=None)


_SIGNED_SIGN = (
    r"[a-z] (?:here|speaking)(?:[,.!]| from| -|$)|\s[-~]+ ?(?-i:[A-Z])[a-z]+(?: [a-z]+)?\.?\s*$"
)
_KOREAN_SIGN = (
    rf"이름|명의|{_KOREAN_PERSON}|name[\"': =]{{1,4}}[가-힣]|라고 ?[합해하불]|안녕하[세십]"
    r"|(?:합니다|드립니다|드려요)[.!]?(?:\s*\n| - )"
    rf"|(?:{KOREAN_SURNAME})(?:{KOREAN_GIVEN_NAME}) ?{_AFTER_A_NAME}"
    rf"|(?:^|[^가-힣])(?:저는|나는|전|난|저|나|제가|본인은?) (?:[가-힣 ]{{2,5}}{_IS}|[a-z])"
)
FINDERS = (
    *(_introduced(hint, words) for hint, words in _INTRODUCTIONS),
    Finder(_find_before_label, _LABEL_AFTER, margin=60),
    Finder(
        _find_again,
        rf"\b(?:{_GREETING},?|it['’]?s) [a-z]+(?: [a-z]+)? (?:here|again|from|this side)\b",
    ),
    Finder(_find_signed, _SIGNED_SIGN, margin=60),
    Finder(_find_korean, _KOREAN_SIGN, margin=30),
)
