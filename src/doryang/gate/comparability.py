"""What differs between the baseline's cases and prompts and today's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from doryang.records.baselines import Baseline
from doryang.records.cases import Case
from doryang.records.decisions import COMPARABILITY, Finding
from doryang.runs.provenance import case_hash


@dataclass(frozen=True)
class Differences:
    unchanged: list[str]
    added: list[str]
    changes: dict[str, tuple[str, str]]
    """Each change as `accept` records it, with what kind it is and which case or file it is in."""

    def findings(self, accepted: Collection[str]) -> list[Finding]:
        pending: dict[str, list[str]] = {}
        for change, (kind, subject) in self.changes.items():
            if change not in accepted:
                pending.setdefault(kind, []).append(subject)
        return [_finding(kind, subjects) for kind, subjects in pending.items()]


def find_differences(
    baseline: Baseline, cases: Sequence[Case], prompts: Mapping[str, str], *, partial: bool = False
) -> Differences:
    """With `partial`, the cases are meant to be only some of the baseline's."""
    hashes = {case.id: case_hash(case) for case in cases}
    unchanged, changes = [], {}
    for id, stored in baseline.cases.items():
        if hashes.get(id) == stored.hash:
            unchanged.append(id)
        elif id in hashes:
            changes[f"case {id} relabelled to {hashes[id]}"] = ("relabelled", id)
        elif not partial:
            changes[f"case {id} removed"] = ("removed", id)
    before = baseline.fingerprint.prompts if baseline.fingerprint else prompts
    for path in sorted({*before, *prompts}):
        if before.get(path) != prompts.get(path):
            changes[f"prompt {path} now {prompts.get(path, 'absent')}"] = ("prompts", path)
    return Differences(unchanged, [id for id in hashes if id not in baseline.cases], changes)


def incomparable(message: str, cases: Sequence[str] = ()) -> Finding:
    return Finding(rule=COMPARABILITY, verdict="undecided", cases=tuple(cases), message=message)


def _finding(kind: str, subjects: Sequence[str]) -> Finding:
    advice = 'If that is meant, record it with `doryang accept --reason "…"` and commit the file.'
    if kind == "prompts":
        return incomparable(f"The application's prompts changed: {', '.join(subjects)}. {advice}")
    return incomparable(f"Cases {kind} since the baseline: {len(subjects):,}. {advice}", subjects)
