"""Names for groups of queries, from the words that set them apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from math import log

from doryang.datasets.topics.vectors import words_of
from doryang.text import CHARACTER, NAME, WORD, terms_of

_KEYWORDS = 3
_PAIRED = 10
"""How many of a query's first words are taken in pairs."""
_NAMELESS = "other"


class Keywords:
    def __init__(self, questions: Sequence[str]) -> None:
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        read = cache(_keywords_in)
        self._keys = []
        for question in questions:
            found = dict(pair for word in words_of(question) for pair in read(word))
            self._keys.append(list(found))
            for key, spelling in found.items():
                spellings[key][spelling] += 1
        self._uses = {key: counts.total() for key, counts in spellings.items()}
        self._spelling = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}

    def sharing(self, least: int) -> list[list[int]]:
        """For each word, and each pair of words, that `least` queries have: those rows."""
        rows: defaultdict[object, list[int]] = defaultdict(list)
        for row, keys in enumerate(self._keys):
            common = [key for key in keys if self._uses[key] >= least]
            for shared in (*common, *combinations(sorted(common[:_PAIRED]), 2)):
                rows[shared].append(row)
        return [group for group in rows.values() if len(group) >= least]

    def names(self, groups: Iterable[Iterable[int]], taken: Iterable[str] = ()) -> list[str]:
        """A name of its own for each group of rows, such as "card, stolen, lost"."""
        used, names = set(taken), []
        for rows in groups:
            words = self._ranked(list(rows)) or [_NAMELESS]
            name, number = ", ".join(words[:_KEYWORDS]), 1
            stem = name
            if name in used:
                name = ", ".join(words)
            while name in used:
                number += 1
                name = f"{stem} ({number})"
            used.add(name)
            names.append(name)
        return names

    def _ranked(self, rows: list[int]) -> list[str]:
        inside = Counter(key for row in rows for key in self._keys[row])

        def merit(key: str) -> float:
            lift = inside[key] / len(rows) / (self._uses[key] / len(self._keys))
            return inside[key] * log(0.3 + lift)

        ranked = sorted(inside, key=merit, reverse=True)
        words: list[str] = []
        for key in ranked:
            if len(words) > _KEYWORDS or merit(key) < 0.08 * merit(ranked[0]):
                break
            word = self._spelling[key]
            if not any(word.startswith(other) or other.startswith(word) for other in words):
                words.append(word)
        return words


def _keywords_in(word: str) -> list[tuple[str, str]]:
    """Pairs of what inflections share, and how it is spelt here."""
    found = []
    for term in terms_of(word):
        if term.kind in (WORD, NAME) and len(term.text) > 1:
            # "unable" is read as "not able", and must not be named "able".
            whole = word.strip(".,;:!?\"'()")
            found.append((term.key, whole if whole.isalpha() and whole.isascii() else term.text))
        elif term.kind == CHARACTER:
            spelling = term.word or term.forms[-1]
            if len(spelling) <= 12:
                found.append((spelling, spelling))
    return found
