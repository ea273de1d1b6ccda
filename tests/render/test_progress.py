import re
import sys

import pytest

from doryang.render import progress


@pytest.fixture
def lines(monkeypatch, capsys):
    """What is printed for these counts of one stage, each given with its time in seconds."""

    def printed(*steps, total=1000, wanted=True):
        with progress.progress_bar(wanted) as advance:
            for now, done in steps:
                monkeypatch.setattr(progress, "monotonic", lambda now=now: now)
                advance("Scoring", done, total)
        output = capsys.readouterr()
        assert output.out == ""
        return output.err.splitlines()

    return printed


def test_a_long_run_logs_the_time_left_now_and_then(lines):
    steps = [(second, 2 * second) for second in range(70)]
    assert lines(*steps) == [
        "Scoring: 62 of 1,000, about 8 min left.",
        "Scoring: 122 of 1,000, about 7 min left.",
    ]
    assert lines(*steps, total=10_000)[0] == "Scoring: 62 of 10,000, about 1 h 23 min left."
    assert lines(*steps, wanted=False) == []


def test_a_short_run_logs_nothing(lines):
    assert lines((0, 0), (1, 1), (29, 999), (31, 1000)) == []


def test_a_download_and_resumed_cases_do_not_count_towards_the_speed(lines):
    steps = (0, 900), (300, 900), (600, 910), (630, 940)
    assert lines(*steps) == ["Scoring: 940 of 1,000, about 60 s left."]


def test_a_stage_that_starts_again_is_timed_anew(lines):
    steps = (0, 0), (1, 1000), (500, 0), (501, 100), (531, 400)
    assert lines(*steps) == ["Scoring: 400 of 1,000, about 60 s left."]


def test_a_bar_that_starts_again_has_its_new_total_and_is_not_finished(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress_bar(True) as advance:
        for done, total in ((0, 5), (5, 5), (0, 80)):
            advance("Scoring", done, total)
    shown = re.sub(r"\x1b\[[\d;?]*\w", "", capsys.readouterr().err)
    assert re.findall(r"\d+/\d+ \S+ left", shown)[-1] == "0/80 -:--:-- left"
