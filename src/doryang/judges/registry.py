"""Doryang's own kinds of judge. Other folders ask here, and never test for a judge's name.

Raise a kind's `version` whenever its verdicts or requests change, also through a dependency. The
golden-verdict test fails until you do. Prompts, rubrics and models are recorded separately.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from doryang.judges.protocol import Judge
from doryang.providers import PROVIDERS, ChatModel, Embedder
from doryang.records.errors import InputError, did_you_mean
from doryang.records.runs import EMBEDDER_JUDGE
from doryang.records.settings import JudgeSettings, RubricSettings


@dataclass(frozen=True)
class JudgeInputs:
    """What a judge may be made from."""

    settings: JudgeSettings
    root: Path
    embedder: Embedder | None = None
    rubrics: Sequence[RubricSettings] = ()
    chat: ChatModel | None = None
    """Only for a language model."""


@dataclass(frozen=True, kw_only=True)
class JudgeKind:
    models: tuple[str, ...]
    """How `model` under `[[judges]]`, and `--judge`, may spell it."""
    source: str
    """`module:name` of a class or function within `judges/`, imported when the judge is opened."""
    arguments: Callable[[JudgeInputs], tuple[object, ...]] = lambda _: ()
    """What it is called with."""
    version: str
    """What fingerprints record."""
    varies: bool
    """Whether a case may get another verdict next time, or on another machine.

    A stored run tells this by the judge's name, so a kind that does not vary cannot be renamed.
    """
    is_language_model: bool = False
    """Whether it calls a provider's chat model, which costs money and can write questions."""

    def open(self, inputs: JudgeInputs) -> Judge:
        judge: Judge = resolve_name(f"doryang.judges.{self.source}")(*self.arguments(inputs))
        return judge


JUDGE_KINDS = {
    "builtin": JudgeKind(
        models=("builtin",), source="builtin:BuiltinJudge", version="3", varies=False
    ),
    "local": JudgeKind(
        models=("local", "local:NAME"),
        source="local.judge:open_local_judge",
        arguments=lambda given: (given.settings, given.embedder, given.root),
        version="3",
        varies=True,
    ),
    "llm": JudgeKind(
        models=tuple(f"{provider}:NAME" for provider in PROVIDERS),
        source="llm.judge:ModelJudge",
        arguments=lambda given: (
            given.settings.called,
            given.settings,
            given.chat,
            given.embedder,
            given.rubrics,
            given.root,
        ),
        version="3",
        varies=True,
        is_language_model=True,
    ),
    EMBEDDER_JUDGE: JudgeKind(
        models=(),  # It comes with `[embedder]`.
        source="embedders:SimilarityJudge",
        arguments=lambda given: (given.embedder,),
        version="2",
        varies=True,
    ),
}


def kind_of(settings: JudgeSettings) -> JudgeKind | None:
    """`None` for a user's own class. An unknown `model` raises `InputError`."""
    if settings.provider == "python":
        return None
    kinds = {model: kind for kind in JUDGE_KINDS.values() for model in kind.models}
    if kind := kinds.get(f"{settings.provider}:NAME" if ":" in settings.model else settings.model):
        return kind
    known = [*kinds, "python:module:Class"]
    starts = [model.partition(":")[0] for model in known]
    advice = "" if settings.provider in starts else did_you_mean(settings.provider, starts)
    raise InputError(f"Unknown judge '{settings.model}'. Write one of {', '.join(known)}.{advice}")


def verdicts_vary(name: str) -> bool:
    """Whether those of the judge with this name can. A judge that is not Doryang's may."""
    return name not in JUDGE_KINDS or JUDGE_KINDS[name].varies


def check_name(settings: JudgeSettings) -> None:
    """Refuse a `name` that would mislead `verdicts_vary`."""
    for reserved in (settings.model, settings.called):
        if settings.called != settings.model and not verdicts_vary(reserved):
            raise InputError(
                f'The judge {reserved}, and no other, is called "{reserved}". '
                f'Remove name = "{settings.called}" under [[judges]].'
            )
