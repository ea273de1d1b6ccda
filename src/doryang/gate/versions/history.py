"""What the gate reads from git: the target branch, files as committed, and the old version.

It never fetches, and changes neither files nor the index, the refs or the list of worktrees. The
project may be in a subfolder of the repository.
"""

import os
from pathlib import Path

import msgspec

from doryang.gate.records import Baseline
from doryang.runs import GitFailed, git_or_none, run_git

FULL_HISTORY = (
    "Fetch the whole history, without a filter: `fetch-depth: 0` for actions/checkout, "
    "`GIT_DEPTH: 0` in GitLab, or `git fetch --unshallow`."
)
TARGET_VARIABLES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)
"""Where GitHub, GitLab, Bitbucket, Azure Pipelines, Buildkite and Jenkins name the target."""
# The flags keep the user's git configuration from changing what is listed.
_LOG = (
    *("-c", "log.follow=false", "-c", "log.showRoot=true", "log", "--first-parent", "-m"),
    *("--no-patch", "--no-renames", "--no-textconv", "--no-show-signature", "--format=%H"),
)


class HistoryMissing(Exception):
    """The baseline or the old version is out of reach. The text gives the cause and the fix."""


class _Measured(msgspec.Struct):
    """The fields that tell a baseline of any format from other files that name its measurement."""

    measurement: str
    runs: list[str]


def target_name(base: str | None) -> str | None:
    return base or next(filter(None, map(os.environ.get, TARGET_VARIABLES)), None)


def target_commit(root: Path, base: str | None) -> str | None:
    """The tip of the branch that this change is to be merged into; `None` if there is none.

    The branch is looked up on `origin`, then on other remotes, then locally. `base` may also be a
    tag or a commit. If the clone lacks CI's branch, the first parent of GitHub's merge commit is
    used.
    """
    name = target_name(base)
    if name is None:
        return None
    top = work_tree(root)
    branch = name.removeprefix("refs/heads/")
    commit = _branch_tip(top, branch) or (_commit(top, base) if base else _merged_into(top))
    if commit is None:
        raise HistoryMissing(
            f"The target branch '{name}' is not in this clone, so its baseline cannot be read. "
            f"{FULL_HISTORY} If the clone has one branch only, fetch the target as well."
        )
    return commit


def default_target(root: Path) -> str | None:
    """CI's target, or else the default branch. On that branch itself, it is the last commit."""
    if (named := target_name(None)) or _commit(root, "HEAD") is None:
        return named
    remote, own = (
        os.fsdecode(git_or_none(root, "symbolic-ref", "-q", "--short", ref) or b"").strip()
        for ref in ("refs/remotes/origin/HEAD", "HEAD")
    )
    names = [remote.removeprefix("origin/"), "main", "master"]
    return next((n for n in names if n and own not in names and _branch_tip(root, n)), "HEAD")


def own_tip(root: Path, target: str) -> str:
    """The change's last commit, where CI has checked out its merge into the `target` commit."""
    merged = _commit(root, "HEAD^2")
    return merged if merged and _is_ancestor(root, "HEAD^1", target) else "HEAD"


def is_behind(root: Path, commit: str) -> bool:
    """Whether what is checked out lacks `commit`, and so any improvement that came with it."""
    return not _is_ancestor(root, commit, "HEAD")


def read_at(root: Path, commit: str, path: Path) -> bytes | None:
    """A file's content in a commit; `None` where it is not in it."""
    top = work_tree(root)
    name = _name(top, root, path)
    return _read(top, _existing(top, commit), name) if name else None


def read_at_fork(root: Path, path: Path) -> bytes | None:
    """A file as it was where the present work left its default target."""
    tip = target_commit(root, default_target(root))
    fork = git_or_none(root, "merge-base", "HEAD", tip) if tip else None
    return read_at(root, fork.decode().strip(), path) if fork else None


def can_be_committed(root: Path, path: Path) -> bool:
    """Whether the file is in a repository that does not ignore it."""
    in_git = git_or_none(root, "rev-parse", "--show-toplevel") is not None
    return in_git and git_or_none(root, "check-ignore", "--", str(path)) is None


def measuring_commit(root: Path, tip: str, path: Path, baseline: Baseline) -> str | None:
    """The old version: the first commit, among `tip` and its first parents, with this measurement.

    After a merge or a squash merge, that is the commit on the target branch. Editing, renaming or
    restoring the file does not change it. If the baseline is not committed yet, it is the commit
    that was measured, provided that there were no uncommitted changes. Otherwise it is `None`.
    """
    if baseline.commit is None and _commit(root, tip) is None:
        return None
    top = work_tree(root)
    tip = _existing(top, tip)
    name = _name(top, root, path)
    first = _first_with(top, tip, name, baseline.measurement) if name else None
    if first is None:
        if baseline.commit is None or baseline.uncommitted_changes:
            return None
        return _commit(top, baseline.commit)
    if not _reaches_before(top, first, baseline):
        raise HistoryMissing(
            f"This clone is too shallow to show which commit brought in {name}, "
            f"so the old version is unknown. {FULL_HISTORY}"
        )
    return first


def work_tree(root: Path) -> Path:
    """The top folder of the repository that holds `root`."""
    try:
        top = run_git(root, "rev-parse", "--show-toplevel")
    except GitFailed as failure:
        raise HistoryMissing(
            f"The gate needs the git history of {root}, but cannot read it ({failure}). "
            "Run it in a git clone, with git installed, and not in a copy of the files."
        ) from None
    return Path(os.fsdecode(top.removesuffix(b"\n"))).resolve()


def ask_git(folder: Path, *arguments: str, **variables: str) -> bytes:
    """What git prints for a command that fails only where the clone is incomplete."""
    try:
        return run_git(folder, *arguments, **variables)
    except GitFailed as failure:
        raise HistoryMissing(
            f"Git cannot read the history in {folder} ({failure}). {FULL_HISTORY}"
        ) from None


def split_names(output: bytes) -> list[str]:
    """The entries that git prints with `-z`."""
    return [os.fsdecode(entry) for entry in output.split(b"\0") if entry]


def _commit(folder: Path, revision: str) -> str | None:
    found = git_or_none(
        folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
    )
    commit = (found or b"").decode(errors="replace").strip()
    return commit if commit.isalnum() else None


def _existing(top: Path, revision: str) -> str:
    if commit := _commit(top, revision):
        return commit
    raise HistoryMissing(f"The commit {revision} is not in this clone. {FULL_HISTORY}")


def _branch_tip(top: Path, branch: str) -> str | None:
    remotes = os.fsdecode(ask_git(top, "remote")).split()
    places = [f"refs/remotes/{remote}" for remote in ("origin", *remotes)]
    # origin/HEAD is the default branch, which is not what HEAD means.
    for place in () if branch == "HEAD" else (*places, "refs/heads"):
        if found := git_or_none(top, "show-ref", "--verify", "--hash", f"{place}/{branch}"):
            return found.decode().strip()
    return None


def _merged_into(top: Path) -> str | None:
    """GitHub checks out a merge of the pull request into its target, which is the first parent."""
    ref = os.environ.get("GITHUB_REF", "")
    is_merge = ref.startswith("refs/pull/") and ref.endswith("/merge")
    if is_merge and _commit(top, "HEAD") == os.environ.get("GITHUB_SHA"):
        return _commit(top, "HEAD^2") and _commit(top, "HEAD^1")
    return None


def _is_ancestor(folder: Path, older: str, newer: str) -> bool:
    return (
        git_or_none(folder, "merge-base", "--is-ancestor", "--end-of-options", older, newer)
        is not None
    )


def _name(top: Path, root: Path, path: Path) -> str | None:
    """What git calls a file. Links below `root` are not followed, as a change could add one."""
    file = Path(os.path.normpath(root.resolve() / os.path.relpath(root / path, root)))
    if not file.is_relative_to(top):
        file = (root / path).resolve()
    return file.relative_to(top).as_posix() if file.is_relative_to(top) else None


def _read(top: Path, commit: str, name: str, *, follow_link: bool = True) -> bytes | None:
    entry = ask_git(top, "ls-tree", "-z", commit, "--", name).partition(b"\t")[0].decode().split()
    if not entry or entry[1] != "blob":
        return None
    mode, _, blob = entry
    content = ask_git(top, "cat-file", "blob", blob)
    if mode != "120000":
        return content
    target = _name(top, top, Path(name).parent / os.fsdecode(content))
    return _read(top, commit, target, follow_link=False) if target and follow_link else None


def _holds(top: Path, commit: str, name: str, measurement: str) -> bool:
    content = (_read(top, commit, name) or b"").decode("utf-8-sig", errors="replace")
    try:
        return msgspec.json.decode(content, type=_Measured).measurement == measurement
    except msgspec.DecodeError:
        return False


def _first_with(top: Path, tip: str, name: str, measurement: str) -> str | None:
    search = ("-S", measurement)
    commits = ask_git(top, *_LOG, *search, tip, "--", name).decode().split()
    first = next((each for each in commits[::-1] if _holds(top, each, name, measurement)), None)
    if first and (parent := _commit(top, f"{first}^")):
        # A file that lost the measurement in the same commit is this one under an earlier name.
        changed = ask_git(top, "diff-tree", "-r", "--name-only", "-z", *search, parent, first)
        for earlier in split_names(changed):
            if _holds(top, parent, earlier, measurement):
                return _first_with(top, parent, earlier, measurement) or first
    return first


def _reaches_before(top: Path, first: str, baseline: Baseline) -> bool:
    """Whether the history goes back to before the measurement.

    Seeing the parent of `first` is not enough: `first` may have restored a deleted file.
    """
    start = ask_git(top, "rev-list", "--first-parent", "--max-parents=0", "--timestamp", first)
    seconds, oldest = start.decode().split()
    if b"\nparent " not in ask_git(top, "cat-file", "commit", oldest).partition(b"\n\n")[0]:
        return True
    return oldest != first and (
        int(seconds) + 1 <= baseline.measured.timestamp()
        or (baseline.commit is not None and _is_ancestor(top, oldest, baseline.commit))
    )
