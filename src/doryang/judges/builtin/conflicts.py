"""Ways in which a statement can share a source's words and still say something else."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from doryang.judges.builtin.names import (
    abbreviates,
    are_names,
    might_be_names,
    replaces_uncased_name,
)
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Statement, rejoin
from doryang.text import (
    CHARACTER,
    CONTRASTS,
    MODAL_WORDS,
    NAME,
    NEGATED,
    NEGATION,
    NUMBER,
    PAUSE,
    TRAILING_NEGATION,
    WORD,
    Term,
    forms_in_terms,
    forms_of,
    keys_of,
    terms_of,
)

_SCOPE = 8
_LONGEST_RUN = 4
_CONDITIONS = {"if", "whether", "wenn", "si"}
_NOT_ONLY = {"onl", "just", "nur", "sol", "seule", "но", "matter", "doubt", "仅", "뿐"}


class Conflicts(NamedTuple):
    number: bool
    name: float
    """Below 1 where more than the name differs, or the script does not show that it is one."""
    negation: bool
    opposite: bool
    polarity: bool = False
    """One side alone has a negation, near something that both speak of."""


def find_conflicts(
    statement: Statement,
    lacking: list[Term],
    missing: list[Term],
    evidence: list[int],
    near: set[str],
    sources: Sources,
) -> Conflicts:
    """The closest sentence is `lacking` some terms, and all chunks are `missing` some of those.

    `near` holds the forms of all the evidence.
    """
    source, closest = sources.terms(evidence[0]), sources.forms[evidence[0]]
    forms = forms_in_terms(statement.terms)
    absent = [term for term in lacking if near.isdisjoint(term.forms)]
    number = NUMBER in [term.kind for term in missing] and any(
        term.kind == NUMBER and forms.isdisjoint(term.forms) for term in source
    )
    name = 0.0
    if not number and NUMBER in [term.kind for term in statement.content]:
        number = _misplaces_number(statement.terms, [sources.terms(p) for p in evidence])
    if absent and (
        statement.text.islower()
        or any(term.kind != WORD or not term.text.isascii() for term in absent)
    ):
        for run, old in _replacements(statement.content, source):
            new = [term for term in run if near.isdisjoint(term.forms)]
            if len(new) < len(lacking):  # In a rewritten sentence, the old may only have moved.
                old = [term for term in old if forms.isdisjoint(term.forms)]
            if not new or not old:
                continue
            if any(term.kind == NUMBER for term in new):
                number |= any(term.kind == NUMBER for term in old)
            elif abbreviates(new, old) or abbreviates(old, new) or _are_units(new, old, statement):
                continue
            elif are_names(new, old, statement.terms):
                name = max(name, len(new) / len(lacking))
            elif len(new) == len(lacking) and might_be_names(new, old, statement.terms):
                name = max(name, 0.55)
        if replaces_uncased_name(absent, statement.terms, source):
            name = 1.0

    added = NEGATED in forms and negates_alone(statement.terms, source)
    if added and any(NEGATED in sources.forms[position] for position in evidence[1:]):
        added = all(negates_alone(statement.terms, source + sources.terms(p)) for p in evidence[1:])
    dropped = NEGATED in closest and negates_alone(source, statement.terms)
    converted = {  # "Hours" does not exclude "minutes" where the two come to the same.
        t.key for t in statement.content if t.quantity and not near.isdisjoint(t.quantity.forms)
    }
    opposite = _opposes(statement.terms, source, forms - converted, closest, near)
    denies, source_denies = NEGATED in forms, NEGATED in sources.keys(evidence[0])
    if opposite and denies != source_denies:  # "Not allowed" and "forbidden" agree.
        return Conflicts(number, name, negation=False, opposite=False)
    polarity = added or dropped
    if denies and not source_denies:
        polarity |= denies_any(statement.terms, near) and not _implies_denial(
            source, statement.terms
        )
    elif source_denies and not denies:
        polarity |= denies_any(source, forms) and not _implies_denial(statement.terms, source)
    return Conflicts(number, name, added or dropped, opposite, polarity)


def _are_units(new: list[Term], old: list[Term], statement: Statement) -> bool:
    """Whether an unknown symbol follows a number. "900 RPM" may be "900 Revolutions"."""
    has_symbol = any(not t.text.istitle() and t.kind == NAME for t in (new[0], old[0]))
    return has_symbol and any(
        before.kind == NUMBER and term is new[0] for before, term in pairwise(statement.terms)
    )


def denies_any(terms: list[Term], forms: set[str]) -> bool:
    """Whether a negation among the terms bears on these forms, and not in a condition."""
    if not _CONDITIONS.isdisjoint(keys_of(terms)):
        return False
    shared = [[not forms.isdisjoint(term.forms) for term in scope] for scope in _scopes(terms)]
    return any(found[0] or sum(found) > 1 for found in shared)


def _replacements(said: list[Term], terms: list[Term]) -> Iterator[tuple[list[Term], list[Term]]]:
    """Short runs of content that stand where the source's `terms` have others, with those."""
    source = [term for term in terms if term.kind >= WORD]
    ours, theirs = ["start ", *keys_of(said), "end "], ["start ", *keys_of(source), "end "]
    places: dict[str, list[int]] = {}
    for index, key in enumerate(theirs):
        places.setdefault(key, []).append(index)
    shared = [index for index, key in enumerate(ours) if key in places]
    for before, after in pairwise(shared):
        if not 0 < after - before - 1 <= _LONGEST_RUN:
            continue
        for left in places[ours[before]][:_SCOPE]:
            following = theirs[left + 2 : left + 2 + _LONGEST_RUN]
            if ours[after] in following:
                yield (
                    said[before : after - 1],
                    source[left : left + 1 + following.index(ours[after])],
                )


def _misplaces_number(terms: list[Term], evidence: list[list[Term]]) -> bool:
    """Whether a number stands between words that the evidence only has around other numbers."""
    theirs: dict[tuple[str, ...], set[str]] = {}
    for source in evidence:
        for slot, number in _number_slots(source):
            theirs.setdefault(slot, set()).update(number.forms)
    return any(
        slot in theirs and theirs[slot].isdisjoint(number.forms)
        for slot, number in _number_slots(terms)
    )


def _number_slots(terms: list[Term]) -> Iterator[tuple[tuple[str, ...], Term]]:
    """Each number, with a narrow and a wider view of the content around it."""
    content = [term for term in terms if term.kind >= WORD]
    keys = ["", "", *keys_of(content), ""]
    for index, term in enumerate(content):
        if term.kind == NUMBER:
            yield (keys[index + 1], keys[index + 3]), term
            yield (keys[index], keys[index + 1], keys[index + 3]), term


def _scopes(terms: list[Term]) -> list[list[Term]]:
    """For each negation, the content that it denies, nearest first."""
    scopes = []
    for index, term in enumerate(terms):
        if term.key != NEGATED:
            continue
        after, before = terms[index + 1 : index + _SCOPE], terms[max(0, index - _SCOPE) : index]
        if after and after[0].key in _NOT_ONLY:
            continue
        ahead, behind = _content(after), _content(before[::-1])
        if scope := (behind or ahead) if term.kind == TRAILING_NEGATION else (ahead or behind):
            scopes.append(scope)
    return scopes


def _content(terms: list[Term]) -> list[Term]:
    """Up to the end of the clause."""
    content = []
    for term in terms:
        if term.kind in (PAUSE, NEGATION, TRAILING_NEGATION):
            break
        if term.kind >= WORD:
            content.append(term)
    if len(content) > 1 and content[0].text in MODAL_WORDS:
        del content[0]
    return content[: 4 if content and content[0].kind == CHARACTER else 3]


def negates_alone(terms: list[Term], other: list[Term]) -> bool:
    """Whether `terms` deny something that `other` has and does not deny."""
    scopes = _scopes(terms)
    if not scopes:
        return False
    their_scopes = _scopes(other)
    if not their_scopes and _implies_denial(other, terms):
        return False
    if len(their_scopes) >= len(scopes) == 1 and len(other) < 2 * len(terms) < 4 * len(other):
        return False  # The same denial, attached to another word.
    denied = {term.key for scope in their_scopes for term in scope}
    uses = Counter(keys_of(terms))
    other_forms = forms_in_terms(other)
    for scope in scopes:
        if any(term.key in denied for term in scope) or all(uses[term.key] > 1 for term in scope):
            continue
        shared = [not other_forms.isdisjoint(term.forms) for term in scope]
        if len(scope) > 1 and scope[0].kind == CHARACTER and scope[1].key in other_forms:
            shared[0] |= scope[0].forms == scope[1].forms  # The same stem, inflected: 가깝, 가까워.
        # A word that is also used without the negation needs the rest of its scope to tell.
        if all(shared) or (shared[0] and uses[scope[0].key] == 1):
            return True
    return False


def _implies_denial(terms: list[Term], other: list[Term]) -> bool:
    """Whether a word such as "unable" is in `terms` alone, where it can answer to a "not"."""
    theirs = {term.key for term in other}
    return NEGATED in forms_of(rejoin([term for term in terms if term.key not in theirs]))


def _first_forms(words: Iterable[str]) -> frozenset[str]:
    return frozenset(term.forms[0] for word in words for term in terms_of(word)[:1] if term.forms)


@cache
def _alternatives() -> dict[str, tuple[frozenset[str], frozenset[str]]]:
    """For each form in a contrast: the forms that agree with it, and those that exclude it."""
    table = {}
    for group in CONTRASTS:
        sides = list(map(_first_forms, group))
        for side in sides:
            table.update(dict.fromkeys(side, (side, frozenset().union(*sides) - side)))
    return table


def _opposes(
    terms: list[Term], source: list[Term], said: set[str], closest: set[str], evidence: set[str]
) -> bool:
    """Whether the statement has "Monday" or "rose" where its source has "Friday" or "fell"."""
    table = _alternatives()
    for form in filter(table.__contains__, said - evidence):
        same, opposite = table[form]
        if same.isdisjoint(evidence) and (theirs := (opposite & closest) - said):
            ours = _company(terms, {form})
            if not ours or not ours.isdisjoint(_company(source, theirs)):
                return True
    return False


def _company(terms: list[Term], forms: Set[str]) -> set[str]:
    """The content on either side of the terms that have one of these forms."""
    line = [t for t in terms if t.kind >= WORD or not forms.isdisjoint(t.forms)]
    reach = 4 if any(term.kind == CHARACTER for term in line) else 2
    return {
        near.key
        for index, term in enumerate(line)
        if term.key in forms or not forms.isdisjoint(term.forms)
        for near in line[max(0, index - reach) : index + reach + 1]
        if near is not term
    }
