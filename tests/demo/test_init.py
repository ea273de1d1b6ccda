import os
from pathlib import Path

import pytest
from support.commands import doryang


@pytest.fixture(autouse=True)
def _no_keys(monkeypatch):
    for variable in [name for name in os.environ if name.endswith(("_API_KEY", "_AUTH_TOKEN"))]:
        monkeypatch.delenv(variable)


@pytest.mark.parametrize(
    ("variable", "provider"),
    [
        ("OPENAI_API_KEY", "openai"),
        ("GOOGLE_API_KEY", "gemini"),
        ("ANTHROPIC_API_KEY", "anthropic"),
    ],
)
def test_a_key_brings_an_offer_and_changes_no_setting(monkeypatch, variable, provider):
    assert "language model" not in doryang("init", "without").stdout
    monkeypatch.setenv(variable, "made-up-secret")
    shown = doryang("init", "with").stdout
    assert f'model = "{provider}:' in shown
    assert "[[judges]]" in shown
    assert f"{variable} is set" in shown
    assert "made-up-secret" not in shown
    assert Path("with/doryang.toml").read_text() == Path("without/doryang.toml").read_text()


def test_a_project_with_settings_gets_no_offer(monkeypatch):
    doryang("init")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-secret")
    assert "language model" not in doryang("init").stdout
