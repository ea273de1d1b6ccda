"""Defects that are planted only where a rule gates the one quantity that they damage."""

from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any

from msgspec.structs import replace

from doryang.gate.rules.defects import DefectKind
from doryang.gate.rules.defects.answers import invent_claims
from doryang.gate.rules.defects.donors import Donors
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError

_FACTOR = 5
_DELAY_SECONDS = 1.0


def _slow_down(case: Case, *_: object) -> Case | None:
    if case.latency is None:
        return None
    return replace(case, latency=_FACTOR * case.latency + _DELAY_SECONDS)


def _overspend(case: Case, *_: object) -> Case | None:
    return None if case.cost is None else replace(case, cost=_FACTOR * case.cost)


def _mislead(case: Case, donors: Donors, random: Random, *, relevant: bool) -> Case | None:
    """Claims that belong to other questions stand in the chunks, and the answer repeats them."""
    if not (case.answer and case.contexts and (misled := invent_claims(case, donors, random))):
        return None
    noise = (misled.answer or "").removeprefix(case.answer.rstrip()).strip()
    if not relevant:
        return replace(misled, contexts=(*case.contexts, Chunk(noise)))
    noisy = [replace(chunk, text=f"{chunk.text}\n\n{noise}") for chunk in case.contexts]
    return replace(misled, contexts=tuple(noisy))


OCCASIONAL_DEFECTS = (
    DefectKind(
        "misled_by_relevant",
        "The answer repeats stray claims from the chunks that hold its evidence",
        ("noise_sensitivity",),
        partial(_mislead, relevant=True),
    ),
    DefectKind(
        "misled_by_irrelevant",
        "The answer repeats claims from an unrelated chunk",
        ("noise_sensitivity_irrelevant",),
        partial(_mislead, relevant=False),
    ),
    DefectKind(
        "slow_down", "Answers take five times as long, and a second more", ("latency",), _slow_down
    ),
    DefectKind("overspending", "Answers cost five times as much", ("cost",), _overspend),
)


def own_defect(rubric: str, source: str, function: Callable[[Case], Any]) -> DefectKind:
    """A user's function, which returns another answer, the fields to change, or `None`."""

    def damage(case: Case, *_: object) -> Case | None:
        place = f"The defect {source} of the rubric '{rubric}', on case '{case.id}'"
        try:
            result = function(case)
            changes = {"answer": result} if isinstance(result, str) else result
            if isinstance(changes, Mapping):
                damaged = replace(case, **changes)
                if not isinstance(damaged.answer, str | None):
                    raise TypeError("an answer must be text")
                return damaged
        except Exception as error:
            raise InputError(f"{place}, failed: {type(error).__name__}: {error}") from None
        if result is not None:
            raise InputError(f"{place}, must return an answer, a dict of fields, or None.")
        return None

    return DefectKind(f"{rubric}_defect", f"Planted by {source}", (rubric,), damage)
