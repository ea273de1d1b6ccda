"""What can be measured about a statement and the source sentences closest to it."""

from itertools import pairwise
from math import log1p
from typing import NamedTuple

from doryang.judges.builtin.conflicts import (
    are_names,
    names_in,
    negates_alone,
    opposes,
    replacements,
)
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Statement
from doryang.text.languages import is_german
from doryang.text.terms import NEGATED, NUMBER, PAUSE, Term, forms_of

_MOST_EVIDENCE = 3


class Features(NamedTuple):
    """Each is 0 for a copy, and can only lower the support."""

    new_share: float = 0.0
    """Of the content, the share that no chunk has."""
    new_amount: float = 0.0
    outside_closest: float = 0.0
    outside_evidence: float = 0.0
    new_pairs: float = 0.0
    """Of neighbouring terms, the share that are not neighbours in the evidence."""
    spliced: float = 0.0
    new_number: float = 0.0
    moved_number: float = 0.0
    new_name: float = 0.0
    moved_name: float = 0.0
    replaced_word: float = 0.0
    new_negation: float = 0.0
    changed_number: float = 0.0
    changed_name: float = 0.0
    changed_negation: float = 0.0
    opposite: float = 0.0


class Comparison(NamedTuple):
    features: Features
    evidence: list[int]
    """Source sentences, best first."""
    missing: list[Term]
    copied: bool = False


def compare(statement: Statement, sources: Sources, asked: set[str]) -> Comparison:
    """`asked` holds the forms of the question, which an answer may repeat at little cost."""
    if (position := sources.positions.get(statement.text)) is not None:
        return Comparison(Features(), [position], [], copied=True)
    content, total = statement.content, statement.weight
    said = [term for term in statement.terms if term.kind != PAUSE]
    evidence = _evidence(content, said, sources)
    if not evidence:
        unrelated = Features(1.0, log1p(total), 1.0, 1.0, 1.0, 0.0, *_strays(said, content, []))
        return Comparison(unrelated, [], content)

    closest = sources.forms[evidence[0]]
    near = closest.union(*[sources.forms[position] for position in evidence[1:]])
    missing, moved = [], []
    new = outside_closest = outside_evidence = 0.0
    for term in content:
        if not closest.isdisjoint(term.forms):
            continue
        cost = term.weight * (0.5 if not asked.isdisjoint(term.forms) else 1.0)
        outside_closest += cost * (0.5 if term.loose in closest else 1.0)
        if near.isdisjoint(term.forms):
            cost *= 0.5 if term.loose in near else 1.0
            outside_evidence += cost
            if sources.places_of(term):
                moved.append(term)
            else:
                missing.append(term)
                new += cost
    if not outside_evidence and (copy := _copied(said, evidence[0], sources)):
        return Comparison(Features(), copy, [], copied=True)

    sequences = [[t for t in sources.terms(place) if t.kind != PAUSE] for place in evidence]
    keys = [term.key for term in said]
    pairs = set(pairwise(keys))
    unmatched = pairs.difference(pairwise([term.key for term in sequences[0]]))
    apart = len(unmatched)
    for sequence in sequences[1:]:
        unmatched.difference_update(pairwise([term.key for term in sequence]))
    count = len(pairs) or 1

    forms = forms_of(statement.text)
    # A difference is a conflict only as far as the two sentences are about the same thing.
    alike = min(1.0, max(0.0, (1 - outside_closest / total - 0.2) / 0.4))
    changed_number = changed_name = replaced = False
    if alike and outside_closest:
        for ours, theirs in replacements(said, sequences[0]):
            ours = [term for term in ours if closest.isdisjoint(term.forms)]
            absent = [term for term in ours if near.isdisjoint(term.forms)]
            if _numbers(ours) and _numbers(theirs):
                changed_number |= not _restated(_numbers(ours), sequences[1:])
            elif ours and are_names(ours, theirs) and not is_german(keys):
                changed_name |= not _restated(ours, sequences[1:])
            elif any(term.loose not in near for term in absent):
                replaced = True
    if _numbers(missing) and any(forms.isdisjoint(t.forms) for t in _numbers(sequences[0])):
        changed_number = True

    source = sources.terms(evidence[0])
    negated = NEGATED in keys
    flipped = (
        negated
        and negates_alone(statement.terms, source, closest)
        and not any(NEGATED in sources.forms[place] for place in evidence[1:])
    ) or (NEGATED in closest and negates_alone(source, statement.terms, forms))
    features = Features(
        new / total,
        log1p(new),
        outside_closest / total,
        outside_evidence / total,
        len(unmatched) / count,
        (apart - len(unmatched)) / count,
        *_strays(said, missing, moved),
        replaced * (1 - apart / count),
        float(negated and NEGATED not in near),
        changed_number * alike,
        changed_name * alike,
        flipped * alike,
        opposes(forms, closest, near) * alike,
    )
    return Comparison(features, evidence, missing)


def _numbers(terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.kind == NUMBER]


def _strays(
    said: list[Term], missing: list[Term], moved: list[Term]
) -> tuple[float, float, float, float]:
    """Whether a number is in no chunk, or only far from the evidence; then the same for names."""
    if not missing and not moved:
        return 0.0, 0.0, 0.0, 0.0
    names = {term.key for term in names_in(said)}
    return (
        float(bool(_numbers(missing))),
        float(bool(_numbers(moved))),
        float(any(term.key in names for term in missing)),
        float(any(term.key in names for term in moved)),
    )


def _restated(terms: list[Term], others: list[list[Term]]) -> bool:
    """Whether further evidence, drawn on for other content, has these terms too."""
    theirs = {term.key for sequence in others for term in sequence}
    return all(term.key in theirs for term in terms)


def _evidence(content: list[Term], said: list[Term], sources: Sources) -> list[int]:
    """The closest sentence, then those that add more than one word of what it lacks."""
    candidates = sources.closest(content)
    if not candidates:
        return []
    forms = sources.forms
    best = candidates[0]
    lacking = [term for term in content if forms[best].isdisjoint(term.forms)]
    if not lacking:
        # Among sentences that have every word, word order and negation decide.
        whole = [
            place
            for place in candidates
            if not any(forms[place].isdisjoint(term.forms) for term in content)
        ]
        pairs = set(pairwise(["", *[term.key for term in said], ""]))
        return [min(whole, key=lambda place: _unlike(pairs, sources.terms(place)))]
    evidence = [best]
    while len(evidence) < _MOST_EVIDENCE and (further := sources.closest(lacking)):
        rest = [term for term in lacking if forms[further[0]].isdisjoint(term.forms)]
        if sum([term.weight for term in lacking]) - sum([term.weight for term in rest]) <= 1.1:
            break
        evidence.append(further[0])
        lacking = rest
    return evidence


def _unlike(pairs: set[tuple[str, str]], terms: list[Term]) -> int:
    return len(pairs.difference(pairwise(["", *[t.key for t in terms if t.kind != PAUSE], ""])))


def _copied(said: list[Term], position: int, sources: Sources) -> list[int]:
    """The sentences that the statement repeats from start to end, give or take its markup."""
    spelled = [_spelling(term) for term in said]
    for first in range(position, max(-1, position - _MOST_EVIDENCE), -1):
        run: list[str] = []
        for last in range(first, min(first + _MOST_EVIDENCE, len(sources.spans))):
            run += [_spelling(term) for term in sources.terms(last) if term.kind != PAUSE]
            if run == spelled:
                return list(range(first, last + 1))
            if run != spelled[: len(run)]:
                break
    return []


def _spelling(term: Term) -> str:
    return term.key if term.kind == NUMBER else term.text.lower()
