"""Reads an answer or a chunk into sentences that can be understood alone.

A table row or a JSON record is one sentence that names its columns. A list item knows its lead-in.
Escapes are decoded. Each sentence keeps its position in the original text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from doryang.text.json_records import Cell, Record, find_records, unescaped
from doryang.text.sentences import split_sentences

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAY_HAVE_LAYOUT = re.compile(r"\n|\{|^\s*(?:#|\*\*)")
_MARKER = r"(?:[-*+•·▪]|\d{1,2}[.)])[ \t]"
_ITEM_OR_HEADING = re.compile(f"({_MARKER})|#{{1,6}} ")
# A nested or quoted block, the underline of a heading, or the rule under a table's header.
_NEEDS_PARSER = re.compile(
    rf"\n(?:[ \t>]+(?:{_MARKER}|#+ )|(?=[ \t>:|]*+[-=])[ \t>:|=-]{{3,}}+\r?(?=\n|$))"
)
_BULLET = re.compile(r"[•·▪](?=[ \t])")
_NEWLINE = re.compile(r"\r\n?|\n")
_ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]|&#?\w{2,8};")
_CODE_POINTS = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_BREAK_TAG = re.compile(r"<br ?/?>")
_FINISHED = re.compile(r"[.!?。！？…][\W_]*$|[가-힣](?:니다|[어아해세예에돼네]요)\W*$")
_EMPHASISED = re.compile(r"\W{0,4}(\*\*|__)[^*_]+\1:?\s*")
_NUMERAL = re.compile(r"(?:[IVX]{1,4}|[A-H가나다라마바사])\.")
_FENCE = re.compile(r"```[\w+-]*")
_YES = re.compile(r"true|yes|예|네|[o○✓✔✅]\ufe0f?", re.IGNORECASE)
_NO = re.compile(r"false|no|아니[요오]|[x×✗✘❌]", re.IGNORECASE)
_LONGEST_HEADING = 70
_LONGEST_LEAD = 200
_MOST_WORDS_OF_A_PHRASE = 8


class Sentence(Struct, frozen=True, gc=False):
    start: int
    end: int
    text: str
    """Decoded and, for a row, with its headers. So it may differ from the original."""
    kind: Literal["prose", "heading", "item", "row"] = "prose"
    lead: str = ""
    """What an item stands under, or what a row is about: its first cell or its record's name."""
    cells: tuple[Cell, ...] = ()

    @property
    def needs_lead(self) -> bool:
        """Whether it is a list item that is only a phrase, such as "Two towels"."""
        return (
            self.kind == "item"
            and bool(self.lead)
            and self.text.count(" ") < (2 if is_finished(self.text) else _MOST_WORDS_OF_A_PHRASE)
        )

    @property
    def with_lead(self) -> str:
        return f"{self.lead}: {self.text}" if self.kind == "item" and self.lead else self.text

    @property
    def standalone(self) -> str:
        """The shortest wording that can be understood alone."""
        return self.with_lead if self.lead and self.needs_lead else self.text


def read_sentences(text: str, *, headings: bool = True) -> list[Sentence]:
    """The sentences, headings, list items and rows in order. A table's header row is none.

    Without `headings` it is quicker, and may give a heading as prose.
    """
    if not _MAY_HAVE_LAYOUT.search(text):
        return _prose(text, 0, len(text))
    sentences: list[Sentence] = []
    done = 0
    for start, end, records in find_records(text):
        sentences += _Markdown(text, done, start).sentences(headings)
        sentences += [sentence for record in records for sentence in _of_record(record, text)]
        done = end
    return sentences + _Markdown(text, done, len(text)).sentences(headings)


def decoded(text: str) -> str:
    """With characters for Markdown's backslashes, HTML entities and JSON's code points."""
    if "\\" not in text and "&" not in text:
        return text
    text = _CODE_POINTS.sub(lambda found: unescaped(found[0]), text)
    if not _ESCAPE.search(text):
        return text
    from markdown_it.common.utils import unescapeAll  # slow to import

    return unescapeAll(text)


def is_finished(text: str) -> bool:
    """Whether it ends as a sentence does, and not as a title or a phrase."""
    return _FINISHED.search(text, max(0, len(text) - 12)) is not None


def _prose(text: str, start: int, end: int) -> list[Sentence]:
    part = text[start:end]
    return [Sentence(start + a, start + b, decoded(part[a:b])) for a, b in split_sentences(part)]


def _row(start: int, end: int, lead: str, cells: tuple[Cell, ...], before: str = "") -> Sentence:
    parts = [before, *map(_worded, cells)]
    return Sentence(start, end, ", ".join(filter(None, parts)), "row", lead, cells)


def _worded(cell: Cell) -> str:
    """A yes or no is folded into its header, so that "Open: no" denies as "not open" does."""
    header, value = cell
    if header and _YES.fullmatch(value):
        return header
    if header and _NO.fullmatch(value):
        return f"{header} 아님" if "가" <= header[-1] <= "힣" else f"not {header}"
    return f"{header}: {value}" if header else value


def _of_record(record: Record, text: str) -> Iterator[Sentence]:
    start, end, inherited, name, cells = record
    lead = f"{inherited} {name}".strip()
    if cells:
        yield _row(start, end, lead, cells, inherited)
        return
    # Padded to the same length, so that positions hold.
    prose = text[start:end].replace("\\n", " \n")
    for left, right in split_sentences(prose):
        yield Sentence(start + left, start + right, unescaped(prose[left:right]), "item", lead)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import

    # Blocks only. Blanked citations leave spaces, which must not be taken for indented code.
    return MarkdownIt().enable("table").disable(["inline", "code", "html_block", "reference"])


class _Markdown:
    """A stretch of text, with what each of its lines is."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        breaks = [found.end() for found in _NEWLINE.finditer(text, start, end)]
        self._starts = [start, *breaks, end]
        self._headings: set[int] = set()
        self._depths: dict[int, int] = {}
        """For each line of a list item, how many lists it is in."""
        self._rows: dict[int, tuple[Cell, ...]] = {}
        """The lines of tables. A header and its rule have no cells."""
        part = text[start:end]
        if _NEEDS_PARSER.search(f"\n{part}"):
            self._parse(_BULLET.sub("-", part))
        else:  # The parser is slow, and flat text shows what each line is by its start.
            for number, at in enumerate(self._starts[:-1]):
                if marker := _ITEM_OR_HEADING.match(text, at, end):
                    if marker[1]:
                        self._depths[number] = 1
                    else:
                        self._headings.add(number)

    def _parse(self, source: str) -> None:
        depth = 0
        header: list[str] = []
        row: list[str] = []
        for token in _parser().parse(source):
            if token.map:
                first, last = token.map
            match token.type:
                case "heading_open" if last - first <= 2:
                    self._headings.add(first)
                case "list_item_open":
                    depth += 1
                    # Markdown would also count a line that follows without being indented.
                    indented = [n for n in range(first + 1, last) if self._line(n)[:1].isspace()]
                    self._depths.update(dict.fromkeys([first, *indented], depth))
                case "list_item_close":
                    depth -= 1
                case "tr_open":
                    row = []
                case "inline":
                    row.append(token.content)
                case "thead_close":
                    header = list(map(_cell_text, row))
                    self._rows[first] = self._rows[first + 1] = ()
                case "tr_close" if "|" in self._line(first):
                    cells = map(Cell, header, map(_cell_text, row))
                    self._rows[first] = tuple(cell for cell in cells if cell.value.strip("-–— "))

    def _line(self, number: int) -> str:
        return self._text[self._starts[number] : self._starts[number + 1]]

    def sentences(self, headings: bool) -> list[Sentence]:
        sentences: list[Sentence] = []
        done = self._starts[0]
        placed = self._placed if headings or self._depths else list[Sentence]
        for number, cells in self._rows.items():
            line, start = self._line(number), self._starts[number]
            sentences += placed(_prose(self._text, done, start))
            done = start + len(line)
            if cells:
                left, right = done - len(line.lstrip()), start + len(line.rstrip())
                sentences.append(_row(left, right, cells[0].value, cells))
        return sentences + placed(_prose(self._text, done, self._starts[-1]))

    def _placed(self, sentences: list[Sentence]) -> list[Sentence]:
        """With headings marked, and each list item given its lead-in."""
        placed = []
        leads: dict[int, str] = {}
        for sentence in sentences:
            start, end, text = sentence.start, sentence.end, sentence.text
            if text.endswith(".") and len(text) > 5 and not (self._depths or self._headings):
                placed.append(sentence)
                continue
            number = bisect_right(self._starts, start) - 1
            depth = self._depths.get(number, 0)
            if _FENCE.fullmatch(text):
                continue
            if _NUMERAL.fullmatch(text) and self._is_title(number, self._line(number)[len(text) :]):
                continue
            is_heading = number in self._headings or (not depth and self._is_title(number, text))
            if is_heading:
                sentence = Sentence(start, end, text, "heading")
            elif depth:
                lead = ", ".join(filter(None, [leads.get(above) for above in range(depth)]))
                sentence = Sentence(start, end, text, "item", lead)
            placed.append(sentence)
            if self._depths:
                introduces = len(text) <= _LONGEST_LEAD and (is_heading or not is_finished(text))
                leads[depth] = text.replace("**", "").rstrip(":： ") if introduces else ""
                leads[depth + 1] = ""
        return placed

    def _is_title(self, number: int, text: str) -> bool:
        """Whether it is a heading without `#`: a short line of its own, above what it names."""
        if len(text) > _LONGEST_HEADING or text.endswith("."):
            return False
        line = self._line(number).strip()
        if len(line) > len(text) + 5 or (below := self._next_line(number)) is None:
            return False
        if _EMPHASISED.fullmatch(line):
            return True
        if is_finished(line) or line.endswith((",", ";")):
            return False
        if below in self._depths or below in self._rows:
            return True
        # The last of several bare lines is an entry of a list without markers.
        above = self._line(number - 1).strip() if number else ""
        follows_entry = above and not is_finished(above) and number - 1 not in self._depths
        return not follows_entry and is_finished(self._line(below).rstrip())

    def _next_line(self, number: int) -> int | None:
        """The nearest line after this one that has text."""
        following = range(number + 1, len(self._starts) - 1)
        return next((n for n in following if self._line(n).strip()), None)


def _cell_text(content: str) -> str:
    return decoded(_BREAK_TAG.sub(" ", content).replace("**", "").strip("` "))
