"""Made-up values in the place of placeholders, so that masking does not move a verdict.

To a judge, `<PHONE_kqzmrt>` and `<PHONE_bwxdfg>` are nearly the same word, and neither is a number.
So it reads a made-up phone number for each. That is exactly as long as its placeholder, so every
position in a verdict also holds for the stored text.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from hashlib import shake_128
from typing import TypeVar

from msgspec.structs import replace

from doryang.judges.protocol import Task
from doryang.records.cases import Case, Chunk, Turn
from doryang.records.verdicts import Grounding, Rating, Usefulness, Verdict, Verdicts
from doryang.text import PLACEHOLDER_OR_PSEUDONYM, is_masked, join_groups

_SHAPES = {
    "PHONE": "(%##) %##-####",
    "EMAIL": "&*&*&@&*&*.com",
    "CARD": "%##-####-####",
    "ACCOUNT": "%##-######-#####",
    "ID": "%##-##-####",
    "IP": "%#.%#.%#.%#",
    "NAME": "^*&*&*&*&*&*o",
    "ADDRESS": "%### ^*&*&o Road",
    "BIRTHDATE": "September 2%, 19##",
}
"""Any other kind becomes a number, since judges catch a wrong number most surely."""
_CHOICES = {"#": "0123456789", "%": "23456789", "&": "bdfgkmrtvz", "^": "BDFGKMRTVZ", "*": "aeiou"}
_PIECE = re.compile(r"\d+|[A-Za-z]{4,}")
_REPEATED = re.compile(r"(<\w+>)(?:,? \1)+")

V = TypeVar("V", bound=Verdict)


class StandIns:
    """`case` is the one given, with a made-up value for each placeholder."""

    def __init__(self, case: Case) -> None:
        self._values: dict[str, str] = {}
        self._taken: set[str] = set()
        self._given = self.case = case
        if any(map(is_masked, _texts(case))):
            fill = self.fill
            self.case = replace(
                case,
                history=tuple([Turn(turn.role, fill(turn.content)) for turn in case.history]),
                contexts=case.contexts
                and tuple([Chunk(fill(c.text), c.id and fill(c.id)) for c in case.contexts]),
                retrieved_ids=case.retrieved_ids and tuple(map(fill, case.retrieved_ids)),
                question=case.question and fill(case.question),
                reference=case.reference and fill(case.reference),
                answer=case.answer and fill(case.answer),
            )

    def fill(self, text: str) -> str:
        return PLACEHOLDER_OR_PSEUDONYM.sub(self._value, text)

    def restore(self, verdict: V) -> V:
        """The verdict with the placeholders back in its texts, which people read."""
        if not self._values:
            return verdict
        restored = self._with_placeholders
        if isinstance(verdict, Grounding):
            claims = [
                replace(
                    claim,
                    reasoning=restored(claim.reasoning),
                    text=claim.text and restored(claim.text),
                )
                for claim in verdict.claims
            ]
            return replace(verdict, claims=tuple(claims))
        if isinstance(verdict, Usefulness):
            chunks = [
                replace(chunk, reasoning=restored(chunk.reasoning)) for chunk in verdict.chunks
            ]
            return replace(verdict, chunks=tuple(chunks))
        if isinstance(verdict, Rating):
            return replace(verdict, reasoning=restored(verdict.reasoning))
        return verdict

    def restore_all(self, verdicts: Verdicts) -> Verdicts:
        return {aspect: self.restore(verdict) for aspect, verdict in verdicts.items()}

    def _value(self, found: re.Match[str]) -> str:
        placeholder = found[0]
        if placeholder not in self._values:
            shape = _SHAPES.get(found[1]) or "%".ljust(len(placeholder), "#")
            # The bound keeps a case with more dates than the shape has from looping.
            for attempt in range(100):
                random_bytes = shake_128(f"{placeholder}{attempt}".encode()).digest(len(shape))
                choices = [_CHOICES.get(sign, sign) for sign in shape]
                value = "".join([c[n % len(c)] for c, n in zip(choices, random_bytes, strict=True)])
                if value not in self._taken:
                    break
            self._values[placeholder] = value
            self._taken.add(value)
        return self._values[placeholder]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each way in which a judge may quote a made-up value, or a piece of one."""
        real = {piece for text in _texts(self._given) for piece in _PIECE.findall(text)}
        return {
            spelling: placeholder
            for placeholder, value in self._values.items()
            for spelling in (value, join_groups(value), *_PIECE.findall(value))
            if spelling not in real
        }

    @cached_property
    def _quoted(self) -> re.Pattern[str]:
        either = "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True)))
        return re.compile(rf"(?<![0-9A-Za-z])(?<!\d\.)(?:{either})(?![0-9A-Za-z%])")

    def _with_placeholders(self, text: str) -> str:
        restored = self._quoted.sub(lambda found: self._spellings[found[0]], text)
        return _REPEATED.sub(r"\1", restored)


async def with_stand_ins(
    judge: Callable[[Sequence[Task]], Awaitable[list[Verdicts]]], tasks: Sequence[Task]
) -> list[Verdicts]:
    """Call `judge` on the cases with made-up values, and put the placeholders back afterwards."""
    filled = [(StandIns(case), aspects) for case, aspects in tasks]
    given = await judge([(stand_ins.case, aspects) for stand_ins, aspects in filled])
    return [each.restore_all(verdicts) for (each, _), verdicts in zip(filled, given, strict=True)]


def _texts(case: Case) -> list[str]:
    texts = [case.question, case.answer, case.reference, *[turn.content for turn in case.history]]
    return [*filter(None, texts), *[chunk.text for chunk in case.contexts or ()]]
