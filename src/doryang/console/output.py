"""What commands print. Standard output carries the result and nothing else."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from doryang.render.view import View


CANNOT_TELL = 3


@cache
def reserve_stdout() -> TextIO:
    """The real standard output. What an application or library prints goes to standard error."""
    sys.stdout.flush()
    reserved = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return reserved


def print_result(as_json: bool, document: Callable[[], object], view: Callable[[], "View"]) -> None:
    if as_json:
        _print_document(document())
    else:
        from doryang.render.terminal import print_view

        stdout = reserve_stdout()
        known = stdout.isatty() or os.environ.get("COLUMNS", "").lstrip("0").isdecimal()
        print_view(view(), stdout, None if known else 110)


def print_message(as_json: bool, document: object, message: str) -> None:
    if as_json:
        _print_document(document)
    else:
        print(message, file=reserve_stdout(), flush=True)


def write_text(path: Path, text: str) -> None:
    from doryang.files import writing  # Late, to keep --help instant.

    writing.write_text(path, text)


def print_error(message: str) -> None:
    shown = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in message)
    print(f"Error: {shown}", file=sys.stderr)
    print_error_document(shown)


def print_error_document(message: str) -> None:
    if "--json" in sys.argv:
        with suppress(OSError):  # Standard output itself may be what failed.
            _print_document({"error": message})


def _print_document(document: object) -> None:
    import msgspec

    stdout = reserve_stdout()
    stdout.buffer.write(msgspec.json.encode(document) + b"\n")
    stdout.flush()
