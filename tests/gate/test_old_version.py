import json
import os
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import pytest
from support.old_versions import FUNCTION, ask_old, old_answer
from support.repositories import Repository

from doryang.gate.versions.history import HistoryMissing
from doryang.gate.versions.old_version import can_run_old
from doryang.project import parse_settings

READS = "def answer(question): return open({!r}, encoding='utf-8').read()"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    repository = Repository.create(tmp_path / "내 저장소")
    repository.write({"doryang.toml": FUNCTION})
    yield repository
    assert not list(scratch.iterdir())


def command(*words):
    return f"[app]\ncommand = {json.dumps(words, ensure_ascii=False)}\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (FUNCTION, True),
        (command("sh"), True),
        ("", False),
        ('[app]\nurl = "http://127.0.0.1:1"', False),
        ('[app]\nurl = "http://127.0.0.1:1"\n[gate.baseline_app]\npython = "a:b"', True),
    ],
)
def test_which_applications_have_an_old_version(settings, expected):
    assert can_run_old(parse_settings(settings.encode(), "doryang.toml")) is expected


def test_a_subfolder_project_runs_with_its_old_settings_and_files(repository):
    old = repository.commit(
        {
            "서비스/doryang.toml": f"since_removed = 1\n{FUNCTION}",
            "서비스/app.py": READS.format("../자료/안내.txt"),
            "자료/안내.txt": "아홉 시",
            ".gitattributes": "자료 export-ignore",
        }
    )
    repository.commit({"서비스/doryang.toml": command("false"), "자료/안내.txt": "열 시"})
    repository.git("sparse-checkout", "set", "서비스")
    repository.write({"서비스/app.py": "staged"})
    repository.git("add", "서비스")
    before = contents(repository.path)
    assert old_answer(repository.path / "서비스", old) == "아홉 시"
    assert contents(repository.path) == before


def test_todays_settings_serve_where_the_commit_has_none(repository):
    old = repository.commit({"doryang.toml": None, "app.py": "def answer(q): return 'old'"})
    repository.commit({"doryang.toml": FUNCTION, "app.py": "def answer(q): return 'new'"})
    assert old_answer(repository.path, old) == "old"


def test_calls_share_one_process_at_once_whatever_they_print(repository):
    source = """
import os, sys, threading
print("loading", flush=True)
together = threading.Barrier(3)
def answer(question):
    os.write(1, b"\\xff" * 200_000)
    together.wait(20)
    chunks = [{"id": "a", "text": "가" * 100_000}]
    return {"answer": question + sys.stdin.read(), "contexts": chunks, "process": os.getpid()}
"""
    cases = ask_old(repository.path, repository.commit({"app.py": source}), "abc", "def")
    assert [case.answer for case in cases] == list("abcdef")
    assert len(cases[0].contexts[0].text) == 100_000
    [process] = {case.metadata["reply"]["process"] for case in cases}
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_a_crash_fails_its_cases_and_later_ones_go_on(repository):
    source = """
import os, time
def answer(question):
    if question == "crash":
        print("out of memory", flush=True)
        if os.fork():
            os._exit(7)
    if question != "fine":
        time.sleep(600)
    return "old"
"""
    old = repository.commit({"app.py": source})
    waiting, crashed, later = ask_old(repository.path, old, ["wait", "crash"], ["fine"])
    assert waiting.error == crashed.error == "its process ended with exit status 7: out of memory"
    assert later.answer == "old"


@pytest.mark.parametrize("hang", ["time.sleep(600)", "os.kill(os.getpid(), signal.SIGSTOP)"])
def test_a_hang_ends_by_todays_timeout(repository, hang):
    old = repository.commit({"app.py": f"import os, signal, time\ndef answer(question): {hang}"})
    repository.write({"doryang.toml": f"{FUNCTION}timeout = 0.1\nconcurrency = 1"})
    assert ask_old(repository.path, old)[0].error.startswith("timed out")


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import since_uninstalled", "since_uninstalled"), ("import os; os._exit(4)", "status 4")],
)
def test_an_old_version_that_cannot_start(repository, source, cause):
    with pytest.raises(HistoryMissing, match=f"cannot start.*{cause}.*baseline_app"):
        ask_old(repository.path, repository.commit({"app.py": source}))


@pytest.mark.parametrize("commit", [None, "f" * 40])
def test_an_absent_commit(repository, commit):
    with pytest.raises(HistoryMissing):
        ask_old(repository.path, commit)


def test_a_stated_old_version_needs_no_git_and_runs_apart(tmp_path):
    (tmp_path / "doryang.toml").write_text('[gate.baseline_app]\npython = "stated_old:answer"')
    (tmp_path / "stated_old.py").write_text("import os\ndef answer(q): return os.getcwd()")
    assert old_answer(tmp_path, None) == str(tmp_path)
    assert "stated_old" not in sys.modules


@pytest.mark.parametrize(
    "words",
    [
        ("./run.sh",),
        ("{root}/run.sh",),
        ("run.sh",),
        ("sh", "{root}/run.sh"),
        ("sh", "-c", "cd '{root}' && sh '{root}/run.sh'"),
    ],
)
def test_a_command_runs_the_old_script(repository, monkeypatch, words):
    monkeypatch.setenv("PATH", str(repository.path), prepend=os.pathsep)
    settings = command(*(word.format(root=repository.path) for word in words))
    repository.write({"doryang.toml": settings, "run.sh": "#!/bin/sh\necho old"})
    (repository.path / "run.sh").chmod(0o755)
    old = repository.commit()
    repository.commit({"run.sh": "#!/bin/sh\necho new"})
    assert old_answer(repository.path, old) == "old"


def test_a_command_may_not_run_todays_build(repository):
    files = {"doryang.toml": command("sh", "dist/app.sh"), ".gitignore": "dist"}
    old = repository.commit(files | {"dist/app.sh": "echo new"})
    with pytest.raises(HistoryMissing, match="today's build"):
        ask_old(repository.path, old)


@pytest.mark.parametrize("store", ["sqlite:///var/runs.db", "sqlite:///var/runs.db?timeout=5"])
def test_ignored_files_are_linked_except_the_store_and_bytecode(repository, store):
    source = """
import glob
def answer(question):
    names = glob.glob("**", recursive=True, include_hidden=True)
    return {"answer": open("색인/part").read(), "retrieved_ids": names}
"""
    ignored = [".env", "색인/part", "var/cache", "var/runs.db", "var/runs.db-wal", ".doryang/x"]
    old = repository.commit(
        {
            "doryang.toml": f'store = "{store}"\n{FUNCTION}',
            ".gitignore": ".env\n색인\nvar\n.doryang\n__pycache__",
            "app.py": source,
            "__pycache__/today.pyc": "",
        }
        | dict.fromkeys(ignored, "built")
    )
    [case] = ask_old(repository.path, old)
    assert case.answer == "built"
    assert set(case.retrieved_ids) & {*ignored, "__pycache__/today.pyc"} == set(ignored[:3])
    assert all((repository.path / name).exists() for name in ignored)


def test_a_submodule_is_at_its_old_commit(repository, tmp_path):
    library = Repository.create(tmp_path / "library")
    library.commit({"text": "old"})
    repository.git("submodule", "add", library.path.as_uri(), "library")
    old = repository.commit({"app.py": READS.format("library/text")})
    Repository(repository.path / "library").commit({"text": "new"})
    repository.commit()
    assert old_answer(repository.path, old) == "old"


def test_large_files_come_from_the_local_lfs_store(repository):
    digest = sha256(b"old").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 3\n"
    old = repository.commit({"app.py": READS.format("index.bin"), "index.bin": pointer})
    repository.write({"index.bin": "new"})
    with pytest.raises(HistoryMissing, match="git lfs fetch"):
        ask_old(repository.path, old)
    repository.write({Path(".git/lfs/objects", digest[:2], digest[2:4], digest): "old"})
    assert old_answer(repository.path, old) == "old"
