"""Why a case got worse: the earliest stage whose scores fell.

A fault that the case had before is no cause of the change, however much it costs.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from doryang.records.runs import MetricInfo
from doryang.runs.diagnosis.records import CaseDiagnosis, Cause
from doryang.runs.diagnosis.symptoms import (
    CITATIONS,
    CORRECTNESS,
    FOUND_BY_ID,
    FOUND_BY_JUDGE,
    NOISE,
    PURITY,
    RANK,
    RECALL,
    REFUSAL,
    TOOLS,
    Flags,
    Symptoms,
    family,
)
from doryang.runs.summaries import shortfall
from doryang.stats import Floats

_KEPT = 0.8
"""A share, as a precision that halves from 0.1 matters as much as one that halves from 1."""
_LEAST_FALL = 0.03
_MOST_SCORES = 2
_FOUND = (*RECALL, *FOUND_BY_ID, *FOUND_BY_JUDGE)
_INVENTED = ("invented_answer_rate", "right_refusal_rate")


class _Step(NamedTuple):
    cause: Cause
    finding: str
    families: tuple[str, ...]
    """One of these metrics must have fallen."""
    given: Flags | bool = True


def _steps(was: Symptoms, now: Symptoms) -> tuple[_Step, ...]:
    lost = "Less of the evidence is retrieved"
    return (
        _Step("wrong_tool", "The tools or the route fit less well", TOOLS),
        _Step("claim_invented", "A question without an answer now gets one", _INVENTED),
        _Step("not_retrieved", "Nothing is retrieved any more", ("faithfulness",), now.no_context),
        _Step("not_retrieved", lost, RECALL[:1]),
        _Step("not_retrieved", lost, RECALL[1:], now.partly_missing | ~now.has_gold_recall),
        _Step("not_retrieved", lost, _FOUND, now.missing & ~was.missing),
        _Step("wrongly_refused", "It now declines, and retrieves no less", REFUSAL, now.refused),
        _Step("question_missed", "The answer is further from the question", ("answer_relevancy",)),
        _Step("claim_invented", "The chunks support less of the answer", ("faithfulness",)),
        _Step("drowned_in_noise", "More of the chunks are useless", PURITY[:2]),
        _Step("ranked_low", "The evidence stands further down", RANK),
        _Step("drowned_in_noise", "The answer repeats more that is beside the point", NOISE),
        _Step(
            "evidence_unused",
            "The answer uses less of the evidence",
            ("context_utilization", *CORRECTNESS),
            now.retrieved | now.evidence_ignored,
        ),
        _Step("wrong_citation", "The citations are worse", (*CITATIONS, "answer_evidence_recall")),
    )


def diagnose_changes(
    ids: Sequence[str], metrics: Sequence[MetricInfo], was: Symptoms, now: Symptoms
) -> dict[str, CaseDiagnosis]:
    """By id, the cases in which some stage got clearly worse."""
    fell = {m.name: _fell(m, was.values[m.name], now.values[m.name]) for m in metrics}
    found = {
        ids[at]: CaseDiagnosis(ids[at], "app_failed", "The application no longer answers.")
        for at in np.flatnonzero(now.failed & ~was.failed).tolist()
    }
    for step in _steps(was, now):
        names = [name for wanted in step.families for name in fell if family(name) == wanted]
        applies = np.any([fell[name] for name in names], axis=0) & step.given
        for at in np.flatnonzero(applies & ~now.rightly_refused).tolist():
            if ids[at] not in found:
                moves = _moves([n for n in names if fell[n][at]], was.values, now.values, at)
                found[ids[at]] = CaseDiagnosis(ids[at], step.cause, f"{step.finding} ({moves}).")
    return found


def _fell(metric: MetricInfo, before: Floats, after: Floats) -> Flags:
    had, has = 1 - shortfall(metric, before), 1 - shortfall(metric, after)
    return (has < _KEPT * had) & (had - has > _LEAST_FALL)


def _moves(
    names: Sequence[str], before: Mapping[str, Floats], after: Mapping[str, Floats], at: int
) -> str:
    return ", ".join(f"{n} {before[n][at]:.2f} → {after[n][at]:.2f}" for n in names[:_MOST_SCORES])
