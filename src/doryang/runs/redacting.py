"""Opens a project's redactor, with its patterns, its function for names, and its key."""

import os
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock

from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.folders import make_hidden_folder
from doryang.records.user_code import import_function
from doryang.text import Redactor

KEY_VARIABLE = "DORYANG_REDACTION_KEY"
_SHORTEST_KEY = 32


def open_redactor(project: Project) -> Redactor:
    """A `Redactor` with the project's `[redaction]` settings and its key.

    The key is `DORYANG_REDACTION_KEY`, or else `.doryang/redaction.key`, which is made on first
    use. If the `names` function fails, `InputError` is raised and the text is not passed on.
    """
    settings = project.settings.redaction
    names = _name_finder(settings.names, project.root) if settings.names else None
    if given := os.environ.get(KEY_VARIABLE):
        key = _checked_key(given, KEY_VARIABLE)
        return Redactor(lambda: key, settings.patterns, names)
    return Redactor(lambda: _stored_key(project.root / ".doryang"), settings.patterns, names)


def _checked_key(key: str, place: object) -> bytes:
    if len(key) < _SHORTEST_KEY:
        raise InputError(
            f"{place}: a key of under {_SHORTEST_KEY} characters could be guessed. "
            "Put the output of `openssl rand -hex 32` there."
        )
    return key.encode()


def _stored_key(folder: Path) -> bytes:
    path = folder / "redaction.key"
    try:
        if not path.exists():
            make_hidden_folder(folder)
            with FileLock(path.with_suffix(".lock")):
                _make_key(path)
        return _checked_key(path.read_text(encoding="utf-8").strip(), path)
    except OSError as error:
        raise InputError(
            f"{path}: the redaction key cannot be kept here ({error.strerror}). "
            f"Make the folder writable, or set {KEY_VARIABLE}."
        ) from error


def _make_key(path: Path) -> None:
    """Write a draft and rename it, so that a full disk leaves no empty key behind."""
    if path.exists():
        return
    with path.with_name(".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write(f"\n{path.stem}.*\n")
    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    draft.write_text(secrets.token_hex(), encoding="utf-8")
    draft.replace(path)


def _name_finder(target: str, root: Path) -> Callable[[str], list[str]]:
    place = f'[redaction] names = "{target}"'
    function = import_function(target, root, place=place)

    def find(text: str) -> list[str]:
        try:
            found = function(text)
            names = list(found) if isinstance(found, Iterator | set | tuple) else found
        except (Exception, SystemExit) as error:
            # Its message may quote the text, so only its type is passed on.
            raise InputError(
                f"{place}: the function raised {type(error).__name__}, so the text could not be "
                "redacted. Call it on a text of your own to see why."
            ) from None
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{place}: return the names as a list of strings, or [] for none.")
        return names

    return find
