"""Decides which column holds which field.

Case, spaces, hyphens and underscores in a header do not matter. Of several headers for one field,
the user's choice wins, then the field's own name, then an alias. The others stay metadata.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from doryang.records.errors import InputError, did_you_mean

_SPACING = re.compile(r"[\s_\-\ufeff\u200b]+")
_CHOSEN, _EXACT, _RESPELLED, _ALIAS, _LAST_RESORT = range(5)
"""How well a header matches a field, best first."""


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """A header as it is matched: the same for `User Input`, `user_input` and `userInput`."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", header).casefold())


class Layout(Struct, frozen=True):
    """Where the fields are, among one row's headers."""

    headers: dict[str, list[str]]
    """For each field that is present, the headers that match it best."""
    others: list[str]
    """The headers that hold no field."""
    fields: tuple[str, ...]


class Fields:
    """The fields that a caller knows, each with its aliases.

    `columns` is the user's choice of header for a field; an empty header leaves the field unread.
    A header in `last_resorts` is read as its field only where no other header is.
    A CSV or TSV row may not end before the column of a field in `never_dropped`.
    """

    def __init__(
        self,
        aliases: Mapping[str, Sequence[str]],
        columns: Mapping[str, str] | None = None,
        last_resorts: Mapping[str, str] | None = None,
        never_dropped: Sequence[str] = (),
    ) -> None:
        self.never_dropped = never_dropped
        self.names = tuple(aliases)
        self.also_knows: Callable[[str], bool] = lambda _: False
        """Recognises further headers, such as metrics' names, when finding the header row."""
        self._matches = {header_key(h): (f, _LAST_RESORT) for h, f in (last_resorts or {}).items()}
        for field, names in aliases.items():
            self._matches |= {header_key(name): (field, _ALIAS) for name in names}
        self._matches |= {header_key(field): (field, _RESPELLED) for field in aliases}
        self.chosen = {self._field_named(name): header for name, header in (columns or {}).items()}
        self._chosen_headers = {header_key(header) for header in self.chosen.values() if header}

    def _field_named(self, name: str) -> str:
        if header_key(name) not in self._matches:
            raise InputError(
                f"--column: there is no field '{name}'.{did_you_mean(name, self.names)} "
                f"Write FIELD=HEADER, where FIELD is one of {', '.join(self.names)}."
            )
        return self._matches[header_key(name)][0]

    def knows(self, header: str) -> bool:
        name = header_key(header)
        return name in self._matches or name in self._chosen_headers or self.also_knows(header)

    def layout(self, headers: Iterable[str]) -> Layout:
        headers = list(headers)
        matches: dict[str, dict[int, list[str]]] = {}
        for header in headers:
            for field, rank in self._matches_of(header):
                matches.setdefault(field, {}).setdefault(rank, []).append(header)
        best = {field: by_rank[min(by_rank)] for field, by_rank in matches.items()}
        taken = {header for found in best.values() for header in found}
        return Layout(best, [header for header in headers if header not in taken], self.names)

    def _matches_of(self, header: str) -> list[tuple[str, int]]:
        name = header_key(header)
        if name in self._chosen_headers:
            return [
                (field, _CHOSEN if chosen.strip() == header.strip() else _RESPELLED)
                for field, chosen in self.chosen.items()
                if header_key(chosen) == name
            ]
        if name not in self._matches or self._matches[name][0] in self.chosen:
            return []
        field, rank = self._matches[name]
        return [(field, _EXACT if header.strip() == field else rank)]
