"""Turn a supported English sentence into an unsupported one with a single edit."""

import random
import re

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
_OPPOSED = re.compile(rf"\b(?:{'|'.join(_OPPOSITES)})\b")


def plant(sentence: str, chance: random.Random) -> dict[str, str]:
    """Each kind of defect that fits the sentence, with the edited sentence."""
    edits = {
        "changed number": (_NUMBER, lambda old: str(int(old) + chance.randint(1, 9))),
        "changed name": (_NAME, lambda _: chance.choice(_NAMES)),
        "added negation": (_AUXILIARY, lambda old: f"{old} not"),
        "dropped negation": (_NEGATION, lambda _: ""),
        "opposite word": (_OPPOSED, _OPPOSITES.get),
    }
    planted = {}
    for kind, (pattern, edit) in edits.items():
        if places := list(pattern.finditer(sentence)):
            place = chance.choice(places)
            planted[kind] = sentence[: place.start()] + edit(place[0]) + sentence[place.end() :]
    return planted
