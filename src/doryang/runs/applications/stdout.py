"""Finding a command's reply among whatever else it prints."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from doryang.files import output_layout
from doryang.records.cases import OUTPUT_FIELDS
from doryang.runs.applications.replies import OUTPUT_KEY, ApplicationFailed, InvalidJson

_JSON_START = re.compile(r'\{\s*+["}]')
_LINE_STARTS_OBJECT = re.compile(r"""^\{\s*+["'}]""", re.MULTILINE)
_LINE_END = re.compile(r"[ \t\r]*+$", re.MULTILINE)
_LOG_KEYS = ("level", "levelname", "severity")
_MAX_BROKEN_OBJECTS = 200
"""Each costs a pass over the text before it, as the parser's error counts the lines."""


class _Printed(NamedTuple):
    value: dict[str, Any]
    starts_line: bool
    end: int


def read_stdout(output: bytearray) -> object:
    """All of the output as JSON, else the last JSON object with reply fields, else text."""
    try:
        text = output.decode("utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise ApplicationFailed(
            f"malformed reply: standard output is not UTF-8 ({error})"
        ) from error
    with suppress(ValueError):
        value = json.loads(text)
        # 42 and true are valid JSON, but here they are short answers.
        return text if isinstance(value, int | float) else value
    objects = list(_objects(text))
    replies = [printed for printed in objects if _is_reply(printed, text)]
    if replies:
        reply = max(replies, key=lambda printed: (printed.starts_line, printed.end))
        for broken in _LINE_STARTS_OBJECT.finditer(text, objects[-1].end):
            if OUTPUT_KEY.match(text, broken.start()):
                raise InvalidJson(text[broken.start() :])
        return reply.value
    brace = text.find("{")
    if brace >= 0 and OUTPUT_KEY.search(text, brace):
        raise InvalidJson(text[brace:])
    if on_own_line := [printed for printed in objects if printed.starts_line]:
        return on_own_line[-1].value
    if unread := _LINE_STARTS_OBJECT.search(text):
        raise InvalidJson(text[unread.start() :])
    return text


def _objects(text: str) -> Iterator[_Printed]:
    """The outermost JSON objects, in order."""
    decoder = json.JSONDecoder()
    position = broken = 0
    while found := _JSON_START.search(text, position):
        start = found.start()
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            broken += 1
            if broken > _MAX_BROKEN_OBJECTS:
                raise InvalidJson(text[start:]) from error
            position = max(error.pos, start + 1)
        else:
            yield _Printed(value, start == 0 or text[start - 1] in "\r\n", position)


def _is_reply(printed: _Printed, text: str) -> bool:
    keys = printed.value.keys()
    if "answer" not in keys and not keys.isdisjoint(_LOG_KEYS):
        return False
    fields = output_layout(printed.value).headers
    if printed.starts_line:
        return bool(fields)
    # Prose and log messages quote objects too, with keys such as `error` and `context`.
    has_output = "answer" in fields or not keys.isdisjoint(OUTPUT_FIELDS)
    return has_output and _LINE_END.match(text, printed.end) is not None
