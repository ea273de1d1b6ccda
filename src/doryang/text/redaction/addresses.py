"""Street addresses. A place without a house number is none."""

import re
from collections.abc import Iterator

from doryang.text.redaction.rules import (
    LATIN,
    Cue,
    Finder,
    Found,
    ValuePattern,
    cue,
    misspelt,
)
from doryang.text.redaction.wordlists import FUNCTION_WORDS, MEASURE_WORDS, ORDINARY_WORDS

_SHORT_FORMS = {
    "street": "st",
    "road": "rd",
    "avenue": "ave",
    "boulevard": "blvd",
    "lane": "ln",
    "drive": "dr",
    "court": "ct",
    "place": "pl",
    "terrace": "ter",
    "crescent": "cres",
    "parkway": "pkwy",
    "highway": "hwy",
    "circle": "cir",
    "square": "sq",
}
_SAME = _SHORT_FORMS | {"apartment": "apt", "suite": "ste"}
_SAME |= {side: side[0] for side in ("north", "south", "east", "west")}
_CLEAR_TYPE = "street|road|avenue|boulevard|crescent|terrace|parkway|st|rd|ave|blvd|ln|pkwy"
_USUAL_TYPE = "|".join((*_SHORT_FORMS, *_SHORT_FORMS.values(), "way|close|gardens|mews|grove"))
_STREET_TYPE = (
    f"{_USUAL_TYPE}|av|tce|trail|loop|row|walk|hill|park|parade|plaza|quay|green|rise|view|alley"
    "|heights|ridge|broadway|pike|path|pass|run|cove|crossing|bend|point|trl|cres|gdns|cl"
    "|wharf|vale"
    "|croft|gate|meadows?|esplanade|circuit|turnpike|expressway|stret|steet|streeet|avenu"
    "|avnue|raod"
)
_CUE = cue(
    rf"{misspelt('address')}|addr|\b(?:live|lives|living|reside|residing|located|staying|moved?"
    r"|moving)\b"
    r"|\b(?:ship|deliver|send|sent|mail|post|bill)\w*(?: \w+){0,4} to\b|\bstreet\W{1,4}\d"
    r"|\b(?:i['’]?m|i am|we['’]re|we are) at\b|\bmy (?:home|house|place|flat)\b|\bpick me\b|주소"
    r"|배송"
)
_NO_STREET = FUNCTION_WORDS - {"down", "over", "back", "well"} | MEASURE_WORDS
_CAPITALISED = rf"[A-ZÀ-Þ][{LATIN}'’-]{{1,24}}+"
_HOUSE = r"\d{1,5}(?:[A-Za-z]|[-/]\d{1,4}[A-Za-z]?)?"
_NUMBER_START = r"(?<![\w$€£.:-])(?<!\d,)"
_UNIT = (
    r"(?i:(?:apt|apartment|unit|suite|ste|flat|floor|fl|room|rm|bldg|building|level|plot|house"
    r"|block|door)\b\.? ?#?|# ?)"
    r"(?:\d\d-\d{2,4}|\d{1,5}-?[A-Za-z]?|[A-Za-z]-?\d{0,4})\b|\d{1,3}(?:st|nd|rd|th) (?i:floor"
    r"|fl)\b"
)
_POSTCODE = (
    r"(?i:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d)\b|\d{5}-\d{3,4}\b|\d{4,6}\b"
    r"|[A-Z]\d\d [A-Z\d]{4}\b"
)
_COMMA = r"(?:,? ?\r?\n|, ?| )"
_TOWN = rf"(?:St\.? )?{_CAPITALISED}(?: {_CAPITALISED}){{0,2}}"
_UNITS = re.compile(rf"(?:\.?{_COMMA}(?:{_UNIT})(?!-\d)){{1,3}}")
_UNIT_BEFORE = re.compile(rf"(?<!\w)(?:(?:{_UNIT}){_COMMA}(?:{_TOWN}, )?|Blk |No\. ?)$")
_TO_POSTCODE = re.compile(
    rf"\.?(?P<towns>(?:{_COMMA}[{LATIN}][{LATIN}'’-]{{0,24}}+(?:(?<=\b[A-Z])\."
    r"|(?<=St)\.)?){0,6}?)"
    rf"{_COMMA}(?:- )?(?:{_POSTCODE})(?![-/.:]\d)(?: [A-Z]{{2}}\b)?(?P<town> {_TOWN})?"
)
_LAST_TOWN = re.compile(r", ([a-z]{3,20})(?![\w'’]| [a-z])")
_TOWNS = re.compile(rf"(?:\.?(?:, | in )(?!I['’]){_TOWN}(?!:)){{1,3}}(?:(?<=Dublin) \d\d?\b)?")
_STREET = re.compile(
    rf"{_NUMBER_START}(?P<house>{_HOUSE}),? "
    rf"(?P<name>(?:(?:[{LATIN}][{LATIN}'’-]{{0,24}}+(?:(?<=\b\w)\.|(?<=St)\.)?"
    r"|\d{1,3}(?i:st|nd|rd|th)) ){1,4}?|(?=(?i:broadway)))"
    rf"(?P<type>(?i:{_STREET_TYPE}))\b(?![-'’])(?P<last> (?i:{_USUAL_TYPE})\b)?(?: \d\d?(?= #|,))?"
    r"(?:\.? (?:[NS][EW]?|[EW]|North|South|East|West)\b(?!['’]))?"
)
_COUNTED = cue(r"\b(?:chapter|section|level|step|phase|top|type|version|an?|the|all) $")
_NEXT_WORD = re.compile(" ([a-z]+)")
_STATE = (
    "A[LKZR]|C[AOT]|D[EC]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI"
    "|S[CD]|T[NX]|UT"
    "|V[AT]|W[AIVY]"
)
_BARE_TOWN = re.compile(
    rf",? (?P<town>{_CAPITALISED}(?=[,.\n]|$)|(?:[{LATIN}]{{3,20}} ){{1,2}}?(?=(?i:{_STATE})\b))"
    rf"(?:(?<= )(?:{_STATE}|(?!in|or|me|hi|ok|id|oh)(?i:{_STATE}))\b)?(?<! )"
)
_FOREIGN_NAME = rf"(?:(?:d[aeiou]s?|del|della|l[ae]s?) |[dl]['’]){{0,2}}{_TOWN}"
_OTHER_STREETS = re.compile(
    rf"{_NUMBER_START}(?:{_HOUSE}(?: bis)?,? (?i:rue|avenue|boulevard|chemin|allée|impasse|quai"
    rf"|jalan|camino|calle|avenida|paseo|via(?= (?-i:[A-Z]\w+,|de))) {_FOREIGN_NAME}"
    rf"|(?:Calle|Avenida|Avda\.|Av\.|Paseo|Carrer|Rua|Via|Viale|Piazza|Corso|Jalan|ul\.) "
    rf"{_FOREIGN_NAME},? {_HOUSE}"
    rf"|[A-ZÄÖÜ][{LATIN}-]{{2,30}}(?: Stra(?:ß|ss)e| Str\.| Allee|(?i:stra(?:ß|ss)e|str\.|weg|platz"
    rf"|gasse|allee|straat|gracht|laan|gatan|vägen|vej)) {_HOUSE}"
    rf"|{_HOUSE},? {_CAPITALISED}(?<=-ro)(?: \d{{1,3}}(?:beon)?-gil)?"
    rf"|{_HOUSE},? {_CAPITALISED}(?:(?<=-daero)|(?<=-gil))(?: \d{{1,3}}(?:beon)?-gil)?"
    rf"|{_CAPITALISED}(?:(?<=-ro)|(?<=-daero)|(?<=-gil)) {_HOUSE}"
    rf"|{_HOUSE} (?:[NSEW]\.? )?(?:County|State|Farm|US|Rural|Old)? ?(?:Road|Rd|Route|Highway"
    r"|Hwy) \d{1,4}"
    rf"|{_HOUSE} (?:[NSEW] )?{_TOWN}(?=, {_TOWN},? (?:{_STATE})\b)"
    rf"|(?:House|Plot) (?:No\.? ?)?{_HOUSE},? (?:Street|Road|Sector|Block|Lane) [\w-]{{1,5}}"
    r"(?:, (?:Sector|Block|Phase) [\w-]{1,5})?"
    rf"|\d\d?-\d\d?-\d\d? {_TOWN}(?=, {_CAPITALISED}(?:(?<=-ku)|(?<=-shi)))"
    r"|(?i:p\.? ?o\.? ?box|post office box) #?\d{1,6})(?!\w)"
)
_PLACE_WORD = rf"[{LATIN}][{LATIN}'’-]{{0,24}}+"
_SURE_POSTCODE = (
    rf"(?:{_STATE}),? \d{{5}}|(?:NSW|VIC|QLD|WA|SA|TAS|ACT) \d{{4}}"
    r"|[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
)
_BY_POSTCODE = re.compile(
    rf"{_NUMBER_START}{_HOUSE},? (?P<name>{_PLACE_WORD}(?: {_PLACE_WORD})?)"
    rf"(?:\.?{_COMMA}(?:{_UNIT}|{_PLACE_WORD})){{0,5}}?{_COMMA}"
    rf"(?!(?:in|or|me|hi|ok|id|de|la|co) )(?i:{_SURE_POSTCODE})(?:-\d{{4}})?\b"
)
_ADDRESS_WORDS = (
    rf"(?:{misspelt('address')}|\baddr|\baddy)(?:[ _]?(?:line)?[ _]?1)?\b|\bstreet[\"']? ?[:=]"
    r"|\b(?:(?:i|we) (?:live|reside)|(?:m|re) (?:living|staying)) (?:at|on|in)|\bmov(?:ed|ing) to"
    r"|\b(?:ship|deliver|send|mail|post)(?:ped|ed)?(?: (?:it|them|this|(?:the|my) [a-z]+))? to"
    r"|\b(?:my|our) (?:[a-z'’]+ ){0,2}(?:home|house|place|flat|apartment)\b|\bhome is|\bcome to"
    r"|where (?:i|we) live|\bpick me up (?:at|from)"
)
_STATED = Cue(
    "ADDRESS",
    cue(_ADDRESS_WORDS),
    re.compile(
        rf"(?:(?:{_UNIT}),? )?(?:(?<!\w)(?=[^,]{{0,30}}\d)"
        rf"(?:(?:{_HOUSE}|\d+(?:st|nd|rd|th)|{_CAPITALISED})[.,]{{0,2}} ){{2,12}}"
        rf"(?:- )?(?:{_POSTCODE})"
        rf"|{_NUMBER_START}{_HOUSE},? (?:(?:the|de|la|el) )?"
        rf"(?:{_TOWN}|{_PLACE_WORD}(?: {_PLACE_WORD}){{0,2}})"
        rf"|{_TOWN},? {_HOUSE}(?=, {_CAPITALISED}|, \d{{4}}))(?![\w:]|\.\d)"
    ),
    str,
    unless=cue(
        r"(?:mail|ip|mac|web|url|wallet|memory)[ _]?addr\w*(?: is)?\W*$|\b(?:the|an?|for|of|in) $"
    ),
)
_NO_PLACE = _NO_STREET | ORDINARY_WORDS - {"new", "old", "north", "south", "east", "main"}


def one_spelling(text: str) -> str:
    words = re.findall(r"\w+", re.sub("특별자치|특별시|광역시", "", text.casefold()))
    return "".join([_SAME.get(word, word) for word in words])


def _with_the_rest(text: str, start: int, end: int) -> tuple[Found, bool]:
    """The street with its flat, town and postcode, and whether a flat or postcode was there."""
    street = start, end
    if before := _UNIT_BEFORE.search(text, max(0, start - 50), start):
        start = before.start()
    if units := _UNITS.match(text, end):
        end = units.end()
    rest = _TO_POSTCODE.match(text, end)
    towns = rest["towns"].replace(",", " ").split() if rest else []
    if rest and FUNCTION_WORDS.isdisjoint(
        towns[:-1] if len(towns) > 1 and len(towns[-1]) == 2 else towns
    ):
        end = rest.start("town") if rest["town"] and towns else rest.end()
    complete = (start, end) != street
    if (rest := _BARE_TOWN.match(text, end)) and _NO_PLACE.isdisjoint(rest["town"].lower().split()):
        end = rest.end()
    if (rest := _TOWNS.match(text, end)) and rest[0].split()[1].lower() not in FUNCTION_WORDS:
        end = rest.end()
    elif text[start:end].islower() and (rest := _LAST_TOWN.match(text, end)):
        end = end if rest[1] in FUNCTION_WORDS else rest.end()
    return Found(start, end, "ADDRESS", one_spelling(text[start:end])), complete


def _find_english(text: str) -> Iterator[Found]:
    start = 0
    while match := _STREET.search(text, start):
        start = match.end("house")
        words, kind = match["name"].split(), match["type"].lower()
        address, complete = _with_the_rest(text, *match.span())
        announced = _CUE.search(text, max(0, match.start() - 50), match.start() + 1)
        capitalised = not any(word[0].islower() for word in (*words, match["type"]))
        odd = {word.lower() for word in words if len(word) > 1 or word == "a"} & _NO_STREET
        if odd and not (capitalised and (complete or (announced and odd <= {"star", "the"}))):
            continue
        if not complete and _COUNTED.search(text, max(0, match.start() - 10), match.start()):
            continue
        # "The 2008 Wall Street crash", "In 1886, Robert Lane"
        titled = re.fullmatch(r"(?:19|20)\d\d,?|1\d{3},", match[0].split()[0])
        usual = re.fullmatch(_USUAL_TYPE if capitalised else _CLEAR_TYPE, kind) or match["last"]
        # "2 high street stores"
        noun = _NEXT_WORD.match(text, match.end())
        if noun and noun[1] not in FUNCTION_WORDS:
            usual = capitalised and re.fullmatch(_CLEAR_TYPE, kind)
        if complete or announced or (usual and not titled and (capitalised or len(words) < 3)):
            yield address


def _find_other(text: str) -> Iterator[Found]:
    """Streets in other languages, and post boxes."""
    for match in _OTHER_STREETS.finditer(text):
        yield _with_the_rest(text, *match.span())[0]


def _find_by_postcode(text: str) -> Iterator[Found]:
    start = 0
    while match := _BY_POSTCODE.search(text, start):
        start = match.start("name")
        words = re.findall(r"[^\W\d]{3,}", match[0].lower())
        if _NO_STREET.isdisjoint(set(words) - {"the"}):
            yield _with_the_rest(text, *match.span())[0]


def _find_stated(text: str) -> Iterator[Found]:
    """Whatever is given as an address, if it has a number and a name that is no ordinary word."""
    for found in _STATED.find(text):
        end = found.start
        for part in re.finditer(r"\S+", found.value):
            if part[0] in _NO_PLACE and part[0] != "the":
                break
            end = found.start + part.end()
        names = re.findall(r"\b[^\W\d]{3,}", text[found.start : end])
        counted = "the" not in names and any(re.fullmatch("[a-z]+s", name) for name in names)
        if not counted and not _NO_PLACE.issuperset(map(str.lower, names)):
            yield _with_the_rest(text, found.start, end)[0]


_PROVINCE = (
    "(?:서울|부산|대구|인천|광주|대전|울산|세종|경기|강원|충청?[북남]|전라?[북남]|경상?[북남]|제주)"
    "(?:특별자치[시도]|특별시|광역시|시|도)?"
)
_REGION = rf"(?:{_PROVINCE} ?)?(?:[가-힣]{{1,5}}[시군구읍면] ?){{0,3}}"
_COUNTER = (
    r"(?![\d%:a-zA-Z]|[.,]\d| ?(?:[원개명년월일시분초회건장만천억주살세점배차위]|번[^지길]|번$"
    r"|가(?![가-힣])|가지|단계|호선"
    r"|퍼센트|킬로|미터|달|박|정거장))"
)
_LOT = rf"[1-9]\d{{0,3}}(?:-\d{{1,4}})?+(?!-\d)(?:번지|{_COUNTER}|(?= [가-힣]{{2}}))"
_BUILDING = r"[가-힣A-Za-z][가-힣A-Za-z0-9]{1,14}"
_FLAT = (
    r"(?:(?:\d{1,4}|[A-Za-z가나다라])동 ?|\d{1,4}-)?(?:(?:지하 ?|B)?\d{1,3}층 ?)?B?\d{1,4}호(?!선)"
)
_DETAIL = (
    rf"(?:,? ?\([가-힣][가-힣\d, ]{{1,30}}\))?"
    rf"(?P<flat>,? ?(?:{_BUILDING} ?){{0,2}}?(?:\d\d?(?:차|단지) ?)?"
    rf"(?:{_FLAT}|(?:지하 ?)?\d{{1,3}}층|\d{{3}}-\d{{3,4}}"
    r"(?![-\d])))?"
    r"(?: ?\([가-힣]{1,6}동[가-힣\d, ]{0,20}\))?"
)
_KOREAN_STREET = re.compile(
    rf"(?:[(\[]\d{{5}}[)\]] ?|(?<![\d-])\d{{5}} (?={_PROVINCE}))?(?<![가-힣])"
    rf"(?P<region>{_REGION})(?:[가-힣]{{1,5}}동 )?"
    r"(?P<street>[가-힣][가-힣\d]{0,8}?(?:(?<!으)로(?: ?\d{1,4}[번가나]?길| ?\d가)?|길"
    r"|[동리](?: ?\d가)?))"
    rf" ?(?:산 ?)?{_LOT}(?![동호층]){_DETAIL}"
)
_KOREAN_CUE = cue(
    r"주소|배송(?!비|료)|거주|살[아고]|삽니|사는|이사|자택|우리 ?집|보내|배달|address"
)
_KOREAN_FLAT = ValuePattern(
    "ADDRESS",
    re.compile(
        rf"(?<![가-힣\d]){_REGION}(?:[가-힣\d]{{1,5}}동 )?"
        r"(?:(?:[가-힣A-Za-z0-9]{1,12} ?)?(?:아파트|빌라|오피스텔|맨션|주택|타운|마을|단지|자이"
        r"|캐슬|래미안"
        rf"|푸르지오|힐스테이트|아이파크) ?(?:{_FLAT}|\d{{3}}-\d{{3,4}})|\d{{1,4}}동 ?\d{{3,4}}호)"
    ),
    one_spelling,
)
_KOREAN_PARTICLE = re.compile(
    "(?:카드|계좌|주소|번호|[바새따별대제서]|그대|제대|.*[별정용온속]도|추가|무료|실제|택배|문자"
    "|포인트)로|.*자리|.*[처관정]리|배터리|.*[자이활운변연작]동"
)


def _ends_in_a_consonant(syllable: str) -> bool:
    """Other than "ㄹ". After such a syllable the particle would be "으로", so "로" is a road."""
    return not syllable.isdigit() and (ord(syllable) - ord("가")) % 28 not in (0, 8)


def _find_korean(text: str) -> Iterator[Found]:
    yield from _KOREAN_FLAT.find(text)
    for match in _KOREAN_STREET.finditer(text):
        street, region = match["street"], match["region"]
        # "로" is a particle too, and many words end in "동" or "리".
        if _KOREAN_PARTICLE.fullmatch(street):
            continue
        placed = re.match(_PROVINCE, region) or re.search(r"[가-힣]{2}[구군] |\S+ \S+ ", region)
        if (
            placed
            or (len(street) > 2 and street[-1] == "로" and _ends_in_a_consonant(street[-2]))
            or (match["flat"] and "호" in match["flat"])
            or re.search(r"\d[번가나]?길|\d번지|[가-힣]{2}대로 \d|[가-힣]{2}동 \d+-\d", match[0])
            or (
                len(street) > 2
                and (
                    region or _KOREAN_CUE.search(text, max(0, match.start() - 20), match.end() + 14)
                )
            )
        ):
            yield Found(*match.span(), "ADDRESS", one_spelling(match[0]))


_OTHER_SIGN = (
    r"[0-9s],? (?:rue|avenue|boulevard|chemin|allée|quai|impasse|jalan|camino|calle|paseo) "
    r"|box #?[0-9]"
    r"|-(?:ro|daero|gil|ku|shi)\b|(?:road|rd|route|highway|hwy) [0-9]"
    r"|\b(?-i:Calle|Avenida|Avda|Av|Paseo|Carrer|Rua|Via|Viale|Piazza|Corso|Jalan|ul)\b"
    r"|(?:stra(?:ß|ss)e|str\.|weg|platz|gasse|allee|straat|gracht|laan|gatan|vägen|vej) [0-9]"
    rf"|(?:house|plot) (?:no\.? ?)?[0-9]|(?-i:[a-z],? (?:{_STATE}))\b"
)
_ENGLISH_SIGN = rf"[0-9][a-z]?,? (?:[\w'’.À-ɏ-]+ ){{0,4}}(?:{_STREET_TYPE})\b"
_KOREAN_SIGN = "[로길동리가] ?(?:산 ?)?[0-9]|[0-9]호|[가-힣] ?[0-9]{3}-[0-9]{3}"
FINDERS = (
    Finder(_find_english, _ENGLISH_SIGN, margin=90, numeric=True),
    Finder(_find_other, _OTHER_SIGN, numeric=True),
    Finder(_find_by_postcode, rf"\b(?:{_SURE_POSTCODE})\b", numeric=True),
    Finder(_find_stated, _ADDRESS_WORDS, "[0-9][a-z]?,? [a-zÀ-ɏ]|[a-z],? [0-9]+,"),
    Finder(_find_korean, _KOREAN_SIGN, margin=70, numeric=True),
)
