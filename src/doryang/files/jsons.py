"""The records of a JSON or JSON Lines file."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from doryang.files.headers import Fields
from doryang.files.limits import TOO_DEEP
from doryang.files.streams import lines_of, open_text
from doryang.records.errors import InputError

_decode = msgspec.json.Decoder().decode


def parse_json(text: str) -> Any:
    try:
        return _decode(text)
    except ValueError:
        # Python programs write NaN and half surrogates, which only this slower parser takes.
        return json.loads(text)


def json_records(path: Path, fields: Fields) -> Iterator[tuple[int, Any]]:
    with open_text(path) as text:
        for number, line in enumerate(chain(lines_of(text, path)), 1):
            if line.isspace():
                continue
            try:
                yield number, parse_json(line)
            except RecursionError:
                raise InputError(f"{path}, row {number}: {TOO_DEEP}") from None
            except ValueError as error:
                raise InputError(f"{path}, row {number}: {error}") from None
