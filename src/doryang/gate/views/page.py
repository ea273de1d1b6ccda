"""The gate's decision as a page: the same view, and the run's cases to open."""

from msgspec.structs import replace

from doryang.gate.records import GateResult
from doryang.gate.views.blame import ADVICE, Blame
from doryang.gate.views.decision import details
from doryang.gate.views.summary import HEADLINES, TONES, conclusion, summary
from doryang.render.html import render
from doryang.runs import CAUSES, Results, case_list, segment_table, with_case_filters

_LISTED_CASES = 200
_EXPLAINED_CASES = 2_000
"""Further blamed cases open as they do in a run's report, to keep the page quick."""


def gate_page(result: GateResult, run: Results) -> str:
    """One file with the decision and the run's cases. A blamed case opens with why it got worse."""
    blame, segments = Blame(result, run), segment_table(run, 0)
    blamed = list(blame.cases)
    explained = blame.read(blamed[:_EXPLAINED_CASES])
    in_full = dict.fromkeys(blamed[:_EXPLAINED_CASES], ())
    cases = with_case_filters(case_list(run, segments.labels), run, [blamed], in_full)
    [rows] = cases.index["notes"]
    return render(
        "gate.html",
        result=result,
        run=run,
        blame=blame,
        headline=HEADLINES[result.verdict],
        tone=TONES[result.verdict],
        conclusion=conclusion(blame),
        summary=summary(blame),
        details=list(details(blame, _LISTED_CASES)),
        causes=CAUSES,
        advice=ADVICE,
        explained={row: explained[id] for row, id in zip(rows, in_full, strict=False)},
        segments=segments,
        cases=replace(cases, index=cases.index | {"blamed": rows}),
    )
