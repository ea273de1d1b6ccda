"""Finds a value that was taken from the wrong row or column of a table or a record.

Such a statement has only words and numbers of its source, so comparing words cannot tell.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Statement
from doryang.text import NUMBER, WORD, Term, forms_in_terms, keys_of, terms_of, weight_of

# The check takes quadratic time, so it stops at these sizes.
_MOST_ROWS = 60
_MOST_TERMS = 150


class _Mention(NamedTuple):
    """Where a statement names a row, a column or a value: its content from `start` to `end`."""

    start: int
    end: int
    row: int = -1
    column: str = ""


_Axis = Callable[[_Mention], int | str]
_ROW: _Axis = attrgetter("row")
_COLUMN: _Axis = attrgetter("column")


def in_wrong_cell(statement: Statement, closest: int, sources: Sources) -> bool:
    """`closest` is the source sentence that has most of the statement's words."""
    if sources.sentences[closest].cells:
        is_short = len(statement.content) <= _MOST_TERMS
        return is_short and _Grid(statement, closest, sources).misplaces_a_value()
    return any(
        _belongs_elsewhere(value, subject, statement, sources)
        or _is_listed_elsewhere(value, subject, sources)
        for value, subject in _entries(statement)
        if value and subject
    )


@lru_cache(maxsize=4096)  # Each statement looks at the same cells.
def _content(text: str) -> list[Term]:
    return [term for term in terms_of(text) if term.kind >= WORD]


def _numbers(terms: Iterable[Term]) -> list[Term]:
    return [term for term in terms if term.kind == NUMBER]


def _entries(statement: Statement) -> Iterator[tuple[list[Term], list[Term]]]:
    """Each value of a row or a list item, with the words that say what it is the value of."""
    if sentence := statement.sentence:
        for header, value in sentence.cells[1:]:
            yield _content(value), _content(f"{sentence.lead} {header}")
        if sentence.kind == "item" and sentence.lead:
            yield _content(sentence.text), _content(sentence.lead)


def _belongs_elsewhere(
    value: list[Term], subject: list[Term], statement: Statement, sources: Sources
) -> bool:
    """Whether prose gives its number to something else, and another number to its subject."""
    said = forms_in_terms(statement.terms)
    words = [term for term in [*subject, *value] if term.kind != NUMBER]
    if not (numbers := _numbers(value)):
        return False
    sources.look_up([*subject, *value])
    holders = sources.places_of(numbers[0])
    for rival in sources.closest(words):
        if not holders or rival in holders or not _numbers(sources.terms(rival)):
            continue
        unmet = set(sources.lacking(words, rival))
        if all(_is_parallel(rival, holder, sources, said) for holder in holders) and all(
            unmet < (lacks := set(sources.lacking(words, holder)))
            and not (lacks - unmet).isdisjoint(subject)
            for holder in holders
        ):
            return True
    return False


def _is_listed_elsewhere(value: list[Term], subject: list[Term], sources: Sources) -> bool:
    """Whether the chunks have a list with this lead-in, but the value only in another list."""
    leads = {found.lead for found in sources.sentences if found.kind == "item" and found.lead}
    keys = keys_of(subject)
    if not (same := {lead for lead in leads if keys_of(_content(lead)) == keys}):
        return False
    holders = [
        found for at, found in enumerate(sources.sentences) if not sources.lacking(value, at)
    ]
    return bool(holders) and all(found.lead in leads - same for found in holders)


def _is_parallel(one: int, other: int, sources: Sources, said: set[str]) -> bool:
    """As "North costs $12" and "South costs $18" are: half of their words are the same."""
    words = [term for term in sources.terms(other) if WORD <= term.kind != NUMBER]
    lacking = sources.lacking(words, one)
    has_own_subject = any(said.isdisjoint(term.forms) for term in lacking)
    return has_own_subject and 2 * weight_of(lacking) <= weight_of(words)


class _Grid:
    """The rows that share a column with the closest one, and what a statement mentions of them."""

    def __init__(self, statement: Statement, closest: int, sources: Sources) -> None:
        sentence = statement.sentence
        self._said = (
            _content(sentence.with_lead) if sentence and sentence.lead else statement.content
        )
        self._forms = forms_in_terms(self._said)
        self._sources = sources
        headers = {cell.header for cell in sources.sentences[closest].cells}
        rows = [
            row
            for row, found in enumerate(sources.sentences)
            if any(cell.header in headers for cell in found.cells)
            and not self._forms.isdisjoint(sources.forms[row])
        ]
        if len(rows) > _MOST_ROWS:
            rows.sort(key=lambda row: -len(self._forms & sources.forms[row]))
        self._rows = rows[:_MOST_ROWS]
        self._cells = {
            (row, header): _content(value)
            for row in self._rows
            for header, value in sources.sentences[row].cells
        }

    def misplaces_a_value(self) -> bool:
        values = [
            _Mention(*run, row, column)
            for (row, column), terms in self._cells.items()
            for part in [[number] for number in _numbers(terms)] or [terms]
            for run in self._runs(part, 1.0)
        ]
        if not values:
            return False
        sentences = self._sources.sentences
        leads = {row: _content(sentences[row].lead) for row in self._rows}
        labels = [_Mention(*run, row) for row in leads for run in self._runs(leads[row], 0.5)]
        # "North" means that row, and not "North East".
        labels = [
            label
            for label in labels
            if not any(
                o[:2] == label[:2] and len(leads[o.row]) < len(leads[label.row]) for o in labels
            )
        ]
        # Where no row is called by its name, a word in another cell can tell which is meant.
        named = _longest(labels or [v for v in values if not self._is_number(v)])
        headers = _longest(
            [
                _Mention(*run, column=column)
                for column in dict.fromkeys(column for _, column in self._cells)
                for run in self._runs(_content(column), 0.6)
            ]
        )
        values = [v for v in _longest(values) if not any(_within(v, m) for m in named + headers)]
        places = groupby(sorted(values), key=lambda value: value[:2])
        numbers = [value for value in values if self._is_number(value)]
        if _swaps(named, numbers, _ROW, _COLUMN) or _swaps(headers, numbers, _COLUMN, _ROW):
            return True
        return any(
            self._is_misplaced(list(cells), {m.row for m in named}, headers) for _, cells in places
        )

    def _is_misplaced(self, cells: list[_Mention], rows: set[int], headers: list[_Mention]) -> bool:
        """`cells` all hold one value that the statement gives. It names `rows` and `headers`."""
        own = [cell for cell in cells if cell.row in rows or not rows]
        if not own:
            value = self._said[cells[0].start : cells[0].end]
            return all(self._sources.lacking(value, row) for row in rows) and any(
                self._is_left_out(row, cell.column) for row in rows for cell in cells
            )
        if not {cell.column for cell in own}.isdisjoint(header.column for header in headers):
            return False
        # Words may be a paraphrase of the cell that is left out, so they must follow its header.
        return any(
            self._is_left_out(cell.row, header.column)
            and (
                bool(_numbers(self._cells[cell.row, header.column]))
                if self._is_number(cell)
                else header.end == cell.start
            )
            for cell in own
            for header in headers
        )

    def _is_number(self, value: _Mention) -> bool:
        return bool(_numbers(self._said[value.start : value.end]))

    def _is_left_out(self, row: int, column: str) -> bool:
        """Whether the row has this cell, and the statement gives nothing of its value."""
        terms = self._cells.get((row, column), [])
        terms = _numbers(terms) or terms
        return bool(terms) and all(self._forms.isdisjoint(term.forms) for term in terms)

    def _runs(self, terms: list[Term], share: float) -> Iterator[tuple[int, int]]:
        """The stretches of the statement that have this share of the terms, with every number."""
        if all(self._forms.isdisjoint(term.forms) for term in terms):
            return
        forms = forms_in_terms(terms)
        start = 0
        for matches, group in groupby(self._said, lambda term: not forms.isdisjoint(term.forms)):
            run = list(group)
            if matches:
                offered = forms_in_terms(run)
                lacking = [term for term in terms if offered.isdisjoint(term.forms)]
                if not _numbers(lacking) and weight_of(lacking) <= (1 - share) * weight_of(terms):
                    yield start, start + len(run)
            start += len(run)


def _swaps(named: list[_Mention], numbers: list[_Mention], owner: _Axis, line: _Axis) -> bool:
    """Whether several rows are named, and their numbers in one column come in another order.

    With the axes exchanged, the same holds for several columns and one row.
    """
    owners = list(map(owner, sorted(named)))
    if len(owners) != len(set(owners)) or len({m.start for m in named}) != len(owners):
        return False
    lines: dict[int | str, dict[int, set[int | str]]] = {}
    for number in sorted(numbers):
        if owner(number) in owners:
            lines.setdefault(line(number), {}).setdefault(number.start, set()).add(owner(number))
    return any(
        len(places) == len(owners)
        and set().union(*places.values()) == set(owners)
        and any(each not in found for each, found in zip(owners, places.values(), strict=True))
        for places in lines.values()
    )


def _within(inner: _Mention, outer: _Mention) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _longest(mentions: list[_Mention]) -> list[_Mention]:
    """Leaves out "route" where it is part of "North route"."""
    spans = {_Mention(mention.start, mention.end) for mention in mentions}
    inner = {span[:2] for span in spans if any(_within(span, o) and span != o for o in spans)}
    return [mention for mention in mentions if mention[:2] not in inner]
