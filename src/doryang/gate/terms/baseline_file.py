"""The gate's files: `baseline.json`, and the accepted changes beside it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from doryang.experiments import ScoreMatrix, empty_matrix
from doryang.files import atomic_path, diffable_json
from doryang.gate.records import FORMAT, Acceptance, Baseline
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.rules.proposals import propose_rules
from doryang.gate.rules.ratchet import alike, covers
from doryang.project import SETTINGS_FILE, Project
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.scores import Score

Content = TypeVar("Content")

# How many levels of each part get lines of their own, so that a diff shows one fact a line.
_SPREAD = {"cases": 1, "metrics": 1, "notes": 1, "rules": 2, "defects": 1, "loosenings": 2}


class _Header(msgspec.Struct):
    format: int


def baseline_path(project: Project) -> Path:
    return project.root / project.settings.gate.baseline


def settings_path(project: Project) -> Path:
    return project.settings_file or project.root / SETTINGS_FILE


def parse_baseline(content: bytes, source: str) -> Baseline:
    if (version := _decode(content, _Header, source).format) > FORMAT:
        raise InputError(f"{source} has format {version}. Upgrade Doryang to read it.")
    baseline = _decode(content, Baseline, source)
    bounds = {metric.name: metric.bounds for metric in baseline.metrics}
    for id, case in baseline.cases.items():
        for name, (low, high) in bounds.items():
            scores = case.scores.get(name, ())
            if len(scores) != len(baseline.runs) or not all(
                score != "scored" if isinstance(score, str) else low <= score <= high
                for score in scores
            ):
                raise InputError(_damaged(source, f"case '{id}' has invalid scores on {name}"))
    if not baseline.runs or not baseline.cases:
        raise InputError(_damaged(source, "it holds no runs or no cases"))
    return _as_one_run(baseline) if baseline.one_set_of_answers else baseline


def _as_one_run(baseline: Baseline) -> Baseline:
    """Widen the proposed rules of an older baseline that counted one file as several runs.

    The scores are not changed, so the measurement that acceptances refer to stays the same.
    """
    healthy, rules = healthy_scores(baseline), []
    proposed = propose_rules(healthy)
    for rule in baseline.rules:
        wider = next((each for each in proposed if alike(each, rule)), None)
        # A rule that tripped on these very runs was kept from an earlier baseline.
        if rule.stated or rule.verdict == "too_tight" or (wider and covers(wider, rule, ())):
            rules.append(rule)
        elif wider:
            rules.append(measure_rule(wider, healthy))
    return replace(baseline, rules=tuple(rules))


def measurement_of(baseline: Baseline) -> str:
    """A hash of the runs and their scores."""
    # As it will be read back, where a whole number may have become a float.
    baseline = msgspec.json.decode(msgspec.json.encode(baseline), type=Baseline)
    scales = [(m.name, m.higher_is_better, m.bounds, m.by_model) for m in baseline.metrics]
    return value_hash([baseline.runs, baseline.one_set_of_answers, scales, baseline.cases])


def read_baseline(path: Path) -> Baseline | None:
    content = _read(path)
    return None if content is None else parse_baseline(content, str(path))


def write_baseline(baseline: Baseline, path: Path) -> Baseline:
    """Returns it as it will be read."""
    parts = msgspec.to_builtins(baseline).items()
    lines = (
        f'  "{name}": {diffable_json(part, _SPREAD.get(name, 0), "  ")}' for name, part in parts
    )
    _write(path, text := "{\n" + ",\n".join(lines) + "\n}")
    return parse_baseline(text.encode(), path.name)


def accepted_path(baseline_path: Path) -> Path:
    return baseline_path.with_name(f"{baseline_path.stem}.accepted.json")


def parse_acceptances(content: bytes | None, source: str) -> list[Acceptance]:
    return _decode(content, list[Acceptance], source) if content else []


def read_acceptances(path: Path) -> list[Acceptance]:
    return parse_acceptances(_read(path), str(path))


def write_acceptances(acceptances: Sequence[Acceptance], path: Path) -> None:
    _write(path, diffable_json(msgspec.to_builtins(acceptances), 3, ""))


def healthy_scores(baseline: Baseline) -> ScoreMatrix:
    """The baseline's healthy runs."""
    cases = list(baseline.cases.values())
    empty = empty_matrix(
        baseline.metrics,
        list(baseline.cases),
        [case.segment for case in cases],
        [case.weight for case in cases],
    )
    matrix = empty.with_scores(
        [
            {name: [_score(case.scores[name][run]) for case in cases] for name in empty.rows}
            for run in range(len(baseline.runs))
        ]
    )
    matrix = matrix.with_completion(matrix)
    return matrix.averaged() if baseline.one_set_of_answers else matrix


def _score(stored: Any) -> Score:
    return Score("scored", stored) if isinstance(stored, float) else Score(stored)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _decode(content: bytes, kind: type[Content], source: str) -> Content:
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(_damaged(source, str(error))) from None


def _damaged(source: str, cause: str) -> str:
    merge = "After a conflict, take the target branch's file, and run `doryang accept` again."
    return f"{source} is damaged: {cause}. Restore it from git. {merge}"


def _write(path: Path, text: str) -> None:
    with atomic_path(path) as draft:
        draft.write_bytes(f"{text}\n".encode())
