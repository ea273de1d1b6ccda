"""The changes that only a run shows: to the cases, the prompts, the scorer and stored scores."""

from msgspec.structs import replace

from doryang.gate.comparison import Candidate, Comparison
from doryang.gate.deciding.decision import Policy, decide
from doryang.gate.records import Baseline
from doryang.gate.rules.measuring import trips
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.changes import fault, find_differences, rejudged_metrics, scorer_changes
from doryang.gate.terms.in_force import policy_in_force
from doryang.render.wording import counted, some


async def pending_changes(candidate: Candidate, comparison: Comparison) -> list[str]:
    terms, today = candidate.terms, candidate.runs[0].fingerprint
    changes = [
        *candidate.differences.changes,
        *scorer_changes(terms.baseline, today, terms.project),
    ]
    changes += [
        f"{m.name} is not scored" for m in terms.baseline.metrics if m.name not in today.metrics
    ]
    if terms.target and terms.uses_own:
        # So that the accepted baseline cannot hide a change that its acceptance leaves out.
        first, cases, partial = (
            terms.target.baseline,
            candidate.cases,
            today.split != terms.target.baseline.split,
        )
        changes += find_differences(first, cases, today.prompts, partial=partial).changes
        changes += scorer_changes(first, today, terms.project)
    if terms.own and (how := await _guards_less(terms.own, comparison)):
        changes.append(fault(how))
    return changes


async def _guards_less(own: Baseline, comparison: Comparison) -> str | None:
    """How a baseline that the change brings would let more through, once it is merged."""
    candidate, healthy = comparison.candidate, comparison.healthy
    stale = rejudged_metrics(own, candidate.runs[0].fingerprint)
    if names := [name for name in stale if name in healthy.rows and name not in candidate.rejudged]:
        return f"has another judge's scores on {', '.join(names)}"
    if not candidate.terms.upcoming:
        return None
    for rule in own.rules:
        if rule.mean is not None and trips(rule, rule.mean, rule.mean, own.info(rule.metric)):
            return f"trips its own rule '{rule.name}'"
    same = set(find_differences(own, comparison.cases, {}).unchanged)
    if lacking := set(candidate.differences.unchanged) - same:
        return f"lacks {counted(len(lacking), 'case')}"
    shared = {metric.name for metric in own.metrics} - set(stale)
    before = healthy.of_cases(same).of_metrics(shared)
    cases = {id: own.cases[id] for id in before.ids}
    after = healthy_scores(replace(own, metrics=before.metrics, cases=cases))
    before = before.with_completion(before)
    if not cases:
        return None
    policy = policy_in_force(candidate.terms, before, candidate.runs[0].fingerprint, Policy())
    decision = await decide(before, after.with_completion(before), (), None, policy)
    worse = sorted({id for finding in decision.findings for id in finding.cases})
    return f"has worse scores for {some(worse, 3)}" if worse else None
