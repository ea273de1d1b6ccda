"""How today's cases, prompts, scorer and settings differ from those that a gate was set up with.

A "change" is a difference that a person must accept. It is one line of text, which ends with a hash
of the new content, so that accepting one edit never accepts the next. Added cases, new weights and
segments, and whatever comes with an upgrade are no changes.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from doryang.gate.records import Acceptance, Baseline
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.records.runs import Fingerprint, JudgeIdentity
from doryang.records.settings import JudgeSettings, Settings
from doryang.render.wording import counted, some
from doryang.runs import case_hash, default_judge_advice, same_scorer, scorer_differences, scorer_of

_OF_CASE = re.compile(r"case (.*) (removed|relabelled)(?: to \w+)?", re.DOTALL)
_NEW_CONTENT = re.compile(r"(.*) now [0-9a-f]{12}", re.DOTALL)
_BASELINE = "the baseline now "
_FAULT = "this change's baseline "
ON_ONE_RUN = f"{_FAULT}rests on one run"
_OPERATIONAL = {"concurrency": 1, "timeout": 1, "attempts": 1, "price": None, "api_key_env": None}
"""Settings of a model that cannot move its verdicts."""


@dataclass(frozen=True)
class Differences:
    unchanged: list[str]
    """The ids of the cases whose stored scores still hold."""
    relabelled: list[str]
    added: list[str]
    changes: list[str]


def find_differences(
    baseline: Baseline, cases: Sequence[Case], prompts: Mapping[str, str], *, partial: bool = False
) -> Differences:
    """With `partial`, the cases are meant to be only some of the baseline's."""
    today = {case.id: case for case in cases}
    found = Differences([], [], [id for id in today if id not in baseline.cases], [])
    for id, stored in baseline.cases.items():
        if (case := today.get(id)) is None:
            found.changes.extend([] if partial else [f"case {id} removed"])
        elif case_hash(replace(case, segment=stored.segment, weight=stored.weight)) == stored.hash:
            found.unchanged.append(id)
        else:
            found.relabelled.append(id)
            found.changes.append(f"case {id} relabelled to {case_hash(case)}")
    before = baseline.fingerprint.prompts if baseline.fingerprint else prompts
    for path in sorted({*before, *prompts}):
        if before.get(path) != prompts.get(path):
            found.changes.append(f"prompt {path} now {prompts.get(path, 'absent')}")
    return found


def rejudged_metrics(baseline: Baseline, today: Fingerprint | None) -> list[str]:
    """The baseline's metrics whose stored scores cannot be compared with today's."""
    before, after = (each or Fingerprint("", {}) for each in (baseline.fingerprint, today))
    return [
        m.name
        for m in baseline.metrics
        if m.name in after.metrics
        if m.name not in before.metrics
        or not same_scorer(m, scorer_of(before, m.name), scorer_of(after, m.name))
    ]


def scorer_changes(baseline: Baseline, today: Fingerprint, project: Project) -> list[str]:
    """The differences in the scorer that the project has made, and not Doryang or a provider."""
    if (recorded := baseline.fingerprint) is None:
        return []
    settings, own = project.settings, {metric.name for metric in project.own_metrics}
    ours = {judge.called for judge in settings.judges if judge.provider != "python"}
    has_prompts = any(judge.prompts for judge in settings.judges)
    is_upgrade = not settings.names_judges and default_judge_advice(recorded, today.judges)

    def chosen(scorer: Fingerprint) -> Fingerprint:
        judges = tuple(
            JudgeIdentity(
                judge.name,
                version=None if judge.name in ours else judge.version,
                prompts=judge.prompts if has_prompts else {},
                model=judge.model if judge.prompts else None,
            )
            for judge in scorer.judges
            if not (judge.sole_metric or is_upgrade)
        )
        return Fingerprint("", {n: v for n, v in scorer.metrics.items() if n in own}, judges)

    # A run lists no judges if none of its metrics needs one.
    judged = recorded.judges and today.judges
    sides = (side if judged else replace(side, judges=()) for side in (recorded, today))
    return scorer_differences(*map(chosen, sides))


def settings_changes(target: Settings, own: Settings, baseline: Baseline) -> Iterator[str]:
    """Settings that differ from the target branch's, and may let more through.

    Looser rules are not among them, since the baseline holds its own until it is measured again.
    """
    measured = baseline.fingerprint.judges if baseline.fingerprint else ()
    kept = tuple(JudgeSettings(model=judge.name) for judge in measured if not judge.sole_metric)
    was = replace(target, judges=kept) if own.judges == kept and not target.names_judges else target
    if _models(was) != _models(own):
        names = ", ".join(judge.called for judge in own.judges)
        yield f"the judges' settings ({names}) now {value_hash(_models(own))}"
    if target.app.deterministic and not own.app.deterministic:
        yield "[app] deterministic is off"
    if target.gate.tolerance < min(own.gate.tolerance, baseline.tolerance):
        yield f"[gate] tolerance rises to {own.gate.tolerance:g}"
    keys = ["baseline", "baseline_app", "smoke"]
    if target.gate.trusted_judge and own.gate.trusted_judge is not True:
        keys.append("trusted_judge")
    for key in keys:
        if (value := getattr(own.gate, key)) != getattr(target.gate, key):
            yield f"[gate] {key} now {value_hash(value)}"


def _models(settings: Settings) -> list[object]:
    models = filter(None, (*settings.judges, settings.embedder))
    return [replace(model, **_OPERATIONAL) for model in models]


def baseline_change(baseline: Baseline) -> str:
    """Accepting this lets a pull request be checked against the baseline that it brings."""
    return _BASELINE + value_hash(baseline)


def is_baseline_change(change: str) -> bool:
    return change.startswith(_BASELINE)


def fault(of_baseline: str) -> str:
    """A change to the baseline's file that `accept` repairs, by measuring it again."""
    return _FAULT + of_baseline


def is_prompt(change: str) -> bool:
    return change.startswith("prompt ")


def is_fault(change: str) -> bool:
    return change.startswith(_FAULT)


def changed_cases(changes: Iterable[str]) -> tuple[str, ...]:
    return tuple(found[1] for found in map(_OF_CASE.fullmatch, changes) if found)


def in_words(changes: Iterable[str]) -> list[str]:
    """For people: without hashes, and with the cases counted."""
    lines, cases = [], dict[str, list[str]]()
    for change in dict.fromkeys(changes):
        if found := _OF_CASE.fullmatch(change):
            cases.setdefault(found[2], []).append(found[1])
        elif is_baseline_change(change):
            lines.append("a new baseline")
        else:
            found = _NEW_CONTENT.fullmatch(change)
            lines.append(f"{found[1]} changed" if found else change)
    counts = [f"{counted(len(ids), 'case')} {how} ({some(ids, 3)})" for how, ids in cases.items()]
    return [*dict.fromkeys(lines), *counts]


def coverage(acceptance: Acceptance) -> list[str]:
    lines, traded = in_words(acceptance.changes), acceptance.traded
    if traded:
        worse = f"{counted(len(traded), 'case')} got worse ({some(traded, 3)})"
        lines.insert(0, f"{worse} on {', '.join(acceptance.cases)}")
    return lines
