"""Model families. A model favours text from its own family, so it may not judge that alone.

A family is read from a model's name, as asked for and as served, unless the settings declare it.
Where all of a metric's judges are of the application's family, the run is refused before anything
is spent, unless one states a `same_family_reason`. Where a family is unknown, every result says
that this is unchecked.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from doryang.records.errors import InputError
from doryang.records.settings import AppSettings, JudgeSettings

# The first match wins, so a model distilled into another family's base keeps its maker.
_FAMILIES = {
    "deepseek": r"deepseek",
    "openai": r"openai$|(chat)?gpt(?!q|-?j|-neo)|o[134](?![a-z0-9])|codex|davinci",
    "anthropic": r"anthropic$|claude|sonnet|haiku|opus",
    "google": r"google$|gemini|(code|med)?gemma|palm",
    "meta": r"meta$|(code)?llama(?![.-]?cpp)",
    "mistral": r"m[ia](ni|gi)?[sx]tral|codestral|devstral|pixtral",
    "qwen": r"qwen|qwq|alibaba$",
    "xai": r"xai$|grok",
    "cohere": r"cohere$|command-?[ar]|aya",
    "microsoft": r"microsoft$|phi-?\d",
    "amazon": r"amazon$|nova-|titan",
    "moonshot": r"moonshot|kimi",
    "zhipu": r"zhipu$|(chat)?glm",
    "ibm": r"ibm$|granite",
    "lg": r"lg$|exaone",
    "naver": r"naver$|hyperclova|hcx",
    "upstage": r"upstage$|solar",
    "smollm": r"smollm",
}


def family_of(model: str | None) -> str | None:
    """The family that a model's name shows. A provider's prefix says nothing: it serves many."""
    name = re.sub(r"^(openai|azure|anthropic|gemini|ollama):", "", (model or "").lower())
    for family, pattern in _FAMILIES.items():
        if re.search(rf"(?<![a-z0-9])({pattern})", name):
            return family
    return None


def declared_family(family: str | None) -> str | None:
    """`GPT`, `OpenAI` and `openai` are one family; an unknown name is a family of its own."""
    return (family_of(family) or family.strip().lower()) if family else None


@dataclass(frozen=True)
class PanelModel:
    """A language model on a panel."""

    name: str
    settings: JudgeSettings
    served: str | None = None

    @property
    def family(self) -> str | None:
        declared = declared_family(self.settings.family)
        return declared or family_of(self.served) or family_of(self.settings.model)

    def is_kin(self, app: AppSettings) -> bool | None:
        """Whether it is of the application's family; `None` where that cannot be told."""
        own = declared_family(app.family) or family_of(app.model)
        if own and self.family:
            return own == self.family
        names = {self.settings.model, self.settings.model.partition(":")[2], self.served}
        return True if app.model and app.model in names else None


@dataclass(frozen=True)
class Independence:
    """What is in doubt about the judges' independence from the application."""

    caveats: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    """Metrics that one family judges alone, while the application's family is unknown."""


def check_independence(
    app: AppSettings, panels: Mapping[str, Sequence[PanelModel]], models_only: Collection[str] = ()
) -> Independence:
    """Refuse a lone judge of the application's family.

    `panels` holds the metrics that language models alone judge, with those models.
    `models_only` names those among them that `builtin` and `local` do not offer.
    """
    messages, unchecked = [], []
    for metric, members in panels.items():
        same_family = [member.is_kin(app) for member in members]
        names = " and ".join(member.name for member in members)
        families = {member.family for member in members}
        if all(same_family):
            reason = next(filter(None, (m.settings.same_family_reason for m in members)), None)
            if not reason:
                raise InputError(_refusal(names, metric, metric in models_only))
            messages.append(f"{names}: of the application's own family, allowed because: {reason}")
        elif False not in same_family and len(families - {None}) < 2:
            known = declared_family(app.family) or family_of(app.model)
            unchecked += [] if known else [metric]
            missing = "family under [[judges]]" if known else "model or family under [app]"
            messages.append(
                f"Unchecked: whether the application is of the same model family as {names}, "
                f"which would flatter it. Set {missing}."
            )
        elif len(members) > 1 and len(families) == 1 and None not in families:
            messages.append(f"{names} are of one family, and are likely to make the same mistakes.")
    return Independence(tuple(dict.fromkeys(messages)), tuple(unchecked))


def _refusal(names: str, metric: str, is_models_only: bool) -> str:
    second = (
        f" (for {metric}, the second judge must be a language model)"
        if is_models_only
        else ', or with model = "builtin" or "local"'
    )
    return (
        f"{names} may not judge {metric} alone: the application is of the same model family, "
        "and models favour their own family's text. In doryang.toml, either\n"
        f"  add a second [[judges]] of another family{second}, or\n"
        '  state an exception under [[judges]], same_family_reason = "…" (on a judge that is a '
        "Python object, as an attribute), which every result then shows."
    )
