"""Ways in which a statement can share a source's words and still say something else."""

import re
from functools import cache

from doryang.text.languages import is_german
from doryang.text.lexicon import CONTRASTS
from doryang.text.terms import (
    CHARACTER,
    NAME,
    NEGATED,
    NEGATION,
    PAUSE,
    TRAILING_NEGATION,
    WORD,
    Term,
    forms_of,
    terms_of,
)

_SCOPE = 8
_ORDINARY_ENDING = re.compile(r"(?:[^aeu]s|[^m]es|ing|ly|ed|ion|ment|ity|al|ce|ive|ple|one|ery)$")
_NOT_ONLY = {"onl", "just", "nur", "sol", "seule", "но"}
_PERSON = re.compile(
    "[김이박최정강조윤장임한오서신권황안송류홍][민서지현준영수은성진재철희미동상정승경혜길순][가-힣]"
    "|[王李张張刘劉陈陳杨楊黄赵吴周徐孙朱胡郭林][\u4e00-\u9fff]{1,2}|[田佐鈴高山渡伊][中藤木橋本田辺]"
    "|[ァ-ヺー]{3,}"
)


def names_in(terms: list[Term]) -> list[Term]:
    """The terms whose capitals mark a name, rather than a start, a heading or a German noun."""
    names = [term for term in terms[1:] if term.kind == NAME]
    if not names:
        return names
    heading = len(names) > 2 and not any(term.kind == WORD for term in terms)
    if heading or is_german([term.key for term in terms]):
        return [term for term in names if term.text.isupper()]
    if terms[0].kind == NAME and terms[1].kind == NAME and len(terms[0].text) > 1:
        return [terms[0], *names] if _may_be_name(terms[0]) else names
    return names


def _may_be_name(term: Term) -> bool:
    return term.kind == NAME and not _ORDINARY_ENDING.search(term.text)


def replacements(said: list[Term], source: list[Term]) -> list[tuple[list[Term], list[Term]]]:
    """Short runs of a statement that stand where the source has others, with what it has."""
    ours, theirs = ["^", *[t.key for t in said], "$$"], ["^", *[t.key for t in source], "$$"]
    places = {key: index for index, key in enumerate(theirs)}
    own = set(ours)
    found = []
    anchor = 0
    for index in range(1, len(ours)):
        if ours[index] not in places:
            continue
        if 1 < index - anchor <= 4:
            left, right = places[ours[anchor]], places[ours[index]]
            # Either neighbour may recur in the source, so try the gap beside each.
            for gap in range(2, 5):
                if theirs[left + gap : left + gap + 1] == [ours[index]]:
                    right = left + gap
                    break
                if right >= gap and theirs[right - gap] == ours[anchor]:
                    left = right - gap
                    break
            if 1 < right - left <= 4:
                new = [term for term in said[anchor : index - 1] if term.kind >= WORD]
                old = [t for t in source[left : right - 1] if t.kind >= WORD and t.key not in own]
                if new and old:
                    found.append((new, old))
        anchor = index
    return found


def are_names(new: list[Term], old: list[Term]) -> bool:
    """Whether a replacement puts one name for another."""
    if any(map(_may_be_name, new)) and any(term.kind == NAME for term in old):
        return True
    return all(_PERSON.fullmatch("".join(term.text for term in run)) for run in (new, old))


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
    return content[: 4 if content and content[0].kind == CHARACTER else 3]


def negates_alone(terms: list[Term], other: list[Term], other_forms: set[str]) -> bool:
    """Whether `terms` deny something that `other` has and does not deny."""
    scopes = _scopes(terms)
    if not scopes:
        return False
    their_scopes = _scopes(other)
    if NEGATED in other_forms and not their_scopes and _implies_denial(other, terms):
        return False
    if len(their_scopes) >= len(scopes) == 1 and len(other) < 2 * len(terms) < 4 * len(other):
        return False  # The same denial, attached to another word.
    denied = {term.key for scope in their_scopes for term in scope}
    keys = [term.key for term in terms]
    for scope in scopes:
        if any(term.key in denied for term in scope):
            continue
        shared = [not other_forms.isdisjoint(term.forms) for term in scope]
        # A word that is also used without the negation needs the rest of its scope to tell.
        if all(shared) or (shared[0] and keys.count(scope[0].key) == 1):
            return True
    return False


def _implies_denial(terms: list[Term], other: list[Term]) -> bool:
    """Whether a word such as "unable" is in `terms` alone, where it can answer to a "not"."""
    theirs = {term.key for term in other}
    return NEGATED in forms_of(rejoin([term for term in terms if term.key not in theirs]))


def rejoin(terms: list[Term]) -> str:
    return "".join(t.text if t.kind == CHARACTER else f" {t.text} " for t in terms).strip()


@cache
def _alternatives() -> dict[str, tuple[frozenset[str], frozenset[str]]]:
    """For each form in a contrast: the forms that agree with it, and those that exclude it."""
    table = {}
    for group in CONTRASTS:
        sides = [
            frozenset(term.forms[0] for word in side for term in terms_of(word)[:1] if term.forms)
            for side in group
        ]
        for side in sides:
            table.update(dict.fromkeys(side, (side, frozenset().union(*sides) - side)))
    return table


def opposes(said: set[str], closest: set[str], evidence: set[str]) -> bool:
    """Whether the statement has "Monday" or "rose" where its source has "Friday" or "fell"."""
    table = _alternatives()
    for form in table.keys() & (said - evidence):
        same, opposite = table[form]
        if same.isdisjoint(evidence) and (opposite & closest) - said:
            return True
    return False
