"""Which of many patterns a text holds, told in one pass."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import re2

_BEFORE = 100
_AFTER = 220
_REST_OF_WORD = re.compile(r"\S*")


class Signs:
    """The patterns are in RE2's syntax, which cannot look ahead or behind. They ignore case.

    Put no `.*` or the like inside one. Each such gap doubles the states of the shared automaton.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        # RE2 answers a failure as it does a clean text. A sign that all hold tells them apart.
        self._patterns = ("^", *patterns)
        options = re2.Options()
        # With the default of 8 MiB, the automaton is built again and again, and is 25 times slower.
        options.max_mem = 64 << 20
        self._set = re2.Set.SearchSet(options)
        for pattern in self._patterns:
            self._set.Add(f"(?i){pattern}")
        self._set.Compile()

    def within(self, text: str) -> list[str]:
        """In the order in which they were given."""
        found = self._set.Match(text.encode(errors="replace")) or range(len(self._patterns))
        return [self._patterns[index] for index in sorted(found)[1:]]


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(f"(?i){pattern}")


def surroundings(pattern: str, text: str) -> list[tuple[int, int]]:
    """The stretches of a text around the pattern's matches. They cut no word in two."""
    spans: list[tuple[int, int]] = []
    done = 0
    # RE2 cannot read a lone surrogate.
    for match in _compiled(pattern).finditer(text.encode(errors="replace").decode()):
        start, end = match.start() - _BEFORE, match.end() + _AFTER
        if end <= done:
            continue
        start = max(done, text.rfind(" ", done, max(0, start)))
        if spans and start == done:
            start = spans.pop()[0]
        rest = _REST_OF_WORD.match(text, min(end, len(text)))
        assert rest
        done = rest.end()
        spans.append((start, done))
    return spans
