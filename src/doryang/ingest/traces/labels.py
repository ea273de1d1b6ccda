"""What a span says about its request: user, version, segments and metadata."""

from typing import Any

from msgspec import Struct

from doryang.ingest.traces.payloads import parsed
from doryang.ingest.traces.spans import MAX_NESTING, Attributes

_USER = ("user.id", "enduser.id", "enduser.pseudo.id", "langfuse.user.id")
_USER_IN_METADATA = ("user_id", "userId", "user", *_USER)
_VERSION = "service.version"
_COPIED = {
    "gen_ai.conversation.id": "session_id",
    "session.id": "session_id",
    "tag.tags": "tags",
}
_METADATA_PREFIXES = ("metadata.", "traceloop.association.properties.")
_FRAMEWORKS_OWN = ("ls_", "lc_", "langgraph_", "checkpoint_")


class Wanted(Struct, frozen=True):
    """Attributes of a span or its resource, or keys of its metadata."""

    segments: tuple[str, ...] = ()
    """Each is a dimension of the same name."""
    user: str | None = None
    """Tried before the usual attributes."""
    version: str | None = None


class Labels(Struct, gc=False):
    user: str | None
    version: str | None
    segments: dict[str, str]
    metadata: dict[str, Any]


def labels_in(attributes: Attributes, wanted: Wanted) -> Labels:
    metadata = _metadata(attributes)

    def named(name: str | None) -> str | None:
        if name is None:
            return None
        return _label(attributes.get(name)) or _label(metadata.get(name.removeprefix("metadata.")))

    user = named(wanted.user) or _first(attributes, _USER) or _first(metadata, _USER_IN_METADATA)
    version = named(wanted.version) or _label(attributes.get(_VERSION))
    segments = {name: value for name in wanted.segments if (value := named(name))}
    if metadata:
        # The user's id is stored only as a pseudonym.
        metadata = {
            key: value
            for key, value in metadata.items()
            if key not in _USER_IN_METADATA and not (user and _label(value) == user)
        }
    return Labels(user, version, segments, metadata)


def _metadata(attributes: Attributes) -> dict[str, Any]:
    given = parsed(attributes.get("metadata"))
    found = dict(given) if type(given) is dict else {}
    for key in attributes:
        if key in _COPIED:
            found[_COPIED[key]] = attributes[key]
        elif key.startswith(_METADATA_PREFIXES):
            for prefix in _METADATA_PREFIXES:
                if key.startswith(prefix):
                    found[key.removeprefix(prefix)] = attributes[key]
    return {
        key: value
        for key, value in found.items()
        if value is not None and not key.startswith(_FRAMEWORKS_OWN) and _is_storable(value)
    }


def _is_storable(value: Any, depth: int = 0) -> bool:
    if type(value) is float:
        return value - value == 0  # JSON has no NaN or infinity
    if type(value) not in (dict, list):
        return True
    items = value.values() if type(value) is dict else value
    return depth < MAX_NESTING and all(_is_storable(item, depth + 1) for item in items)


def _first(attributes: Attributes, names: tuple[str, ...]) -> str | None:
    for name in names:
        if name in attributes and (label := _label(attributes[name])):
            return label
    return None


def _label(value: Any) -> str | None:
    if value is None or type(value) in (list, dict):
        return None
    text = str(value).lower() if type(value) is bool else str(value)
    return text.replace("\0", "").strip() or None
