"""How often diagnosis names the defect that `prove` plants, with the built-in judge.

Each defect has one right cause. "All" counts every damaged case that scores badly, including
those that scored badly before the damage, for a cause of their own; "sound before" leaves those
out. The rules were written with the demo in view. XQuAD (google-deepmind/xquad, CC BY-SA 4.0)
played no part in them; it is answered by the demo's BM25 and sentence picking.
"""

import json
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from common import read_rows

import doryang
from doryang.files.writing import case_row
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
class Outcome:
    cause: str
    damaged: int
    bad: list[tuple[str | None, str]]
    """For each damaged case that scores badly, its cause before and after."""

    @property
    def named(self) -> Counter:
        return Counter(after for _, after in self.bad)

    @property
    def named_if_sound(self) -> Counter:
        return Counter(after for before, after in self.bad if before is None)

    @property
    def kept_own_cause(self) -> int:
        return sum(before == after != self.cause for before, after in self.bad)


def plant_and_diagnose(folder: Path) -> tuple[doryang.Run, dict[str, Outcome]]:
    options = {"config": folder / "doryang.toml", "store": folder / "runs.db", "progress": False}
    healthy = doryang.run_app(**options)
    cases = [result.case for result in healthy.cases]
    donors, outcomes = Donors(cases), {}
    for kind in DEFECTS:
        if planted := kind.plant(cases, donors):
            rows = [case_row(case) for case in planted.values()]
            run = doryang.evaluate(rows, list(healthy.metrics), **options)
            before = (healthy.findings.causes[at] for at in planted)
            pairs = zip(before, run.findings.causes, strict=True)
            bad = [pair for pair in pairs if pair[1]]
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
    return f"{named[cause]}/{named.total()} {named[cause] / max(named.total(), 1):.0%}"


def report(title: str, folder: Path) -> None:
    healthy, outcomes = plant_and_diagnose(folder)
    own = {cost.cause: cost.cases for cost in healthy.diagnosis.causes}
    print(f"\n{title}: {len(healthy.ids)} cases; bad before any damage: {own}")
    print(f"{'defect':20}{'damaged':>8}{'all':>14}{'sound before':>14}{'kept own':>9}  confusion")
    for name, found in outcomes.items():
        confusion = ", ".join(f"{cause} {count}" for cause, count in found.named.most_common())
        print(
            f"{name:20}{found.damaged:8}{share(found.named, found.cause):>14}"
            f"{share(found.named_if_sound, found.cause):>14}{found.kept_own_cause:9}  {confusion}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report("Demo", demo_project(Path(scratch)))
        report("XQuAD, every third question", xquad_project(Path(scratch)))
