"""Decisions and proofs with chosen contents, for tests of what shows them."""

from datetime import date
from hashlib import sha256

from msgspec.structs import replace

from doryang.gate import GateResult, MeasuredRule, RuleProof
from doryang.gate.records import (
    CASES_GOT_WORSE,
    Defect,
    EarlierCase,
    Finding,
    Loosening,
    Rule,
    RuleCheck,
)
from doryang.records.cases import Case, Chunk
from doryang.records.runs import Note, Usage
from doryang.records.scores import Change, scored
from doryang.runs import CaseDiagnosis
from support.stored_runs import stored_run

AWKWARD = (
    "</td>]]><script>alert(1)</script> | `a` **b** [c](http://example.com) www.example.com "
    "@someone #1 :tada: $x$ [red]\x1b[2J\x00\uffff 100%\r\n::error::planted ##[error]planted 한글"
)
DEFECTS = [
    "gold_dropped",
    "junk_added",
    "ranking_reversed",
    "retrieval_collapsed",
    "invented_claims",
    "changed_numbers",
    "negation",
    "other_answers",
    "wrong_citations",
    "refusals",
    "failures",
]


def rule(metric="faithfulness", kind="floor", limit=0.8, **fields):
    measured = {
        "values": (0.983, 0.967, 0.95),
        "mean": 0.967,
        "spread": 0.033,
        "worst": 0.95,
        "red_chance": 0.002,
        "more_runs": "More runs would not change this.",
        "reason": "Judged by a model, so only a catastrophe floor.",
        "verdict": "sound",
    }
    return MeasuredRule(metric=metric, kind=kind, limit=limit, **measured | fields)


def candidate(text="When does the last ferry leave?", size=30, **recorded):
    cases = [
        Case(
            id=f"c{at}",
            question=f"{text} ({at})",
            segment="times" if at % 2 else "fares",
            answer="At nine.",
            contexts=(Chunk("The last ferry leaves at six."),),
        )
        for at in range(size)
    ]
    faithful = [
        scored(0.0, "1 claim is unsupported") if at < 7 else scored(1.0) for at in range(size)
    ]
    scores = {"faithfulness": faithful, "failure_rate": [scored(0.0)] * size}
    return stored_run(cases, scores, **recorded)


def change(before=1.0, after=1.0, worse=()):
    difference = after - before
    ends = {"low": difference - 0.11, "high": difference + 0.11, "paired": 30, "total": 30}
    return Change(before=before, after=after, difference=difference, worse=worse, **ends)


def passed(**fields):
    usual = {
        "verdict": "pass",
        "method": "confirmed",
        "findings": (),
        "checks": (
            RuleCheck(rule=rule(), value=1.0, verdict="pass"),
            RuleCheck(rule=rule("failure_rate", "ceiling", 0.1), value=0.0, verdict="pass"),
        ),
        "changes": {"faithfulness": change(), "failure_rate": change(0.0, 0.0)},
        "run": "0123456789",
        "judges": ("builtin",),
        "baseline": "baseline.json",
        "measurement": "0" * 12,
        "baseline_version": "1a2b3c4d",
    }
    return GateResult(**usual | fields)


def failed(text="faithfulness is 0.767, below its floor of 0.8."):
    blamed = tuple(f"c{at}" for at in range(7))
    about = {"verdict": "fail", "metric": "faithfulness", "message": text}
    return passed(
        verdict="fail",
        findings=(
            Finding(rule=rule().name, cases=blamed, **about),
            Finding(rule=CASES_GOT_WORSE, segment="times", cases=blamed[1::2], **about),
        ),
        checks=(passed().checks[1], RuleCheck(rule=rule(), value=0.767, verdict="fail")),
        changes=passed().changes | {"faithfulness": change(1.0, 0.767, blamed)},
        accepted=(Note("It halves the cost. It covers: a trade-off."),),
        notes=(Note("Two cases were added.", ("c28", "c29")),),
        usage=(Usage("gpt-5-mini", 120, 0, 90_000, 4_000, 0.03),),
        reruns=84,
    )


def regression(causes=None, text="The last ferry leaves at six.", **fields):
    """A run and its failure. `causes` has each blamed case's cause, by id.

    Nine metrics fell on those cases, and the first finding is on a mere symptom.
    """
    causes = causes or {f"c{at}": "not_retrieved" for at in range(15, 1, -1)}
    metrics = ["answer_relevancy", *(f"ndcg@{k}" for k in range(1, 8)), "retrieval_recall"]
    cases = [
        Case(
            id=f"c{at}",
            question=f"When? {text}",
            segment="billing" if at < 13 else "routes",
            relevant_ids={"times": 1},
            answer=f"No idea. {text}",
            contexts=(Chunk(f"Dogs ride free. {text}", "pets"),),
        )
        for at in range(30)
    ]
    scores = [scored(0.25 if case.id in causes else 1.0) for case in cases]
    # A case that was always bad, and which a list of the worst cases would start with.
    scores[-1] = scored(0.0)
    old = {"answer": f"At six. {text}", "contexts": (Chunk(f"Timetable. {text}", "times"),)}
    about = {"rule": CASES_GOT_WORSE, "verdict": "fail", "cases": tuple(causes)}
    evidence = "Less is retrieved (retrieval_recall 1.00 → 0.25)."
    usual = {
        "verdict": "fail",
        "findings": tuple(Finding(metric=m, message=f"{m} fell. {text}", **about) for m in metrics),
        "causes": {id: CaseDiagnosis(id, cause, evidence) for id, cause in causes.items() if cause},
        "before": {
            case.id: EarlierCase(dict.fromkeys(metrics, 1.0), replace(case, **old))
            for case in cases
            if case.id in causes
        },
        "accept_command": 'doryang accept --reason "…"',
    }
    run = stored_run(
        cases, dict.fromkeys(metrics, scores), id=sha256(text.encode()).hexdigest()[:10]
    )
    return passed(run=run.id, **usual | fields), run


def undecided(text="judge j: served model: m-1 → m-2"):
    finding = Finding(rule="comparability", verdict="undecided", cases=("gone",), message=text)
    checks = (
        RuleCheck(rule=rule(), value=None, verdict="undecided", message=text),
        RuleCheck(rule=rule("mrr"), value=None, verdict="skipped", message="A smoke split."),
    )
    return passed(verdict="undecided", findings=(finding,), checks=checks)


def proof(text="Stable in twelve runs."):
    """Twenty rules against eleven defects, of which one is never caught and one not planted."""
    rules = [
        rule(
            f"context_precision@{at + 1}",
            segments=("author", "topcited") if at == 2 else (),
            caught=(DEFECTS[at % 9],),
            missed=(DEFECTS[9],) if at % 5 == 0 else (),
            under_defects={DEFECTS[at % 9]: 0.41, DEFECTS[9]: 0.93},
            smallest_share=0.2,
        )
        for at in range(18)
    ]
    rules.append(rule(limit=0.99, verdict="too_tight", red_chance=0.28, stated=True, reason=text))
    rules.append(rule("context_relevance", verdict="decoration", values=(1.0,) * 3, spread=0.0))
    catchers = {name: tuple(r.name for r in rules if name in r.caught) for name in DEFECTS}
    defects = [
        Defect(
            name=name,
            description=f"The cases suffer from {name.replace('_', ' ')}.",
            damaged=0 if name == "failures" else 30,
            caught_by=names,
            smallest_share=0.2 if names else None,
        )
        for name, names in catchers.items()
    ]
    was = Rule(metric="mrr", kind="floor", limit=0.9)
    return RuleProof(
        path="baseline.json",
        runs=("a", "b", "c"),
        judges=("builtin",),
        rules=tuple(rules),
        defects=tuple(defects),
        loosenings=(
            Loosening(
                change="take mrr out of the gate",
                was=was,
                reason=text,
                date=date(2027, 1, 2),
            ),
        ),
        notes=(Note("12 cases never score on hit@5, which caps it at 0.60.", ("c1", "c2")),),
    )
