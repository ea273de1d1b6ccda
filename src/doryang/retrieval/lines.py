"""Splits lines of fields that are separated by white space, many thousands at a time.

A run can have millions of lines, so the file is read in blocks, and polars splits each block while
another thread reads the next.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, AnyStr, TypeVar
from unicodedata import normalize

import numpy as np
import polars as pl

from doryang.files import MAX_ROW_CHARACTERS, MB, TOO_LONG, open_bytes, open_text
from doryang.records.errors import InputError

Item = TypeVar("Item")

NUMBER = r"^[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
_BLOCK = 4 * MB
_SPACE, _NEWLINE = b" \n"


def read_blocks(path: Path) -> Iterator[bytes]:
    """The file as composed (NFC) UTF-8 with plain line ends, in blocks of whole lines."""
    with open_bytes(path) as file:
        # Decoding hundreds of megabytes of ASCII, only to encode them again, would take as long
        # as parsing them.
        if (start := file.peek()).isascii() and b"\0" not in start:  # type: ignore[attr-defined]
            yield from map(_normalised, _whole_lines(file, path))
            return
    with open_text(path) as text:
        yield from (_normalised(block.encode()) for block in _whole_lines(text, path))


def split_lines(
    blocks: Iterable[bytes], path: Path, names: list[str], needed: int, tabs_only: bool
) -> Iterator[pl.DataFrame]:
    """`line` and the first fields as text, for each line that is not blank or a comment.

    The fields up to number `needed`, which holds a number, are null only if the line lacks them.
    With `tabs_only`, a space never separates fields.
    """
    line = 1
    for block in blocks:
        tabbed, spaced = tabs_only or b"\t" in block, b" " in block
        try:
            rows, count = _split(block, "\t" if tabbed else " ", names, line)
        except pl.exceptions.ComputeError:
            _refuse_encoding(block, path, line)
            raise
        if tabbed and spaced:
            # Between tabs, a space is part of an id, if the line makes sense that way.
            stripped = pl.col(names).str.strip_chars()
            rows = rows.with_columns(pl.when(stripped != "").then(stripped))
            rows = rows.filter(pl.any_horizontal(pl.col(names).is_not_null()))
        fits = not any(rows[name].has_nulls() for name in names[:needed])
        if fits and tabbed and spaced:
            fits = rows[names[needed - 1]].str.contains(NUMBER).all()
        if not fits and not tabs_only:
            rows, _ = _split(_single_spaced(block), " ", names, line)
        line += count
        yield rows


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Produce the next item in another thread, while the caller works on this one."""
    remaining = iter(items)

    def advance() -> Item | None:
        return next(remaining, None)

    producer = ThreadPoolExecutor(1)
    try:
        coming = producer.submit(advance)
        while (item := coming.result()) is not None:
            coming = producer.submit(advance)
            yield item
    finally:
        # After an error the garbage collector may close this, in any thread and under any lock,
        # where waiting for the thread would deadlock.
        producer.shutdown(wait=False)


def _whole_lines(file: IO[AnyStr], path: Path) -> Iterator[AnyStr]:
    while block := file.read(_BLOCK):
        rest = file.readline(MAX_ROW_CHARACTERS)
        if len(rest) == MAX_ROW_CHARACTERS:
            raise InputError(f"{path}: {TOO_LONG}")
        yield block + rest


def _normalised(block: bytes) -> bytes:
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if block.isascii():
        return block
    # Files that were joined together carry their byte-order marks in the middle.
    text = block.decode(errors="surrogateescape").replace("\ufeff", "")
    return normalize("NFC", text).encode(errors="surrogateescape")


def _split(block: bytes, separator: str, names: list[str], line: int) -> tuple[pl.DataFrame, int]:
    rows = pl.scan_csv(
        block,
        has_header=False,
        separator=separator,
        quote_char=None,
        schema=dict.fromkeys(names, pl.String),
        truncate_ragged_lines=True,
        extra_columns="ignore",
        missing_columns="insert",
        raise_if_empty=False,
    ).collect()
    count = rows.height
    rows = rows.with_row_index("line", offset=line)
    if b"#" in block or rows[names[0]].has_nulls():
        comment = pl.col(names[0]).str.strip_chars_start().str.starts_with("#").fill_null(False)
        rows = rows.filter(~comment & pl.any_horizontal(pl.col(names).is_not_null()))
    return rows, count


def _single_spaced(block: bytes) -> bytes:
    """One space after each field. Control characters, such as DOS's end mark, count as spaces."""
    characters = np.frombuffer(block, dtype=np.uint8)
    visible, newline = characters > _SPACE, characters == _NEWLINE
    kept = visible | newline
    kept[1:] |= visible[:-1]
    spaced = np.maximum(characters, ~newline * np.uint8(_SPACE))
    return np.compress(kept, spaced).tobytes()


def _refuse_encoding(block: bytes, path: Path, line: int) -> None:
    try:
        block.decode()
    except UnicodeDecodeError as error:
        line += block.count(b"\n", 0, error.start)
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save the file so.") from None
