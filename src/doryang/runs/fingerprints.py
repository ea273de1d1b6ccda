"""Whether two runs were measured with the same ruler."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from doryang.records.runs import EMBEDDER_JUDGE, Fingerprint, JudgeIdentity, MetricInfo

_JUDGE_FIELDS = {
    "model": "model",
    "served": "served model",
    "version": "version",
}
_WHERE_USED = {"embedder": "embedder", "served_embedder": "served embedder"}
"""Absent where no metric uses an embedder, or before its first reply."""


def scorer_differences(before: Fingerprint, after: Fingerprint) -> list[str]:
    """Each field that makes scores incomparable, as `judge gpt: served model: a → b`.

    The cases and the application's prompts are what is measured, so they are no part of the ruler.
    """
    shared = [name for name in after.metrics if name in before.metrics]
    metrics = (difference for name in shared for difference in _metric(name, before, after))
    return [*_judges(before, after), *metrics, *_changed("split", before.split, after.split)]


def explain_differences(
    before: Fingerprint, after: Fingerprint, earlier: str, later: str
) -> list[str]:
    """The same as sentences, which call the two sides `earlier` and `later`."""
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


def same_ruler(metric: MetricInfo, before: Fingerprint, after: Fingerprint) -> bool:
    """Whether one metric's scores can be compared. Judges matter only to the metrics they judge."""
    return not (
        before.split != after.split
        or any(_metric(metric.name, before, after))
        or (metric.judged and any(_judges(before, after)))
    )


def _metric(metric: str, before: Fingerprint, after: Fingerprint) -> Iterator[str]:
    field = f"metric {metric}: version"
    yield from _changed(field, before.metrics.get(metric), after.metrics.get(metric))
    yield from _changed(
        f"metric {metric}: weights", _shares(metric, before), _shares(metric, after)
    )


def _shares(metric: str, ruler: Fingerprint) -> str:
    shares = sorted((j.name, j.weights[metric]) for j in ruler.judges if metric in j.weights)
    return ", ".join(f"{name} {share:g}" for name, share in shares) or "equal"


def _judges(before: Fingerprint, after: Fingerprint) -> Iterator[str]:
    earlier, later = ({judge.name: judge for judge in side.judges} for side in (before, after))
    # The embedder sits only where its metric is asked for, and moves no other.
    panels = (", ".join(sorted(side.keys() - {EMBEDDER_JUDGE})) for side in (earlier, later))
    yield from _changed("judge model", *panels)
    for name in sorted(earlier.keys() & later.keys()):
        yield from _judge(earlier[name], later[name])


def _judge(before: JudgeIdentity, after: JudgeIdentity) -> Iterator[str]:
    judge = f"judge {after.name}"
    for field, label in _JUDGE_FIELDS.items():
        yield from _changed(f"{judge}: {label}", getattr(before, field), getattr(after, field))
    for field, label in _WHERE_USED.items():
        if (was := getattr(before, field)) and (now := getattr(after, field)):
            yield from _changed(f"{judge}: {label}", was, now)
    # A run lists only the prompts that its metrics use.
    for name in sorted(before.prompts.keys() & after.prompts.keys()):
        yield from _changed(f"{judge}: prompt {name}", before.prompts[name], after.prompts[name])
    # A judge that has given no verdict yet can only be compared with how the other began.
    have_judged = before.initial_settings is not None and after.initial_settings is not None
    earlier, later = (
        side.settings if have_judged or side.initial_settings is None else side.initial_settings
        for side in (before, after)
    )
    yield from _entries(f"{judge}: setting", earlier, later)


def _entries(kind: str, before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    for key in sorted(before.keys() | after.keys()):
        yield from _changed(f"{kind} {key}", before.get(key), after.get(key))


def _changed(field: str, before: object, after: object) -> Iterator[str]:
    if before != after:
        was, now = ("none" if value in (None, "") else value for value in (before, after))
        yield f"{field}: {was} → {now}"
