import os
import subprocess
from pathlib import Path

import pytest
import yaml
from support.commands import doryang_json

import doryang

WORKFLOW = Path(".github/workflows/doryang.yml")


def job():
    return yaml.safe_load(WORKFLOW.read_text(encoding="utf-8"))["jobs"]["gate"]


@pytest.mark.parametrize("folder", [".", "apps/help: #1 '상담'"])
def test_it_goes_to_the_repositorys_root_and_runs_in_the_project(folder):
    subprocess.run(["git", "init", "-q"], check=True)
    assert Path(doryang_json("init", folder)["written"][-1]).samefile(WORKFLOW)
    assert job()["defaults"]["run"]["working-directory"] == folder
    assert job()["steps"][0]["with"]["fetch-depth"] == 0
    assert yaml.safe_load(WORKFLOW.read_bytes())["permissions"] == {"contents": "read"}


def test_an_existing_workflow_is_kept():
    WORKFLOW.parent.mkdir(parents=True)
    WORKFLOW.write_text("mine")
    assert WORKFLOW not in doryang.init_project()
    assert WORKFLOW.read_text() == "mine"


@pytest.mark.parametrize("source", ["", "doryang"])
def test_the_install_step_never_asks_a_registry_for_doryang(source):
    doryang.init_project()
    [step] = (step for step in job()["steps"] if step.get("name") == "Install Doryang")
    environment = os.environ | {"DORYANG_SOURCE": source, "PIP_NO_INDEX": "1"}
    done = subprocess.run(["bash", "-ec", step["run"]], env=environment, capture_output=True)
    assert done.returncode == 2 and b"Set the repository variable" in done.stdout
