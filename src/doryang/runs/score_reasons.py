"""A judge's grounds for one score, as a line of text."""

from doryang.metrics import JudgedMetric, find_metric
from doryang.records.cases import Case
from doryang.records.verdicts import (
    GROUNDED,
    Grounding,
    Rating,
    Usefulness,
    Verdict,
    rubric_aspect,
)
from doryang.runs.results import CaseResult

_CLAIMS_SHOWN = 3


def reasoning(result: CaseResult, metric: str) -> str:
    declared = find_metric(metric)
    aspect = declared.aspects[0] if isinstance(declared, JudgedMetric) else rubric_aspect(metric)
    grounds = {
        judge: text
        for judge, verdicts in result.verdicts.items()
        if aspect in verdicts and (text := _grounds(result.case, aspect, verdicts[aspect]))
    }
    if len(grounds) > 1:
        return " ".join(f"{judge}: {text}" for judge, text in grounds.items())
    return next(iter(grounds.values()), result.scores[metric].reason or "")


def _grounds(case: Case, aspect: str, verdict: Verdict) -> str:
    if isinstance(verdict, Grounding):
        judged = getattr(case, GROUNDED[aspect][0]) or ""
        weakest = sorted(verdict.claims, key=lambda claim: claim.support)[:_CLAIMS_SHOWN]
        return " ".join(
            f'"{claim.text or judged[claim.start : claim.end]}" is {claim.label.replace("_", " ")}'
            + (f": {claim.reasoning.rstrip('.')}." if claim.reasoning else ".")
            for claim in weakest
        )
    if isinstance(verdict, Usefulness):
        return " ".join(
            f"[{rank}] {'useful' if chunk.useful else 'not useful'}: {chunk.reasoning}"
            for rank, chunk in enumerate(verdict.chunks, 1)
        )
    return verdict.reasoning if isinstance(verdict, Rating) else verdict.reason
