"""Which parts of the chunks the model reads for a statement."""

from collections.abc import Iterable, Sequence

import numpy as np

from doryang.judges.builtin.amounts import changed_quantity
from doryang.judges.builtin.sources import ALIKE
from doryang.judges.builtin.statements import Statement
from doryang.judges.local.windows import overlapping
from doryang.providers import Embedder
from doryang.records.cases import Chunk
from doryang.records.verdicts import Source
from doryang.text import forms_of, is_identifier, read_sentences, terms_of, weight_of

_LONGEST_PASSAGE = 600
_PREMISE_BYTES = 700
"""Bytes track tokens across scripts better than characters do."""
_BY_MEANING = 2


class Passages:
    """The chunks' sentences, with overlong ones in pieces. Each is known by its position."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.sources: list[Source] = []
        self.texts: list[str] = []
        self._pieces: dict[Source, range] = {}
        for index, chunk in enumerate(chunks):
            for sentence in read_sentences(chunk.text, headings=False):
                first, start, end = len(self.sources), sentence.start, sentence.end
                text = sentence.standalone
                is_verbatim = text == chunk.text[start:end]
                for left, right in overlapping(len(text), _LONGEST_PASSAGE):
                    span = (start + left, start + right) if is_verbatim else (start, end)
                    self.sources.append(Source(index, *span))
                    self.texts.append(text[left:right])
                self._pieces[Source(index, start, end)] = range(first, len(self.sources))
        self.forms = list(map(forms_of, self.texts))

    def within(self, sentences: Sequence[Source], statement: Statement) -> list[int]:
        """Of each sentence, the piece that has most of the statement's words."""
        return [
            max(self._pieces[sentence], key=lambda place: self.share(statement, [place]))
            for sentence in sentences
        ]

    def share(self, statement: Statement, places: Sequence[int]) -> float:
        """How much of the statement's content these passages have."""
        found = [
            term
            for term in statement.content
            if any(not self.forms[place].isdisjoint(term.forms) for place in places)
        ]
        return weight_of(found) / statement.weight

    def lack_an_identifier(self, statement: Statement) -> bool:
        return any(
            all(forms.isdisjoint(term.forms) for forms in self.forms)
            for term in filter(is_identifier, statement.content)
        )

    def changed_quantity(self, statement: Statement, places: Sequence[int]) -> str:
        evidence = [term for place in places for term in terms_of(self.texts[place])]
        return changed_quantity(statement.terms, evidence, self.forms)

    def alike(self, statement: Statement, known: Sequence[int]) -> list[int]:
        """Of each chunk that has no place among `known`, a passage with most of the content."""
        taken = {self.sources[place].chunk for place in known}
        shares = {
            place: self.share(statement, [place])
            for place, source in enumerate(self.sources)
            if source.chunk not in taken
        }
        likely = [place for place, share in shares.items() if share >= ALIKE]
        return [max(places, key=shares.__getitem__) for places in self.by_chunk(likely)]

    def by_chunk(self, places: Sequence[int]) -> list[list[int]]:
        groups: dict[int, list[int]] = {}
        for place in places:
            groups.setdefault(self.sources[place].chunk, []).append(place)
        return list(groups.values())

    async def closest(self, queries: Sequence[str], embedder: Embedder) -> list[list[int]]:
        """For each query, the passages nearest in meaning, best first."""
        if len(self.texts) < 2 or not queries:
            return [list(range(len(self.texts))) for _ in queries]
        vectors = await embedder.embed([*queries, *self.texts])
        return [
            np.argsort(-(vectors[len(queries) :] @ query), kind="stable")[:_BY_MEANING].tolist()
            for query in vectors[: len(queries)]
        ]

    def with_neighbours(self, places: Sequence[int]) -> str:
        """These passages, with the neighbours that there is room for: they resolve pronouns."""
        best, *others = places
        neighbours = [(best, -1), (best, 1), *[(p, -1) for p in others], (best, -2), (best, 2)]
        chosen = set(places)
        for place, step in neighbours:
            near = place + step
            if (
                0 <= near < len(self.texts)
                and self.sources[near].chunk == self.sources[place].chunk
                and len(self.joined(chosen | {near}).encode(errors="replace")) <= _PREMISE_BYTES
            ):
                chosen.add(near)
        return self.joined(chosen)

    def joined(self, places: Iterable[int]) -> str:
        return " ".join(self.texts[place] for place in sorted(places))
