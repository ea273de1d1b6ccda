"""Putting placeholders in the place of what was found."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from msgspec import Struct

from doryang.records.errors import InputError
from doryang.text.placeholders import KIND, PLACEHOLDER, placeholder, pseudonym
from doryang.text.redaction.credentials import SECRET_FIELD
from doryang.text.redaction.finding import find_values, plain
from doryang.text.redaction.rules import Found

_PASSES = 4
_SHORT = 64
_REMEMBERED = 16_384
_LONGEST_FIELD = 60
_UNSHIELDED = re.compile(r"[^\0]+")


class Masked(NamedTuple):
    placeholder: str
    kind: str
    text: str
    value: str
    """The same for every spelling."""


class Redacted(Struct, frozen=True, gc=False):
    text: str
    values: tuple[Masked, ...] = ()


class Redactor:
    """Replaces personal data and secrets. Under one key, a value has one placeholder.

    `key` is called when the first value is found; the default makes a key for this redactor alone.
    `names` returns the people's names in a text.
    """

    def __init__(
        self,
        key: Callable[[], bytes] = secrets.token_bytes,
        patterns: Mapping[str, str] | None = None,
        names: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        self._key = cache(key)
        self._patterns = [_compile(*entry) for entry in (patterns or {}).items()]
        self._names = names
        # Ids, keys and labels come again and again.
        self._read_short = lru_cache(_REMEMBERED)(self._read_anew)

    def redact(self, text: str) -> str:
        return self.read(text).text

    def pseudonym(self, kind: str, value: str) -> str:
        """Unlike a placeholder, it is long enough that no two values share it."""
        return pseudonym(kind, value, self._key())

    def redact_all(self, texts: Sequence[str]) -> list[str]:
        redacted = {text: self.redact(text) for text in dict.fromkeys(texts)}
        return [redacted[text] for text in texts]

    def redact_value(self, value: Any, field: str = "") -> Any:
        """A redacted copy of JSON-like data. A key is redacted too, and is a cue for its value."""
        return map_texts(value, lambda text, field: self.read(text, field).text, field)

    def read(self, text: str, field: str = "") -> Redacted:
        """The redacted text, and what was taken out of it."""
        if field and text and SECRET_FIELD.search(field) and not PLACEHOLDER.fullmatch(text):
            secret = self.masked("SECRET", text, text)
            return Redacted(secret.placeholder, (secret,))
        read = self._read_short if len(text) <= _SHORT else self._read_anew
        return read(text, f"{field}: " if field else "")

    def masked(self, kind: str, text: str, value: str) -> Masked:
        return Masked(placeholder(kind, value, self._key()), kind, text, value)

    def _read_anew(self, text: str, cue: str) -> Redacted:
        values: list[Masked] = []
        # Taking a value out can lay bare one that was glued to it, hence the further passes.
        for turn in range(_PASSES):
            shielded = PLACEHOLDER.sub(_shield, text) if "<" in text else text
            found = self._find(shielded, cue)
            if self._names and not turn:
                found += _find_names(self._names(text), shielded)
            if not found:
                break
            replaced = self._replace(text, found)
            text = replaced.text
            values += replaced.values
        return Redacted(text, tuple(values))

    def _find(self, text: str, cue: str) -> list[Found]:
        found: list[Found] = []
        for kind, pattern in self._patterns:
            for spelling in dict.fromkeys((plain(text), text)):
                found += _find_matches(kind, pattern, spelling)
        if not cue:
            return found + find_values(text)
        shift = len(cue)
        for value in find_values(cue + text):
            if value.start >= shift:
                found.append(Found(value.start - shift, value.end - shift, value.kind, value.value))
        return found

    def _replace(self, text: str, found: list[Found]) -> Redacted:
        """Overlapping values become one placeholder, so that no part of either is left."""
        parts, values = [], []
        done = 0
        for value in sorted(found, key=lambda value: (value.start, -value.end)):
            if value.start >= done:
                values.append(self.masked(value.kind, text[value.start : value.end], value.value))
                parts += [text[done : value.start], values[-1].placeholder]
            done = max(done, value.end)
        return Redacted("".join(parts) + text[done:], tuple(values))


def map_texts(value: Any, change: Callable[[str, str], str], field: str = "") -> Any:
    """A copy of JSON-like data, with `change(text, field)` for each key, text and whole number."""
    if isinstance(value, Mapping):
        return {
            map_texts(key, change): map_texts(item, change, str(key)[-_LONGEST_FIELD:])
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        items = [map_texts(item, change, field) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, float) and value.is_integer():
        text = str(int(value))
    elif isinstance(value, str | int) and not isinstance(value, bool):
        text = str(value)
    else:
        return value
    changed = change(text, field)
    return value if changed == text else changed


def _shield(match: re.Match[str]) -> str:
    return "\0" * len(match[0])


def _compile(name: str, pattern: str) -> tuple[str, re.Pattern[str]]:
    place = f"[redaction.patterns] {name}"
    if not re.fullmatch(KIND, name.upper()):
        raise InputError(
            f"{place}: the name becomes a placeholder. Use up to 40 ASCII letters, digits and "
            "underscores, beginning with a letter, such as member_id."
        )
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise InputError(
            f"{place}: this is no regular expression ({error}). "
            "Write it in Python's syntax, between single quotes."
        ) from error
    if compiled.fullmatch(""):
        raise InputError(f"{place}: the pattern matches an empty text. Write + in place of *.")
    if "\b" in pattern:
        raise InputError(f"{place}: between double quotes, \\b is a backspace. Use single quotes.")
    return name.upper(), compiled


def _find_matches(kind: str, pattern: re.Pattern[str], text: str) -> Iterator[Found]:
    group = pattern.groupindex.get("value", 0)
    for match in pattern.finditer(text):
        for part in _UNSHIELDED.finditer(text, *match.span(group)):
            yield Found(*part.span(), kind, plain(part[0]))


def _find_names(names: Iterable[str], text: str) -> Iterator[Found]:
    """Each place where a name stands: "Ann" not in "Annual", but "민수" in "민수님"."""
    wanted = sorted({name.strip() for name in names} - {""}, key=len, reverse=True)
    if wanted:
        either = "|".join(map(re.escape, wanted))
        for match in re.finditer(
            f"(?<![A-Za-z](?=[A-Za-z]))(?:{either})(?!(?<=[A-Za-z])[a-z])", text, re.I
        ):
            yield Found(*match.span(), "NAME", match[0].casefold())
