"""Running git, offline and without touching the user's index."""

import os
import subprocess
from pathlib import Path

_ENVIRONMENT = {
    # With no protocol allowed, a partial clone cannot fetch what it lacks.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}
# Git sets these for its hooks. They would hold for every folder, even a submodule's.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class GitFailed(Exception):
    """The text is git's own complaint."""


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


def git(folder: Path, *arguments: str) -> bytes | None:
    """What a git command prints, or `None` where it fails or git is absent."""
    try:
        return run_git(folder, *arguments)
    except GitFailed:
        return None
