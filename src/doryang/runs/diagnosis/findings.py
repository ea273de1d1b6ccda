"""The cause of each case of a batch, and the evidence for it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from doryang.metrics import MISQUOTED, is_answerable, is_misquote, source_text
from doryang.records.cases import Case
from doryang.records.runs import MetricInfo
from doryang.records.scores import Score
from doryang.records.verdicts import ANSWER_SUPPORT, NO_CONTEXT, Claim, Grounding
from doryang.runs.diagnosis.records import CaseDiagnosis, Cause
from doryang.runs.diagnosis.rules import FINE, RULES, first_rules, other_faults
from doryang.runs.diagnosis.symptoms import REFUSAL, Flags, Symptoms
from doryang.runs.summaries import ScoreColumn

if TYPE_CHECKING:
    from doryang.runs.results import CaseResult

_MOST_SCORES = 2
_MOST_IDS = 3
_LONGEST_QUOTE = 160


class Findings:
    """`read_cases` is asked only for refusals of which no score says whether they were right."""

    def __init__(
        self,
        ids: Sequence[str],
        scores: Mapping[str, Sequence[Score]],
        columns: Mapping[str, ScoreColumn],
        read_cases: Callable[[list[int]], Iterable[Case]],
    ) -> None:
        self._ids, self._scores = ids, scores
        metrics = [column.metric for column in columns.values()]
        self._values = {name: column.values for name, column in columns.items()}
        failed = self._flags()
        for column in columns.values():
            failed |= column.has_status("app_failed")
        self.symptoms = Symptoms(
            metrics,
            self._values,
            failed=failed,
            no_context=self._unfaithful_with(NO_CONTEXT.reason),
            misquoted=self._unfaithful_with(MISQUOTED),
            unanswerable=self._unanswerable(read_cases),
        )
        self.rules = first_rules(self.symptoms)
        """For each case, the number of its rule, or `FINE`."""
        self.shown_by = [rule.metrics_among(metrics) for rule in RULES]
        """For each rule, the metrics whose scores are its evidence."""

    @cached_property
    def causes(self) -> list[Cause | None]:
        return [None if number == FINE else RULES[number].cause for number in self.rules.tolist()]

    def further(self, position: int) -> tuple[Cause, ...]:
        """What else is amiss in a case, beside its cause."""
        cause = self.causes[position]
        if cause in (None, "app_failed"):
            return ()
        return tuple(each for each, flags in self._faults if flags[position] and each != cause)

    @cached_property
    def _faults(self) -> list[tuple[Cause, Flags]]:
        return list(other_faults(self.symptoms).items())

    def at(self, position: int) -> CaseDiagnosis:
        """The diagnosis of a bad case."""
        number = self.rules[position]
        rule = RULES[number]
        values = ((name, self._scores[name][position].value) for name in self.shown_by[number])
        shown = [f"{name} {value:.2f}" for name, value in values if value is not None]
        scores = f" ({', '.join(shown[:_MOST_SCORES])})" if shown else ""
        evidence = f"{rule.finding}{scores}."
        return CaseDiagnosis(self._ids[position], rule.cause, evidence, self.further(position))

    def _flags(self, positions: Sequence[int] = ()) -> Flags:
        flags = np.zeros(len(self._ids), dtype=bool)
        flags[list(positions)] = True
        return flags

    def _unfaithful_with(self, reason: str) -> Flags:
        if "faithfulness" not in self._values:
            return self._flags()
        low = np.flatnonzero(self._values["faithfulness"] < 1).tolist()
        scores = self._scores["faithfulness"]
        return self._flags([at for at in low if (scores[at].reason or "").endswith(reason)])

    def _unanswerable(self, read_cases: Callable[[list[int]], Iterable[Case]]) -> Flags:
        if REFUSAL[0] not in self._values or "right_refusal_rate" in self._values:
            return self._flags()
        refused = np.flatnonzero(self._values[REFUSAL[0]] > 0).tolist()
        cases = zip(refused, read_cases(refused), strict=False)
        return self._flags([at for at, case in cases if is_answerable(case) is False])


def findings_of(metrics: Sequence[MetricInfo], results: Sequence["CaseResult"]) -> Findings:
    """For cases that are at hand in full."""
    scores = {metric.name: [each.scores[metric.name] for each in results] for metric in metrics}
    weights = np.ones(len(results))
    return Findings(
        [result.id for result in results],
        scores,
        {metric.name: ScoreColumn(metric, scores[metric.name], weights) for metric in metrics},
        lambda positions: (results[at].case for at in positions),
    )


def diagnose_case(metrics: Sequence[MetricInfo], result: "CaseResult") -> CaseDiagnosis | None:
    """With the particulars that its fields and verdicts add; `None` if it is not bad."""
    findings = findings_of(metrics, [result])
    if findings.rules[0] == FINE:
        return None
    found = findings.at(0)
    evidence = f"{found.evidence} {_particulars(found.cause, result)}".rstrip()
    return CaseDiagnosis(found.id, found.cause, evidence, found.further)


def _particulars(cause: Cause, result: "CaseResult") -> str:
    case = result.case
    if cause == "app_failed" and case.failure:
        return f"Error: {_quoted(case.failure)}"
    if cause == "claim_invented" and (claim := _weakest_claim(result)):
        said = _quoted(claim.text or (case.answer or "")[claim.start : claim.end])
        if is_misquote(case, claim):
            return f"Answer: {said} Chunk: {_quoted(source_text(case, claim))}"
        return f"Unsupported: {said}"
    if cause == "wrong_tool" and case.route and case.expected_route:
        return f"Route: {case.route}; expected: {' or '.join(case.expected_route)}."
    if cause == "not_retrieved" and case.retrieved_ids is not None:
        gold = (id for id, grade in (case.relevant_ids or {}).items() if grade > 0)
        retrieved = set(case.retrieved_ids)
        if lost := [id for id in gold if id not in retrieved]:
            return f"Missing: {', '.join(lost[:_MOST_IDS])}{' and more' * (len(lost) > _MOST_IDS)}."
    return ""


def _weakest_claim(result: "CaseResult") -> Claim | None:
    groundings = (verdicts.get(ANSWER_SUPPORT) for verdicts in result.verdicts.values())
    claims = [
        claim
        for grounding in groundings
        if isinstance(grounding, Grounding)
        for claim in grounding.claims
        if claim.label != "supported"
    ]
    return min(claims, key=lambda c: (not is_misquote(result.case, c), c.support), default=None)


def _quoted(text: str) -> str:
    return f"“{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"
