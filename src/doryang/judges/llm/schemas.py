"""The small part of JSON Schema that every provider enforces, and a local check of it."""

from collections.abc import Iterable
from typing import Any

from doryang.providers import BadReply

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}


def record(**fields: Schema) -> Schema:
    """An object with exactly these keys. Models write them in this order."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def one_of(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(words)}


def number_up_to(highest: int) -> Schema:
    """An enum, since some providers drop numeric bounds."""
    return {"type": "integer", "enum": list(range(1, highest + 1))}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def numbered(kind: str, count: int) -> list[str]:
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
