"""`doryang prove`: plants defects against the rules that the gate would apply today."""

import dataclasses
from contextlib import suppress

from msgspec.structs import replace

from doryang.gate.baselining import (
    EarlierBaselines,
    measure_healthy,
    proof_of,
    proven,
    with_proof,
    with_rules,
)
from doryang.gate.candidates import Evaluating, cases_of
from doryang.gate.healthy import repeat_runs
from doryang.gate.records import Baseline, RuleProof
from doryang.gate.rules.advice import rule_advice
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.rules.ratchet import gated_metrics
from doryang.gate.rules.sanity import sanity_notes
from doryang.gate.terms.baseline_file import baseline_path, healthy_scores
from doryang.gate.terms.changes import find_differences
from doryang.gate.terms.governing import find_gate_terms
from doryang.gate.terms.in_force import rules_in_force
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.runs import Results, find_run


async def prove_again(project: Project, evaluating: Evaluating) -> RuleProof:
    if not baseline_path(project).exists():
        first = await measure_healthy(project, evaluating, 3, (), None)
        draft = with_rules(project, first, EarlierBaselines(), "")
        return proof_of(
            await proven(draft, project, evaluating, first, EarlierBaselines(), ""), first.runs[0]
        )
    terms = find_gate_terms(project, base="")
    baseline, healthy = terms.baseline, healthy_scores(terms.baseline)
    # Rules that are only tried out in the settings are proved too, even if they are looser.
    rules, notes = rules_in_force(terms, healthy, with_looser=True)
    rules = [measure_rule(rule, healthy) for rule in rules]
    notes += rule_advice(rules, healthy, gated_metrics(baseline))
    run = await _healthy_run(project, evaluating, baseline)
    today = {case.id: case for case in cases_of(run)}
    healthy = healthy.of_cases(find_differences(baseline, [*today.values()], {}).unchanged)
    cases = [today[id] for id in healthy.ids]
    if not cases:
        raise InputError("No case is the same as in the baseline. Run `doryang baseline`.")
    baseline = replace(baseline, rules=tuple(rules), notes=(*notes, *sanity_notes(healthy, cases)))
    return proof_of(await with_proof(baseline, project, evaluating, run, healthy, cases), run)


async def _healthy_run(project: Project, evaluating: Evaluating, baseline: Baseline) -> Results:
    """A run that the baseline was measured on if the store has one, or else a new one."""
    with suppress(InputError):
        return Results(find_run(project.database, baseline.runs[0]))
    split = baseline.split
    async with evaluating(project, [metric.name for metric in baseline.metrics]) as evaluation:
        [run] = await repeat_runs(dataclasses.replace(evaluation, split=split), 1)
    return run
