"""Check that every judge's verdicts, a user's too, are complete and within range."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import chain, compress
from typing import Any, cast

from msgspec.structs import replace

from doryang.judges.protocol import PREFERENCE, Judge, Task
from doryang.records import verdicts as aspects
from doryang.records.cases import Case
from doryang.records.errors import DoryangError, InputError
from doryang.records.scores import UNIT_RANGE
from doryang.records.verdicts import (
    ASPECTS,
    Claim,
    Grounding,
    Rating,
    Unjudged,
    Usefulness,
    Verdict,
    Verdicts,
)
from doryang.text import PLACEHOLDER_OR_PSEUDONYM, without_secrets

MAX_CHARACTERS = 5_000_000
MAX_CHUNKS = 10_000
TOO_LARGE = Unjudged(
    "judge_failed",
    f"The case has over {MAX_CHARACTERS:,} characters or {MAX_CHUNKS:,} chunks, which is more "
    "than a judge is given. Shorten the answer, or retrieve less text.",
)

_KINDS: dict[str, type] = {
    **dict.fromkeys(aspects.GROUNDED, Grounding),
    aspects.CHUNK_USEFULNESS: Usefulness,
}


def checked_judge(judge: Any) -> Judge:
    """A user's judge, or `InputError` if it lacks a part or misspells a name."""
    place = f"The judge {type(judge).__name__}"
    missing = [part for part in ("name", "aspects", "judge") if not hasattr(judge, part)]
    if not missing and judge.aspects and getattr(type(judge), "judge", None) is Judge.judge:
        missing = ["judge"]
    if missing:
        raise InputError(
            f"{place} has no {missing[0]}. Subclass doryang.Judge, with name, aspects and judge."
        )
    if not isinstance(judge.aspects, Mapping):
        raise InputError(f"{place}: aspects must map each aspect to the fields that it needs.")
    offered = list(judge.aspects)
    if offered and not any(a.startswith((*ASPECTS, PREFERENCE, "rubric:")) for a in offered):
        known = ", ".join(ASPECTS)
        raise InputError(f"{place} offers an unknown aspect, '{offered[0]}'. Known: {known}.")
    for field in chain.from_iterable(judge.aspects.values()):
        if not hasattr(Case, field):
            known = ", ".join(Case.__struct_fields__)
            raise InputError(f"{place} needs an unknown field, '{field}'. Known: {known}.")
    return cast("Judge", judge)


async def checked_verdicts(judge: Judge, tasks: Sequence[Task]) -> list[Verdicts]:
    """The judge's verdicts, with `judge_failed` in place of any that is missing or unusable."""
    fits = [_is_small_enough(case) for case, _ in tasks]
    fitting = list(compress(tasks, fits))
    given = iter(await _verdicts(judge, fitting) if fitting else ())
    return [
        next(given) if fit else dict.fromkeys(sorted(asked), TOO_LARGE)
        for (_, asked), fit in zip(tasks, fits, strict=True)
    ]


def _is_small_enough(case: Case) -> bool:
    chunks = case.contexts or ()
    texts = [case.question, case.answer, case.reference, *[chunk.text for chunk in chunks]]
    texts += [turn.content for turn in case.history]
    return len(chunks) <= MAX_CHUNKS and sum(map(len, filter(None, texts))) <= MAX_CHARACTERS


async def _verdicts(judge: Judge, tasks: Sequence[Task]) -> list[Verdicts]:
    bounds = getattr(judge, "bounds", UNIT_RANGE)
    try:
        pairs = zip(tasks, await judge.judge(tasks), strict=True)
        return [
            {aspect: _checked(case, aspect, given.get(aspect), bounds) for aspect in sorted(asked)}
            for (case, asked), given in pairs
        ]
    except DoryangError:
        raise
    except Exception as error:
        if len(tasks) > 1:  # One bad case must not fail its whole batch.
            return [(await _verdicts(judge, [task]))[0] for task in tasks]
        return [dict.fromkeys(tasks[0][1], _crashed(error))]


async def checked_preference(
    case: Case, ask: Callable[[], Awaitable[Rating | Unjudged]]
) -> Rating | Unjudged:
    """The preference between two answers, or `judge_failed` if it is unusable."""
    try:
        verdict = _checked(case, PREFERENCE, await ask())
    except DoryangError:
        raise
    except Exception as error:
        return _crashed(error)
    assert isinstance(verdict, Rating | Unjudged)
    return verdict


def _checked(
    case: Case, aspect: str, verdict: Verdict | None, bounds: tuple[float, float] = UNIT_RANGE
) -> Verdict:
    if isinstance(verdict, Unjudged):
        return _failed(verdict.reason) if verdict.status == "judge_failed" else verdict
    chunks = len(case.contexts or ())
    if verdict is None or not isinstance(verdict, _KINDS.get(aspect, Rating)):
        return _failed("the judge gave no verdict of the kind asked for")
    if isinstance(verdict, Rating) and not bounds[0] <= verdict.value <= bounds[1]:
        return _failed(
            f"the rating {verdict.value:g} is not between {bounds[0]:g} and {bounds[1]:g}"
        )
    if isinstance(verdict, Usefulness) and len(verdict.chunks) != chunks:
        return _failed(f"{len(verdict.chunks)} verdicts for {chunks} chunks")
    if isinstance(verdict, Grounding):
        if not verdict.claims:
            return Unjudged("not_applicable", "there is no claim to check")
        field, checked_against = aspects.GROUNDED[aspect]
        text = getattr(case, field) or ""
        if checked_against != "contexts":
            chunks = 1
        for claim in verdict.claims:
            if not (0 <= claim.support <= 1 and 0 <= claim.partial <= 1 and claim.weight > 0):
                return _failed("a claim's support or weight is out of range")
            if not all(0 <= source.chunk < chunks for source in claim.sources):
                return _failed("a claim's source is not among the chunks")
            if not all(_is_range_of(text, words) for words in claim.unsupported):
                return _failed(f"a claim's unsupported words are not (start, end) in the {field}")
        if any(claim.unsupported for claim in verdict.claims):
            masked = [found.span() for found in PLACEHOLDER_OR_PSEUDONYM.finditer(text)]
            return Grounding(tuple(_with_tidy_marks(claim, masked) for claim in verdict.claims))
    return verdict


def _is_range_of(text: str, given: object) -> bool:
    match given:
        case (int(start), int(end)):
            return 0 <= start < end <= len(text)
    return False


def _with_tidy_marks(claim: Claim, masked: Sequence[tuple[int, int]]) -> Claim:
    """The claim with its unsupported words in order, and without overlaps.

    A judge reads a stand-in for each masked value, and may mark a part of it. People read the
    placeholder, so all of that is marked.
    """
    touched = [(a, b) for a, b in masked if any(a < end and s < b for s, end in claim.unsupported)]
    marks: list[tuple[int, int]] = []
    for start, end in sorted([*((int(a), int(b)) for a, b in claim.unsupported), *touched]):
        if marks and start <= marks[-1][1]:
            marks[-1] = marks[-1][0], max(end, marks[-1][1])
        else:
            marks.append((start, end))
    return replace(claim, unsupported=tuple(marks))


def _crashed(error: Exception) -> Unjudged:
    return _failed(f"{type(error).__name__}: {error}")


def _failed(reason: str) -> Unjudged:
    return Unjudged("judge_failed", without_secrets(reason, ())[:500])
