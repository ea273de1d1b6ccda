"""Import the user's function or class that a setting names as `module:name`."""

import importlib
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from doryang.records.errors import InputError, did_you_mean


def import_function(
    target: str, root: Path, table: str = "[app]", *, place: str | None = None
) -> Callable[..., object]:
    """Errors begin with `place`, which by default is the `python` key of the `table`."""
    place = place or f'{table} python = "{target}"'
    module_name, _, path = target.partition(":")
    if not all(module_name.split(".") + path.split(".")) or module_name.endswith(".py"):
        raise InputError(f'{place}: write "module:function", such as "myapp:answer" for myapp.py.')
    found: Any = _import_module(module_name, root, place)
    for name in path.split("."):
        if not hasattr(found, name):
            raise InputError(f"{place}: '{name}' is not defined.{did_you_mean(name, dir(found))}")
        found = getattr(found, name)
    return cast("Callable[..., object]", found)


def _import_module(name: str, root: Path, place: str) -> ModuleType:
    # The folder stays on the path, because applications also import while they answer.
    sys.path[:] = [str(root), *(entry for entry in sys.path if entry != str(root))]
    importlib.invalidate_caches()
    _unload_same_name(name.partition(".")[0], root, place)
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise InputError(
                f"{place}: there is no module '{error.name}' in {root} or in this environment."
                + did_you_mean(name, (file.stem for file in root.glob("*.py")))
            ) from error
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise InputError(
            f"{place}: importing '{name}' failed{_where(error, root)} with {cause}"
        ) from error


def _unload_same_name(package: str, root: Path, place: str) -> None:
    """Unload another project's module of the same name, which would be used in place of this."""
    own = PathFinder.find_spec(package, [str(root)])
    if own is None or own.origin is None or package not in sys.modules:
        return
    loaded = getattr(sys.modules[package], "__file__", None)
    if loaded is not None and Path(loaded).resolve() == Path(own.origin).resolve():
        return
    if package in sys.stdlib_module_names:
        raise InputError(f"{place}: Python has a module '{package}' of its own. Rename yours.")
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]


def _where(error: BaseException, root: Path) -> str:
    """The last line of the project's own code that the error passed through."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_relative_to(root) and "site-packages" not in file.parts:
            return f" at {file.relative_to(root)}, line {frame.lineno},"
    return ""
