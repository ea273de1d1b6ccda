"""What a run was made from: cases, prompts, code and commit."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec

from doryang.metrics import is_known_miss
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash, value_hash
from doryang.runs.git_commands import git

_SOURCE_FILE = re.compile(
    r"\.(py|[cm]?js|ts|go|rs|java|kt|rb|php|cs|sh|sql|toml|ya?ml|ini|env|j2|jinja)$"
    r"|(?i:prompt).*\.(txt|md|json|prompt)$"
)
_OUTPUT_FILE = re.compile(r"(\.(log|out|html|db|sqlite3?)(-\w+)?|^\.DS_Store)$")
_NOT_THE_PROJECT = {"node_modules", "site-packages", "__pycache__"}


def case_hash(case: Case) -> str:
    """Changes when a case asks something else or is labelled differently, not when answered."""
    gold = {
        "question": case.question,
        "history": case.history or None,
        "reference": case.reference,
        "relevant_ids": case.relevant_ids,
        "answerable": case.answerable,
        "expected_tool_calls": case.expected_tool_calls,
        "expected_route": case.expected_route,
        "segment": case.segment,
        "weight": case.weight,
        # A baseline that left such a case out of its means is not comparable. All others are.
        "known_miss": is_known_miss(case) or None,
    }
    return value_hash({field: value for field, value in gold.items() if value is not None})


def case_set_hash(cases: Iterable[Case]) -> str:
    return value_hash({case.id: case_hash(case) for case in cases})


def content_hash(cases: Iterable[Case]) -> str:
    """Changes with any field of any case, and with their order."""
    digest = sha256()
    for case in cases:
        digest.update(msgspec.json.encode(case))
    return digest.hexdigest()


def prompt_hashes(root: Path, patterns: Sequence[str]) -> dict[str, str]:
    hashes = {}
    for pattern in patterns:
        relative = os.path.relpath(root / pattern, root)
        paths = sorted(path for path in root.glob(relative) if path.is_file())
        if not paths:
            raise InputError(f"[app] prompts: no file in {root} matches '{pattern}'.")
        for path in paths:
            # Git on Windows changes line ends on checkout; the prompt is still the same.
            content = path.read_bytes().replace(b"\r\n", b"\n")
            hashes[path.relative_to(root).as_posix()] = short_hash(content)
    return hashes


def code_hash(root: Path) -> str:
    """Changes with the commit, any tracked file, or any source or prompt file in the folder.

    Other untracked files are left out, because applications write logs and caches as they run.
    """
    sources = {
        ascii(str(path)): short_hash(path.read_bytes())
        for path in _files(root)
        if _SOURCE_FILE.search(path.relative_to(root).as_posix())
    }
    changes = git(root, "diff", "--no-ext-diff", "HEAD") or b""
    return value_hash([sources, git_state(root), short_hash(changes)])


def edited_since(root: Path, moment: float) -> bool:
    """Whether a file that the application may read was written after `moment`."""
    written = (path.stat() for path in _files(root) if not _OUTPUT_FILE.search(path.name))
    return any(status.st_mtime > moment and status.st_size for status in written)


def _files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [n for n in subfolders if n[0] != "." and n not in _NOT_THE_PROJECT]
        paths = (Path(folder, name) for name in names)
        yield from (path for path in paths if os.access(path, os.R_OK) and path.is_file())


def git_state(root: Path) -> tuple[str | None, bool]:
    """The commit that is checked out, and whether tracked files differ from it."""
    commit = git(root, "rev-parse", "--verify", "HEAD")
    if commit is None or (not git(root, "ls-tree", "HEAD") and _is_ignored(root)):
        return None, False
    return commit.decode().strip(), bool(git(root, "status", "--porcelain", "--untracked-files=no"))


def _is_ignored(folder: Path) -> bool:
    return git(folder, "--no-literal-pathspecs", "check-ignore", "-q", ".") is not None
