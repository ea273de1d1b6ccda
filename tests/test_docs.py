"""The manual's examples run, its commands exist, and its links lead somewhere."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support.commands import write_jsonl
from support.receivers import Receiver
from support.repositories import ENVIRONMENT, Repository
from typer.main import get_command

import doryang
from doryang.cli.app import app
from doryang.project import parse_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")
COMMANDS = get_command(app)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def code_in(page, language):
    return [code for kind, code in FENCED.findall(page.read_text()) if kind == language]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(code_in(page, language))
    ]


@pytest.mark.parametrize("code", blocks("toml"))
def test_settings_examples_are_valid(code):
    parse_settings(code.encode(), "the example")


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    """What the examples take for granted: a project with two runs, a log and a corpus."""
    folder = shutil.copytree(ROOT / "src/doryang/example", tmp_path_factory.mktemp("docs") / "app")
    cases = list(map(json.loads, (folder / "cases.jsonl").read_text().splitlines()))
    write_jsonl(folder / "cases.jsonl", cases[::5])
    asked = ({"question": case["question"], "segment": case["segment"]} for case in cases)
    write_jsonl(folder / "october.jsonl", asked)
    shutil.copyfile(folder / "articles.jsonl", folder / "chunks.jsonl")
    options = {"config": folder / "doryang.toml", "store": folder / ".doryang/doryang.db"}
    first, _ = (doryang.run_app(**options, resume=False) for _ in range(2))
    return folder, first.id


# One example sets ragas's and DeepEval's calls beside ours, and they are not installed.
@pytest.mark.parametrize(
    "code", [each for each in blocks("python") if "ragas.evaluate" not in each.values[0]]
)
def test_python_examples_run(code, evaluated, monkeypatch):
    folder, run_id = evaluated
    if "assert" not in code:
        shutil.copytree(folder, Path.cwd(), dirs_exist_ok=True)
    names = {"doryang": doryang, "run_a": run_id}
    with Receiver() as server:
        monkeypatch.setenv("DORYANG_URL", server.url)
        monkeypatch.setenv("DORYANG_TOKEN", "token")
        exec(re.sub(r'"[0-9a-f]{10}"', repr(run_id), code), names)
        if "recorder" in names:
            names["recorder"].close()
            assert server.requests


def test_the_tutorial_leads_to_a_gated_change():
    script = "".join(code_in(ROOT / "docs/tutorial.md", "sh"))
    script = re.sub(r"^(.*)# exits with (\d)$", r"(set +e; \1; test $? = \2)", script, flags=re.M)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", script],
        env=os.environ | ENVIRONMENT | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"Evidence not retrieved .* sunday", done.stdout)
    assert re.search(r"Claim not confirmed .* fine", done.stdout)
    failed, passed = done.stdout.split("Gate failed.")[1].split("Gate passed.")
    assert set(re.findall(r"^• ([a-z]+) ", failed, re.M)) == {"fine", "card"}
    assert "YES      Is the gate proven?" in passed
    committed = Repository(Path("library")).git("ls-files").split()
    assert {"baseline.json", ".github/workflows/doryang.yml"} <= set(committed)
    assert not [name for name in committed if re.search(r"\.html$|^\.doryang/|\.pyc$", name)]


def command_lines(text):
    """What follows `doryang` in code, and code that starts with a command and has an option."""
    fenced = [code for kind, code in FENCED.findall(text) if kind not in ("python", "json")]
    spans = re.findall(r"`([^`]+)`", FENCED.sub("", text))
    for code in (*fenced, *(span.replace("\n", " ") for span in spans)):
        joined = code.replace("\\\n", " ")
        yield from re.findall(r"(?:^|[ (])(?<!import )doryang ([a-z-][^\n#&|;·]*)", joined, re.M)
    for span in spans:
        if span.split()[0] in COMMANDS.commands and OPTION.search(span):
            yield span


def options_of(command):
    return {"--help"} | {
        name for each in command.params for name in each.opts + each.secondary_opts
    }


def unknown_in(line):
    command, words = COMMANDS, line.split()
    while words and hasattr(command, "commands") and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if words[0] not in command.commands:
            return [words[0]]
        command = command.commands[words.pop(0)]
    return sorted(set(OPTION.findall(line)) - options_of(command))


def all_options(command):
    return options_of(command).union(*map(all_options, getattr(command, "commands", {}).values()))


@each_page
def test_named_commands_and_options_exist(page):
    text = page.read_text()
    assert {line: unknown_in(line) for line in command_lines(text) if unknown_in(line)} == {}
    programs = [ROOT / "src/doryang/pytest_plugin.py", *ROOT.glob("benchmarks/*/*.py")]
    theirs = re.findall(r'"(--[\w-]+)"', "".join(file.read_text() for file in programs))
    alone = re.findall(r"`(--[a-z][\w-]*)", text)
    assert set(alone) - all_options(COMMANDS) - set(theirs) == set()


def test_a_wrong_command_or_option_would_be_noticed():
    text = "`doryang cases biuld`, `gate --bsae X`\n```sh\ndoryang init && doryang run --fats\n```"
    found = [word for line in command_lines(text) for word in unknown_in(line)]
    assert sorted(found) == ["--bsae", "--fats", "biuld"]


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_generated_references_are_current():
    pages = runpy.run_path(ROOT / "docs/generate_reference.py")["pages"]()
    stale = [page.name for page, text in pages.items() if page.read_text() != text]
    assert not stale, "Run `make docs`."
