"""The registry of Doryang's own judges."""

from pathlib import Path

import pytest
from support.commands import doryang, write_jsonl

from doryang.judges import JUDGE_KINDS, check_name, kind_of, verdicts_vary
from doryang.records.errors import InputError
from doryang.records.settings import JudgeSettings

REFERENCE = Path(__file__).parents[2] / "docs" / "reference" / "settings.md"


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        ("builtin", "builtin"),
        ("local", "local"),
        ("local:some/model", "local"),
        ("ollama:qwen3:8b", "llm"),
        ("python:words:WordJudge", None),
    ],
)
def test_a_model_names_its_kind(model, kind):
    assert kind_of(JudgeSettings(model=model)) is JUDGE_KINDS.get(kind)


@pytest.mark.parametrize(
    ("model", "ending"),
    [
        ("biultin", "Did you mean 'builtin'?"),
        ("opnai:gpt-5-mini", "Did you mean 'openai'?"),
        ("builtin:large", "python:module:Class."),
        ("openai", "python:module:Class."),
        ("embedder", "python:module:Class."),
    ],
)
def test_an_unknown_judge_is_refused_with_the_known_ones(model, ending):
    write_jsonl("answers.jsonl", [{"answer": "At noon.", "contexts": ["At noon."]}])
    error = " ".join(doryang("score", "answers.jsonl", "--judge", model, status=2).stderr.split())
    assert f"Unknown judge '{model}'" in error and "local:NAME, openai:NAME" in error
    assert error.endswith(ending)


@pytest.mark.parametrize(("model", "name"), [("builtin", "rules"), ("local", "builtin")])
def test_a_judge_that_does_not_vary_is_known_by_its_name(model, name):
    assert not verdicts_vary("builtin") and verdicts_vary("local") and verdicts_vary("rules")
    with pytest.raises(InputError, match=f'Remove name = "{name}"'):
        check_name(JudgeSettings(model=model, name=name))


@pytest.mark.parametrize("name", JUDGE_KINDS)
def test_the_reference_names_every_judge(name):
    for model in JUDGE_KINDS[name].models:
        assert f"`{model.removesuffix(':NAME')}`" in REFERENCE.read_text(encoding="utf-8"), (
            "Describe it under `ModelSettings.model` in records/settings.py, and run `make docs`."
        )
