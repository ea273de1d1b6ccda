import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.commands import doryang, write_jsonl

import doryang as api

APPLICATION = """
def answer(question):
    number = int(question.split()[-1])
    return {"answer": "Yes.", "retrieved_ids": [f"d{number}" if number >= BROKEN else "x", "y"]}
"""
SETTINGS = """
cases = "cases.jsonl"
metrics = ["mrr"]
[app]
python = "shop:answer"
deterministic = true
"""


def write_cases(size):
    cases = (
        {"id": f"c{at}", "question": f"Item {at}", "relevant_ids": [f"d{at}"]} for at in range(size)
    )
    return write_jsonl("cases.jsonl", cases)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("measured"))
        Path("doryang.toml").write_text(SETTINGS)
        Path("shop.py").write_text(f"BROKEN = 0{APPLICATION}")
        write_cases(30)
        doryang("baseline")
        return Path.cwd()


@pytest.fixture
def project(measured):
    shutil.copytree(measured, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "__*"))


def run_pytest(*arguments, status):
    """What pytest printed, and each test's outcome."""
    command = [sys.executable, "-m", "pytest", "--junitxml=out.xml", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stdout + done.stderr
    cases = ElementTree.parse("out.xml").iter("testcase") if Path("out.xml").exists() else ()
    outcomes = {case.get("name"): case[0].tag if len(case) else "passed" for case in cases}
    return done.stdout + done.stderr, outcomes


def test_without_the_flag_it_adds_and_loads_nothing():
    Path("test_own.py").write_text(
        "import sys\n"
        "def test_own():\n"
        "    own = {name for name in sys.modules if name.startswith('doryang')}\n"
        "    assert own == {'doryang', 'doryang.pytest_plugin'}\n"
    )
    assert run_pytest(status=0)[1] == {"test_own": "passed"}
    assert "need --doryang" in run_pytest("--doryang-split=smoke", status=4)[0]


def test_each_rule_is_a_test_beside_the_projects_own(project):
    Path("test_own.py").write_text("import os\ndef test_own():\n    os.chdir('..')\n")
    printed, outcomes = run_pytest("--doryang", status=0)
    rules = [rule.name for rule in api.gate_rules()]
    assert rules and list(outcomes) == ["test_own", "comparability", "cases_got_worse", *rules]
    assert set(outcomes.values()) == {"passed"} and "Gate passed" in printed


@pytest.mark.parametrize("workers", [0, 2])
def test_a_bad_change_fails_its_rule_in_one_run_of_the_gate(project, workers):
    Path("shop.py").write_text(f"BROKEN = 15{APPLICATION}")
    printed, outcomes = run_pytest("--doryang", f"-n{workers}", status=1)
    [floor] = (name for name in outcomes if name.startswith("mrr floor"))
    assert outcomes[floor] == outcomes["cases_got_worse"] == "failure"
    assert outcomes["comparability"] == "passed"
    assert "Gate failed" in printed and "Item 0" in printed
    assert len(api.list_runs()) == 1


def test_undecided_is_never_green_even_for_one_selected_rule(project):
    write_cases(29)
    outcomes = run_pytest("--doryang", "-k", "mrr", status=1)[1]
    assert set(outcomes.values()) == {"error"} and all("mrr" in name for name in outcomes)


def test_a_gate_that_cannot_run_is_an_error(project):
    Path("shop.py").unlink()
    printed, outcomes = run_pytest("--doryang", status=1)
    assert set(outcomes.values()) == {"error"} and "shop" in printed
    Path("baseline.json").unlink()
    assert "doryang baseline" in run_pytest("--doryang", status=2)[0]
