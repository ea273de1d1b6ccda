"""Finds a quantity that a statement clearly has wrong. The local judge uses the same rules.

A new amount is not enough, as it may be a sum or the user's own. It must have the digits of the
source's amount with another unit, scale or currency, or take its place in a copied sentence.
"""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from doryang.judges.builtin.conflicts import negates_alone
from doryang.text import NEGATED, NUMBER, WORD, Quantity, Term, forms_in_terms

_LEAST_SCALED = 10_000
"""Below this, ten times an amount is more often a sum than a wrong scale."""
_ROUNDING = Decimal("1.1")


class _Amount(NamedTuple):
    """A quantity or a bare number, with the keys of the content on either side of it."""

    quantity: Quantity
    before: str
    after: str

    @property
    def has_unit(self) -> bool:
        return bool(self.quantity.units and self.quantity.units[0].kind)

    @property
    def size(self) -> Decimal:
        units = self.quantity.units
        return abs(self.quantity.count) * (units[0].size if units else 1)


def changed_quantity(terms: list[Term], evidence: list[Term], chunks: Sequence[set[str]]) -> str:
    """Why the terms misstate a quantity of their evidence, or "" if they do not.

    `chunks` holds the forms of every source sentence.
    """
    if not _may_differ(terms, evidence):
        return ""
    said, written = _amounts(terms), _amounts(evidence)
    new, old = _unmatched(said, written), _unmatched(written, said)
    if not new or not old or (NEGATED in forms_in_terms(terms) and negates_alone(terms, evidence)):
        return ""
    near = forms_in_terms(evidence)
    is_copy = not any(t.kind >= WORD and not t.quantity and near.isdisjoint(t.forms) for t in terms)
    bare = {amount.quantity.count for amount in written if not amount.quantity.units}
    for ours in new:
        nowhere = all(forms.isdisjoint(ours.quantity.forms) for forms in chunks)
        # The evidence may give the same number in a unit that is not known here.
        if ours.has_unit and ours.quantity.count in bare:
            continue
        for theirs in old:
            if ours.has_unit and theirs.has_unit:
                wrong = _changes_unit(ours, theirs, nowhere) or (
                    nowhere and _changes_value(ours, theirs, is_copy)
                )
            else:
                wrong = _changes_scale(ours, theirs, nowhere)
            if wrong and ours.quantity.certain and theirs.quantity.certain:
                return f"it says {ours.quantity.text} where its source says {theirs.quantity.text}"
    return ""


def _may_differ(terms: list[Term], evidence: list[Term]) -> bool:
    """A quick test: a quantity is not in the evidence, or a bare number may have a wrong scale."""
    ours = [term for term in terms if term.kind == NUMBER or term.quantity]
    theirs = ours and [term for term in evidence if term.kind == NUMBER or term.quantity]
    if not theirs:
        return False
    offered = forms_in_terms(theirs)
    if any(term.quantity and offered.isdisjoint(term.quantity.forms) for term in ours):
        return True
    return any(
        not term.quantity.units[0].kind if term.quantity else term.key.endswith("00")
        for term in ours + theirs
    )


def _changes_unit(ours: _Amount, theirs: _Amount, nowhere: bool) -> bool:
    """As "50 g" does to "50 mg". Two of three signs must show that they speak of one thing."""
    kinds = {unit.kind for unit in ours.quantity.units}
    same_kind = any(unit.kind in kinds for unit in theirs.quantity.units)
    same_count = ours.quantity.count == theirs.quantity.count != 0
    if ours.quantity.count == 1 and not _same_place(ours, theirs):  # Many things are one.
        return False
    return same_count and same_kind + _same_place(ours, theirs) + nowhere >= 2


def _changes_value(ours: _Amount, theirs: _Amount, is_copy: bool) -> bool:
    """As "$2B" does to "$2M", or in a copy "3 hours" to "120 minutes"."""
    one, other = ours.quantity, theirs.quantity
    if one.units[0].base != other.units[0].base or not _same_place(ours, theirs):
        return False
    small, large = sorted([ours.size, theirs.size])
    replaced = is_copy and (ours.before, ours.after) == (theirs.before, theirs.after) != ("", "")
    return _differ_in_scale(one.count, other.count) or (replaced and large > _ROUNDING * small)


def _changes_scale(ours: _Amount, theirs: _Amount, nowhere: bool) -> bool:
    """As "20k riders" does to "20 riders". What is counted must be the same word."""
    return (
        not (ours.has_unit or theirs.has_unit)
        and ours.after == theirs.after
        and (nowhere or ours.quantity.count == theirs.quantity.count)
        and _differ_in_scale(ours.size, theirs.size)
    )


def _same_place(ours: _Amount, theirs: _Amount) -> bool:
    return ours.before == theirs.before or ours.after == theirs.after


def _differ_in_scale(one: Decimal, other: Decimal) -> bool:
    same_digits = one.normalize().as_tuple().digits == other.normalize().as_tuple().digits
    return same_digits and one != other and max(one, other) >= _LEAST_SCALED


def _unmatched(amounts: list[_Amount], others: list[_Amount]) -> list[_Amount]:
    offered = {form for other in others for form in other.quantity.offers}
    return [amount for amount in amounts if offered.isdisjoint(amount.quantity.forms)]


def _amounts(terms: list[Term]) -> list[_Amount]:
    content = [term for term in terms if term.kind >= WORD]
    firsts = [next(run) for _, run in groupby(content, lambda term: term.quantity or object())]
    keys = ["", *[term.key for term in firsts], ""]
    return [
        _Amount(quantity, keys[index], keys[index + 2])
        for index, term in enumerate(firsts)
        if (quantity := term.quantity or _bare(term))
    ]


def _bare(term: Term) -> Quantity | None:
    if term.kind != NUMBER or not term.key.lstrip("-").replace(".", "", 1).isdecimal():
        return None
    return Quantity(term.text, Decimal(term.key), (), term.forms, term.forms, certain=True)
