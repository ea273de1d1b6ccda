"""The state of the project's folder: its git commit, and whether its files have changed.

Git runs offline here, and never touches the user's index.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from doryang.records.hashes import short_hash, value_hash

_SOURCE_FILE = re.compile(
    r"\.(py|[cm]?js|ts|go|rs|java|kt|rb|php|cs|sh|sql|toml|ya?ml|ini|env|j2|jinja)$"
    r"|(?i:prompt).*\.(txt|md|json|prompt)$"
)
_OUTPUT_FILE = re.compile(r"(\.(log|out|html|db|sqlite3?)(-\w+)?|^\.DS_Store)$")
_NOT_THE_PROJECT = {"node_modules", "site-packages", "__pycache__"}
_ENVIRONMENT = {
    # With no protocol allowed, a partial clone cannot fetch what it lacks.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}
# Git sets these for its hooks. Inherited, they would apply to every folder, even a submodule's.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def git_state(root: Path) -> tuple[str | None, bool]:
    """The commit that is checked out, and whether tracked files differ from it."""
    commit = git_or_none(root, "rev-parse", "--verify", "HEAD")
    if commit is None or (not git_or_none(root, "ls-tree", "HEAD") and _is_ignored(root)):
        return None, False
    return commit.decode().strip(), bool(
        git_or_none(root, "status", "--porcelain", "--untracked-files=no")
    )


def code_hash(root: Path) -> str:
    """Changes with the commit, any tracked file, or any source or prompt file in the folder.

    Other untracked files are left out, because applications write logs and caches as they run.
    """
    sources = {
        ascii(str(path)): short_hash(path.read_bytes())
        for path in _files(root)
        if _SOURCE_FILE.search(path.relative_to(root).as_posix())
    }
    changes = git_or_none(root, "diff", "--no-ext-diff", "HEAD") or b""
    return value_hash([sources, git_state(root), short_hash(changes)])


def edited_since(root: Path, moment: float) -> bool:
    """Whether a file that the application may read was written after `moment`."""
    written = (path.stat() for path in _files(root) if not _OUTPUT_FILE.search(path.name))
    return any(status.st_mtime > moment and status.st_size for status in written)


class GitFailed(Exception):
    """Its message is what git printed."""


def run_git(folder: Path, *arguments: str, **variables: str) -> bytes:
    """What a git command prints, with `variables` added to its environment."""
    inherited = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=inherited | _ENVIRONMENT | variables,
            capture_output=True,
            check=False,
        )
    except (OSError, ValueError) as error:
        raise GitFailed(f"git cannot be run: {error}") from error
    if done.returncode:
        raise GitFailed(" ".join(done.stderr.decode(errors="replace").split()))
    return done.stdout


def git_or_none(folder: Path, *arguments: str) -> bytes | None:
    """What a git command prints, or `None` where it fails or git is absent."""
    try:
        return run_git(folder, *arguments)
    except GitFailed:
        return None


def _is_ignored(folder: Path) -> bool:
    return git_or_none(folder, "--no-literal-pathspecs", "check-ignore", "-q", ".") is not None


def _files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [n for n in subfolders if n[0] != "." and n not in _NOT_THE_PROJECT]
        paths = (Path(folder, name) for name in names)
        yield from (path for path in paths if os.access(path, os.R_OK) and path.is_file())
