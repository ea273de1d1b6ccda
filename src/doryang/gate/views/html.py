"""The gate's decision and the proof of its rules, as web pages."""

from doryang.experiments import change_wording
from doryang.gate import wording as gate_wording
from doryang.gate.records import GateResult, RuleProof
from doryang.gate.views.blame import blames
from doryang.records.runs import MetricInfo
from doryang.render.html import render
from doryang.runs import Results, case_list, segment_table, with_groups

_MOST_CASES = 8


def gate_page(result: GateResult, run: Results) -> str:
    """One file with the decision and the run's cases, so that a blamed case opens in full."""
    found, segments = blames(result, run, _MOST_CASES), segment_table(run, 0)
    metrics = {name: MetricInfo(name, "") for name in result.changes}
    return render(
        "gate.html",
        result=result,
        run=run,
        gate_wording=gate_wording,
        change_wording=change_wording,
        blames=found,
        metrics=metrics | {metric.name: metric for metric in run.record.metrics},
        segments=segments,
        cases=with_groups(
            case_list(run, segments.labels),
            run,
            [blame.finding.cases for blame in found],
            {case.id: () for blame in found for case in blame.cases},
        ),
    )


def proof_page(proof: RuleProof) -> str:
    return render("proof.html", proof=proof, gate_wording=gate_wording)
