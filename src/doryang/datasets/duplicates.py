"""Finds queries that ask the same thing in nearly the same words.

They may differ in case, spacing, punctuation, redacted values, three pairs of Korean particles,
and one typo in a long Latin word. Nothing else is ignored: a measure of similarity would also
ignore the one digit, "not" or letter of a product's name that makes a different question. A rare
real word can pass for a typo, as "unlock" for "unblock", if the rest of the query is the same.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array

from doryang.stats import Floats, Indices, factorize
from doryang.text import without_values

# A mark stays where it is part of a number (1.5, -5, 6"), a name (O-) or !=, as do all symbols.
_PUNCTUATION = re.compile(
    r"""[?`‘“«»„¿¡…·•()\[\]{}_~;。、「」『』《》〈〉【】؟،।]|!(?!=)|(?<!\d)["”]|[.,:/–—](?!\d)"""
    r"|-(?:(?<!\w-)(?!\d)|(?=[^\W\d])|(?<=[^\W\d]-)(?=\d))|,(?<=[^\W\d],)"
)
_BETWEEN_DIGITS = re.compile(r"(?<=\d) (?=\d)")
_MID_SENTENCE_CAPITAL = re.compile(r"(?<=[\w,] )[a-z]?[A-Z][A-Za-z]{4,}")
_SHORTEST, _LONGEST = 6, 30
_RARER = 3
"""How many times commoner a word must be than its typo."""
_AFTER_CONSONANT, _AFTER_VOWEL = "은이을", "는가를"


def duplicate_groups(questions: Sequence[str], counts: Floats) -> Indices:
    """A number for each question, which near-duplicates share."""
    from scipy.sparse.csgraph import connected_components  # Late: slow, and drift never needs it.

    forms, form_of = factorize(map(_normalized, questions))
    corrected = _corrections(forms, np.bincount(form_of, counts).tolist(), _names(questions))
    keys: dict[str, int] = {}
    as_typed, as_meant = np.empty((2, len(forms)), np.intp)
    for index, form in enumerate(forms):
        key = as_typed[index] = keys.setdefault(form.replace(" ", ""), len(keys))
        if not corrected.keys().isdisjoint(words := form.split()):
            key = keys.setdefault("".join([corrected.get(word, word) for word in words]), len(keys))
        as_meant[index] = key
    links = coo_array((np.ones(len(forms), bool), (as_typed, as_meant)), (len(keys), len(keys)))
    groups: Indices = connected_components(links, directed=False)[1].astype(np.intp)
    return groups[as_typed[form_of]]


def _normalized(question: str) -> str:
    text = unicodedata.normalize("NFKC", without_values(question)).casefold()
    words = _PUNCTUATION.sub(" ", text.replace("'", "").replace("’", "")).split()
    return _BETWEEN_DIGITS.sub("\0", " ".join(words)) or text


def _names(questions: Sequence[str]) -> set[str]:
    """Words that someone capitalised within a sentence, as one does a product's name."""
    found = (_MID_SENTENCE_CAPITAL.findall(q) for q in questions if not q.isupper())
    return {word.lower() for words in found for word in words}


def _corrections(forms: Sequence[str], counts: Sequence[float], names: set[str]) -> dict[str, str]:
    """For each typo the word that was meant, and for each noun with a particle the noun."""
    uses: defaultdict[str, float] = defaultdict(float)
    for form, count in zip(forms, counts, strict=True):
        for word in form.split():
            uses[word] += count
    least = _RARER * min(uses.values(), default=0)
    corrected: dict[str, str] = {}
    for word, count in uses.items():
        if _has_particle(word):
            corrected[word] = word[:-1]
        elif count >= least and _SHORTEST <= len(word) <= _LONGEST and _is_latin(word):
            for typo in _typos(word):
                rival = uses[corrected[typo]] if typo in corrected else 0
                if 0 < _RARER * uses.get(typo, 0) <= count > rival and typo not in names:
                    corrected[typo] = word
    return corrected


def _is_latin(word: str) -> bool:
    return word.isascii() and word.isalpha()


def _typos(word: str) -> Iterator[str]:
    """A letter dropped, doubled or swapped. The ends stay: they carry negation and versions."""
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1 :]
        yield word[: at + 1] + word[at:]
        if at < len(word) - 2:
            yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _has_particle(word: str) -> bool:
    """Subject, topic and object markers only: 만, 도, 에서 and the rest change the question."""
    if len(word) < 3 or not "가" <= word[-2] <= "힣":
        return False
    ends_in_consonant = (ord(word[-2]) - ord("가")) % 28
    return word[-1] in (_AFTER_CONSONANT if ends_in_consonant else _AFTER_VOWEL)
