"""How often diagnosis names the defect that `prove` plants, with the built-in judge.

Each defect has one right cause. "Plain" diagnoses the damaged run alone, and "relative" its change
from the healthy run, as `gate` and `compare` do. Both count every damaged case that scores badly,
also those that were bad before. "Sound before" leaves those out of the plain figure, and "fell"
leaves out of the relative one the cases in which no score got worse.

The rules were written with the demo in view. XQuAD (google-deepmind/xquad, CC BY-SA 4.0)
played no part in them; it is answered by the demo's BM25 and sentence picking.

The percentage of bad cases that are given the planted cause, with 397 questions of XQuAD:

    Defect                 Demo    Demo, relative    XQuAD    XQuAD, relative
    gold_dropped             99               100      100                100
    junk_added               54                85       81                 97
    ranking_reversed         65                80       93                 96
    retrieval_collapsed      93                88      100                 98
    invented_claims          84               100       96                100
    changed_numbers         100               100       99                 98
    negation                100               100       99                100
    other_answer             83                91       98                100
    wrong_citations          69                86       80                 96
    refusals                 85               100       98                100
    failures                100               100      100                100

32 of the demo's 90 cases and 82 of XQuAD's are bad before any damage, and most misses keep that
earlier cause. Junk is also mistaken for a poor ranking.
"""

import json
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import doryang
from benchmarks.shared.data import read_rows
from doryang.files import case_row
from doryang.gate.rules.defects import DEFECTS
from doryang.gate.rules.defects.donors import Donors

PLANTED_CAUSE = {
    "gold_dropped": "not_retrieved",
    "retrieval_collapsed": "not_retrieved",
    "junk_added": "drowned_in_noise",
    "ranking_reversed": "ranked_low",
    "invented_claims": "claim_invented",
    "changed_numbers": "claim_invented",
    "negation": "claim_invented",
    "other_answer": "question_missed",
    "wrong_citations": "wrong_citation",
    "refusals": "wrongly_refused",
    "failures": "app_failed",
    "wrong_tool": "wrong_tool",
    "wrong_route": "wrong_tool",
}
EXAMPLE = Path(doryang.__file__).with_name("example")


@dataclass
class BadCase:
    before: str | None
    plain: str
    relative: str | None
    fell: bool


@dataclass
class Outcome:
    cause: str
    damaged: int
    bad: list[BadCase]

    @property
    def named(self) -> dict[str, Counter]:
        return {
            "plain": Counter(case.plain for case in self.bad),
            "sound before": Counter(case.plain for case in self.bad if case.before is None),
            "relative": Counter(case.relative for case in self.bad),
            "fell": Counter(case.relative for case in self.bad if case.fell),
        }


def plant_and_diagnose(folder: Path) -> tuple[doryang.Run, dict[str, Outcome]]:
    options = {"config": folder / "doryang.toml", "store": folder / "runs.db", "progress": False}
    healthy = doryang.run_app(**options)
    cases = [result.case for result in healthy.cases]
    donors, outcomes = Donors(cases), {}
    for kind in DEFECTS:
        if planted := kind.plant(cases, donors):
            rows = [case_row(case) for case in planted.values()]
            run = doryang.evaluate(rows, list(healthy.metrics), **options)
            comparison = doryang.compare_runs(healthy, run)
            relative = {id: found.cause for id, found in comparison.causes.items()}
            fell = {id for change in comparison.changes.values() for id in change.worse}
            bad = [
                BadCase(healthy.findings.causes[at], cause, relative.get(id), id in fell)
                for at, id, cause in zip(planted, run.ids, run.findings.causes, strict=True)
                if cause
            ]
            outcomes[kind.name] = Outcome(PLANTED_CAUSE[kind.name], len(planted), bad)
    return healthy, outcomes


def demo_project(folder: Path) -> Path:
    return shutil.copytree(EXAMPLE, folder / "demo")


def xquad_project(folder: Path) -> Path:
    project = shutil.copytree(EXAMPLE, folder / "xquad")
    # Under another name, or the demo's module and its index would be used again.
    (project / "helpdesk.py").rename(project / "xquad_app.py")
    (project / "doryang.toml").write_text(
        'cases = "cases.jsonl"\n[app]\npython = "xquad_app:answer"'
    )
    cases = [
        {
            "id": row["id"],
            "question": row["question"],
            "reference": row["answers"][0]["text"],
            "relevant_ids": [row["doc_id"]],
        }
        for row in read_rows("xquad_en/questions")[::3]
    ]
    for name, rows in (("articles", read_rows("xquad_en/corpus")), ("cases", cases)):
        (project / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return project


def share(named: Counter, cause: str) -> str:
    return f"{named[cause]}/{named.total()} {named[cause] / max(named.total(), 1):.1%}"


def report(title: str, folder: Path) -> None:
    healthy, outcomes = plant_and_diagnose(folder)
    own = {cost.cause: cost.cases for cost in healthy.diagnosis.causes}
    print(f"\n{title}: {len(healthy.ids)} cases; bad before any damage: {own}")
    headers = next(iter(outcomes.values())).named
    print(f"{'defect':20}{'damaged':>8}{''.join(f'{header:>16}' for header in headers)}")
    for name, found in outcomes.items():
        shares = "".join(f"{share(named, found.cause):>16}" for named in found.named.values())
        print(f"{name:20}{found.damaged:8}{shares}")
    for name, found in outcomes.items():
        for way in ("plain", "relative"):
            if misses := {k: n for k, n in found.named[way].most_common() if k != found.cause}:
                print(f"{name}, {way}, named instead: {misses}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report("Demo", demo_project(Path(scratch)))
        report("XQuAD, every third question", xquad_project(Path(scratch)))
