"""Finds the verdict in a model's reply, among thinking, prose and code fences."""

import json
import re
from typing import Any

from doryang.judges.llm.schemas import Schema, validated
from doryang.providers import BadReply

_LANDMARK = re.compile(r'</?think(?:ing)?>|\{(?=\s*")')
# Each false start can cost a pass over the reply.
_MOST_FALSE_STARTS = 200
_REPEATED = object()


def _marking_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key given twice gets a value that no schema allows. In thinking, it does no harm."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        fields[key] = _REPEATED if key in fields else value
    return fields


_decoder = json.JSONDecoder(object_pairs_hook=_marking_repeats)


def read_reply(reply: str, schema: Schema) -> dict[str, Any]:
    """The one object in the reply that answers `schema`, or `BadReply`."""
    objects = _objects_outside_thinking(reply)
    if objects and objects[-1] is None:
        raise BadReply("the reply's JSON is broken or unfinished")
    asked = schema["properties"].keys()
    answers = [validated(found, schema) for found in objects if found and asked & found.keys()]
    if not answers:
        raise BadReply("the reply holds no JSON object with the keys asked for")
    first: dict[str, Any] = answers[0]
    if any(answer != first for answer in answers):
        raise BadReply("the reply holds several verdicts that differ")
    return first


def _objects_outside_thinking(reply: str) -> list[dict[str, Any] | None]:
    """Each outermost JSON object, with `None` for one that cannot be read.

    Objects are stepped over whole, so a tag inside one of their strings is only text.
    """
    objects: list[dict[str, Any] | None] = []
    before_thinking: int | None = None
    position = false_starts = 0
    while landmark := _LANDMARK.search(reply, position):
        position = landmark.end()
        if landmark[0] == "{":
            try:
                found, position = _decoder.raw_decode(reply, landmark.start())
            except (ValueError, RecursionError):
                found = None
                false_starts += 1
                if false_starts > _MOST_FALSE_STARTS:
                    raise BadReply("the reply's JSON is broken") from None
            objects.append(found)
        elif landmark[0].startswith("</"):
            # Some chat templates open the block themselves, so that only its end is seen.
            del objects[before_thinking or 0 :]
            before_thinking = None
        elif before_thinking is None:
            before_thinking = len(objects)
    if before_thinking is not None:
        raise BadReply("the reply ends inside a <think> block")
    return objects
