"""Masking the texts of one sample alike, so that a judge can still compare them.

A nearby word may give a value away in the question and be absent from the chunk. So each value
that is found in one text is sought in all, in its other spellings and in its parts.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, TypeVar

from doryang.text.lexicon import MONTHS
from doryang.text.placeholders import PLACEHOLDER, PLACEHOLDER_OR_PSEUDONYM, HashedValue
from doryang.text.redaction.addresses import one_spelling
from doryang.text.redaction.finding import plain
from doryang.text.redaction.redactor import Masked, Redacted, Redactor, map_texts
from doryang.text.redaction.rules import cue, digits_of
from doryang.text.redaction.wordlists import ORDINARY_WORDS, WORD_NAMES

T = TypeVar("T")
_Description = tuple[Sequence[str], Sequence[str], Sequence[str]]
"""A value's other spellings, its parts, and its words."""

_UNSPACED = "가-힣ぁ-ヿ\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_PLACEHOLDERS = re.compile(rf"{PLACEHOLDER.pattern}(?: {PLACEHOLDER.pattern})*")
_WIDEST_GAP = 3
_LONGEST_KEY = 300
_MOST_WORDS = 16
_SHORT = 6
"""A key with fewer characters often occurs by chance inside something else."""
_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_ORDINARY = ORDINARY_WORDS | WORD_NAMES
_NUMBERS = ("PHONE", "CARD", "ACCOUNT", "ID")

_WITHIN_BEFORE = re.compile(r"(?:[A-Za-z0-9][-_]?|\d[.,:/])\Z")
_WITHIN_AFTER = re.compile(r"[A-Za-z0-9]|[-.,:/]\d")
_PART_BEFORE = cue(
    r"(?:end(?:s|ing)(?: in| with)?|last (?:four|4)(?: digits)?(?: are| is)?|[*x•]{2}"
    r"|born in|birth year(?: is)?|[끝뒷뒤] ?(?:[4네] ?)?(?:자리|번호)[가는]?)\W{0,3}\Z"
)
_PART_AFTER = re.compile(r"번?으?로 끝|년 ?생|년에 태어")
_ADDRESSED = re.compile(" ?(?:님|씨|고객|회원)")
_SENTENCE_START = re.compile(r"(?:\A|[.!?:\n])\W{0,4}\Z")


class SampleRedactor:
    """Redact each text of a sample with it, and then pass them all through `everywhere`."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._values: dict[tuple[str, tuple[str, ...]], HashedValue] = {}
        self._hashes: dict[str, str] = {}
        """The hash of each key that was read here."""
        self._beginnings: set[str] = set()
        self._unread_lengths: set[int] = set()
        """Of the keys that are known by their hash alone."""

    @property
    def values(self) -> tuple[HashedValue, ...]:
        return tuple([self._values[key] for key in sorted(self._values)])

    def recall(self, values: Iterable[HashedValue]) -> None:
        """The values of texts that were redacted earlier, perhaps by another process."""
        for value in values:
            self._values.setdefault((value.placeholder, value.keys), value)
            hashes = (*value.keys, *value.spellings, *value.parts)
            self._unread_lengths.update(int(each.partition(":")[0]) for each in hashes)

    def redact(self, text: str) -> str:
        return self._noted(self._redactor.read(text))

    def redact_value(self, value: Any, field: str = "") -> Any:
        return map_texts(value, lambda *found: self._noted(self._redactor.read(*found)), field)

    def everywhere(self, with_texts: Callable[[Callable[[str], str]], T]) -> T | None:
        """The sample with no value left readable; `None` if it has none.

        `with_texts(change)` gives the redacted sample with each of its texts changed.
        """
        if not self._values:
            return None
        wholes, parts = self._index()
        with_texts(lambda text: self._note_parts(text, wholes, parts))
        wholes, written = self._index()[0], _writings(self.values)

        def rewritten(run: re.Match[str]) -> str:
            each = (new for old in run[0].split() for new in written.get(old, [old]))
            return " ".join(dict.fromkeys(each))

        def mask(text: str) -> str:
            pieces, done = [], 0
            for start, end, key in self._find(text, wholes):
                pieces += [text[done:start], wholes[key]]
                done = end
            return _PLACEHOLDERS.sub(rewritten, "".join(pieces) + text[done:])

        return with_texts(mask)

    def _index(self) -> tuple[dict[str, str], dict[str, str]]:
        """The placeholder for each hash of a whole value, and for each hash of a part."""
        values = self.values
        wholes = {key: value.placeholder for value in values for key in value.spellings}
        wholes |= {key: value.placeholder for value in values for key in value.keys}
        return wholes, {key: value.placeholder for value in values for key in value.parts}

    def _note_parts(self, text: str, wholes: dict[str, str], parts: dict[str, str]) -> str:
        """A part that stands alone becomes a value of its own."""
        for start, end, key in self._find(text, parts | wholes) if parts else ():
            part = plain(text[start:end])
            announced = _PART_BEFORE.search(text, max(0, start - 30), start)
            # Any four digits may equal a year of birth or the end of a number.
            by_chance = len(part) < 5 and part.isdigit()
            if key not in wholes and (not by_chance or announced or _PART_AFTER.match(text, end)):
                kind = parts[key][1:].rpartition("_")[0]
                self._note(self._redactor.masked(kind, part, _key(part)))
        return text

    def _noted(self, redacted: Redacted) -> str:
        for masked in redacted.values:
            self._note(masked)
        return redacted.text

    def _note(self, masked: Masked) -> None:
        spellings, parts, words = _describe(masked)
        keys = self._sought([masked.text, masked.value])
        hashed_words = tuple(sorted({self._hash(word) for word in words}))
        value = HashedValue(
            masked.placeholder, keys, self._sought(spellings), self._sought(parts), hashed_words
        )
        self._values.setdefault((value.placeholder, keys), value)

    def _sought(self, spellings: Iterable[str]) -> tuple[str, ...]:
        keys = {key for key in map(_key, spellings) if _is_worth_seeking(key)}
        for key in keys.difference(self._hashes):
            self._hashes[key] = self._hash(key)
            self._beginnings.update([key[:length] for length in range(1, len(key) + 1)])
        return tuple(sorted([self._hashes[key] for key in keys]))

    @cached_property
    def _secret(self) -> bytes:
        return self._redactor.pseudonym("sample", "").encode()

    def _hash(self, key: str) -> str:
        digest = blake2b(key.encode(errors="replace"), key=self._secret, digest_size=6)
        return f"{len(key)}:{digest.hexdigest()}"

    def _find(self, text: str, wanted: dict[str, str]) -> Iterator[tuple[int, int, str]]:
        """From left to right, the longest stretches whose key has one of these hashes."""
        text = plain(PLACEHOLDER_OR_PSEUDONYM.sub(lambda found: "\0" * len(found[0]), text))
        tokens, done = list(_TOKEN.finditer(text)), 0
        longest = max(self._unread_lengths, default=0)
        for first, token in enumerate(tokens):
            start = token.start()
            if start < done or not (longest or token[0].casefold() in self._beginnings):
                continue
            key, end, best = "", start, None
            for at in range(first, len(tokens)):
                gap, key = text[end : tokens[at].start()], key + tokens[at][0].casefold()
                too_long = len(key) > longest and key not in self._beginnings
                if too_long or len(gap) > _WIDEST_GAP or "\0" in gap:
                    break
                end, hashed = tokens[at].end(), self._hashes.get(key)
                if not hashed and len(key) in self._unread_lengths:
                    hashed = self._hash(key)
                if hashed and hashed in wanted and _stands_alone(text, start, end, key):
                    best = end, hashed
            if best:
                done, found = best
                opening = "(+" if ")" in text[start:done] else "+"
                while start and text[start - 1] in opening and key[0].isdigit():
                    start -= 1
                yield start, done, found


def _key(text: str) -> str:
    """What stays the same whatever the case, the spacing and the punctuation."""
    return "".join(_TOKEN.findall(plain(text))).casefold()


def _is_worth_seeking(key: str) -> bool:
    return (3 if key.isascii() else 2) <= len(key) <= _LONGEST_KEY


def _stands_alone(text: str, start: int, end: int, key: str) -> bool:
    """Whether the stretch is the value, and not a piece of a longer word or number."""
    found, before = text[start:end], text[max(0, start - 6) : start]
    if "가" <= key[0] <= "힣":
        # A given name such as 지원 is a word as well.
        is_name = len(key) > 2 or bool(_ADDRESSED.match(text, end))
        parted = len(key) < _SHORT and len(found) > len(key) and key.isalpha()
        return is_name and not parted and not "가" <= before[-1:] <= "힣"
    if (len(key) >= _SHORT and key not in _ORDINARY) or not key.isascii():
        return True
    if _WITHIN_BEFORE.search(before) or _WITHIN_AFTER.match(text, end):
        return False
    if key in _ORDINARY:  # "Will" and "Bill" are names only where the capital shows it.
        opens = _SENTENCE_START.search(before) and not text.startswith(",", end)
        return found.istitle() and not opens
    return not re.search(r"[^\d/]" if key.isdigit() else r"[a-z]\s+[a-z]", found, re.I)


def _describe(masked: Masked) -> _Description:
    kind, text, value = masked.kind, masked.text, masked.value
    if kind == "PHONE":
        national = digits_of(value).lstrip("0")
        prefixed = [prefix + national for prefix in ("", "0", "1", "82")]
        return prefixed, [national[-size:] for size in (4, 7, 8) if size < len(national)], ()
    if kind in _NUMBERS:
        digits = digits_of(text)
        return [digits] if len(digits) > 3 else [], [digits[-4:]] if len(digits) > 7 else [], ()
    if kind == "EMAIL":
        spoken = value.replace("@", " at ")
        return [spoken, spoken.replace(".", " dot ")], (), ()
    if kind == "BIRTHDATE" and (date := re.fullmatch(r"(\d\d)?-(\d\d?)-(\d\d?)", value)):
        return _describe_date(date[1], int(date[2]), int(date[3]))
    if kind == "NAME":
        # The first syllable of a Korean name is the surname.
        parted = re.sub("^([가-힣])(?=[가-힣]{2}$)", r"\1 ", text)
        words = re.findall(r"[^\W\d_]+", parted.casefold())
        return [" ".join(words[::-1])], words if len(words) > 1 else [], words
    if kind == "ADDRESS":
        return _describe_address(text)
    return (), (), ()


def _describe_date(year: str | None, month: int, day: int) -> _Description:
    name = MONTHS.split()[month - 1]
    days = [f"{day}", f"{day:02}"]
    ordinal = f"{day}{_ORDINAL_ENDINGS.get(day, 'th')}"
    worded = [
        spelling
        for each in (*days, ordinal)
        for word in (name, name[:3])
        for spelling in (f"{word} {each}", f"{each} {word}", f"{each} of {word}")
    ]
    korean = [f"{month}월 {day}일", f"{month:02}월 {day:02}일"]
    words = [f"month {month}", f"day {day}"]
    if not year:
        return [*worded, *korean], [], words
    years = [f"19{year}", f"20{year}"]
    spellings = [f"{each}년 {rest}" for each in (*years, year) for rest in korean]
    for full in years:
        spellings += [f"{rest} {full}" for rest in worded]
        for m, d in zip((f"{month}", f"{month:02}"), days, strict=True):
            spellings += [f"{full} {m} {d}", f"{m} {d} {full}", f"{d} {m} {full}"]
    return spellings, [*worded, *korean, *years], [*words, f"year {year}"]


def _describe_address(text: str) -> _Description:
    """Its parts are the stretches with a number and a name, and what follows the street."""
    words = re.findall(r"\d+|[^\W\d_]+", text)[:_MOST_WORDS]
    parts = [
        stretch
        for start in range(len(words))
        for end in range(start + 2, len(words) + 1)
        if re.search(r"\d", stretch := " ".join(words[start:end]))
        and re.search(r"[^\W\d_]{3}", stretch)
    ]
    parts += [place for place in re.findall(r", ?([^\d,]+)", text) if len(place.strip()) > 3]
    parts += re.findall(r"\b\d{5,6}\b|[가-힣]{3,}", text)
    return [], parts, list(map(one_spelling, words))


def _writings(values: Sequence[HashedValue]) -> dict[str, list[str]]:
    """How to write each placeholder, so that equal values and parts of values show as equal.

    Values that are the same share a placeholder. A value follows its parts: "Ann Lee" is written
    as the placeholder of "Ann" and then its own. It thus supports "Ann", which does not support it.
    """
    holders: dict[str, list[HashedValue]] = {}
    for value in values:
        for key in {*value.keys, *value.spellings, *value.parts, *value.words}:
            holders.setdefault(key, []).append(value)
    same = {value.placeholder: value.placeholder for value in values}
    inside: dict[str, set[str]] = {}
    for value in values:
        rarest = sorted(value.words, key=lambda word: len(holders[word]))[:1]
        for other in (other for key in (*value.keys, *rarest) for other in holders[key]):
            if _is_same(value, other):
                same[value.placeholder] = min(same[value.placeholder], other.placeholder)
            elif _is_part(value, other):
                inside.setdefault(other.placeholder, set()).add(value.placeholder)
    parts: dict[str, set[str]] = {}
    for whole, found in inside.items():
        parts.setdefault(same[whole], set()).update(same[part] for part in found)
    return {old: [*sorted(parts.get(new, set()) - {new}), new] for old, new in same.items()}


def _is_same(one: HashedValue, other: HashedValue) -> bool:
    """Within a kind the rule's reading decides, as "jo.kim@" is not "jokim@"."""
    if one.placeholder.rpartition("_")[0] == other.placeholder.rpartition("_")[0]:
        return one.placeholder == other.placeholder or (
            bool(one.words) and one.words == other.words
        )
    return any(
        not {*a.keys, *a.spellings}.isdisjoint(b.keys) for a, b in ((one, other), (other, one))
    )


def _is_part(part: HashedValue, whole: HashedValue) -> bool:
    if part.words and whole.words:
        return set(part.words) < set(whole.words)
    return not {*part.keys, *part.spellings}.isdisjoint(whole.parts)
