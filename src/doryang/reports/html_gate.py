"""The gate's decision and the proof of its rules, as web pages."""

import msgspec

from doryang.records.baselines import RuleProof
from doryang.records.decisions import GateResult
from doryang.records.runs import MetricInfo
from doryang.reports import gate_wording
from doryang.reports.blame import Blame, blames
from doryang.reports.html import render
from doryang.reports.html_cases import CaseList, case_detail, case_list
from doryang.reports.html_overview import segment_table
from doryang.runs.results import Results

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
        blames=found,
        metrics=metrics | {metric.name: metric for metric in run.record.metrics},
        segments=segments,
        cases=_with_blamed(case_list(run, segments.labels), found, run),
    )


def proof_page(proof: RuleProof) -> str:
    return render("proof.html", proof=proof, gate_wording=gate_wording)


def _with_blamed(cases: CaseList, found: list[Blame], run: Results) -> CaseList:
    """Each finding becomes a filter of the list, and the cases that it shows keep their text.

    A large run keeps the text of its worst cases only, which need not be those that got worse.
    """
    rows = {id: row for row, id in enumerate(cases.index["ids"])}
    filters = [[rows[id] for id in blame.finding.cases if id in rows] for blame in found]
    shown = {case.id for blame in found for case in blame.cases}
    lacking = [at for at, id in enumerate(run.ids) if id in shown and rows[id] not in cases.details]
    passages = {text: number for number, text in enumerate(cases.passages)}
    details = dict(cases.details)
    for result in run.read_cases(lacking):
        for chunk in result.case.contexts or ():
            passages.setdefault(chunk.text, len(passages))
        details[rows[result.id]] = msgspec.Raw(msgspec.json.encode(case_detail(result, passages)))
    return CaseList(cases.index | {"notes": filters}, details, list(passages))
