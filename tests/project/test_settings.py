from pathlib import Path

import pytest

from doryang import InputError
from doryang.project import find_settings, parse_settings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('case = "a.jsonl"', "unknown key 'case'. Did you mean 'cases'"),
        ("[app]\ntimout = 3", r"unknown key 'timout' in \[app\]. Did you mean 'timeout'"),
        ('[[judges]]\nmodel = "builtin"\nzzz = 1', r"in \[judges\[0\]\]. Known keys: model"),
        ("[app]\nconcurrency = 0", "app.concurrency: Expected `int` >= 1"),
        ('[app]\npython = "a:b"\nurl = "http://127.0.0.1"', "only one of"),
        ("cases = ", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_is_named(content, message):
    with pytest.raises(InputError, match=message):
        parse_settings(content.encode(), "doryang.toml")


def test_a_file_saved_by_notepad_is_read():
    content = 'cases = "질문.csv"\r\n'.encode("utf-8-sig")
    assert parse_settings(content, "doryang.toml").cases == "질문.csv"


def test_settings_are_found_above_but_not_outside_the_repository(tmp_path):
    Path("repository/docs").mkdir(parents=True)
    Path("doryang.toml").touch()
    assert find_settings(tmp_path / "repository/docs") == tmp_path / "doryang.toml"
    Path("repository/.git").mkdir()
    assert find_settings(tmp_path / "repository/docs") is None
