"""Finds the citation markers in an answer, and the chunks that they name.

A marker is a number (`[1]`, `[1, 3]`, `[1-3]`, `[^1]`, `【1】`), a number after a word for "source"
(`(Source 2)`, `[문서 2]`), a chunk's id (`[doc-7]`, or a Markdown link to it), or a file's name
(`[fares.pdf#page=2]`). An answer may end with a list under a heading such as `Sources:`, whose
entries (`[1] doc-7`) define its numbers.

A name is a chunk's id if it can be, and otherwise its rank from 1. A file is named by a chunk's id,
or by a label that opens one of its lines (`fares.pdf#page=2: …`). A number beyond the chunks, an
unknown file, or an unknown name shaped like their ids, is a wrong citation. `[sic]`, years,
placeholders, code and indexes such as `row_ids[2]` are not markers.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from unicodedata import normalize
from urllib.parse import unquote

from msgspec import Struct

from doryang.text.sentences import Span

_SOURCE = (
    r"(?:source|src|doc(?:ument)?|passage|chunk|context|ref(?:erence)?|cit(?:e|ation)|quelle"
    r"|fuente)s?|출처|문서|자료|근거|참고|来源|來源|文档|文檔|资料|資料|出典|引用"
)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
_BRACKETED = re.compile(
    r"\[(?P<text>\[[^\[\]\n]{1,20}\]|[^\[\]\n]{1,300})\]\((?P<target>[^()\s]{1,500})\)"
    r"|\[\[(?P<double>[^\[\]\n]{1,300})\]\]"
    r"|[\[［【]\^?(?P<square>[^\[\]［］【】\n†]{1,300})(?:†[^【】\n]{0,100})?[\]］】]"
    r"|[(（](?P<round>[^()（）\[\]\n]{1,300})[)）]"
)
_IMAGE = re.compile(r"(?<=!)(?<!\w!)")
_PREFIX = re.compile(rf" *(?:see )?(?:{_SOURCE}|id) ?[:：] *", re.IGNORECASE)
_SEPARATOR = re.compile(r", ?and |[,;，、；]| and | & ")
_NUMBERED = re.compile(
    rf"(?P<word>(?:see )?(?:{_SOURCE})[ _.-]?)?[#^]?(?P<first>\d{{1,3}})"
    r"(?: ?[-–~] ?(?P<last>\d{1,3}))?",
    re.IGNORECASE,
)
_LOCATOR = re.compile(r"(?:pp?\.|pages?|§) ?\d[\d–-]*", re.IGNORECASE)
_LONGEST_RANGE = 20
_DIGITS = re.compile(r"\d+")
_SLUG = re.compile(r"[a-z0-9]{2,}(?:[-_./#][a-z0-9]+)+")
# "harm[2]" cites and "row_ids[2]" does not, so an index is recognised by the name before it.
_VARIABLE = re.compile(
    r"(?:\b(?:[a-z]|arr|argv|args|lst|nums)|[A-Za-z]_[A-Za-z0-9]+|\b[a-z]+[A-Z][a-z]+"
    r"|\b[a-z]{2,}\[0\])\Z",
    re.ASCII,
)
# These names are plain words too: "Use items[2]" is an index, but "damaged items[2]" cites.
_COLLECTION = re.compile(
    r"(?:\A|[\n=(]|[.:=] |[^\x00-\x7f] |\b(?i:use|using|read|access|call|print|set|write|is) )"
    r"(?:items|values|elements|array|list|data|rows?|cols|columns|results?|parts|keys|params"
    r"|fields|lines|tokens|names|numbers|matrix|buffer)\Z"
)
_USED_AS_VALUE = re.compile(r" ?[-+*]?=|\.[a-z_]+\(")
_HEADING = re.compile(
    r"(?:^[ \t#*_]{0,8}|(?<=[.。!?]) ?)(?:sources?|references?|citations?|quellen?|fuentes?"
    r"|출처|참고 ?(?:자료|문헌|문서)|[来來]源|出典"
    r"|[参參]考(?:资料|資料|文献|来源)?|资料来源)[*_ ]{0,3}(?:[:：][*_]{0,2}|\r?$)"
    r"|^(?=\[\^?\w{1,20}\]: )",
    re.IGNORECASE | re.MULTILINE,
)
_ENTRY = re.compile(r"[ \t]*([-*•] +)?(?:\[\^?(\w{1,20})\]:?|(\d{1,3})[.)] )?")
_LINE = re.compile(r"\S[^\n]*")
_NAME = re.compile(r"[^\s,;，、()\[\]<>*`\"]{0,200}[^\s,;，、()\[\]<>*`\".。:]")
_EXTENSION = (
    r"\.(?:pdf|docx?|pptx?|xlsx?|hwpx?|od[tps]|rtf|txt|mdx?|rst|html?|[ct]sv|json|xml|epub"
    r"|ya?ml|toml|png|jpe?g|tiff?|eml|ipynb|py)"
)
_FILE = re.compile(
    rf"(?P<path>(?:(?!{_EXTENSION}[#,; ]).)*[^\s.]{_EXTENSION})"
    r"(?:(?:[#:_?-]|,? (?=p))(?P<part>\S{1,60}(?: \d+)?))?",
    re.IGNORECASE,
)
_PAGE = re.compile(r"p(?:age)?[.= _-]{0,2}(\d+)")
_FILE_LABEL = re.compile(
    rf"^[#*\[( ]{{0,8}}(?:(?:{_SOURCE}|file(?:name)?|파일) ?[:：] ?)?"
    rf"(?P<name>(?:\w{{2,8}}://)?[^\n:\[\]]{{1,120}}?{_EXTENSION}(?:#[\w=-]{{1,60}})?)"
    r"(?:[*\])]*(?:[:：]|\r?$)|[\])])",
    re.IGNORECASE | re.MULTILINE,
)


class Citation(Struct, frozen=True, gc=False):
    """One source that a marker names. The name is at characters `start` to `end` of the answer."""

    start: int
    end: int
    name: str
    chunks: tuple[int, ...]
    """The chunks of that name: none for a wrong name, several where they share an id."""


class Citations(Struct, frozen=True):
    prose: str
    """The answer with spaces for its markers and its list of sources, so positions still hold."""
    inline: list[Citation]
    listed: list[Citation]
    """From a closing list of sources."""


class _File(Struct, frozen=True):
    path: str
    page: str | None
    part: str | None
    """What else follows the path, such as a heading or a chunk's number."""

    @classmethod
    def named(cls, name: str) -> "_File | None":
        if "." not in name or not (found := _FILE.fullmatch(_folded(unquote(name)).strip())):
            return None
        path, page = "/" + found["path"].replace("\\", "/"), _PAGE.match(found["part"] or "")
        return cls(path, page[1], None) if page else cls(path, None, found["part"])

    def may_be(self, other: "_File") -> bool:
        """Either may leave out the folder, the page or the part."""
        details = ((self.page, other.page), (self.part, other.part))
        same_file = self.path.endswith(other.path) or other.path.endswith(self.path)
        return same_file and all(a == b or None in (a, b) for a, b in details)


class ChunkNames:
    """What an answer may call each chunk: its id or its file, else its rank from 1."""

    def __init__(self, ids: Sequence[str | None], texts: Sequence[str] = ()) -> None:
        self._count, self._ids, self._texts = len(ids), ids, texts
        found: dict[str, list[int]] = {}
        for index, each in enumerate(ids):
            if each:
                found.setdefault(_folded(each), []).append(index)
        self._by_id = {name: tuple(indices) for name, indices in found.items()}
        self._shapes = {_DIGITS.sub("0", name) for name in found if not name.isdecimal()}
        self._has_slugs = any(_SLUG.fullmatch(name) and name[-1].isalpha() for name in found)
        self.legend: dict[str, tuple[int, ...]] = {}
        """The answer's own numbering, from entries such as "[1] doc-7"."""

    def with_id(self, name: str) -> tuple[int, ...]:
        if found := self._by_id.get(_folded(name)):
            return found
        if not (cited := _File.named(name)):
            return ()
        return tuple(dict.fromkeys(index for index, file in self._files if cited.may_be(file)))

    @cached_property
    def _files(self) -> list[tuple[int, _File]]:
        names = [(index, each) for index, each in enumerate(self._ids) if each]
        for index, text in enumerate(self._texts):
            names += [(index, label["name"]) for label in _FILE_LABEL.finditer(text)]
        return [(index, file) for index, name in names if (file := _File.named(name))]

    def numbered(self, number: int) -> tuple[int, ...]:
        name = str(number)
        if name in self.legend:
            return self.legend[name]
        return self.with_id(name) or ((number - 1,) if 1 <= number <= self._count else ())

    def looks_like_id(self, name: str) -> bool:
        if self.with_id(name) or _DIGITS.sub("0", _folded(name)) in self._shapes:
            return True
        return self._has_slugs and name[:1].isalpha() and bool(_SLUG.fullmatch(name))


def file_sections(text: str) -> list[Span]:
    """The text, cut before each line that a file's name labels, as where chunks were joined."""
    starts = [label.start() for label in _FILE_LABEL.finditer(text)][1:]
    return list(pairwise([0, *starts, len(text)]))


def read_citations(answer: str, ids: Sequence[str | None], texts: Sequence[str] = ()) -> Citations:
    """`ids` has an entry for each chunk, in the order retrieved. Their `texts` may name files."""
    names = ChunkNames(ids, texts)
    text = _blanked(answer, (code.span() for code in _CODE.finditer(answer)))
    end, listed = _closing_list(text, names)
    markers = list(_markers(text, 0, end, names))
    hidden = [span for spans, _ in markers for span in spans]
    inline = [citation for _, cited in markers for citation in cited]
    hidden.append((end, len(answer)))
    return Citations(_blanked(answer, hidden), inline, listed)


def _markers(
    text: str, start: int, end: int, names: ChunkNames
) -> Iterator[tuple[list[Span], list[Citation]]]:
    """For each marker, the spans that are not prose, and what it cites."""
    index_end = -1
    for found in _BRACKETED.finditer(text, start, end):
        kind = found.lastgroup or ""
        if kind == "target":
            if not _IMAGE.match(text, found.start()):
                yield from _link(found, names)
        elif kind == "square" and (found.start() == index_end or _is_index(found)):
            index_end = found.end()
        elif cited := _named(text, *found.span(kind), names, bare_numbers=kind != "round"):
            yield [found.span()], cited


def _link(found: re.Match[str], names: ChunkNames) -> Iterator[tuple[list[Span], list[Citation]]]:
    (left, right), target = found.span("text"), found["target"]
    if found["text"][0] == "[":
        left, right = left + 1, right - 1
    by_text = _named(found.string, left, right, names, bare_numbers=True)
    name = target if names.with_id(target) else target.removeprefix("#")
    if not names.with_id(found["text"]) and _File.named(found["text"]):
        by_text = []  # A link to a file that was not retrieved offers a download.
    if names.with_id(name) or (not by_text and "://" not in name and names.looks_like_id(name)):
        end = found.end("target")
        around = [(found.start(), left), (right, found.end())]
        cited = Citation(end - len(name), end, name, names.with_id(name))
        yield [found.span()] if by_text else around, [cited]
    elif by_text:
        yield [found.span()], by_text


def _is_index(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 30) : found.start()]
    if not (found["square"].isdecimal() and before[-1:].isascii() and before[-1:].isalnum()):
        return False
    return bool(
        found["square"] == "0"
        or _VARIABLE.search(before)
        or _COLLECTION.search(before)
        or _USED_AS_VALUE.match(found.string, found.end())
    )


def _named(
    text: str, start: int, end: int, names: ChunkNames, *, bare_numbers: bool
) -> list[Citation]:
    """The sources named between two brackets. Empty if anything else is there too."""
    if (whole := text[start:end]) and names.with_id(whole) and (bare_numbers or _is_code(whole)):
        return [Citation(start, end, whole, names.legend.get(whole, names.with_id(whole)))]
    if prefix := _PREFIX.match(text, start, end):
        start, bare_numbers = prefix.end(), True
    cited: list[Citation] = []
    for left, right in _parts(text, start, end):
        name = text[left:right]
        numbered = _NUMBERED.fullmatch(name)
        if name in names.legend and bare_numbers:
            cited.append(Citation(left, right, name, names.legend[name]))
        elif names.with_id(name) and (bare_numbers or _is_code(name)):
            cited.append(Citation(left, right, name, names.with_id(name)))
        elif bare_numbers and (names.looks_like_id(name) or _File.named(name)):
            cited.append(Citation(left, right, name, ()))
        elif numbered and (bare_numbers or numbered["word"]):
            bare_numbers = True
            first, last = int(numbered["first"]), int(numbered["last"] or numbered["first"])
            is_interval = first == 0 and not numbered["word"] and whole != "0"
            if is_interval or not 0 <= last - first < _LONGEST_RANGE:
                return []
            left += numbered.start("first")
            cited += [
                Citation(left, right, str(n), names.numbered(n)) for n in range(first, last + 1)
            ]
        elif not (cited and _LOCATOR.fullmatch(name)):
            return []
    return cited


def _is_code(name: str) -> bool:
    """In round brackets, a number or a plain word is prose even if some chunk has it as its id."""
    return not (name.isalpha() or name.isdecimal())


def _parts(text: str, start: int, end: int) -> Iterator[Span]:
    for cut in [*_SEPARATOR.finditer(text, start, end), None]:
        part = text[start : cut.start() if cut else end]
        left = start + len(part) - len(part.lstrip())
        yield left, left + len(part.strip())
        start = cut.end() if cut else end


def _closing_list(text: str, names: ChunkNames) -> tuple[int, list[Citation]]:
    """Where the closing list of sources starts, and what it names. Also sets `names.legend`."""
    headings = list(_HEADING.finditer(text))
    titled = [heading for heading in headings if heading[0]]
    if not (heading := titled[-1] if titled else next(iter(headings), None)):
        return len(text), []
    listed: list[Citation] = []
    legend = {}
    for line in _LINE.finditer(text, heading.end()):
        entry = _ENTRY.match(text, *line.span())
        assert entry
        label = entry[2] or entry[3]
        by_id = _ids_in(text, entry.end(), line.end(), names)
        cited = by_id or [
            each for _, found in _markers(text, *line.span(), names) for each in found
        ]
        if (not entry[0] and not cited) or (cited and not label and _has_prose(line, cited)):
            return len(text), []
        if by_id and label:
            legend[label] = by_id[0].chunks
        listed += cited
    if not (listed and text[: heading.start()].strip()):
        return len(text), []
    names.legend = legend
    return heading.start(), listed


def _ids_in(text: str, start: int, end: int, names: ChunkNames) -> list[Citation]:
    """The ids in one entry. Beside a title, a plain word is no id, even if some chunk has it."""
    whole = text[start:end].strip()
    if chunks := names.with_id(whole):
        start = text.index(whole, start)
        return [Citation(start, start + len(whole), whole, chunks)]
    words = list(_NAME.finditer(text, start, end))
    alike = [word for word in words if names.looks_like_id(word[0])]
    if len(alike) < len(words):
        alike = [word for word in alike if _is_code(word[0]) and names.with_id(word[0])]
    return [Citation(*word.span(), word[0], names.with_id(word[0])) for word in alike]


def _has_prose(line: re.Match[str], cited: Sequence[Citation]) -> bool:
    """Whether a line is a sentence with a citation, rather than an entry of the list."""
    return line[0].rstrip().endswith((".", "。")) and len(line[0].split()) > 2 * len(cited) + 1


def _blanked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], " " * (end - start)]
        done = end
    return "".join(pieces) + text[done:]


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold()
