"""Find the JSON in a model's reply, among thinking, prose and code fences, and check it.

Schemas use only the small part of JSON Schema that every provider enforces. A reply that breaks its
schema is asked for again: nothing is clamped or guessed.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from doryang.providers import BadReply

_LANDMARK = re.compile(r'</?think(?:ing)?>|\{(?=\s*")')
# Each false start can cost a pass over the reply.
_MOST_FALSE_STARTS = 200
_REPEATED = object()

Schema = dict[str, Any]
TEXT_SCHEMA: Schema = {"type": "string"}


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


def object_schema(**fields: Schema) -> Schema:
    """An object with exactly these keys. Models write them in this order."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def enum_schema(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(words)}


def number_up_to(highest: int) -> Schema:
    """An enum, since some providers drop numeric bounds."""
    return {"type": "integer", "enum": list(range(1, highest + 1))}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def numbered_keys(kind: str, count: int) -> list[str]:
    """What the items of a request are called, both in its tags and in the reply's keys."""
    return [f"{kind}_{number}" for number in range(1, count + 1)]


def validated(value: Any, schema: Schema, place: str = "the reply") -> Any:
    """The value, fit to store, or `BadReply` where the schema does not allow it."""
    if "enum" in schema:
        allowed = schema["enum"]
        if isinstance(value, bool) or value not in allowed:
            raise BadReply(f"{place} is not one of {', '.join(map(str, allowed))}")
        return allowed[allowed.index(value)]
    if schema["type"] == "object" and isinstance(value, dict):
        fields = schema["properties"]
        if missing := [key for key in fields if key not in value]:
            raise BadReply(f"{place} lacks {', '.join(missing)}")
        if len(value) > len(fields):
            raise BadReply(f"{place} has {len(value)} keys where {len(fields)} were asked for")
        return {key: validated(value[key], field, key) for key, field in fields.items()}
    if schema["type"] == "array" and isinstance(value, list):
        if len(value) < schema.get("minItems", 0):
            raise BadReply(f"{place} has no verdict")
        return [validated(item, schema["items"], f"an item of {place}") for item in value]
    if schema["type"] == "string" and isinstance(value, str):
        # JSON can spell half an emoji, which UTF-8 cannot hold.
        return value.encode(errors="replace").decode().strip()
    raise BadReply(f"{place} is not a JSON {schema['type']}")
