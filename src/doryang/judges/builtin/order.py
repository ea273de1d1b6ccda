"""How far a statement keeps the order of its evidence, and where it departs from it."""

from itertools import groupby, pairwise
from typing import NamedTuple

from doryang.text import CONJUNCTIONS, PAUSE, WORD, Term

_FARTHEST_SWAP = 8


class Order(NamedTuple):
    new_pairs: float
    """Of neighbouring terms, the share that are not neighbours in the evidence."""
    spliced: float
    """The share that are neighbours only in evidence other than the closest sentence."""
    verbatim: float
    """From 0 for a statement in its own words to 1 for one made of copied stretches."""


def compare_order(keys: list[str], evidence: list[list[str]]) -> Order:
    pairs = set(pairwise(keys))
    count = len(pairs) or 1
    pairs.difference_update(pairwise(evidence[0]))
    outside_closest = len(pairs)
    for source in evidence[1:]:
        pairs.difference_update(pairwise(source))
    # One new pair is the seam itself.
    verbatim = max(0.0, 1 - 4 * max(0, len(pairs) - 1) / count)
    return Order(len(pairs) / count, (outside_closest - len(pairs)) / count, verbatim)


def displaces(
    terms: list[Term], lacking: set[Term], missing: set[Term], source: list[Term]
) -> bool:
    """Whether content from another sentence stands where the `source` has content of its own.

    Filling in a pronoun or adding a clause takes nothing away, and so is no such case.
    """
    said = {term.key for term in terms}
    theirs = ["", *[term.key for term in source if term.kind >= WORD], ""]
    follows, precedes = dict(pairwise(theirs)), dict(pairwise(theirs[::-1]))
    content = [index for index, term in enumerate(terms) if term.kind >= WORD]
    # A word is also foreign where the source has it, but beside neither of its neighbours.
    pairs, ours = set(pairwise(theirs)), ["", *[terms[index].key for index in content], ""]
    apart = [pairs.isdisjoint(pairwise(ours[at : at + 3])) for at in range(len(content))]
    for foreign, group in groupby(enumerate(content), lambda item: apart[item[0]]):
        run = list(group)
        words = [terms[index] for _, index in run]
        if not foreign or lacking.isdisjoint(words) or not missing.isdisjoint(words):
            continue
        (first, start), (last, end) = run[0], run[-1]
        lost, seams = [], []
        if first:
            lost.append(follows.get(terms[content[first - 1]].key))
            seams += terms[content[first - 1] : start]
        if last + 1 < len(content):
            lost.append(precedes.get(terms[content[last + 1]].key))
            seams += [term for term in terms[end : content[last + 1]] if term.kind != PAUSE]
        added = any(term.kind == PAUSE or term.key in CONJUNCTIONS for term in seams)
        if not added and all(key and key not in said for key in lost):
            return True
    return False


class _Stretch(NamedTuple):
    start: int
    end: int
    source_start: int


def swaps_roles(terms: list[Term], keys: list[str], source: list[str]) -> bool:
    """Whether two things have changed places around the same words: "Bob paid Alice"."""
    places = {key: index for index, key in enumerate(source)}
    shifts = [
        (index, places[term.key] - index)
        for index, term in enumerate([term for term in terms if term.kind != PAUSE])
        if term.kind >= WORD and term.key in places
    ]
    if all(left + a < right + b for (left, a), (right, b) in pairwise(shifts)):
        return False
    stretches: list[_Stretch] = []
    last = (-2, 0)
    for index, shift in shifts:
        if last == (index - 1, shift):
            stretches[-1] = stretches[-1]._replace(end=index + 1)
        else:
            stretches.append(_Stretch(index, index + 1, index + shift))
        last = index, shift
    for number, first in enumerate(stretches):
        for second in stretches[number + 1 : number + _FARTHEST_SWAP]:
            between = keys[first.end : second.start]
            left = second.source_start + second.end - second.start
            if (
                len(between) == first.source_start - left > 0
                and between == source[left : first.source_start]
                and CONJUNCTIONS.isdisjoint(between)
            ):
                return True
    return False
