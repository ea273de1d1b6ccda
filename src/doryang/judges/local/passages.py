"""The chunks as passages, and the choice of those that a model reads for some statements."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from math import log

import numpy as np

from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Statement, read_statement
from doryang.judges.local.windows import overlapping
from doryang.records.verdicts import Source
from doryang.text import foreign_language, forms_of

_LONGEST_PASSAGE = 400
_MOST_WINDOWS = 32
_SAMPLE = 10
_CANDIDATES = 200
_REPEAT_DISCOUNT = 0.35
"""What is left of a term's worth each time a chosen passage has it."""
_NEIGHBOURS = {-1: 0.02, 1: 0.01}
"""The worth of the passages beside a chosen one. They resolve pronouns and state exceptions."""
_GAP = "… "


class Passages:
    """The chunks' sentences, with overlong ones in pieces. Each is known by its position."""

    def __init__(self, sources: Sources, size: Callable[[str], int]) -> None:
        self.sources: list[Source] = []
        self.texts: list[str] = []
        self.forms: list[set[str]] = []
        for (chunk, start, end), text, forms in zip(
            sources.spans, sources.texts, sources.forms, strict=True
        ):
            is_verbatim = text == sources.chunks[chunk][start:end]
            for left, right in overlapping(len(text), _LONGEST_PASSAGE):
                span = (start + left, start + right) if is_verbatim else (start, end)
                self.sources.append(Source(chunk, *span))
                self.texts.append(piece := text[left:right])
                self.forms.append(forms if piece == text else forms_of(piece))
        texts = self.texts
        self.size: Callable[[int], int] = cache(lambda place: size(texts[place]) + 1)
        """A passage's tokens, with one for the mark that may go before or after it."""

    def of_chunk(self, chunk: int) -> list[int]:
        return [place for place, source in enumerate(self.sources) if source.chunk == chunk]

    def evidence(
        self,
        statements: Sequence[Statement],
        question: str,
        room: int,
        among: Sequence[int] | None = None,
        window: int = 0,
    ) -> Iterator[list[int]]:
        """The sets of passages to read the statements after: one, unless languages differ.

        Words cannot find a passage in another language, so those follow in their order, in windows
        of the size of `room` or `window`.
        """
        places = range(len(self.texts)) if among is None else among
        yield (chosen := self.choose([*statements, read_statement(question)], room, places))
        if len(chosen) == len(places):
            return
        said = " ".join(statement.text for statement in statements)
        chunks = [list(run) for _, run in groupby(places, lambda place: self.sources[place].chunk)]
        foreign = (
            place
            for own in chunks
            if foreign_language(said, [" ".join(self.texts[place] for place in own[:_SAMPLE])])
            for place in own
        )
        yield from islice(self._windows(max(room, window), foreign), _MOST_WINDOWS)

    def choose(
        self, statements: Sequence[Statement], room: int, among: Sequence[int] | None = None
    ) -> list[int]:
        """The passages that have most of the statements' words and fit the room, in order.

        Rare words count for more, and so do words that no chosen passage has yet.
        """
        places = range(len(self.texts)) if among is None else among
        if len(places) <= room and sum(map(self.size, places)) <= room:
            return list(places)
        terms = [(at, term) for at, found in enumerate(statements) for term in found.content]
        has = np.array(
            [[not self.forms[p].isdisjoint(term.forms) for _, term in terms] for p in places],
            dtype=bool,
        )
        worth = np.zeros((len(terms), len(statements)))
        for row, ((at, term), count) in enumerate(zip(terms, has.sum(axis=0), strict=True)):
            worth[row, at] = term.weight * log(1 + len(places) / max(1, count))
        worth /= np.maximum(worth.sum(axis=0), 1e-9)

        best = np.argsort(-(has @ worth), axis=0, kind="stable")[: _CANDIDATES // len(statements)]
        rows = np.unique(np.clip([best - 1, best, best + 1], 0, len(places) - 1)).tolist()
        has, candidates = has[rows], [places[row] for row in rows]
        bonus = dict.fromkeys(candidates, 0.0)
        chosen: list[int] = []
        while bonus:
            # Squared, so that one statement's whole source beats a word from each statement.
            gains = dict(zip(candidates, ((has @ worth) ** 2).sum(axis=1).tolist(), strict=True))
            for place in sorted(bonus, key=lambda place: -gains[place] - bonus[place]):
                del bonus[place]
                if self.size(place) <= room or not chosen:
                    break
            else:
                break
            chosen.append(place)
            room -= self.size(place)
            worth[has[candidates.index(place)]] *= _REPEAT_DISCOUNT
            for step, share in _NEIGHBOURS.items():
                if place + step in bonus and self._follow(*sorted((place, place + step))):
                    bonus[place + step] += share * gains[place] ** 0.5
        return sorted(chosen)

    def premise(self, places: Sequence[int]) -> list[str]:
        """Their texts, with a mark where one does not follow the one before."""
        return [
            (_GAP if at and not self._follow(places[at - 1], place) else "")
            + with_full_stop(self.texts[place])
            for at, place in enumerate(places)
        ]

    def _windows(self, room: int, places: Iterable[int]) -> Iterator[list[int]]:
        window: list[int] = []
        for place in places:
            if window and sum(map(self.size, [*window, place])) > room:
                yield window
                window = []
            window.append(place)
        if window:
            yield window

    def _follow(self, first: int, second: int) -> bool:
        return second == first + 1 and self.sources[first].chunk == self.sources[second].chunk


def with_full_stop(text: str) -> str:
    """With a full stop, since a model cannot see the line break after a list item or a row."""
    return f"{text}." if text[-1:].isalnum() else text
