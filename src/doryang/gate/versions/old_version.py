"""Runs the baseline's version of the application beside today's. This needs Linux or macOS.

The commit is written to a temporary folder. It runs with the `python` or `command` of its own
`doryang.toml`, and with today's `concurrency`, `timeout`, environment variables and installed
dependencies. Search paths, and absolute paths in `command`, are moved to the checkout.

If today's code answers for the old version, the change would be compared with itself. So the gate
is `undecided` if a Python module is loaded from the work tree, or if the command names an ignored
build such as `dist/app.js`. This check cannot see a build behind `npm start`, workspace links in
`node_modules`, data read by an absolute path, the project's code installed from a wheel, or the
imports of `python -I`, `-E` or `-S`. Those need `[gate.baseline_app]`.
"""

import os
import re
import shutil
import sys
import tomllib
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from doryang.gate.versions import redirect as redirect_module
from doryang.gate.versions.checkout import check_out
from doryang.gate.versions.history import HistoryMissing, work_tree
from doryang.gate.versions.processes import PACKAGE, WorkerApplication
from doryang.gate.versions.redirect import Redirect
from doryang.gate.versions.worker import Job
from doryang.project import SETTINGS_FILE, Project
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings, Settings
from doryang.runs import Application, ApplicationFailed, CommandApplication, open_application
from doryang.store import store_file

_FIX = "Name a working old version under [gate.baseline_app], or measure a new baseline."
_CODE_FILE = re.compile(r"\.(py|pyz|[cm]?js|ts|jar|dll|sh|rb|php)$")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")


def can_run_old(settings: Settings) -> bool:
    return settings.gate.baseline_app is not None or _is_local(settings.app)


@asynccontextmanager
async def old_application(
    project: Project, commit: str | None, environment: Mapping[str, str] = os.environ
) -> AsyncIterator[Application]:
    """`[gate.baseline_app]`, or else the application as of `commit`.

    `environment` should date from before today's version was imported, which may have set some.
    Raises `HistoryMissing` on entry, and also on exit if today's code has answered for the old.
    """
    if (stated := project.settings.gate.baseline_app) is not None:
        async with _running(
            lambda: _stated(stated, project.root, environment), "[gate.baseline_app]"
        ) as old:
            yield old
        return
    if commit is None or not can_run_old(project.settings):
        raise HistoryMissing(f"No commit holds an old version that can be run. {_FIX}")
    top = work_tree(project.root)
    version = f"commit {commit[:12]}"
    with TemporaryDirectory(prefix="doryang-old-", ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary).resolve()
        checkout = scratch / "checkout" / (top.name or "root")
        checkout.parent.mkdir()
        check_out(top, commit, checkout, _private_to(project, scratch))
        redirect = Redirect(str(top), str(checkout), str(PACKAGE), str(scratch / "new-code"))
        async with _running(
            lambda: _checked_out(project, redirect, scratch, environment), version
        ) as old:
            _verify(redirect, version)
            yield old
        _verify(redirect, version)


@asynccontextmanager
async def _running(create: Callable[[], Application], version: str) -> AsyncIterator[Application]:
    application = None
    try:
        try:
            application = create()
            if isinstance(application, WorkerApplication):
                await application.start()
        except (InputError, ApplicationFailed) as error:
            cause = str(error).removesuffix(".")
            raise HistoryMissing(
                f"The old version ({version}) cannot start: {cause}. {_FIX}"
            ) from None
        yield application
    finally:
        if application is not None:
            await application.close()


def _is_local(settings: AppSettings) -> bool:
    return settings.python is not None or settings.command is not None


def _stated(settings: AppSettings, root: Path, environment: Mapping[str, str]) -> Application:
    if settings.python is None:
        return open_application(settings, root)
    import_path = [str(Path(entry).absolute()) for entry in sys.path]
    return WorkerApplication(Job(settings, root.resolve(), import_path, None), root, environment)


def _checked_out(
    project: Project, redirect: Redirect, scratch: Path, environment: Mapping[str, str]
) -> Application:
    today = project.root.resolve()
    root = redirect.checkout / today.relative_to(redirect.work_tree)
    if not root.is_dir() or root.resolve() != root:
        raise InputError(f"it has no folder {today.relative_to(redirect.work_tree)}")
    settings = _old_settings(project, root)
    variables = {**environment, **_variables(redirect, scratch)}
    if settings.command is not None:
        command = _old_command(settings.command, today, root, redirect)
        return CommandApplication(command, settings, root, variables)
    import_path = [redirect.moved(str(Path(entry).absolute())) for entry in sys.path]
    # Today's function runs in the current folder, and its relative paths start there.
    here = Path(redirect.moved(str(Path.cwd())))
    folder = here if here.is_relative_to(redirect.checkout) and here.is_dir() else root
    job = Job(settings, root, import_path, redirect.arguments)
    return WorkerApplication(job, folder, variables)


def _old_settings(project: Project, old_root: Path) -> AppSettings:
    today = project.settings.app
    usual = _app_table(project.root)
    # Where another file was given with --config, doryang.toml describes another application.
    if usual is not None and (usual.python, usual.command) != (today.python, today.command):
        return today
    old = _app_table(old_root)
    if old is None or not _is_local(old):
        return today
    return replace(old, concurrency=today.concurrency, timeout=today.timeout)


def _app_table(root: Path) -> AppSettings | None:
    """Only how to call the application, as other keys may be those of an earlier Doryang."""
    with suppress(FileNotFoundError):
        try:
            table = tomllib.loads((root / SETTINGS_FILE).read_text("utf-8-sig")).get("app", {})
            ways = {key: table[key] for key in ("python", "command") if key in table}
            return msgspec.convert(ways, AppSettings)
        except (ValueError, TypeError) as error:
            raise InputError(f"its {SETTINGS_FILE} cannot be read ({error})") from None
    return None


def _variables(redirect: Redirect, scratch: Path) -> dict[str, str]:
    """The environment variables that make the old version's processes load the checkout's code."""
    variables = {
        name: os.pathsep.join(_moved_word(entry, redirect) for entry in value.split(os.pathsep))
        for name in _SEARCH_PATHS
        if (value := os.environ.get(name))
    }
    startup = scratch / "startup"
    startup.mkdir()
    shutil.copyfile(redirect_module.__file__, startup / "_doryang_redirect.py")
    (startup / "sitecustomize.py").write_text(
        f"import _doryang_redirect\n_doryang_redirect.start(*{redirect.arguments!a})\n"
    )
    python_path = os.pathsep.join(filter(None, (str(startup), variables.get("PYTHONPATH"))))
    # `uv run` would install the checkout into the environment that both versions share.
    return variables | {"PYTHONPATH": python_path, "UV_NO_SYNC": "1"}


def _moved_word(word: str, redirect: Redirect) -> str:
    """An argument with its paths moved, also inside `--file=…` or a line for a shell."""
    if Path(word).is_absolute() and os.access(word, os.F_OK):
        return redirect.moved(word)
    inside = rf"(?<![\w./-]){re.escape(str(redirect.work_tree))}(?:/[^\s'\":;,]*|(?![\w.-]))"
    return re.sub(inside, lambda path: redirect.moved(path[0]), word)


def _old_command(
    command: tuple[str, ...], today: Path, root: Path, redirect: Redirect
) -> tuple[str, ...]:
    words = [_moved_word(word, redirect) for word in command]
    if words and "/" not in words[0]:
        found = shutil.which(words[0])
        if found and (moved := redirect.moved(found)) != found:
            words[0] = moved
    elif words and not (root / words[0]).exists():
        # An interpreter beside the repository, or in an environment that git does not ignore.
        words[0] = redirect.moved(str(today / words[0]))
    for position, word in enumerate(words):
        file = Path(os.path.realpath(root / word))
        is_code = "/" in word if position == 0 else _CODE_FILE.search(word)
        if is_code and redirect.is_new(file):
            raise InputError(
                f"its command runs {file}, which is not in the commit but is today's build"
            )
    return tuple(words)


def _private_to(project: Project, scratch: Path) -> Callable[[Path], bool]:
    """Recognises the store with its journals and locks, and the checkout's own folder."""
    file = store_file(project.store or project.settings.store, project.root)
    store = file.name if file else ".doryang"

    def is_private(path: Path) -> bool:
        is_store = path.name == store or path.name.startswith((f"{store}-", f"{store}."))
        return is_store or path.name == ".doryang" or path == scratch

    return is_private


def _verify(redirect: Redirect, version: str) -> None:
    if redirect.report.exists():
        files = sorted(set(os.fsdecode(redirect.report.read_bytes()).splitlines()))
        more = f" and {len(files) - 1} more" if len(files) > 1 else ""
        raise HistoryMissing(
            f"The old version ({version}) imported today's code, {files[0]}{more}, so the change "
            "would be compared with itself. Commit that code and import it by name, "
            "or name the old version under [gate.baseline_app]."
        )
