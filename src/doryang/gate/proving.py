"""`doryang prove`: plants defects against the rules that the gate would apply today."""

import dataclasses
from contextlib import suppress

from msgspec.structs import replace

from doryang.gate.baselining import measure, proof_of, with_proof
from doryang.gate.candidates import Evaluating, cases_of
from doryang.gate.healthy import repeat_runs
from doryang.gate.records import Baseline, RuleProof
from doryang.gate.rules.advice import rule_advice
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.rules.ratchet import gated_metrics
from doryang.gate.rules.sanity import sanity_notes
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.comparability import find_differences, unchanged_part
from doryang.gate.terms.governing import find_gate_terms
from doryang.gate.terms.in_force import rules_in_force
from doryang.gate.terms.recorded import RecordedBaseline, baseline_path
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.runs import Note
from doryang.runs import Results, find_run


async def prove_again(project: Project, evaluating: Evaluating) -> RuleProof:
    if not baseline_path(project).exists():
        return proof_of(*await measure(project, evaluating, 3, (), None, RecordedBaseline(), ""))
    terms = find_gate_terms(project, base="")
    baseline, healthy = terms.baseline, healthy_scores(terms.baseline)
    # Rules that are only tried out in the settings are proved too, even if they are looser.
    rules, notes = rules_in_force(project, terms, healthy, with_looser=True)
    rules = [measure_rule(rule, healthy) for rule in rules]
    notes += [Note(finding.message) for finding in terms.findings]
    notes += rule_advice(rules, healthy, gated_metrics(baseline))
    run = await _healthy_run(project, evaluating, baseline)
    cases = cases_of(run)
    healthy, cases = unchanged_part(healthy, cases, find_differences(baseline, cases, {}).unchanged)
    if not cases:
        raise InputError("No case is the same as in the baseline. Run `doryang baseline`.")
    baseline = replace(baseline, rules=tuple(rules), notes=(*notes, *sanity_notes(healthy, cases)))
    proven = await with_proof(baseline, project, evaluating, run, healthy, cases)
    return proof_of(proven, run)


async def _healthy_run(project: Project, evaluating: Evaluating, baseline: Baseline) -> Results:
    """A run that the baseline was measured on if the store has one, or else a new one."""
    with suppress(InputError):
        return Results(find_run(project.database, baseline.runs[0]))
    split = baseline.split
    async with evaluating(project, [metric.name for metric in baseline.metrics]) as evaluation:
        [run] = await repeat_runs(dataclasses.replace(evaluation, split=split), 1)
    return run
