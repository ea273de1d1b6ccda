"""Recognising a value by its shape (`ValuePattern`), or by a label near it (`Cue`)."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

import re2
from msgspec import Struct

_CUE_BEFORE = 40
_CUE_AFTER = 32
_LABEL_BEFORE = 80
_LABEL_AFTER = 36
_LONGEST_VALUE = 130
_BEFORE_A_CAPITAL = "(?-i:(?<=[a-z])(?=[A-Z]))"

START = r"(?<![0-9A-Za-z])(?<![0-9A-Z][-_])(?<![0-9][.,])"
END = r"(?![0-9A-Za-z])(?![-_][0-9A-Z])(?![.,][0-9]{1,2}(?![0-9]))"
"""With `START`, keeps a match from being part of a longer number or code."""

ANY_GAP = r"(?:(?:[^\w\0]|_){1,3}| ?(?:에|다시|dash|hyphen|x) ?|,? (?:and )?then )"
"""For shapes so distinct that whatever stands between their groups is a separator."""
NUMBER = (
    r"(?<![0-9] )(?!\d{1,3}(?:,\d{3})+(?!\d)|\d\d?:\d\d)"
    rf"(?:\d{{2,8}}(?P<gap>(?![-. ]\d){ANY_GAP})\d{{2,8}}(?:(?P=gap)\d{{1,8}}){{1,6}}"
    r"|(?:\(\d{1,4}\)[- ]?)?\d(?:(?: ?[-./_] ?|--|  ?)?\d){5,24}+)(?!:\d)"
)
"""Six or more digits, with the usual separators or with one odd separator throughout."""
SIX_DIGITS = r"[0-9](?:(?:[^0-9a-z]{0,4}|x| (?:dash|hyphen|then) )[0-9]){5}"
"""The sign of a `NUMBER`."""
DATE_OR_AMOUNT = re.compile(
    r"(?:(?!\d{6,7}$)(?:19|20)\d\d[-./ ]{0,2}(?:0?\d|1[0-2])[-./ ]{0,2}[0-3]?\d"
    r"|[0-3]?\d[-./ ][0-3]?\d[-./ ](?:19|20)\d\d)"
    r"(?: \d{1,4})?|(?:19|20)\d\d ?- ?(?:19|20)\d\d|[\d. ]+000|\d+\.\d+|\d{1,3}(?:\.\d{3}){2}"
    r"|[01]\d[0-5]0 ?[-~] ?[12]\d[0-5]0"
)
WORD_EDGE = r"(?:\b|[_0-9])"
HIDDEN = "[*xX●○•#]"

LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
ASSIGNED = r"(?:[\"']?[ \t]{0,3}(?:=>?|:|>)| - )[ \t]{0,3}[\"']?"
"""What stands between a field's name and its value in forms, JSON, XML and logs."""


class Found(Struct, frozen=True, gc=False):
    start: int
    end: int
    kind: str
    value: str
    """The same for every spelling."""


class Finder(Struct, frozen=True):
    """A search that runs only on a text that holds its sign.

    A sign is a quick pattern in RE2's syntax, which cannot look ahead or behind. It ignores case.
    Put no `.*` inside one: each such gap doubles the states of the automaton that they share.
    """

    find: Callable[[str], Iterable[Found]]
    sign: str
    also: str = ""
    """A second sign that the text must hold."""
    margin: int | None = 120
    """Of a long text it gets this much on each side of its sign, or with `None` all."""
    numeric: bool = False
    """The sign is the shape of a number. These have an automaton of their own."""


def digits_of(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def compact(text: str) -> str:
    return re.sub(r"[\W_]|dash|hyphen|then|에|다시", "", text).upper()


def passes(scheme: str, number: str, **options: bool) -> bool:
    """Whether python-stdnum's module of that name, such as `br.cpf`, accepts the number."""
    return bool(import_module(f"stdnum.{scheme}").is_valid(number, **options))


def whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{START}(?:{pattern}){END}")


def cue(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE)


def word(words: str) -> str:
    """Not inside a longer word, though a value or "no" may be attached: `acctno12345678`."""
    return rf"(?<![a-z])(?:{words})(?:number|num|no|nr)?(?:(?![a-z])|{_BEFORE_A_CAPITAL})"


def misspelt(*words: str) -> str:
    """Also with a letter dropped, doubled or swapped with the next, or with another vowel."""
    spellings = []
    for each in words:
        endings = {each[1:]}
        for at in range(1, len(each)):
            head, letter, tail = each[1:at], each[at], each[at + 1 :]
            other = "[aeiou]" if letter in "aeiou" else letter
            endings |= {head + tail, head + tail[:1] + letter + tail[1:]}
            endings |= {head + letter * 2 + tail, head + other + tail}
        ordered = sorted(endings, key=lambda ending: (-len(ending), ending))
        spellings.append(f"{each[0]}(?:{each[1:]}|{'|'.join(ordered)})")
    return f"(?:{'|'.join(spellings)})"


@cache
def as_sign(pattern: str) -> str:
    """For a pattern that looks around only for the edges of words."""
    pattern = pattern.replace(_BEFORE_A_CAPITAL, "(?-i:[A-Z])")
    pattern = pattern.replace("(?![가-힣])", "(?:[^가-힣]|$)")
    return pattern.replace("(?<![a-z])", WORD_EDGE).replace("(?![a-z])", WORD_EDGE)


@cache
def _compiled(sign: str) -> Any:
    return re2.compile(f"(?i){sign}")


def spans_of(sign: str, text: str) -> list[tuple[int, int]]:
    # RE2 cannot read a lone surrogate, and is quickest on bytes.
    encoded = text.encode(errors="replace")
    readable = encoded if len(encoded) == len(text) else encoded.decode()
    return [match.span() for match in _compiled(sign).finditer(readable)]


def named(words: str) -> re.Pattern[str]:
    """Matches where a text ends in one of the words, or in "WORD number is"."""
    return cue(
        rf"(?<![a-z])(?:{words})[ _-]?(?:(?:number|id)(?: (?:for|of) \w+ \w+)?|num|no|nr|code"
        r"|번호|코드)?"
        r"(?: is| was|[은는이가])?[\s\"'.:=#(\[]{0,4}(?<![a-z]{4}\. )$"
    )


NOT_PERSONAL = named(
    "order|invoice|tracking|ticket|reference|ref|sku|item|part|model|product|serial|isbn|ean|upc"
    "|barcode|transaction|booking|case|imei|doi|pmid|patent|version|build|(?<!one.)time"
    "|timestamp|ts"
    "|confirmation|receipt|shipment|parcel|error|job|trace|batch|lot|rma|coupon|voucher|(?-i:PO)"
    "|s/n|pipeline|run|claim|request|txn|gtin|asin|awb|waybill|promo|balance|total|amount"
    "|limit|epoch|zip"
    "|(?<=_)at|주문|송장|상품|제품|모델|예약|접수|승인|일련|바코드|품번|택배|등기|거래|쿠폰|오류"
    "|pedido|commande|bestell(?:ung|nummer)|rechnung|fa[ck]tur[ae]|ordine|заказ|注文(?:番号)?"
    "|订单号?"
    "|에러|잔액|금액|한도|버전|모델명|우편"
)
"""Words that make a number harmless, unless its shape leaves no doubt."""


class ValuePattern(Struct, frozen=True):
    """A value that is known by its shape."""

    kind: str
    pattern: re.Pattern[str]
    """The value is its first group, or else the whole match."""
    read: Callable[[str], str | None] = compact
    """The value in its one spelling, or nothing where a check fails."""
    needs: re.Pattern[str] | None = None
    """A word that must stand nearby."""
    unless: re.Pattern[str] | None = None
    """Words just before it that show it to be something else."""

    def find(self, text: str) -> Iterator[Found]:
        return self._accepted(text, self.pattern.finditer(text))

    def find_at(self, text: str, starts: Iterable[int]) -> Iterator[Found]:
        """As `find`, where only a few places can begin a match."""
        done = 0
        for start in starts:
            if start >= done and (match := self.pattern.match(text, start)):
                done = match.end()
                yield from self._accepted(text, [match])

    def _accepted(self, text: str, matches: Iterable[re.Match[str]]) -> Iterator[Found]:
        for match in matches:
            start, end = match.span(min(self.pattern.groups, 1))
            before = max(0, start - _CUE_BEFORE)
            if self.needs and not self.needs.search(text, before, end + _CUE_AFTER):
                continue
            if self.unless and self.unless.search(text, before, start):
                continue
            if value := self.read(text[start:end]):
                yield Found(start, end, self.kind, value)


def by(*rules: ValuePattern) -> Callable[[str], list[Found]]:
    return lambda text: [found for rule in rules for found in rule.find(text)]


_FILLER = (
    rf"{misspelt('number')}s?|nummer|n[uú]mero|numéro|num|nbr|no|nr|n°|id|code|card|digits?"
    r"|details|s|\([^()]{1,20}\)|\d.digits?|\d ?자리|[가-힣]|番号|号码|[はがは是为号]"
)
_VERB = (
    r"is|iz|was|are|were|be|to|as|from|reads?|says?|said|shows?|it['’]?s|that['’]?s|being|try|tried"
    r"|typed?|typing|used?|using|enter(?:ed|ing)?|put(?: in)?|got|set|ist|lautet|est?|é|è|c['’]est"
)
_NEXT_TO = cue(rf"(?:{_FILLER}|[\W_]){{0,22}}+")
_INTRODUCES = cue(
    rf"(?:(?<![a-z])(?:{_VERB})(?: (?:on|the|now|actually|just|still|like|def\w*|prob\w*)){{0,2}}"
    r"|[:=>]|['’]s| -|[は是为])[\W_]{0,6}$"
)
_SENTENCE_END = re.compile(r"(?<!\bno)(?<!\bNo)(?<!\.\w)[.?!]+\s|\n")
_CARRIES_ON = cue(
    r"\W*(?:(?:ok|okay|sure|yes|yeah|so|well|anyway|fine|but|and|i think|네)\W+){0,2}"
    r"(?:it|its|should be|here|mine|that|thats|this is|try|use"
    r"|(?:the |my )?(?:\w+ )?(?:one|number|no)\b"
    r"|i (?:\w+ )?(?:use|typ|tri|enter|put|set|got)|번호|여기|이거|제 ?[거건꺼])[^\d]{0,24}"
)
_ASIDE = cue(r"(?<!number )\b(?:for|on|with|in) (?:the|my|this|that) \w+ (?:is|was)\W*$")
_POINTS_BACK = cue(
    r"[^\w.?!\n]{0,6}(?:[가-힣]{1,5}(?: |$))?(?:(?:제|내|저희|우리|저의) ?[가-힣]{0,4} ?)?"
    r"|\W{0,6}(?:(?:and |which |that |this |it )?"
    r"(?:is|was|are|as|for|(?:should|would|will) be|(?:that|it)['’]?s|ist|est?|é)"
    r"|(?<![.?!] )(?-i:my)|being)"
    r"(?: [\w'’-]{1,12}){0,3} |\W{1,4}(?:이게|이거|그게|이것이) [가-힣 ]{0,8}"
    r"|[がは是](?:私の|我的)?"
)
IN_A_LIST = cue(
    r"(?:[\W_]|or|and|then|now|to|the|my|new|old|other|one|is|it['’]?s|work|home|also|not|maybe"
    r"|but|should|be|actually|really|instead|of|인데|이?고|말고|아니라|[이가]"
    r"|아니면|또는|혹은|에서|이?랑|이?나){1,14}+"
)
_PRICE = cue(r"(?:[$€£₩¥]|\b(?:usd|eur|gbp|krw|rs\.?)) ?$")
_UNIT = cue(
    r"[만천개회년월초분자명건점동호]| ?(?:[만천]?원(?![래하인])|[円元$€%]|포인트|번째"
    r"|[개회명건](?![가-힣]))"
    r"| ?(?:won|usd|eur|euros?|gbp|krw|dollars?|pounds?|points?|times|char\w*|digits?|users|people"
    r"|steps|miles|bytes|[kmg]b|mah|ms|seconds?|minutes?|hours?|days?|tokens|items|units)\b"
)


def is_quantity(text: str, start: int, end: int) -> bool:
    return bool(_UNIT.match(text, end) or _PRICE.search(text, max(0, start - 5), start))


class Cue(Struct, frozen=True):
    """A word such as "passport", which makes the nearest fitting value on either side personal."""

    kind: str
    words: re.Pattern[str]
    """It may look around only for the edges of words, since its sign is made from it."""
    value: re.Pattern[str]
    read: Callable[[str], str | None] = compact
    distinct: re.Pattern[str] | None = None
    """A value that begins so may stand anywhere later in the sentence. Any other must stand next
    to the label, or after a word such as "is"."""
    unless: re.Pattern[str] = NOT_PERSONAL
    points_back: re.Pattern[str] = _POINTS_BACK
    """What may stand between a value and a label that follows it."""

    def finder(self, value_sign: str) -> Finder:
        return Finder(self.find, as_sign(self.words.pattern), value_sign, margin=200)

    def find(self, text: str) -> Iterator[Found]:
        # RE2 finds the words several times as fast as Python, which then marks their exact ends.
        for start, end in spans_of(as_sign(self.words.pattern), text):
            if not (label := self.words.search(text, start, end + 1)):
                continue
            # A value that is already masked was the label's own, so nothing beyond it counts.
            after = text[label.end() : label.end() + _LABEL_BEFORE + _LONGEST_VALUE]
            after, masked, _ = after.partition("\0")
            yield from (found := list(self._after(text, label.end(), after)))
            if not found and not (masked and len(after) <= _LABEL_BEFORE):
                yield from self._before(text, label.start())

    def _after(self, text: str, left: int, after: str) -> Iterator[Found]:
        done = 0
        # In the slice, a value that is attached to its label begins a word.
        for match in self.value.finditer(after):
            gap = after[done : match.start()]
            if len(gap) > _LABEL_BEFORE:
                return
            fits = IN_A_LIST.fullmatch(gap) if done else self._leads_to(gap, match[0])
            if fits and (found := self._read(text, left + match.start(), left + match.end(), gap)):
                done = match.end()
                yield found

    def _leads_to(self, gap: str, value: str) -> bool:
        *earlier, sentence = _SENTENCE_END.split(gap)
        if earlier and not _NEXT_TO.fullmatch(gap):
            asked = not sentence.strip() and _INTRODUCES.search(gap)
            return bool(asked or _CARRIES_ON.fullmatch(sentence))
        if _NEXT_TO.fullmatch(gap) or _INTRODUCES.search(gap):
            return True
        return bool(self.distinct and self.distinct.match(value))

    def _before(self, text: str, right: int) -> Iterator[Found]:
        left = max(0, right - _LABEL_AFTER - _LONGEST_VALUE)
        for match in self.value.finditer(text[left:right]):
            start, end = left + match.start(), left + match.end()
            near = right - end <= _LABEL_AFTER and self.points_back.fullmatch(text, end, right)
            if near and (found := self._read(text, start, end)):
                yield found

    def _read(self, text: str, start: int, end: int, gap: str = "") -> Found | None:
        # In "my phone for the order is …", the number is not the order's.
        other = self.unless.search(text, max(0, start - _CUE_BEFORE), start)
        if (other and not _ASIDE.search(gap)) or is_quantity(text, start, end):
            return None
        value = self.read(text[start:end])
        return Found(start, end, self.kind, value) if value else None
