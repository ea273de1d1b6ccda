"""JSON as programs really write it."""

import json
from typing import Any

import msgspec

_decode = msgspec.json.Decoder().decode
LENIENT = json.JSONDecoder(strict=False)


def parse_json(text: str) -> Any:
    try:
        return _decode(text)
    except ValueError:
        # Python programs write NaN and half surrogates, which only this slower parser takes.
        return LENIENT.decode(text.strip().removeprefix("\ufeff"))
