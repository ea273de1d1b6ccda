"""Taking personal data, and the user's id, out of everything that is stored of an exchange."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from doryang.production.traces.parts import Ranked, TraceParts
from doryang.records.cases import Chunk, ToolCall, Turn
from doryang.records.samples import Exchange
from doryang.runs.project import Project
from doryang.runs.redacting import open_redactor
from doryang.text.redaction import Redactor

_USER = "user"
_SHORTEST_IN_TEXT = 5
"""A shorter user id, such as `12`, is more likely to be something else within a sentence."""
LONGEST_USER = 320
_LONGEST_LABEL = 100
_LONGEST_ID = 200
_GENERATED_ID = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_ID_LISTS = ("retrieved_ids", "cited_ids", "lookup_ids", "expected_route")


def pseudonym(project: Project, user_id: str) -> str:
    """The name under which this user's samples are stored."""
    return open_redactor(project).pseudonym(_USER, user_id.strip())


class Mask:
    """For the texts of one exchange, whose user may be known."""

    def __init__(self, redactor: Redactor, user: str | None, aliases: Iterable[str] = ()) -> None:
        self._redactor = redactor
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
            self._texts[text] = self._without_long_ids(self._redactor.redact(text))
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
        harmless = len(given) <= _LONGEST_ID and given.isprintable() and self._id(given) == given
        return given if harmless else self._redactor.pseudonym("event", given)

    def exchange(self, exchange: Exchange) -> Exchange:
        """Its id and segments stay: `event_id` and `segments` are needed before it is sampled."""
        case = exchange.case
        texts = {
            field: self.text(text)
            for field in ("question", "answer", "reference", "error", "route")
            if (text := getattr(case, field))
        }
        ids = {
            field: tuple(map(self._id, listed))
            for field in _ID_LISTS
            if (listed := getattr(case, field))
        }
        grades = case.relevant_ids
        masked = replace(
            case,
            history=tuple([Turn(self.text(t.role), self.text(t.content)) for t in case.history]),
            contexts=case.contexts and self._chunks(case.contexts),
            relevant_ids=grades and {self._id(key): grade for key, grade in grades.items()},
            conversation=case.conversation and self._conversation(case.conversation),
            tool_calls=case.tool_calls and tuple(map(self._call, case.tool_calls)),
            expected_tool_calls=case.expected_tool_calls
            and tuple(map(self._call, case.expected_tool_calls)),
            metadata=self._data(case.metadata),
            **texts,
            **ids,
        )
        return replace(
            exchange,
            case=masked,
            aliases=(),
            user=self._pseudonym(exchange.user) if exchange.user else None,
            version=exchange.version and self._label(exchange.version, "version"),
        )

    def parts(self, parts: TraceParts) -> TraceParts:
        # These fields need more than their texts redacted: a key is a cue for its value.
        rest = replace(parts, retrievals=(), tool_calls=(), segments={}, metadata={})
        version = parts.version
        return replace(
            rest.with_texts(self.text, self._pseudonym),
            retrievals=tuple([replace(r, chunks=self._chunks(r.chunks)) for r in parts.retrievals]),
            tool_calls=tuple([Ranked(c.rank, self._call(c.value)) for c in parts.tool_calls]),
            version=version and Ranked(version.rank, self._label(version.value, "version")),
            segments=self.ranked_segments(parts),
            metadata={
                name: Ranked(each.rank, value)
                for key, each in parts.metadata.items()
                for name, value in self._data({key: each.value}).items()
            },
        )

    def earlier_parts(self, parts: TraceParts) -> TraceParts:
        """Those that were redacted before the user was known."""
        parts = parts.with_texts(self.without_user, str)
        retrievals = [
            replace(
                each,
                chunks=tuple(
                    [Chunk(c.text, c.id and self.without_user(c.id)) for c in each.chunks]
                ),
            )
            for each in parts.retrievals
        ]
        return replace(parts, retrievals=tuple(retrievals))

    def ranked_segments(self, parts: TraceParts) -> dict[str, Ranked[str]]:
        return {
            dimension: Ranked(each.rank, self._label(each.value, dimension))
            for dimension, each in parts.segments.items()
        }

    def _pseudonym(self, user: str) -> str:
        return self._redactor.pseudonym(_USER, user.strip())

    def _chunks(self, chunks: tuple[Chunk, ...]) -> tuple[Chunk, ...]:
        return tuple([Chunk(self.text(c.text), c.id and self._id(c.id)) for c in chunks])

    def _call(self, call: ToolCall) -> ToolCall:
        return ToolCall(self.text(call.name), call.arguments and self._data(call.arguments))

    def _conversation(self, given: str) -> str:
        """As with events, a telling id is replaced whole."""
        harmless = self._label(given, "session_id") == given == self.event_id(given)
        return given if harmless else self._redactor.pseudonym("conversation", given)

    def _id(self, given: str) -> str:
        return self._without_long_ids(given) if _GENERATED_ID.fullmatch(given) else self.text(given)

    def _label(self, value: str, name: str) -> str:
        masked: str = self.without_user(self._redactor.redact_value(value, name))
        return masked.replace("\0", "")[:_LONGEST_LABEL]

    def _data(self, data: dict[str, Any]) -> dict[str, Any]:
        masked: dict[str, Any] = self._data_without_user(self._redactor.redact_value(data))
        return masked

    def _data_without_user(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.without_user(k): self._data_without_user(v) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self._data_without_user(item) for item in value]
        if type(value) is int and str(value) in self._ids and len(str(value)) >= _SHORTEST_IN_TEXT:
            return self.without_user(str(value))
        return self.without_user(value) if isinstance(value, str) else value
