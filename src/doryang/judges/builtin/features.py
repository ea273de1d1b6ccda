"""What can be measured about a statement and the source sentences closest to it."""

from itertools import pairwise
from math import log1p
from typing import NamedTuple

from doryang.judges.builtin.cells import in_wrong_cell
from doryang.judges.builtin.conflicts import find_conflicts
from doryang.judges.builtin.names import names_in
from doryang.judges.builtin.order import compare_order, displaces, swaps_roles
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Statement, narrowed
from doryang.text import NAME, NEGATED, NEGATION, NUMBER, PAUSE, Term, keys_of, terms_of, weight_of

_MOST_EVIDENCE = 3
_ONE_WORD = 1.15


class Features(NamedTuple):
    """Each is 0 for a copy, and can only lower the support."""

    new_share: float = 0.0
    """Of the content, the share that no chunk has."""
    mostly_new: float = 0.0
    """The cube of the share that the evidence lacks."""
    new_amount: float = 0.0
    new_pairs: float = 0.0
    """Of neighbouring terms, the share that are not neighbours in the evidence."""
    spliced: float = 0.0
    """The share that are neighbours only in evidence other than the closest sentence."""
    new_number: float = 0.0
    moved_number: float = 0.0
    """A number that the chunks have, but not in the evidence."""
    new_name: float = 0.0
    moved_name: float = 0.0
    lone_negation: float = 0.0
    changed_number: float = 0.0
    changed_name: float = 0.0
    changed_negation: float = 0.0
    opposite: float = 0.0
    polarity: float = 0.0
    """A negation on one side only, where the wording may differ."""
    grafted: float = 0.0
    """Copied stretches of different sentences, joined as if they were one."""
    swapped: float = 0.0
    """Two things have changed places around the same words."""


class SourceMatch(NamedTuple):
    features: Features
    evidence: list[int]
    """Source sentences, best first."""
    missing: list[Term]
    copied: bool = False
    wrong_cell: bool = False


def compare(statement: Statement, sources: Sources, against: int | None = None) -> SourceMatch:
    """With the source sentences closest to it, or only with the one that it is held `against`."""
    position = sources.positions.get(statement.text)
    if position is not None and not _is_under_wrong_lead(statement, position, sources):
        return SourceMatch(Features(), [position], [], copied=True)
    if statement.rewording:
        likeliest = sources.closest(statement.content)
        statement = narrowed(statement, sources.forms[likeliest[0]] if likeliest else set())
    content, total = statement.content, statement.weight
    keys = keys_of(statement.terms)
    evidence = _evidence(content, keys, sources) if against is None else [against]
    if not evidence:
        return SourceMatch(Features(1.0, 1.0, log1p(total), 1.0), [], content)

    closest = sources.forms[evidence[0]]
    lacking = sources.lacking(content, evidence[0])
    near = closest
    for position in evidence[1:]:
        near = near | sources.forms[position]
    related = {term.loose for position in evidence for term in sources.terms(position)}
    missing, moved = [], []
    new = outside_closest = outside_evidence = 0.0
    for term in lacking:
        cost = term.weight
        if near.isdisjoint(term.forms):
            if term.loose and term.loose in related:
                cost /= 2
            outside_evidence += cost
            if not sources.places.keys().isdisjoint(term.forms):
                moved.append(term)
            else:
                missing.append(term)
                new += cost
        outside_closest += cost
    wrong_cell = in_wrong_cell(statement, evidence[0], sources)
    if not (outside_evidence or wrong_cell) and (
        copy := _copied(statement.terms, evidence[0], sources)
    ):
        return SourceMatch(Features(), copy, [], copied=True)

    # A difference is a conflict only as far as the rest of the two sentences is the same.
    alike = min(1.0, max(0.0, (0.7 - max(0.0, outside_closest - 1) / total) / 0.4))
    conflicts = find_conflicts(statement, lacking, missing, evidence, near, sources)
    number, name, negation, opposite = [conflict * alike for conflict in conflicts[:4]]
    if sources.sentences[evidence[0]].cells and not _kinds(lacking, statement)[0]:
        number = 0.0  # In a row, headers say where a number belongs, and its neighbours do not.
    new_number, new_name = _kinds(missing, statement)
    moved_number, moved_name = _kinds(moved, statement)
    order = compare_order(keys, list(map(sources.keys, evidence)))
    grafted = (
        order.verbatim
        and len(missing) < len(lacking)
        and displaces(statement.terms, set(lacking), set(missing), sources.terms(evidence[0]))
    )
    swapped = weight_of(lacking) <= _ONE_WORD and swaps_roles(
        statement.terms, keys, sources.keys(evidence[0])
    )
    features = Features(
        new_share=new / total,
        mostly_new=(outside_evidence / total) ** 3,
        new_amount=log1p(new),
        new_pairs=order.new_pairs,
        spliced=order.spliced,
        new_number=max(new_number, number),
        moved_number=moved_number,
        new_name=max(new_name, name),
        moved_name=moved_name,
        lone_negation=max(NEGATED in keys and NEGATED not in near, negation),
        changed_number=number,
        changed_name=name,
        changed_negation=negation,
        opposite=opposite,
        polarity=conflicts.polarity * (1 - outside_evidence / total),
        grafted=order.verbatim if grafted else 0.0,
        swapped=swapped,
    )
    return SourceMatch(features, evidence, missing, wrong_cell=wrong_cell)


def _is_under_wrong_lead(statement: Statement, position: int, sources: Sources) -> bool:
    is_item = statement.sentence is not None and not statement.rewording
    return is_item and in_wrong_cell(statement, position, sources)


def _kinds(terms: list[Term], statement: Statement) -> tuple[bool, bool]:
    """Whether these terms of the statement include a number, and whether a name."""
    if not terms:
        return False, False
    kinds = {term.kind for term in terms}
    return NUMBER in kinds, NAME in kinds and not set(names_in(statement.terms)).isdisjoint(terms)


def _evidence(content: list[Term], keys: list[str], sources: Sources) -> list[int]:
    """The closest sentence, then those that add more than one word of what it lacks."""
    candidates = sources.closest(content)
    if not candidates:
        return []
    if len(candidates) > 1:
        # Among sentences with the same words, their order and negation decide.
        pairs = set(pairwise(["", *keys, ""]))
        candidates.sort(
            key=lambda place: len(pairs.difference(pairwise(["", *sources.keys(place), ""])))
        )
    evidence = candidates[:1]
    lacking = sources.lacking(content, evidence[0])
    while len(evidence) < _MOST_EVIDENCE and weight_of(lacking) > _ONE_WORD:
        further = sources.closest(lacking)[:1]
        rest = sources.lacking(lacking, further[0]) if further else lacking
        if weight_of(lacking) - weight_of(rest) <= _ONE_WORD:
            break
        evidence += further
        lacking = rest
    return evidence


def _copied(terms: list[Term], position: int, sources: Sources) -> list[int]:
    """The sentences that the statement repeats from start to end, give or take its markup."""
    spelled = _spelling(terms)
    source = sources.sentences[position]
    if source.needs_lead and spelled == _spelling(terms_of(source.text)):
        return [position]
    for first in range(position, max(-1, position - _MOST_EVIDENCE), -1):
        run: list[str] = []
        for last in range(first, min(first + _MOST_EVIDENCE, len(sources.spans))):
            run += _spelling(sources.terms(last))
            if run == spelled:
                return list(range(first, last + 1))
            if run != spelled[: len(run)]:
                break
    return []


def _spelling(terms: list[Term]) -> list[str]:
    return [
        t.key if t.kind in (NUMBER, NEGATION) else t.text.lower() for t in terms if t.kind != PAUSE
    ]
