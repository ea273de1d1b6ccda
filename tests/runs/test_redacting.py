import subprocess
import traceback

import pytest

from doryang.project import Project
from doryang.records.errors import InputError
from doryang.runs.redacting import KEY_VARIABLE, open_redactor
from doryang.text import without_values

TEXT = "Mina, M-42, 010-2345-6789"


@pytest.fixture(autouse=True)
def no_given_key(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)


def redactor(folder, settings=""):
    folder.mkdir(exist_ok=True)
    (folder / "doryang.toml").write_text(f"[redaction]\n{settings}")
    return open_redactor(Project.open(folder / "doryang.toml"))


def with_names(folder, body):
    (folder / "people.py").write_text(f"def find(text):\n    {body}\n")
    return redactor(folder, "names = 'people:find'\npatterns.member = 'M-\\d+'")


def test_a_project_keeps_its_own_key(tmp_path):
    first, again, other = (redactor(tmp_path / name).redact(TEXT) for name in "aab")
    assert first == again != other


def test_the_key_is_made_when_needed_and_hidden_from_git_and_other_users(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    redactor(tmp_path).redact("Nothing personal")
    assert not (tmp_path / ".doryang").exists()
    redactor(tmp_path).redact(TEXT)
    assert (tmp_path / ".doryang/redaction.key").stat().st_mode & 0o077 == 0
    assert b".doryang" not in subprocess.check_output(["git", "status", "-s"], cwd=tmp_path)


def test_machines_share_a_key_through_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "k" * 32)
    assert redactor(tmp_path / "a").redact(TEXT) == redactor(tmp_path / "b").redact(TEXT)
    monkeypatch.setenv(KEY_VARIABLE, "short")
    with pytest.raises(InputError, match="could be guessed"):
        redactor(tmp_path)


def test_patterns_and_names_come_from_the_settings(tmp_path):
    redacted = with_names(tmp_path, "yield text[:4]").redact(TEXT)
    assert without_values(redacted) == "<NAME>, <MEMBER>, <PHONE>"


@pytest.mark.parametrize(
    "body", ["raise ValueError(text)", "yield int(text)", "pass", "return text", "return [(0, 4)]"]
)
def test_a_failing_name_finder_stops_the_work_without_showing_the_text(tmp_path, body):
    with pytest.raises(InputError, match='names = "people:find"') as caught:
        with_names(tmp_path, body).redact(TEXT)
    assert "Mina" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_name_finder_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match=r'\[redaction\] names = "nobody:find": there is no'):
        redactor(tmp_path, "names = 'nobody:find'")
