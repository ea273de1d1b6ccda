"""Gives each bad case one cause, ranks the causes by their cost, and explains what got worse.

It reads stored scores and calls no model, so it works on any run. A cause is only as right as the
scores: incomplete gold ids read as `not_retrieved`, and where a score is missing, a later cause may
stand in for an earlier one. Costs depend on the run's metrics: with many retrieval metrics, a
retrieval miss costs more.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from doryang.metrics import MISQUOTED, ONLY_SAYS_MORE, is_answerable, is_misquote, source_text
from doryang.records.cases import Case
from doryang.records.runs import MetricInfo
from doryang.records.scores import Score
from doryang.records.verdicts import ANSWER_SUPPORT, NO_CONTEXT, Claim, Grounding
from doryang.render.wording import unsupported_words
from doryang.runs.causes import CAUSE_RULES, CAUSES, FINE, change_rules, first_rules, other_faults
from doryang.runs.records import CaseDiagnosis, CaseResult, Cause, CauseCost, Diagnosis
from doryang.runs.summaries import ScoreColumn, shortfall
from doryang.runs.symptoms import REFUSAL, Symptoms, family
from doryang.stats import Flags, Floats

_MOST_EXAMPLES = 3
_MOST_SCORES = 2
_MOST_IDS = 3
_LONGEST_QUOTE = 160

_SHARE_KEPT = 0.8
_LEAST_FALL = 0.03
"""A score has fallen if it lost over a fifth of what it had, and over 0.03. A share is used
because a precision that halves from 0.1 matters as much as one that halves from 1."""

_CAUSE_NAMES = list(CAUSES)
_CAUSE_OF_RULE = np.array([_CAUSE_NAMES.index(rule.cause) for rule in CAUSE_RULES])


class CaseCauses:
    """The cause of each of some cases.

    `read_cases` is called only for refusals, and only if no score says whether they were right.
    """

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
            no_context=self._low_with("faithfulness", NO_CONTEXT.reason),
            misquoted=self._low_with("faithfulness", MISQUOTED),
            only_says_more=self._low_with("answer_correctness", ONLY_SAYS_MORE),
            unanswerable=self._unanswerable(read_cases),
        )
        self.rules = first_rules(self.symptoms)
        """For each case, the number of its rule, or `FINE`."""
        self.shown_by = [rule.metrics_among(metrics) for rule in CAUSE_RULES]
        """For each rule, the metrics whose scores are its evidence."""

    @cached_property
    def causes(self) -> list[Cause | None]:
        return [
            None if number == FINE else CAUSE_RULES[number].cause for number in self.rules.tolist()
        ]

    def further(self, position: int) -> tuple[Cause, ...]:
        """A case's other faults, beside its cause."""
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
        rule = CAUSE_RULES[number]
        values = ((name, self._scores[name][position].value) for name in self.shown_by[number])
        shown = [f"{name} {value:.2f}" for name, value in values if value is not None]
        scores = f" ({', '.join(shown[:_MOST_SCORES])})" if shown else ""
        evidence = f"{rule.finding}{scores}."
        return CaseDiagnosis(self._ids[position], rule.cause, evidence, self.further(position))

    def _flags(self, positions: Sequence[int] = ()) -> Flags:
        flags = np.zeros(len(self._ids), dtype=bool)
        flags[list(positions)] = True
        return flags

    def _low_with(self, metric: str, reason: str) -> Flags:
        if metric not in self._values:
            return self._flags()
        low = np.flatnonzero(self._values[metric] < 1).tolist()
        scores = self._scores[metric]
        return self._flags([at for at in low if (scores[at].reason or "").endswith(reason)])

    def _unanswerable(self, read_cases: Callable[[list[int]], Iterable[Case]]) -> Flags:
        if REFUSAL[0] not in self._values or "right_refusal_rate" in self._values:
            return self._flags()
        refused = np.flatnonzero(self._values[REFUSAL[0]] > 0).tolist()
        cases = zip(refused, read_cases(refused), strict=False)
        return self._flags([at for at, case in cases if is_answerable(case) is False])


def causes_of(metrics: Sequence[MetricInfo], results: Sequence[CaseResult]) -> CaseCauses:
    """The causes of cases that are already in memory."""
    scores = {metric.name: [each.scores[metric.name] for each in results] for metric in metrics}
    weights = np.ones(len(results))
    return CaseCauses(
        [result.id for result in results],
        scores,
        {metric.name: ScoreColumn(metric, scores[metric.name], weights) for metric in metrics},
        lambda positions: (results[at].case for at in positions),
    )


def rank_causes(
    found: CaseCauses, shortfalls: Floats, weights: Floats, groups: Mapping[str, NDArray[np.intp]]
) -> Diagnosis:
    """Rank the causes by the score that their cases lose, overall and in each segment."""
    losses = shortfalls * weights

    def ranked(positions: NDArray[np.intp]) -> tuple[CauseCost, ...]:
        bad = positions[found.rules[positions] != FINE]
        bad = bad[np.argsort(-losses[bad], kind="stable")]
        causes = _CAUSE_OF_RULE[found.rules[bad]]
        # Cases with weight 0 are counted, but cost nothing.
        weight, all_lost = weights[positions].sum() or 1.0, losses[bad].sum() or 1.0
        costs = []
        for cause in np.flatnonzero(np.bincount(causes)).tolist():
            own = bad[causes == cause]
            lost = losses[own].sum()
            examples = tuple(map(found.at, own[:_MOST_EXAMPLES].tolist()))
            shares = float(lost / weight), float(lost / all_lost)
            costs.append(CauseCost(_CAUSE_NAMES[cause], len(own), *shares, examples))
        return tuple(sorted(costs, key=lambda cost: -cost.lost))

    overall = ranked(np.arange(len(weights)))
    segments = [(label, costs) for label, at in groups.items() if (costs := ranked(at))]
    segments.sort(key=lambda pair: -sum(cost.lost for cost in pair[1]))
    return Diagnosis(
        bad=sum(cost.cases for cost in overall),
        total=len(weights),
        causes=overall,
        segments=dict(segments),
        advice={cost.cause: CAUSES[cost.cause].advice for cost in overall},
    )


def diagnose_case(metrics: Sequence[MetricInfo], result: CaseResult) -> CaseDiagnosis | None:
    """One case's cause, with details from its fields and verdicts; `None` if it is not bad."""
    causes = causes_of(metrics, [result])
    if causes.rules[0] == FINE:
        return None
    found = causes.at(0)
    evidence = f"{found.evidence} {_details(found.cause, result)}".rstrip()
    return CaseDiagnosis(found.id, found.cause, evidence, found.further)


def diagnose_changes(
    ids: Sequence[str], metrics: Sequence[MetricInfo], was: Symptoms, now: Symptoms
) -> dict[str, CaseDiagnosis]:
    """By id, the cases that got worse. The cause is the earliest stage whose score fell.

    Each case is compared with its own earlier scores, so an old fault does not hide a new one.
    This is not a significance test: one case's fall may be the judge's noise.
    """
    fell = {m.name: _fell(m, was.values[m.name], now.values[m.name]) for m in metrics}
    found = {
        ids[at]: CaseDiagnosis(ids[at], "app_failed", "The application no longer answers.")
        for at in np.flatnonzero(now.failed & ~was.failed).tolist()
    }
    for rule in change_rules(was, now):
        names = [name for wanted in rule.families for name in fell if family(name) == wanted]
        applies = np.any([fell[name] for name in names], axis=0) & rule.given
        for at in np.flatnonzero(applies & ~now.rightly_refused).tolist():
            if ids[at] not in found:
                shown = [name for name in names if fell[name][at]][:_MOST_SCORES]
                falls = ", ".join(
                    f"{name} {was.values[name][at]:.2f} → {now.values[name][at]:.2f}"
                    for name in shown
                )
                found[ids[at]] = CaseDiagnosis(ids[at], rule.cause, f"{rule.finding} ({falls}).")
    return found


def _fell(metric: MetricInfo, before: Floats, after: Floats) -> Flags:
    had, has = 1 - shortfall(metric, before), 1 - shortfall(metric, after)
    return (has < _SHARE_KEPT * had) & (had - has > _LEAST_FALL)


def _details(cause: Cause, result: CaseResult) -> str:
    case = result.case
    if cause == "app_failed" and case.failure:
        return f"Error: {_quoted(case.failure)}"
    if cause == "claim_invented" and (claim := _weakest_claim(result)):
        said = _quoted(claim.text or (case.answer or "")[claim.start : claim.end])
        words = unsupported_words(case.answer or "", claim)
        if is_misquote(case, claim):
            return f"Answer: {said} Chunk: {_quoted(source_text(case, claim))} {words}"
        return f"Not confirmed: {said} {words}"
    if cause == "wrong_tool" and case.route and case.expected_route:
        return f"Route: {case.route}; expected: {' or '.join(case.expected_route)}."
    if cause == "not_retrieved" and case.retrieved_ids is not None:
        gold = (id for id, grade in (case.relevant_ids or {}).items() if grade > 0)
        retrieved = set(case.retrieved_ids)
        if lost := [id for id in gold if id not in retrieved]:
            return f"Missing: {', '.join(lost[:_MOST_IDS])}{' and more' * (len(lost) > _MOST_IDS)}."
    return ""


def _weakest_claim(result: CaseResult) -> Claim | None:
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
