"""The chunks that an application retrieves from."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import TypeGuard

from doryang.files import Fields, Rows, Table, as_name, open_text
from doryang.records.cases import Chunk
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash
from doryang.text import split_sentences

_CHUNK_CHARACTERS = 1200
_SUFFIXES = (".txt", ".md")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n")
_HEADING = re.compile(r"#{1,6} ")

_FIELDS = Fields(
    {
        "id": ("chunk_id",),
        "text": ("content", "contents", "page_content"),
        "title": (),
    },
    last_resorts={"doc_id": "id"},
)


def read_corpus(rows: Rows) -> Iterator[Chunk]:
    """The rows of a table, or the documents of a folder cut into chunks."""
    return _folder_chunks(Path(rows)) if is_folder(rows) else _table_chunks(rows)


def is_folder(rows: Rows) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(rows, str | os.PathLike) and Path(rows).is_dir()


def _table_chunks(rows: Rows) -> Iterator[Chunk]:
    """Each row's `id` (BEIR's `_id`) and `text`. A `title` becomes the text's first line."""
    table = Table(rows, _FIELDS)
    first_rows: dict[str, int] = {}
    for row in table:
        if (id := row.id("id")) is None or "text" not in row:
            raise row.error(
                f"a chunk needs an id (or _id) and a text. The columns are {table.headers}."
            )
        if first_rows.setdefault(id, row.position) != row.position:
            raise row.error(f"row {first_rows[id]} has this id too. Give each chunk its own.", "id")
        yield Chunk("\n".join(filter(None, (row.text("title"), row.text("text")))), id)
    if not first_rows:
        raise InputError(f"{table.label}: there are no chunks. Each chunk is one row.")


def _folder_chunks(folder: Path) -> Iterator[Chunk]:
    """An id is the file's path and the text's hash, so edits to other sections leave it alone."""
    ids = set()
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in name.parts)
        if hidden or path.suffix.lower() not in _SUFFIXES or not path.is_file():
            continue
        with open_text(path) as file:
            document = "\n".join(file.read().splitlines())
        for text in _cut(document):
            id = f"{as_name(name.as_posix())}#{short_hash(' '.join(text.split()).encode())}"
            if id not in ids:
                ids.add(id)
                yield Chunk(text, id)
    if not ids:
        raise InputError(f"{folder}: no .txt or .md file in it has text. Name a folder with some.")


def _cut(document: str) -> Iterator[str]:
    """Whole paragraphs where they fit. A heading starts a chunk and stays with its text."""
    chunk, has_body = "", False
    for paragraph in filter(None, map(str.strip, _PARAGRAPH_BREAK.split(document))):
        is_heading = bool(_HEADING.match(paragraph))
        for piece in _pieces(paragraph):
            too_long = len(chunk) + len(piece) > _CHUNK_CHARACTERS
            if (has_body and (is_heading or too_long)) or len(chunk) > _CHUNK_CHARACTERS:
                yield chunk
                chunk = ""
            chunk = f"{chunk}\n\n{piece}" if chunk else piece
            has_body = not is_heading or "\n" in piece
    if chunk:
        yield chunk


def _pieces(paragraph: str) -> Iterator[str]:
    """A long paragraph is cut between sentences, and an endless sentence anywhere."""
    ends = []
    if len(paragraph) > _CHUNK_CHARACTERS:
        ends = [end for _, end in split_sentences(paragraph)]
    start = 0
    while len(paragraph) - start > _CHUNK_CHARACTERS:
        limit = start + _CHUNK_CHARACTERS
        before = bisect_right(ends, limit)
        end = ends[before - 1] if before and ends[before - 1] > start else limit
        yield paragraph[start:end].strip()
        start = end
    yield paragraph[start:].strip()
