"""Whether a run can be compared with the baseline: its scorer, its cases and its prompts.

Another scorer or split needs a new baseline. Changed prompts, and removed or relabelled cases, need
an acceptance. Added cases are only listed, and are gated from the next baseline on.
"""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from doryang.experiments import ScoreMatrix
from doryang.gate.records import Baseline, Finding
from doryang.gate.terms.governing import GateTerms, incomparable
from doryang.records.cases import Case
from doryang.runs import Results, case_hash, default_judge_advice, explain_differences


@dataclass(frozen=True)
class Differences:
    unchanged: list[str]
    added: list[str]
    changes: dict[str, tuple[str, str]]
    """Each change as `accept` records it, with what kind it is and which case or file it is in."""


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


def unchanged_part(
    healthy: ScoreMatrix, cases: Sequence[Case], ids: Collection[str]
) -> tuple[ScoreMatrix, list[Case]]:
    """The healthy runs of the cases with these ids, and those cases in the same order."""
    part, by_id = healthy.of_cases(ids), {case.id: case for case in cases}
    return part, [by_id[id] for id in part.ids]


def obstacles(
    terms: GateTerms, runs: Sequence[Results], differences: Differences, *, partial: bool
) -> list[Finding]:
    """Why these runs cannot be compared with the baseline."""
    recorded = terms.baseline.fingerprint
    if recorded is None:
        cause = "The baseline has no fingerprint, so its judges and metric versions are unknown."
        return [incomparable(f"{cause} Run `doryang baseline`.")]
    causes, findings = [], []
    for run in runs:
        own = replace(run.fingerprint, split=None) if partial else run.fingerprint
        causes += explain_differences(recorded, own, "The baseline", "this run")
        causes += [
            f"The metric {name} is missing." for name in recorded.metrics if name not in own.metrics
        ]
        if own.cases != runs[0].fingerprint.cases:
            causes.append(f"The run {run.id} has other cases than run {runs[0].id}.")
    if causes:
        message, step = " ".join(dict.fromkeys(causes)), "Undo the change, or run"
        if advice := default_judge_advice(recorded, runs[0].fingerprint.judges):
            step = f"{advice} To measure a new baseline, run"
        findings.append(incomparable(f"{message} {step} `doryang baseline`."))
    if shortage := _shortage(terms.baseline, differences.unchanged, partial):
        findings.append(incomparable(f"{shortage} Measure a new one with `doryang baseline`."))
    return [*findings, *_unaccepted(terms, differences, acceptable=not shortage)]


def _shortage(baseline: Baseline, unchanged: Sequence[str], partial: bool) -> str | None:
    """Why too few cases are unchanged: under half of the set, or of a rule's segments.

    An acceptance cannot lift this.
    """
    if not unchanged:
        return "No case is in both this run and the baseline."
    kept = set(unchanged)
    for segments in () if partial else dict.fromkeys([(), *(r.segments for r in baseline.rules)]):
        ids = {
            id for id, case in baseline.cases.items() if not segments or case.segment in segments
        }
        if 2 * (left := len(ids & kept)) < len(ids):
            within = f" in {', '.join(segments)}" if segments else ""
            return f"Only {left:,} of {len(ids):,} cases{within} are still as in the baseline."
    return None


def _unaccepted(
    terms: GateTerms, differences: Differences, *, acceptable: bool
) -> Iterator[Finding]:
    pending: dict[str, list[str]] = {}
    accepted = terms.accepted_changes
    for change, (kind, subject) in differences.changes.items():
        if change not in accepted:
            pending.setdefault(kind, []).append(subject)
    base = f" --base {shlex.quote(terms.target)}" if terms.target else ""
    advice = (
        f'If that is intended, run `doryang accept{base} --reason "…"` and commit the file.'
        if acceptable
        else "Measure a new baseline with `doryang baseline`."
    )
    for kind, subjects in pending.items():
        if kind == "prompts":
            yield incomparable(
                f"The application's prompts changed: {', '.join(subjects)}. {advice}"
            )
        else:
            how = "relabelled or reweighted" if kind == "relabelled" else kind
            message = f"Cases {how} since the baseline: {len(subjects):,}. {advice}"
            yield incomparable(message, subjects)
