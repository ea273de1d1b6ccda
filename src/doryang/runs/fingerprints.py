"""The hashes in a run's fingerprint, and whether two runs' scores can be compared.

A fingerprint has three parts: the scorer (judges and metric versions), the case set, and the
application's prompts. Only a different scorer makes scores incomparable, since the cases and the
prompts are what is being measured.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

import doryang.judges
from doryang.metrics import is_known_miss
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash, value_hash
from doryang.records.runs import EMBEDDER_JUDGE, Fingerprint, JudgeIdentity, MetricInfo
from doryang.records.settings import DEFAULT_JUDGE, INSTANT_JUDGE

_JUDGE_FIELDS = {"model": "model", "served": "served model", "version": "version"}
_EMBEDDER_FIELDS = {"embedder": "embedder", "served_embedder": "served embedder"}
"""Compared only if both runs have them. They are absent until a metric has used the embedder."""


def case_hash(case: Case) -> str:
    """Changes with a case's question and gold data, but not with its answer."""
    gold = {
        "question": case.question,
        "history": case.history or None,
        "reference": case.reference,
        "relevant_ids": case.relevant_ids,
        "answerable": case.answerable,
        "expected_tool_calls": case.expected_tool_calls,
        "expected_route": case.expected_route,
        "segment": case.segment,
        "weight": case.weight,
        # Older baselines left such a case out of their means, so they must not match.
        "known_miss": is_known_miss(case) or None,
    }
    return value_hash({field: value for field, value in gold.items() if value is not None})


def case_set_hash(cases: Iterable[Case]) -> str:
    """The same for any order of the cases."""
    return value_hash({case.id: case_hash(case) for case in cases})


def content_hash(cases: Iterable[Case]) -> str:
    """Changes with any field of any case, and with their order."""
    digest = sha256()
    for case in cases:
        digest.update(msgspec.json.encode(case))
    return digest.hexdigest()


def prompt_hashes(root: Path, patterns: Sequence[str]) -> dict[str, str]:
    hashes = {}
    for pattern in patterns:
        relative = os.path.relpath(root / pattern, root)
        paths = sorted(path for path in root.glob(relative) if path.is_file())
        if not paths:
            raise InputError(f"[app] prompts: no file in {root} matches '{pattern}'.")
        for path in paths:
            # Git on Windows changes line ends on checkout; the prompt is still the same.
            content = path.read_bytes().replace(b"\r\n", b"\n")
            hashes[path.relative_to(root).as_posix()] = short_hash(content)
    return hashes


def scorer_of(fingerprint: Fingerprint, metric: str) -> Fingerprint:
    """The part of a fingerprint that one metric's scores depend on."""
    function = tuple(judge for judge in fingerprint.judges if judge.sole_metric == metric)
    others = tuple(judge for judge in fingerprint.judges if not judge.sole_metric)
    return Fingerprint("", {metric: fingerprint.metrics[metric]}, function or others)


def scorer_differences(before: Fingerprint, after: Fingerprint) -> list[str]:
    """Each difference that makes scores incomparable, as in `judge gpt: served model: a → b`."""
    shared = [name for name in after.metrics if name in before.metrics]
    return [
        *_panel_differences(before, after),
        *(found for name in shared for found in _metric_differences(name, before, after)),
        *_changed("split", before.split, after.split),
    ]


def explain_differences(
    before: Fingerprint, after: Fingerprint, earlier: str, later: str
) -> list[str]:
    """`scorer_differences` as sentences, which call the two runs `earlier` and `later`."""
    versions = {judge.name: judge.version for judge in before.judges}
    sentences, judges = [], []
    for judge in after.judges:
        if (was := versions.get(judge.name)) and judge.version and was != judge.version:
            sentences.append(
                f"{earlier} was scored by `{judge.name}` version {was}, "
                f"and {later} by version {judge.version}."
            )
            judge = replace(judge, version=was)
        judges.append(judge)
    if others := scorer_differences(before, replace(after, judges=tuple(judges))):
        sentences.append(f"{earlier} and {later} were scored differently: {'; '.join(others)}.")
    return sentences


def default_judge_advice(before: Fingerprint, now: Iterable[JudgeIdentity]) -> str:
    """How to keep `builtin`, if the default judge took its place. Otherwise empty.

    Settings that name no judge once meant `builtin`, so the user may have changed nothing.
    """
    earlier, later = ([j for j in side if not j.sole_metric] for side in (before.judges, now))
    if [j.name for j in earlier] != [INSTANT_JUDGE] or [j.name for j in later] != [DEFAULT_JUDGE]:
        return ""
    advice = (
        f"The default judge is now `{DEFAULT_JUDGE}`. To keep `{INSTANT_JUDGE}`, add [[judges]] "
        f'with model = "{INSTANT_JUDGE}" to doryang.toml.'
    )
    if earlier[0].version != doryang.judges.JUDGE_KINDS[INSTANT_JUDGE].version:
        advice += " It has a new version too, so its old scores cannot be compared either way."
    return advice


def same_scorer(metric: MetricInfo, before: Fingerprint, after: Fingerprint) -> bool:
    """Whether one metric's scores can be compared. Judges matter only to the metrics they judge."""
    return not (
        before.split != after.split
        or any(_metric_differences(metric.name, before, after))
        or (metric.judged and any(_panel_differences(before, after)))
    )


def _metric_differences(metric: str, before: Fingerprint, after: Fingerprint) -> Iterator[str]:
    field = f"metric {metric}: version"
    yield from _changed(field, before.metrics.get(metric), after.metrics.get(metric))
    yield from _changed(
        f"metric {metric}: weights", _shares(metric, before), _shares(metric, after)
    )


def _shares(metric: str, fingerprint: Fingerprint) -> str:
    shares = sorted((j.name, j.weights[metric]) for j in fingerprint.judges if metric in j.weights)
    return ", ".join(f"{name} {share:g}" for name, share in shares) or "equal"


def _panel_differences(before: Fingerprint, after: Fingerprint) -> Iterator[str]:
    earlier, later = ({judge.name: judge for judge in side.judges} for side in (before, after))
    # The embedder is listed as a judge only when its metric is chosen, and affects no other.
    panels = (", ".join(sorted(side.keys() - {EMBEDDER_JUDGE})) for side in (earlier, later))
    yield from _changed("judge model", *panels)
    for name in sorted(earlier.keys() & later.keys()):
        yield from _judge_differences(earlier[name], later[name])


def _judge_differences(before: JudgeIdentity, after: JudgeIdentity) -> Iterator[str]:
    judge = f"judge {after.name}"
    for field, label in _JUDGE_FIELDS.items():
        yield from _changed(f"{judge}: {label}", getattr(before, field), getattr(after, field))
    for field, label in _EMBEDDER_FIELDS.items():
        if (was := getattr(before, field)) and (now := getattr(after, field)):
            yield from _changed(f"{judge}: {label}", was, now)
    # A run lists only the prompts that its metrics use.
    for name in sorted(before.prompts.keys() & after.prompts.keys()):
        yield from _changed(f"{judge}: prompt {name}", before.prompts[name], after.prompts[name])
    # A provider may reject a setting, which the judge then drops. If either judge has not been
    # called yet, compare the settings that both started with.
    have_judged = before.initial_settings is not None and after.initial_settings is not None
    earlier, later = (
        side.settings if have_judged or side.initial_settings is None else side.initial_settings
        for side in (before, after)
    )
    for name in sorted(earlier.keys() | later.keys()):
        yield from _changed(f"{judge}: setting {name}", earlier.get(name), later.get(name))


def _changed(field: str, before: object, after: object) -> Iterator[str]:
    if before != after:
        was, now = ("none" if value in (None, "") else value for value in (before, after))
        yield f"{field}: {was} → {now}"
