"""Taking personal data, and the user's id, out of everything that is stored of an exchange."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from doryang.ingest.traces.parts import Ranked, TraceParts, merge
from doryang.project import Project
from doryang.records.cases import Case, Chunk, ToolCall, Turn
from doryang.runs import open_redactor
from doryang.samples import Exchange
from doryang.text import USER, Redactor, SampleRedactor, map_texts

_SHORTEST_IN_TEXT = 5
"""A shorter user id, such as `12`, is more likely to be something else within a sentence."""
LONGEST_USER = 320
_LONGEST_LABEL = 100
_LONGEST_ID = 200
_GENERATED_ID = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_ID_LISTS = ("retrieved_ids", "cited_ids", "lookup_ids", "expected_route")

_Change = Callable[[str], str]


def pseudonym(project: Project, user_id: str) -> str:
    """The name under which this user's samples are stored."""
    return open_redactor(project).pseudonym(USER, user_id.strip())


class Mask:
    """For the texts of one exchange, whose user may be known."""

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
        """The user came in a span that another process received, and this one may quote them."""
        if not self._user:
            self._sought, self.user_length = pseudonym, length
            self._texts.clear()

    def text(self, text: str) -> str:
        if text not in self._texts:
            self._texts[text] = self._without_long_ids(self._sample.redact(text))
        return self._texts[text]

    def without_user(self, text: str) -> str:
        if text in self._ids:
            return self._pseudonym(self._user or text)
        return self._without_long_ids(text)

    def _recognise_user(self, text: str, length: int) -> None:
        alone = f"(?s)(?<![A-Za-z0-9])(?=(.{{{length}}})(?![A-Za-z0-9]))"
        for match in re.finditer(alone, text):
            for id in {match[1], match[1].lower()}:
                if self._pseudonym(id) == self._sought:
                    self._user, self._sought = id, None
                    self._ids.append(id)
                    return

    def _without_long_ids(self, text: str) -> str:
        if self._sought and self.user_length and self.user_length >= _SHORTEST_IN_TEXT:
            self._recognise_user(text, min(self.user_length, LONGEST_USER))
        for id in self._ids:
            if len(id) >= _SHORTEST_IN_TEXT and id.lower() in text.lower():
                alone = f"(?<![A-Za-z0-9])(?i:{re.escape(id)})(?![A-Za-z0-9])"
                text = re.sub(alone, self._pseudonym(self._user or id), text)
        return text

    def segments(self, segments: Mapping[str, str]) -> dict[str, str]:
        return {dimension: self._label(value, dimension) for dimension, value in segments.items()}

    def event_id(self, given: str) -> str:
        """Placeholders are too short to keep ids apart, so a telling id is replaced whole."""
        return given if self._is_harmless(given) else self._redactor.pseudonym("event", given)

    def exchange(self, exchange: Exchange) -> Exchange:
        """Its id and segments stay: `event_id` and `segments` are needed before it is sampled."""
        case = _case_with(exchange.case, self.text, self._id, self._data)
        version = exchange.version and self._label(exchange.version, "version")
        given, conversation = case.conversation, None
        if given:
            conversation = self._label(given, "session_id") if self._is_harmless(given) else ""

        def with_texts(change: _Change) -> tuple[Case, str | None]:
            data = partial(map_texts, change=lambda text, _: change(text))
            return _case_with(case, change, change, data), conversation and change(conversation)

        case, conversation = self._sample.everywhere(with_texts) or (case, conversation)
        if given and conversation != given:  # As with events, a telling id is replaced whole.
            case = replace(case, conversation=self._redactor.pseudonym("conversation", given))
        user = self._pseudonym(exchange.user) if exchange.user else None
        return replace(exchange, case=case, aliases=(), user=user, version=version)

    def parts(self, fresh: TraceParts, earlier: TraceParts | None = None) -> TraceParts:
        """The fresh parts redacted, and merged with those that were redacted earlier."""
        parts = self._parts(fresh)
        if earlier:
            self._sample.recall(earlier.masked)
            if fresh.user and not earlier.user:
                earlier = _parts_with(earlier, self.without_user)
            parts = merge(earlier, parts)
        alike = self._sample.everywhere(partial(_parts_with, parts))
        if alike is None:
            return parts
        alike = replace(alike, segments=parts.segments, masked=self._sample.values)
        return merge(TraceParts(), alike)  # A span that was sent twice is equal to itself only now.

    def _parts(self, parts: TraceParts) -> TraceParts:
        # These fields need more than their texts redacted: a key is a cue for its value.
        rest = replace(parts, retrievals=(), tool_calls=(), segments={}, metadata={})
        version = parts.version
        return replace(
            rest.with_texts(self.text, self._pseudonym),
            retrievals=tuple(
                [
                    replace(r, chunks=_chunks(r.chunks, self.text, self._id))
                    for r in parts.retrievals
                ]
            ),
            tool_calls=tuple(
                [Ranked(c.rank, _call(c.value, self.text, self._data)) for c in parts.tool_calls]
            ),
            version=version and Ranked(version.rank, self._label(version.value, "version")),
            segments=self.ranked_segments(parts),
            metadata={
                name: Ranked(each.rank, value)
                for key, each in parts.metadata.items()
                for name, value in self._data({key: each.value}).items()
            },
        )

    def ranked_segments(self, parts: TraceParts) -> dict[str, Ranked[str]]:
        return {
            dimension: Ranked(each.rank, self._label(each.value, dimension))
            for dimension, each in parts.segments.items()
        }

    def _pseudonym(self, user: str) -> str:
        return self._redactor.pseudonym(USER, user.strip())

    def _is_harmless(self, id: str) -> bool:
        return len(id) <= _LONGEST_ID and id.isprintable() and self._id(id) == id

    def _id(self, given: str) -> str:
        return self._without_long_ids(given) if _GENERATED_ID.fullmatch(given) else self.text(given)

    def _label(self, value: str, name: str) -> str:
        masked: str = self.without_user(self._sample.redact_value(value, name))
        return masked.replace("\0", "")[:_LONGEST_LABEL]

    def _data(self, data: dict[str, Any]) -> dict[str, Any]:
        masked: dict[str, Any] = self._data_without_user(self._sample.redact_value(data))
        return masked

    def _data_without_user(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.without_user(k): self._data_without_user(v) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self._data_without_user(item) for item in value]
        if type(value) is int and str(value) in self._ids and len(str(value)) >= _SHORTEST_IN_TEXT:
            return self.without_user(str(value))
        return self.without_user(value) if isinstance(value, str) else value


def _case_with(case: Case, text: _Change, id: _Change, data: Callable[[Any], Any]) -> Case:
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


def _role(role: str, text: _Change) -> str:
    """Judges find the earlier questions by it, so it stays even if a password is "user"."""
    return role if role in ("user", "assistant") else text(role)


def _parts_with(parts: TraceParts, change: _Change) -> TraceParts:
    parts = parts.with_texts(change, str)
    retrievals = [replace(r, chunks=_chunks(r.chunks, str, change)) for r in parts.retrievals]
    return replace(parts, retrievals=tuple(retrievals))


def _chunks(chunks: tuple[Chunk, ...], text: _Change, id: _Change) -> tuple[Chunk, ...]:
    return tuple([Chunk(text(chunk.text), chunk.id and id(chunk.id)) for chunk in chunks])


def _call(call: ToolCall, text: _Change, data: Callable[[Any], Any]) -> ToolCall:
    return ToolCall(text(call.name), call.arguments and data(call.arguments))
