"""The body of `POST /api/cases`: a JSON array of cases, with the same fields as in a file.

`id`, `event_id` or `trace_id` identifies a case. Without one it counts as new, and so does its
resend. `user` and `version` are read too, and `weight` is ignored. Other keys are metadata, also
from inside a `metadata` object.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from doryang.files import (
    Cells,
    as_id,
    as_text,
    case_fields,
    header_key,
    parse_json,
    read_cases,
    to_python,
)
from doryang.ingest.traces.parts import conversation_in
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.settings import ProductionSettings
from doryang.samples import SEGMENT, Exchange

_EVENT_IDS = ("event_id", "trace_id")
_USERS = ("user", "user_id", "user.id", "enduser.id")
_VERSIONS = ("version", "app_version", "service.version")
_NAMEABLE_FIELDS = ("conversation", "route", "answerable")
"""Fields that the settings may also name as a segment, the user or the version."""


class _PostedRows(list[dict[str, Any]]):
    label = "The posted cases"


def read_posted(body: bytes, settings: ProductionSettings) -> list[Exchange]:
    """One bad case refuses the whole body, with its position and the cause."""
    try:
        rows = _PostedRows(msgspec.convert(parse_json(body.decode()), list[dict[str, Any]]))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'The body must be a JSON array of cases, such as [{{"question": ...}}]: {error}.'
        ) from None
    if not rows:
        return []
    layout_of = cache(case_fields().layout)
    ids, nameable = [], []
    for position, row in enumerate(rows, 1):
        layout = layout_of(tuple(row))
        given = Cells(row, layout, f"Case {position}").read("id", as_id)
        ids.append(given or _first(row, _EVENT_IDS) or uuid4().hex)
        # `read_cases` refuses repeated ids and makes missing ones from the question. Here both
        # would be wrong, so it is given the position instead.
        for header in layout.headers.get("id", ()):
            del row[header]
        row["id"] = position
        headers = (header for field in _NAMEABLE_FIELDS for header in layout.headers.get(field, ()))
        nameable.append({header: row[header] for header in headers})
    cases = enumerate(zip(ids, read_cases(rows), nameable, strict=True), 1)
    return [_exchange(position, *each, settings) for position, each in cases]


def _exchange(
    position: int, event_id: str, case: Case, nameable: dict[str, Any], settings: ProductionSettings
) -> Exchange:
    if not (case.question or case.has_output):
        raise InputError(f"Case {position} has no question, answer or contexts.")
    metadata = dict(case.metadata)
    inner = metadata.pop("metadata") if isinstance(metadata.get("metadata"), dict) else {}
    metadata = inner | metadata
    named = nameable | metadata
    segments = {name: _first(named, [name]) for name in settings.segments}
    segments[SEGMENT] = case.segment or _first(metadata, [SEGMENT])
    users = [*filter(None, [settings.user_attribute]), *_USERS]
    versions = [*filter(None, [settings.version_attribute]), *_VERSIONS]
    user, version = _first(named, users), _first(named, versions)
    # Every user field is removed, and its value masked, even if another field gave the id.
    aliases: list[str] = []
    _without_users(inner, users, aliases)  # An outer field of the same name hides these.
    metadata = _without_users(metadata, users, aliases)
    return Exchange(
        case=replace(
            case,
            id=event_id,
            conversation=case.conversation or conversation_in(named),
            weight=None,
            metadata=metadata,
        ),
        user=user,
        aliases=tuple(aliases),
        version=version,
        segments={name: value for name, value in segments.items() if value},
    )


def _without_users(data: dict[str, Any], names: list[str], ids: list[str]) -> dict[str, Any]:
    """The data without these fields, at any depth. Their values are added to `ids`."""
    if not data:
        return data
    ids.extend(filter(None, (_first(data, [name]) for name in names)))
    private = set(map(header_key, names))
    # Further in, a bare `user` may as well hold what the user said.
    inner = [name for name in names if name != "user"]
    return {
        key: _without_users(value, inner, ids) if isinstance(value, dict) else value
        for key, value in data.items()
        if header_key(key) not in private
    }


def _first(data: dict[str, Any], names: Iterable[str]) -> str | None:
    """The first of these that has a value. `user.id` is also looked for inside `user`."""
    values = {header_key(key): value for key, value in data.items()}
    for name in names:
        value = to_python(values.get(header_key(name)))
        outer, _, inner = name.partition(".")
        if value is None and inner and isinstance(nested := values.get(header_key(outer)), dict):
            value = _first(nested, [inner])
        if isinstance(value, str | int | float) and (text := as_text(value).strip()):
            return text
    return None
