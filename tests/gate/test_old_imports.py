"""However the project is installed, the old version imports its own code or is refused."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from support.old_versions import FUNCTION, ask_old, old_answer
from support.repositories import Repository

from doryang.gate.versions.history import HistoryMissing

APP = """
def answer(question):
    import dependency
    from shop import version
    return version.NAME
if __name__ == "__main__":
    print(answer(""))
"""
COMMAND = '[app]\ncommand = [".venv/bin/python", "app.py"]\n'
FINDER = """
import sys
from importlib.util import spec_from_file_location
class Finder:
    def find_spec(self, name, path=None, target=None):
        return spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder())
"""


@pytest.fixture
def repository(tmp_path):
    return Repository.create(tmp_path / "저장소")


def path_entry(root, site):
    # Python reads .pth files in the locale's encoding.
    (site / "shop.pth").write_text(f"import sys; sys.path.append({str(root / 'src')!a})")


def import_hook(root, site):
    (site / "shop_finder.py").write_text(FINDER.format(str(root / "src/shop/__init__.py")))
    (site / "shop.pth").write_text("import shop_finder")


def plain_copy(root, site):
    origin = json.dumps({"url": root.as_uri(), "dir_info": {}})
    files = {
        "shop/__init__.py": "",
        "shop/version.py": "NAME = 'new'",
        "shop-1.dist-info/direct_url.json": origin,
        "shop-1.dist-info/RECORD": "shop/__init__.py,,\nshop/version.py,,\n",
    }
    Repository(site).write(files)


@pytest.mark.parametrize("settings", [FUNCTION, COMMAND], ids=["function", "command"])
@pytest.mark.parametrize("install", [path_entry, import_hook, plain_copy])
def test_an_installed_src_layout_is_redirected(repository, settings, install):
    root = repository.path
    files = {"doryang.toml": settings, "app.py": APP, ".gitignore": ".venv\n__pycache__"}
    files |= {"src/shop/__init__.py": "", "src/shop/version.py": "NAME = 'old'"}
    old = repository.commit(files)
    repository.commit({"src/shop/version.py": "NAME = 'new'"})
    venv.create(root / ".venv", symlinks=True)
    [site] = root.glob(".venv/lib/*/site-packages")
    (site / "dependency.py").touch()
    (site / "outer.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!a})"
    )
    install(root, site)
    python = root / ".venv/bin/python"
    assert subprocess.check_output([python, "app.py"], cwd=root, text=True) == "new\n"
    gate = (
        f"import sys, pathlib; sys.path.append({str(Path(__file__).parents[1])!a})\n"
        "from support.old_versions import old_answer\n"
        f"print(old_answer(pathlib.Path.cwd(), {old!r}))"
    )
    assert subprocess.check_output([python, "-c", gate], cwd=root, text=True) == "old\n"


def test_pythonpath_is_redirected_and_new_modules_stay_out(repository, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(repository.path / "lib"))
    monkeypatch.syspath_prepend(repository.path / "lib")
    source = f"""
import sys
sys.path.insert(0, {str(repository.path / "lib")!r})
def answer(question): return __import__(question).NAME
"""
    old = repository.commit({"doryang.toml": FUNCTION, "app.py": source, "lib/a.py": "NAME='old'"})
    repository.commit({"lib/a.py": "NAME = 'new'", "lib/added.py": "NAME = 'new'"})
    kept, added = ask_old(repository.path, old, ["a", "added"])
    assert kept.answer == "old"
    assert "No module named 'added'" in added.error


@pytest.mark.parametrize("way", ["at_import", "lazily", "command"])
def test_todays_code_is_found_out(repository, way):
    source = {
        "at_import": "import generated\ndef answer(question): return 'old'",
        "lazily": "def answer(question):\n import generated\n return 'old'",
        "command": "import generated\nprint('old')",
    }[way]
    settings = COMMAND.replace(".venv/bin/python", sys.executable) if way == "command" else FUNCTION
    files = {"doryang.toml": settings, "app.py": source, ".gitignore": "generated.py"}
    old = repository.commit(files | {"generated.py": ""})
    with pytest.raises(HistoryMissing, match=r"today's code.*generated\.py"):
        ask_old(repository.path, old)


def test_a_generated_version_file_is_no_code(repository):
    source = "import _version\ndef answer(question): return 'old'"
    files = {"doryang.toml": FUNCTION, "app.py": source, ".gitignore": "_version.py"}
    assert old_answer(repository.path, repository.commit(files | {"_version.py": ""})) == "old"


def test_a_function_from_outside_the_commit_is_refused(repository, tmp_path, monkeypatch):
    Repository(tmp_path).write({"wheel/app.py": "def answer(question): return 'new'"})
    monkeypatch.syspath_prepend(tmp_path / "wheel")
    with pytest.raises(HistoryMissing, match="not from the commit"):
        ask_old(repository.path, repository.commit({"doryang.toml": FUNCTION}))
