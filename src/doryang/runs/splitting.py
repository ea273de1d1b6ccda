"""Each case's value in the column that cases are split by."""

from collections.abc import Iterable
from typing import Any

import msgspec

from doryang.records.cases import Case
from doryang.records.errors import InputError, did_you_mean

NO_SEGMENT = "(none)"
_SPLITTABLE = ("id", "question", "segment", "weight", "route")
_SPLITTABLE_IF_GIVEN = ("conversation", "answerable")


def labels_of(cases: Iterable[Case], name: str | None) -> list[str]:
    """Each case's value in a column, named in any letter case. A dot reaches into a mapping."""
    if name is None:
        return [label_of(case.segment) for case in cases]
    wanted, values = name.strip().casefold(), []
    known: set[str] = set()
    for case in cases:
        own = {name: getattr(case, name) for name in _SPLITTABLE}
        own |= {n: value for n in _SPLITTABLE_IF_GIVEN if (value := getattr(case, n)) is not None}
        if case.expected_route:
            own["expected_route"] = " or ".join(case.expected_route)
        fields = _flatten(own | case.metadata)
        known.update(fields)
        values.append(label_of(fields.get(wanted)))
    if wanted not in known:
        columns = ", ".join(sorted(known)[:20])
        advice = did_you_mean(wanted, known) or f" Columns: {columns}."
        raise InputError(f"The cases have no column '{name}' to split by.{advice}")
    return values


def _flatten(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in fields.items():
        path = prefix + key.strip().casefold()
        flat[path] = value
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{path}."))
    return flat


def label_of(value: object) -> str:
    if value is None or value == "":
        return NO_SEGMENT
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
