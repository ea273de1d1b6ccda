"""Whether retrieval or generation fell, told from the samples' texts where no metric tells it."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import fmean, pvariance
from typing import NamedTuple

from msgspec.structs import replace

from doryang.actions import Alert
from doryang.records.cases import Case
from doryang.records.settings import Stage
from doryang.text import WORD, forms_of, is_refusal, terms_of

_LEAST_CASES = 5
_READ_CHARACTERS = 20_000
_OPENING_CHARACTERS = 200
_CLEAR, _SUSPECT = 3.0, 1.5
"""In standard errors."""
_LEAST_MATCH = 0.3
"""Below it, as across languages, shared words do not show that retrieval works."""
_LARGEST_HIDDEN_FALL = 0.2


class _Fall(NamedTuple):
    size: float
    error: float

    def exceeds(self, least: float, errors: float) -> bool:
        return self.size >= least and self.size > errors * self.error


def with_stage(alert: Alert, stage: Stage | None) -> Alert:
    if stage is None:
        return alert
    return replace(alert, stage=stage, message=f"{alert.message} It points to {stage}.")


def stage_in(before: Sequence[Case], after: Sequence[Case], worst: Sequence[Case]) -> Stage | None:
    """The cases on each side of an onset, and the worst since. `None` unless they are clear."""
    before, after, worst = (
        [case for case in cases if case.question and case.contexts is not None]
        for cases in (before, after, worst)
    )
    if min(len(before), len(after)) < _LEAST_CASES:
        return None
    usual = [_match(case) for case in before]
    match = _fall(usual, [_match(case) for case in after])
    count = fmean(map(_chunks, before)) or 1
    signs = [
        (match, 0.08),
        (_fall(*([_chunks(c) / count for c in side] for side in (before, after))), 0.25),
        (_fall(*([float(_chunks(c) > 0) for c in side] for side in (before, after))), 0.1),
        (_fall(_variety(before), _variety(after)), 0.3),
    ]
    refusing = _fall(*([float(not _refuses(c)) for c in side] for side in (before, after)))
    refuses = refusing.exceeds(0.1, 2)
    if any(fall.exceeds(least, 2 if refuses else _CLEAR) for fall, least in signs):
        return "retrieval"
    # Refusals are also the right answer to chunks that share the words but lack the facts.
    if refuses or any(fall.exceeds(least / 2, _SUSPECT) for fall, least in signs):
        return None
    # A fault in a few of the cases hardly moves the mean, but fills the list of the worst.
    if _fall(usual, [_match(case) for case in worst]).exceeds(0.1, _SUSPECT):
        return None
    held = fmean(usual) >= _LEAST_MATCH and match.size + match.error < _LARGEST_HIDDEN_FALL
    return "generation" if held else None


def _fall(before: Sequence[float], after: Sequence[float]) -> _Fall:
    if min(len(before), len(after)) < _LEAST_CASES:
        return _Fall(0, 0)
    error = sqrt(pvariance([*before, *after]) * (1 / len(before) + 1 / len(after)))
    return _Fall(fmean(before) - fmean(after), error)


def _texts(case: Case) -> list[str]:
    return [chunk.text for chunk in case.contexts or () if chunk.text.strip()]


def _chunks(case: Case) -> int:
    return len(_texts(case))


def _match(case: Case) -> float:
    """The share of the question's content that its chunks hold."""
    offered = forms_of(" ".join(_texts(case))[:_READ_CHARACTERS])
    asked = [t for t in terms_of((case.question or "")[:_READ_CHARACTERS]) if t.kind >= WORD]
    found = sum(term.weight for term in asked if not offered.isdisjoint(term.forms))
    return found / (sum(term.weight for term in asked) or 1)


def _variety(cases: Sequence[Case]) -> list[float]:
    """For each different question, 0 if it got the commonest chunks and 1 otherwise."""
    got = {case.question: frozenset(_texts(case)) for case in cases}.values()
    [(commonest, count)] = Counter(got).most_common(1)
    return [float(count == 1 or each != commonest) for each in got]


def _refuses(case: Case) -> bool:
    return is_refusal((case.answer or "")[:_OPENING_CHARACTERS])
