"""How today's settings differ from the scorer that a fingerprint records, without calling a model.

A change of the model that a provider serves, of a judge's options or weights, or of a user's own
judge shows only in a run.
"""

from collections.abc import Iterator

from doryang.judges import JUDGE_KINDS, JudgeKind, kind_of, load_prompts
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash
from doryang.records.runs import EMBEDDER_JUDGE, Fingerprint, JudgeIdentity
from doryang.records.settings import JudgeSettings
from doryang.runs import default_judge_advice


def changes_since(project: Project, fingerprint: Fingerprint) -> str:
    """The end of a sentence that lists the changes, and any advice. Empty if there is no change."""
    changes = [
        *_judges(project, fingerprint),
        *_embedder(fingerprint),
        *_metrics(project, fingerprint),
    ]
    today = [JudgeIdentity(judge.called) for judge in project.settings.judges]
    advice = default_judge_advice(fingerprint, today)
    return f"{'; '.join(changes)}. {advice}".rstrip() if changes else ""


def _judges(project: Project, fingerprint: Fingerprint) -> Iterator[str]:
    recorded = {j.name: j for j in fingerprint.judges if not j.sole_metric}
    settings = project.settings.judges
    # A user's own judge names itself, and importing it would run the user's code.
    if not recorded or any(judge.model.startswith("python:") for judge in settings):
        return
    today = {judge.called: judge for judge in settings if judge.weight != 0}
    if recorded.keys() != today.keys():
        yield f"judges {', '.join(recorded)} → {', '.join(today)}"
    for name in recorded.keys() & today.keys():
        yield from _version(recorded[name], kind_of(today[name]))
        if recorded[name].prompts:
            yield from _model(project, recorded[name], today[name])


def _model(project: Project, was: JudgeIdentity, now: JudgeSettings) -> Iterator[str]:
    if was.model != now.model:
        yield f"judge {was.name}: {was.model} → {now.model}"
    for name, text in load_prompts(project.root / now.prompts if now.prompts else None).items():
        if was.prompts.get(f"{name}.txt") not in (None, short_hash(text.encode())):
            yield f"judge {was.name}: prompt {name}.txt"


def _embedder(fingerprint: Fingerprint) -> Iterator[str]:
    """The judge of `semantic_similarity`, which is not among `[[judges]]`."""
    for was in fingerprint.judges:
        if was.name == EMBEDDER_JUDGE:
            yield from _version(was, JUDGE_KINDS[EMBEDDER_JUDGE])


def _version(was: JudgeIdentity, kind: JudgeKind | None) -> Iterator[str]:
    if kind and was.version and was.version != kind.version:
        yield f"judge {was.name}: version {was.version} → {kind.version}"


def _metrics(project: Project, fingerprint: Fingerprint) -> Iterator[str]:
    for name, version in fingerprint.metrics.items():
        try:
            [metric] = project.metrics(name)
        except InputError:
            continue  # Imported scores may be of any metric.
        if metric.version != version:
            yield f"the definition of {name}"
