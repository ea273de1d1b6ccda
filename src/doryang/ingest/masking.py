"""Removes personal data, and the user's id, from everything that is stored of an exchange.

A value that is masked in one text of a sample is masked in all of them, also in spans that come
earlier or later. The id, the version and the segments are redacted separately, as they are needed
before the exchange is sampled. A user's id becomes a keyed pseudonym wherever it appears.

Spans that come before the one that names the user are only redacted until that one comes.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from doryang.ingest.traces.parts import Ranked, TraceParts, merge
from doryang.project import Project
from doryang.records.cases import Case, Chunk, ToolCall, Turn
from doryang.records.errors import InputError
from doryang.runs import KEY_VARIABLE, open_redactor
from doryang.samples import Exchange, record_key_use
from doryang.text import USER, Redactor, SampleRedactor, map_texts

LONGEST_USER = 320
"""At most this many characters of a user's id are remembered for later spans."""
_SHORTEST_ID_IN_TEXT = 5
"""A shorter user id, such as `12`, is more likely to be something else within a sentence."""
_LONGEST_NAME = 100
"""A longer segment or version is cut."""
_LONGEST_ID = 200
_GENERATED_ID = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_ID_LISTS = ("retrieved_ids", "cited_ids", "lookup_ids", "expected_route")

_Change = Callable[[str], str]


def pseudonym(project: Project, user_id: str) -> str:
    """The name under which this user's samples are stored."""
    return open_redactor(project).pseudonym(USER, user_id.strip())


def key_mark(project: Project) -> str:
    """A value that identifies the redaction key without revealing it."""
    return pseudonym(project, "")


def check_redaction_key(project: Project) -> None:
    """Note that the project's redaction key is in use. On a shared store, refuse a different one.

    User ids are hashed with the key, so under another key `forget` would silently match no one.
    """
    if not record_key_use(project.database, key_mark(project)):
        raise InputError(
            f"The servers of {project.database.name} use another redaction key, so one user would "
            f"get two pseudonyms. Set {KEY_VARIABLE} to theirs; if they have none, it is the text "
            "of their .doryang/redaction.key. To change the key: doryang store adopt-key"
        )


class Mask:
    """Redacts the texts of one exchange. `user` and `aliases` are its user's ids, if known."""

    def __init__(self, redactor: Redactor, user: str | None, aliases: Iterable[str] = ()) -> None:
        self._redactor = redactor
        self._sample = SampleRedactor(redactor)
        self._user = user.strip() if user else ""
        # Longest first, as one id may hold another.
        self._ids = sorted({self._user, *aliases} - {""}, key=lambda id: (-len(id), id))
        self._texts: dict[str, str] = {}
        self._sought: str | None = None
        self.user_length = len(self._user) or None

    def seek_user(self, pseudonym: str, length: int) -> None:
        """Look for a user of whom only the pseudonym is known, from a span at another server."""
        if not self._user:
            self._sought, self.user_length = pseudonym, length
            self._texts.clear()

    def segments(self, segments: Mapping[str, str]) -> dict[str, str]:
        return {dimension: self._name(value, dimension) for dimension, value in segments.items()}

    def ranked_segments(self, parts: TraceParts) -> dict[str, Ranked[str]]:
        return {
            dimension: Ranked(each.rank, self._name(each.value, dimension))
            for dimension, each in parts.segments.items()
        }

    def event_id(self, given: str) -> str:
        """An id with personal data is replaced whole. Placeholders are too short to stay unique."""
        return given if self._is_safe_id(given) else self._redactor.pseudonym("event", given)

    def exchange(self, exchange: Exchange) -> Exchange:
        """The exchange redacted, except its id and segments: see `event_id` and `segments`."""
        case = _case_with(exchange.case, self._text, self._id, self._data)
        version = exchange.version and self._name(exchange.version, "version")
        given, conversation = case.conversation, None
        if given:
            conversation = self._name(given, "session_id") if self._is_safe_id(given) else ""

        def with_texts(change: _Change) -> tuple[Case, str | None]:
            data = partial(map_texts, change=lambda text, _: change(text))
            return _case_with(case, change, change, data), conversation and change(conversation)

        case, conversation = self._sample.everywhere(with_texts) or (case, conversation)
        if given and conversation != given:  # Replaced whole, as in `event_id`.
            case = replace(case, conversation=self._redactor.pseudonym("conversation", given))
        user = self._pseudonym(exchange.user) if exchange.user else None
        return replace(exchange, case=case, aliases=(), user=user, version=version)

    def parts(self, fresh: TraceParts, earlier: TraceParts | None = None) -> TraceParts:
        """The fresh parts redacted, and merged with those that were redacted earlier."""
        parts = self._parts(fresh)
        if earlier:
            self._sample.recall(earlier.masked)
            if fresh.user and not earlier.user:
                earlier = _parts_with(earlier, self._without_user)
            parts = merge(earlier, parts)
        alike = self._sample.everywhere(partial(_parts_with, parts))
        if alike is None:
            return parts
        alike = replace(alike, segments=parts.segments, masked=self._sample.values)
        return merge(TraceParts(), alike)  # Drops resent spans, which only now look the same.

    def _parts(self, parts: TraceParts) -> TraceParts:
        # These are redacted with their keys, since a key such as "phone" tells what its value is.
        rest = replace(parts, retrievals=(), tool_calls=(), segments={}, metadata={})
        version = parts.version
        return replace(
            rest.with_texts(self._text, self._pseudonym),
            retrievals=tuple(
                [
                    replace(r, chunks=_chunks(r.chunks, self._text, self._id))
                    for r in parts.retrievals
                ]
            ),
            tool_calls=tuple(
                [Ranked(c.rank, _call(c.value, self._text, self._data)) for c in parts.tool_calls]
            ),
            version=version and Ranked(version.rank, self._name(version.value, "version")),
            segments=self.ranked_segments(parts),
            metadata={
                name: Ranked(each.rank, value)
                for key, each in parts.metadata.items()
                for name, value in self._data({key: each.value}).items()
            },
        )

    def _text(self, text: str) -> str:
        if text not in self._texts:
            self._texts[text] = self._without_long_ids(self._sample.redact(text))
        return self._texts[text]

    def _without_user(self, text: str) -> str:
        if text in self._ids:
            return self._pseudonym(self._user or text)
        return self._without_long_ids(text)

    def _find_sought_user(self, text: str, length: int) -> None:
        """Hash each stretch of the id's length, to see whether it gives the pseudonym."""
        alone = f"(?s)(?<![A-Za-z0-9])(?=(.{{{length}}})(?![A-Za-z0-9]))"
        for match in re.finditer(alone, text):
            for id in {match[1], match[1].lower()}:
                if self._pseudonym(id) == self._sought:
                    self._user, self._sought = id, None
                    self._ids.append(id)
                    return

    def _without_long_ids(self, text: str) -> str:
        if self._sought and self.user_length and self.user_length >= _SHORTEST_ID_IN_TEXT:
            self._find_sought_user(text, min(self.user_length, LONGEST_USER))
        for id in self._ids:
            if len(id) >= _SHORTEST_ID_IN_TEXT and id.lower() in text.lower():
                alone = f"(?<![A-Za-z0-9])(?i:{re.escape(id)})(?![A-Za-z0-9])"
                text = re.sub(alone, self._pseudonym(self._user or id), text)
        return text

    def _pseudonym(self, user: str) -> str:
        return self._redactor.pseudonym(USER, user.strip())

    def _is_safe_id(self, id: str) -> bool:
        return len(id) <= _LONGEST_ID and id.isprintable() and self._id(id) == id

    def _id(self, given: str) -> str:
        return (
            self._without_long_ids(given) if _GENERATED_ID.fullmatch(given) else self._text(given)
        )

    def _name(self, value: str, name: str) -> str:
        masked: str = self._without_user(self._sample.redact_value(value, name))
        return masked.replace("\0", "")[:_LONGEST_NAME]

    def _data(self, data: dict[str, Any]) -> dict[str, Any]:
        masked: dict[str, Any] = self._data_without_user(self._sample.redact_value(data))
        return masked

    def _data_without_user(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._without_user(k): self._data_without_user(v) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self._data_without_user(item) for item in value]
        if (
            type(value) is int
            and str(value) in self._ids
            and len(str(value)) >= _SHORTEST_ID_IN_TEXT
        ):
            return self._without_user(str(value))
        return self._without_user(value) if isinstance(value, str) else value


def _case_with(case: Case, text: _Change, id: _Change, data: Callable[[Any], Any]) -> Case:
    """The case with one function applied to its texts, one to its ids, and one to its data."""
    texts = {
        field: text(given)
        for field in ("question", "answer", "reference", "error", "route")
        if (given := getattr(case, field))
    }
    ids = {field: tuple(map(id, given)) for field in _ID_LISTS if (given := getattr(case, field))}
    calls = {
        field: tuple([_call(call, text, data) for call in given])
        for field in ("tool_calls", "expected_tool_calls")
        if (given := getattr(case, field))
    }
    grades = case.relevant_ids
    return replace(
        case,
        history=tuple([Turn(_role(turn.role, text), text(turn.content)) for turn in case.history]),
        contexts=case.contexts and _chunks(case.contexts, text, id),
        relevant_ids=grades and {id(key): grade for key, grade in grades.items()},
        metadata=data(case.metadata),
        **texts,
        **ids,
        **calls,
    )


def _parts_with(parts: TraceParts, change: _Change) -> TraceParts:
    parts = parts.with_texts(change, str)
    retrievals = [replace(r, chunks=_chunks(r.chunks, str, change)) for r in parts.retrievals]
    return replace(parts, retrievals=tuple(retrievals))


def _role(role: str, text: _Change) -> str:
    """Judges find earlier questions by the role "user", so it stays even if it is a password."""
    return role if role in ("user", "assistant") else text(role)


def _chunks(chunks: tuple[Chunk, ...], text: _Change, id: _Change) -> tuple[Chunk, ...]:
    return tuple([Chunk(text(chunk.text), chunk.id and id(chunk.id)) for chunk in chunks])


def _call(call: ToolCall, text: _Change, data: Callable[[Any], Any]) -> ToolCall:
    return ToolCall(text(call.name), call.arguments and data(call.arguments))
