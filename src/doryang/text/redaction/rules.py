"""How a kind of value is described and found."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module

from msgspec import Struct

_CUE_BEFORE = 40
_LABEL_BEFORE = 70

START = r"(?<![0-9A-Za-z])(?<![0-9A-Z][-_])(?<![0-9][.,])"
END = r"(?![0-9A-Za-z])(?![-_][0-9A-Z])(?![.,][0-9]{1,2}(?![0-9]))"
"""With `START`, keeps a match from being part of a longer number or code."""

ANY_GAP = r"(?:[^\w\0]|_){1,3}"
"""For shapes so distinct that whatever stands between their groups is a separator."""

LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
ASSIGNED = r"(?:[\"']?[ \t]{0,3}(?:=>?|:|>)| -(?= ))[ \t]{0,3}[\"']?"
"""What stands between a field's name and its value in forms, JSON, XML and logs."""
ASIDE = (
    r"[ ,?]{1,2}(?:on|in|for|of|from|at|to|that|which|it|i|you|they|we|should|must|would|here|now)"
    r"(?:[ ,]{1,2}[a-z'’]{1,12}){0,5}?"
)
"""A few words between a label and its verb, as in "password for my old account is"."""


class Found(Struct, frozen=True, gc=False):
    start: int
    end: int
    kind: str
    value: str
    """The same for every spelling."""


def digits_of(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def compact(text: str) -> str:
    return re.sub(r"[-./\s_|~,:;+=\\]", "", text).upper()


def passes(scheme: str, number: str, **options: bool) -> bool:
    """Whether python-stdnum's module of that name, such as `br.cpf`, accepts the number."""
    return bool(import_module(f"stdnum.{scheme}").is_valid(number, **options))


def whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{START}(?:{pattern}){END}")


def cue(words: str) -> re.Pattern[str]:
    return re.compile(words, re.IGNORECASE)


def named(words: str) -> re.Pattern[str]:
    """Matches where a text ends in one of the words, or in "WORD number is"."""
    return cue(
        rf"(?<![a-z])(?:{words})[ _-]?(?:number|num|no|nr|id|code|번호|코드)?"
        r"(?: is| was|[은는이가])?[\s\"'.:=#(\[]{0,4}$"
    )


def labelled(words: str) -> re.Pattern[str]:
    """As `named`, with room for a few more words: "WORD on my old account, it's"."""
    return cue(
        rf"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(?:{words})"
        r"(?:[ _-]?(?:number|num|nbr|no|nr|id|code|card|#|번호|코드)\.?){0,2}(?: ?\([^()]{1,20}\))?"
        rf"(?:(?:{ASIDE})?[ ,?]{{1,2}}(?:is|was|are|be|to|as|from|reads|says|it['’]?s|ist|lautet"
        r"|est?)"
        r"(?: on| the| now| actually){0,2}|['’]s|"
        rf"{ASIDE}:|[은는이가을를도요]{{1,2}})?"
        r"[\s\"'`.,:=#(\[>|?*-]{0,6}$"
    )


NOT_PERSONAL = named(
    "order|invoice|tracking|ticket|reference|ref|sku|item|part|model|product|serial|isbn|ean|upc"
    "|barcode|transaction|booking|case|imei|doi|pmid|patent|version|build|time|timestamp|ts"
    "|confirmation|receipt|shipment|parcel|error|job|trace|batch|lot|rma|coupon|voucher|(?-i:PO)"
    "|s/n"
    "|(?<=_)at|주문|송장|상품|제품|모델|예약|접수|승인|일련|바코드|품번|택배|등기|거래|쿠폰|오류"
)
"""Words that make a number harmless, unless its shape leaves no doubt."""


class Rule(Struct, frozen=True):
    kind: str
    pattern: re.Pattern[str]
    """The value is its first group, or else the whole match."""
    read: Callable[[str], str | None] = compact
    """The value in its one spelling, or nothing where a check fails."""
    needs: re.Pattern[str] | None = None
    """A word that must stand nearby."""
    reach: int = 14
    """How far after the value that word may end."""
    label: re.Pattern[str] | None = None
    """Words that must stand just before it."""
    unless: re.Pattern[str] | None = None
    """Words just before it that show it to be something else."""
    digits: int = 0
    """The fewest that a match holds. A stretch of text with fewer is not searched."""

    def find(self, text: str, left: int = 0, right: int = sys.maxsize) -> Iterator[Found]:
        return self._accepted(text, self.pattern.finditer(text, left, right))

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
            if self.needs and not self.needs.search(text, before, end + self.reach):
                continue
            if self.label and not self.label.search(text, max(0, start - _LABEL_BEFORE), start):
                continue
            if self.unless and self.unless.search(text, before, start):
                continue
            if value := self.read(text[start:end]):
                yield Found(start, end, self.kind, value)
