import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from support.commands import COMMAND, doryang_json
from support.needs import require
from support.repositories import Repository

import doryang
from doryang.gate.needs import find_needs
from doryang.judges.local import download
from doryang.project import Project

WORKFLOW = Path(".github/workflows/doryang.yml")


def job(name="gate"):
    return yaml.safe_load(WORKFLOW.read_text(encoding="utf-8"))["jobs"][name]


def run_step(name, **variables):
    """Run a step of the gate's job as GitHub would, and return what it wrote as its outputs."""
    [step] = (step for step in job()["steps"] if step.get("name", "").startswith(name))
    outputs = Path("outputs").absolute()
    outputs.write_text("")
    variables |= {"RUNNER_TEMP": str(Path.cwd()), "GITHUB_OUTPUT": str(outputs)}
    # In place of `python -m pip`, which must install nothing here.
    prelude = 'python() { cp "$5" installed.txt; }\n'
    prelude += f'doryang() {{ {shlex.join(COMMAND)} "$@"; }}\n'
    command = ["bash", "-eo", "pipefail", "-c", prelude + step["run"]]
    subprocess.run(command, env=os.environ | variables, check=True)
    return outputs.read_text(encoding="utf-8")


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


def test_actionlint_finds_no_fault():
    require(shutil.which("actionlint"), "actionlint is not on PATH")
    doryang.init_project()
    subprocess.run(["actionlint", WORKFLOW], check=True)


def test_only_the_job_that_runs_none_of_the_pull_requests_code_may_write():
    doryang.init_project()
    assert "permissions" not in job()
    assert job("comment")["permissions"] == {"pull-requests": "write"}
    [step] = job("comment")["steps"]
    assert "uses" not in step and "${{" not in step["run"]


def judge(model):
    return f'[[judges]]\nmodel = "{model}"\n'


@pytest.mark.parametrize(
    ("settings", "extras", "models"),
    [
        (judge("builtin") + judge("openai:gpt-5"), [], []),
        (judge("local"), [], ["mDeBERTa"]),
        (judge("anthropic:a") + '[embedder]\nmodel = "ollama:b"', ["anthropic", "ollama"], []),
        (judge("local:some/nli"), ["local"], ["MiniLM", "some/nli"]),
        (
            judge("local:.") + '[embedder]\nmodel = "local:some/vectors"',
            ["local"],
            ["some/vectors"],
        ),
        ('store = "postgresql://db/x"\n' + judge("builtin"), ["cluster"], []),
    ],
)
def test_needs_follow_the_settings(settings, extras, models, monkeypatch):
    monkeypatch.delenv("DORYANG_MODEL_FOLDER", raising=False)
    Path("doryang.toml").write_text(settings)
    found = doryang_json("needs")
    assert found["extras"] == extras and bool(found["requirements"]) == bool(extras)
    assert all(part in name for part, name in zip(models, found["models"], strict=True))


def test_the_default_judges_model_is_downloaded_on_request_unless_a_folder_has_it(monkeypatch):
    fetched = []
    monkeypatch.setattr(download, "model_folder", lambda: fetched.append("model"))
    monkeypatch.delenv("DORYANG_MODEL_FOLDER", raising=False)
    Path("doryang.toml").write_text(judge("local"))
    assert find_needs(Project.open(), None, download=False).models and not fetched
    find_needs(Project.open(), None, download=True)
    monkeypatch.setenv("DORYANG_MODEL_FOLDER", "copy")
    assert not find_needs(Project.open(), None, download=True).models
    assert fetched == ["model"]


def test_the_job_installs_and_caches_what_either_branch_needs(tmp_path, monkeypatch):
    monkeypatch.delenv("DORYANG_MODEL_FOLDER", raising=False)
    repository = Repository.create(tmp_path / "origin")
    doryang.init_project(repository.path)
    repository.commit({"doryang.toml": judge("anthropic:a") + judge("local")})
    repository.branch("change")
    repository.commit({"doryang.toml": judge("ollama:b")})
    monkeypatch.chdir(repository.pull_request(tmp_path / "ci", "change", monkeypatch).path)
    assert run_step("Install the extras").startswith("key=doryang-models-")
    assert re.findall(r"^\w+", Path("installed.txt").read_text(), re.M) == ["anthropic", "ollama"]
    assert run_step("Install the extras", GITHUB_BASE_REF="") == ""


def test_the_summary_is_passed_on_whole_if_there_is_one():
    doryang.init_project()
    assert run_step("Pass the summary on") == ""
    text = "### 실패 100%s\n\nEOF\n$(false) \\n"
    Path("doryang-report").mkdir()
    Path("doryang-report/summary.md").write_text(text, encoding="utf-8")
    assert (
        re.fullmatch(r"text<<(\S+)\n(.*)\n\1\n", run_step("Pass the summary on"), re.S)[2] == text
    )


class GitHub(BaseHTTPRequestHandler):
    """The comments of pull request 7. The server holds them, and says whether it may write."""

    def do_GET(self):
        address = urlsplit(self.path)
        assert address.path == "/repos/owner/app/issues/7/comments"
        page, size = (int(parse_qs(address.query)[name][0]) for name in ("page", "per_page"))
        self.reply(200, self.server.comments[(page - 1) * size : page * size])

    def do_POST(self):
        assert self.path == "/repos/owner/app/issues/7/comments"
        self.write(len(self.server.comments))

    def do_PATCH(self):
        self.write(int(self.path.removeprefix("/repos/owner/app/issues/comments/")) - 1)

    def write(self, at):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] != "Bearer may-write":
            self.reply(403, {"message": "Resource not accessible by integration"})
        elif len(body) > 65_536:
            self.reply(422, {"message": "Body is too long"})
        else:
            own = {"id": at + 1, "user": {"login": "github-actions[bot]"}, "body": body}
            self.server.comments[at : at + 1] = [own]
            self.reply(200, own)

    def reply(self, status, document):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


@pytest.fixture
def github():
    doryang.init_project()
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def comment(github, summary, token="may-write"):
    [step] = job("comment")["steps"]
    own = {"TOKEN": token, "NUMBER": "7", "COMMIT": "abc", "RESULT": "failure", "SUMMARY": summary}
    assert own.keys() == step["env"].keys()
    address = f"http://127.0.0.1:{github.server_port}"
    given = {"GITHUB_API_URL": address, "GITHUB_SERVER_URL": address}
    given |= {"GITHUB_REPOSITORY": "owner/app", "GITHUB_RUN_ID": "5"}
    command = [sys.executable, "-c", step["run"]]
    return subprocess.run(
        command, env=own | given, check=True, capture_output=True, text=True
    ).stdout


def test_one_comment_is_kept_up_to_date_among_many_by_others(github):
    others = [
        {"user": {"login": "reader"}, "body": "<!-- doryang gate --> quoted"},
        {"user": {"login": "github-actions[bot]"}, "body": "Another workflow's."},
        {"user": None, "body": "By a deleted account."},
    ]
    earlier = [each | {"id": id} for id, each in enumerate(others * 50, 1)]
    github.comments += earlier
    for summary, expected in (("실패", "실패"), ("", "result: failure"), ("x" * 70_000, "xxx")):
        assert comment(github, summary) == ""
        *rest, own = github.comments
        assert rest == earlier and expected in own["body"]
        assert own["body"].endswith("/owner/app/actions/runs/5)")


def test_without_write_access_the_comment_step_still_succeeds(github):
    assert comment(github, "Failed.", "read-only").startswith("::notice::No comment was written")
    assert github.comments == []
