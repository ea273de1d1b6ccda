"""Opens a path as bytes or as text, and names its format. Any file may be gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from doryang.files.limits import (
    ALWAYS_UNPACKED,
    MAX_FILE_BYTES,
    MAX_PACKING,
    MAX_ROW_CHARACTERS,
    TOO_LONG,
)
from doryang.records.errors import InputError

_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".txt": "tsv",  # Excel's name for tab-separated text
    ".xlsx": "xlsx",
    ".parquet": "parquet",
}
_BLOCK = 2**16


def format_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _FORMATS:
        raise InputError(
            f"{path}: the name does not say which format this is. "
            f"Use one of {', '.join(_FORMATS)}, with or without .gz."
        )
    return _FORMATS[suffix]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content, unpacked if it is gzipped, whatever the name says."""
    try:
        with path.open("rb") as file:
            check_size(path, path.stat().st_size)
            if not file.peek(2).startswith(b"\x1f\x8b"):
                yield file
                return
            with io.BufferedReader(_LimitedGzip(file, path), _BLOCK) as unpacked:
                yield unpacked
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip data is damaged ({error}). Copy it again.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from None


@contextmanager
def open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """The content in whichever encoding it has, with its line ends as they are."""
    with open_bytes(path) as file:
        if (encoding := encoding_of(file)) is None:
            raise InputError(f"{path}: this is not text. Check that the suffix fits the content.")
        file.seek(0)
        try:
            yield io.TextIOWrapper(file, encoding, newline="")
        except UnicodeError:
            raise InputError(
                f"{path}: it starts as {encoding} text, but holds bytes that are not. "
                "Save all of it as UTF-8."
            ) from None


def encoding_of(file: IO[bytes]) -> str | None:
    """chardet's answer, or None for binary data.

    UTF-8 is safe. A legacy encoding is a guess, which can be wrong in a file that is mostly ASCII.
    """
    import chardet

    # chardet reads only the start of what it is given, so skip an opening of plain ASCII.
    sample = b""
    for sample in iter(partial(file.read, _BLOCK), b""):
        if not sample.isascii():
            break
    return chardet.detect(
        sample + file.read(2 * _BLOCK),
        prefer_superset=True,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII can pass for these
    )["encoding"]


def lines_of(text: IO[str], path: Path) -> Iterator[str]:
    """The lines, refusing an over-long one before it is read whole."""
    for number, line in enumerate(iter(partial(text.readline, MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            raise InputError(f"{path}, line {number}: {TOO_LONG}")
        yield line


def check_size(path: Path, unpacked: int, packed: int | None = None) -> None:
    """Refuse a file whose first `packed` bytes, by default all, unpack to too many."""
    if unpacked > MAX_FILE_BYTES:
        raise InputError(f"{path}: it holds more than {MAX_FILE_BYTES >> 30} GB. Split it.")
    if unpacked > ALWAYS_UNPACKED and unpacked > (packed or path.stat().st_size) * MAX_PACKING:
        raise InputError(
            f"{path}: it unpacks to over {MAX_PACKING} times its size. "
            "If you trust it, pass it as plain JSONL or CSV."
        )


class _LimitedGzip(gzip.GzipFile):
    """A gzip stream that stops at the size limits instead of filling memory."""

    def __init__(self, packed: IO[bytes], path: Path) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._packed, self._path = packed, path
        # Unpack enough now to refuse a gzip bomb before its first million rows are parsed.
        block = bytearray(_BLOCK)
        while packed.tell() <= ALWAYS_UNPACKED // MAX_PACKING and self.readinto(block):
            pass
        self.seek(0)

    def readinto(self, buffer: Any) -> int:
        check_size(self._path, self.tell(), self._packed.tell())
        return super().readinto(buffer)
