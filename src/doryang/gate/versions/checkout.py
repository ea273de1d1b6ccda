"""Writes a commit's files into another folder, without changing the repository.

- Files that git ignores, such as `.env`, `.venv` or a built index, become links to today's. The
  store and bytecode are left out. So both versions share an ignored index.
- Files that are neither tracked nor ignored are absent, and so is `.git`.
- Submodules are written at their recorded commit, if they are initialised.
- Files in Git LFS are filled from the local LFS store. `baseline.json` itself cannot be in LFS.
"""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from doryang.gate.versions.history import HistoryMissing, ask_git, split_names

_PLAIN_INDEX = (
    *("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"),
    *("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"),
)
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")
_MAX_POINTER_BYTES = 1024


def check_out(top: Path, commit: str, folder: Path, is_private: Callable[[Path], bool]) -> None:
    """Fill `folder` from the repository at `top`, and link what git ignores there.

    Paths that are private to the work tree get no link.
    """
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        aside = (*_PLAIN_INDEX, f"--work-tree={folder}")
        index = str(Path(scratch, "index"))
        ask_git(top, *aside, "read-tree", "--end-of-options", commit, GIT_INDEX_FILE=index)
        ask_git(top, *aside, "checkout-index", "--all", GIT_INDEX_FILE=index)
    for entry in split_names(ask_git(top, "ls-tree", "-r", "-l", "-z", commit)):
        details, _, name = entry.partition("\t")
        mode, kind, content, size = details.split()
        if kind == "commit" and (top / name / ".git").exists():
            check_out(top / name, content, folder / name, is_private)
        elif mode.startswith("100") and int(size) < _MAX_POINTER_BYTES:
            _fill_from_lfs(top, name, folder)
    ignored = ("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
    for name in split_names(ask_git(top, *ignored)):
        link = folder / name
        # Past a link, a new entry would be written into the work tree.
        if link.parent.resolve() == link.parent and not any(map(Path.is_file, link.parents)):
            _link(top / name, link, is_private)


def _link(source: Path, link: Path, is_private: Callable[[Path], bool]) -> None:
    if source.name == "__pycache__" or source.suffix == ".pyc" or is_private(source):
        return
    if link.is_symlink() or link.is_file():
        return
    children = list(source.iterdir()) if os.access(source, os.R_OK) and source.is_dir() else []
    if link.is_dir() or any(map(is_private, children)):
        for child in children:
            _link(child, link / child.name, is_private)
    else:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(source)


def _fill_from_lfs(top: Path, name: str, folder: Path) -> None:
    pointer = _pointer(folder / name)
    if pointer is None:
        return
    common = os.fsdecode(ask_git(top, "rev-parse", "--git-common-dir").removesuffix(b"\n"))
    stored = top / common / "lfs" / "objects" / pointer[:2] / pointer[2:4] / pointer
    if stored.is_file():
        shutil.copyfile(stored, folder / name)
    # Where today's version runs without the file's content, the old one is taken to as well.
    elif (top / name).is_file() and _pointer(top / name) is None:
        raise HistoryMissing(
            f"The old version of {name} is in Git LFS, but not in this clone. "
            "Run `git lfs fetch --all` before the gate."
        )


def _pointer(file: Path) -> str | None:
    with file.open("rb") as content:
        found = _LFS_POINTER.match(content.read(_MAX_POINTER_BYTES))
    return found[1].decode() if found else None
