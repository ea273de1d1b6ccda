"""Enough language identification to notice that two texts cannot be compared word by word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from string import ascii_letters

from doryang.text.lexicon import FUNCTION_WORDS_BY_LANGUAGE

_LETTERS = ascii_letters.encode()
_SAMPLE = 2000
_LATIN = "Latin script"
_EAST_ASIAN = {"HANGUL": "Korean", "CJK": "Chinese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese"}
_PLAIN_WORD = re.compile(r"\b[a-zà-ÿ]{2,}\b")
_WORD = re.compile(r"[^\W\d_]+")


def foreign_language(text: str, others: Iterable[str]) -> str | None:
    """The language or script of `text`, if it clearly differs from that of all the `others`."""
    scripts = _scripts(text)
    if not scripts:
        return None
    # Other scripts count double, since their prose is full of Latin names and terms.
    script = max(scripts, key=lambda name: scripts[name] * (1 if name == _LATIN else 2))
    languages = _latin_languages(text) if script == _LATIN else []
    any_letters = False
    for other in others:
        theirs = _scripts(other)
        any_letters = any_letters or bool(theirs)
        if script == "Chinese" and scripts[script] < 20 and theirs["Japanese"]:
            return None  # A few Han characters may be either.
        if script == _LATIN and theirs[script] and len(_PLAIN_WORD.findall(text[:_SAMPLE])) < 2:
            return None  # Names and codes belong to no language.
        if theirs[script] > 0.2 * theirs.total():
            their_languages = _latin_languages(other) if languages else []
            if not their_languages or set(their_languages) & set(languages):
                return None
    return (languages[0] if languages else script) if any_letters else None


def is_german(words: Sequence[str]) -> bool:
    """German capitalises every noun, so its capitals do not mark names."""
    return "die" in words[:1] or not _only_german().isdisjoint(words)


@cache
def _only_german() -> frozenset[str]:
    others = (words for name, words in FUNCTION_WORDS_BY_LANGUAGE.items() if name != "German")
    return FUNCTION_WORDS_BY_LANGUAGE["German"].difference(*others, ("war", "hat", "den", "im"))


def _scripts(text: str) -> Counter[str]:
    """Letters by script, where an East Asian character counts for three."""
    counts: Counter[str] = Counter()
    if (sample := text[:_SAMPLE]).isascii():
        letters = len(sample) - len(sample.encode().translate(None, _LETTERS))
        return +Counter({_LATIN: letters})
    for character, count in Counter(unicodedata.normalize("NFKC", sample)).items():
        if character.isalpha():
            script = unicodedata.name(character, "other").replace("-", " ").split()[0]
            name = _EAST_ASIAN.get(script)
            counts[name or f"{script.title()} script"] += count * (3 if name else 1)
    if counts["Japanese"] > 0.1 * counts["Chinese"]:
        counts["Japanese"] += counts.pop("Chinese", 0)
    return counts


def _latin_languages(text: str) -> list[str]:
    """The languages that the function words allow, likeliest first; none if they are too few."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text[:_SAMPLE]).lower())
    distinct = set(words)
    hits = Counter(
        {name: len(common & distinct) for name, common in FUNCTION_WORDS_BY_LANGUAGE.items()}
    )
    most = max(hits.values())
    if most < 2:
        return []
    return [name for name, count in hits.most_common() if count > 0.6 * most]
