"""The sentences of a case's chunks, and the search for those closest to a statement."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nlargest
from itertools import chain

from doryang.judges.builtin.statements import Statement
from doryang.records.cases import Chunk
from doryang.records.verdicts import Source
from doryang.text import Term, forms_of, keys_of, read_sentences, terms_of, weight_of

# A form leads to no more sentences than this, which keeps the search linear in long texts.
_MOST_PLACES = 40
_CANDIDATES = 5
ALIKE = 0.6
"""A sentence with less of a statement's content is not tried as a further source."""


class Sources:
    """Sentences are known by their position in `spans`."""

    def __init__(self, chunks: Sequence[Chunk], role: str | None = None) -> None:
        self.role = role
        """What to call the text in a reason, if it is not the retrieved chunks."""
        self.chunks = [chunk.text for chunk in chunks]
        read = [
            (index, sentence)
            for index, text in enumerate(self.chunks)
            for sentence in read_sentences(text, headings=False)
        ]
        self.sentences = [sentence for _, sentence in read]
        self.spans = [(index, sentence.start, sentence.end) for index, sentence in read]
        self.texts = [sentence.standalone for sentence in self.sentences]
        self.forms = list(map(forms_of, self.texts))
        self.positions = {text: position for position, text in enumerate(self.texts)}
        self.places: dict[str, list[int]] = {}
        """The sentences that offer each form that was looked up and found."""
        self._terms: dict[int, list[Term]] = {}
        self._keys: dict[int, list[str]] = {}
        self._alone: dict[int, Sources] = {}

    def look_up(self, terms: Iterable[Term]) -> None:
        """Add the forms of these terms to `places`, in one pass over the sentences."""
        places = self.places
        wanted = {form for term in terms for form in term.forms}.difference(places)
        for position, forms in enumerate(self.forms):
            for form in wanted & forms:
                if form not in places:
                    places[form] = [position]
                elif len(places[form]) < _MOST_PLACES:
                    places[form].append(position)

    def places_of(self, term: Term) -> Sequence[int]:
        return sorted({place for form in term.forms for place in self.places.get(form, ())})

    def closest(self, terms: Iterable[Term]) -> list[int]:
        """The sentence with most of the terms, or several that tie. Rarer terms count for more."""
        scores: dict[int, float] = {}
        common = []
        known = self.places.get
        for term in terms:
            forms = term.forms
            places = known(forms[0], ()) if len(forms) == 1 else self.places_of(term)
            if len(places) >= _MOST_PLACES:
                common.append(term)
            elif places:
                gain = term.weight * (1 + 1 / len(places))
                for place in places:
                    scores[place] = scores.get(place, 0.0) + gain
        if common:
            # Their lists of places are cut short, so ask the likeliest sentences themselves.
            likeliest = nlargest(_MOST_PLACES, scores, key=scores.__getitem__)
            scores = {
                place: scores.get(place, 0.0) - weight_of(self.lacking(common, place))
                for place in likeliest or self.places_of(common[0])
            }
        best = max(scores.values(), default=0.0)
        return [place for place, score in scores.items() if score == best][:_CANDIDATES]

    def chunks_like(self, statement: Statement, known: set[int]) -> list[int]:
        """The chunks, besides those `known`, in which one sentence has most of its content."""
        content, places = statement.content, self.places
        offering = [
            found
            for term in content
            for form in term.forms
            if len(found := places.get(form, ())) > 1
            or (found and self.spans[found[0]][0] not in known)
        ]
        if 2 * len(offering) < len(content):
            return []
        # A list that was cut short may have left any sentence out.
        fewest = len(content) / 2 - sum([len(each) >= _MOST_PLACES for each in offering])
        most_lacking = (1 - ALIKE) * statement.weight
        return sorted(
            {
                self.spans[place][0]
                for place, count in Counter(chain.from_iterable(offering)).items()
                if count >= fewest
                and self.spans[place][0] not in known
                and weight_of(self.lacking(content, place)) <= most_lacking
            }
        )

    def alone(self, chunk: int) -> "Sources":
        """One chunk, as if no other had been retrieved."""
        if chunk not in self._alone:
            self._alone[chunk] = Sources([Chunk(self.chunks[chunk])])
        return self._alone[chunk]

    def lacking(self, terms: list[Term], position: int) -> list[Term]:
        forms = self.forms[position]
        return [term for term in terms if forms.isdisjoint(term.forms)]

    def terms(self, position: int) -> list[Term]:
        if position not in self._terms:
            self._terms[position] = terms_of(self.texts[position])
        return self._terms[position]

    def keys(self, position: int) -> list[str]:
        if position not in self._keys:
            self._keys[position] = keys_of(self.terms(position))
        return self._keys[position]

    def before(self, position: int) -> set[str]:
        """The forms of the previous sentence of the chunk, which a pronoun may stand for."""
        if position and self.spans[position - 1][0] == self.spans[position][0]:
            return self.forms[position - 1]
        return set()

    def source(self, position: int) -> Source:
        return Source(*self.spans[position])
