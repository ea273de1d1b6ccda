"""Which of many patterns a text holds, told in one pass."""

from collections.abc import Iterable

import re2


class Signs:
    """The patterns are in RE2's syntax, which cannot look ahead or behind."""

    def __init__(self, patterns: Iterable[str]) -> None:
        # RE2 answers a failure as it does a clean text. A sign that all hold tells them apart.
        self._patterns = ("^", *patterns)
        self._set = re2.Set.SearchSet()
        for pattern in self._patterns:
            self._set.Add(pattern)
        self._set.Compile()

    def within(self, text: str) -> list[str]:
        """In the order in which they were given."""
        found = self._set.Match(text.encode(errors="replace")) or range(len(self._patterns))
        return [self._patterns[index] for index in sorted(found)[1:]]
