"""Turn a supported English sentence into an unsupported one with a single edit, or keep it true."""

import random
import re
from itertools import pairwise

_NUMBER = re.compile(r"(?<![\w.,:\[-])(?<![Pp]assage )(?<![Ss]tep )\d{1,4}(?![\w:\]]|[.,]\d)")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{3,}\b")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|will|should)\b(?! not|['’])")
_NEGATION = re.compile(r" (?:not|never)\b(?! only)")
_NAMES = ("Halvorsen", "Okafor", "Tanaka", "Lisbon", "Mendoza", "Kowalski", "Nairobi")


_OPPOSITES = {
    "before": "after",
    "more": "less",
    "increase": "decrease",
    "higher": "lower",
    "Monday": "Friday",
    "Tuesday": "Sunday",
    "Wednesday": "Saturday",
    "minutes": "hours",
    "years": "months",
    "man": "woman",
}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_PRONOUNS = {"he": "she", "she": "he", "his": "her", "He": "She", "She": "He", "His": "Her"}
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_PRONOUNS)})\b")
_FULL_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*\b")
_LIST = re.compile(r",|\b(?:and|or)\b")
_VERB = re.compile(r"(?<=[a-z]) (?=(?:is|are|was|were|has|have|had|will|can|[a-z]{3,}ed) )")
_ASIDE = re.compile(r", (?:which|who|where|including|with|but|and|according)\b[^,.]+,?| \([^()]+\)")
_OPPOSED = re.compile(rf"\b(?:{'|'.join(_OPPOSITES)})\b")


def plant(sentence: str, chance: random.Random) -> dict[str, str]:
    """Each kind of defect that fits the sentence, with the edited sentence."""
    edits = {
        "changed number": (_NUMBER, lambda old: str(int(old) + chance.randint(1, 9))),
        "changed name": (_NAME, lambda _: chance.choice(_NAMES)),
        "added negation": (_AUXILIARY, lambda old: f"{old} not"),
        "dropped negation": (_NEGATION, lambda _: ""),
        "opposite word": (_OPPOSED, _OPPOSITES.get),
        "changed pronoun": (_PRONOUN, _PRONOUNS.get),
    }
    planted = {}
    for kind, (pattern, edit) in edits.items():
        if places := list(pattern.finditer(sentence)):
            place = chance.choice(places)
            planted[kind] = sentence[: place.start()] + edit(place[0]) + sentence[place.end() :]
    return planted


def rearrange(sentence: str, other: str, chance: random.Random) -> dict[str, str]:
    """The defects of an extractive summary, which use no word but those of its source."""
    planted = {}
    ours, theirs = _VERB.search(sentence), _VERB.search(other)
    if ours and theirs and sentence[: ours.start()] != other[: theirs.start()]:
        planted["spliced sentences"] = sentence[: ours.start()] + other[theirs.start() :]
    names = list(_FULL_NAME.finditer(sentence))
    for first, second in pairwise(names):
        between = sentence[first.end() : second.start()]
        if first[0] != second[0] and not _LIST.search(between):
            planted["swapped roles"] = (
                sentence[: first.start()]
                + second[0]
                + between
                + first[0]
                + sentence[second.end() :]
            )
    if names and (foreign := [n for n in _FULL_NAME.findall(other) if n not in sentence]):
        planted["name from elsewhere"] = sentence.replace(
            chance.choice(names)[0], chance.choice(foreign), 1
        )
    return planted


def reshape(sentence: str, other: str) -> dict[str, str]:
    """Edits that leave a sentence supported."""
    harmless = {}
    if _ASIDE.search(sentence):
        harmless["dropped clause"] = _ASIDE.sub("", sentence, count=1)
    if sentence.endswith(".") and sentence != other:
        harmless["joined sentences"] = f"{sentence[:-1]}, and {_ASIDE.sub('', other)}"
    return harmless
