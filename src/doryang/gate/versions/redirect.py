"""Makes a Python process import the checkout's code wherever it would import the work tree's.

That covers `pip install -e .`, and `pip install .` from the package's folder or its `src/`.

A copy of this file runs at the start of each Python process of the old version, in whatever
environment that process has. So it uses only the standard library of Python 3.9.
"""

from __future__ import annotations

import atexit
import csv
import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote, urlsplit

_INSTALLED = ("site-packages", "dist-packages", "node_modules")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Redirect:
    """An import finder. Code from the work tree that gets past it is listed in `report`."""

    def __init__(self, work_tree: str, checkout: str, doryang: str, report: str) -> None:
        self.arguments = (work_tree, checkout, doryang, report)
        self.work_tree, self.checkout, self._doryang, self.report = map(Path, self.arguments)
        self._checked: set[str] = set()
        self._is_environment: dict[Path, bool] = {}
        self._copies = self._installed_copies()

    def is_new(self, path: Path) -> bool:
        """Whether a resolved path belongs to today's version."""
        return (
            path.is_relative_to(self.work_tree)
            and not path.is_relative_to(self.checkout.parent)
            and not path.is_relative_to(self._doryang)
            and not self.in_environment(path)
        )

    def in_environment(self, path: Path) -> bool:
        """Whether a path in the work tree is among the installed dependencies."""
        for folder in (path, *path.parents):
            if folder == self.work_tree:
                break
            if folder not in self._is_environment:
                self._is_environment[folder] = (
                    folder.name in _INSTALLED
                    or str(folder) == sys.base_prefix
                    or any(os.access(folder / mark, os.F_OK) for mark in _ENVIRONMENT_MARKS)
                )
            if self._is_environment[folder]:
                return True
        return False

    def moved(self, place: str) -> str:
        """The same place in the checkout, if it is one of today's version."""
        path = Path(os.path.realpath(place))
        if not self.is_new(path):
            return place
        return str(self.checkout / path.relative_to(self.work_tree))

    def install(self) -> None:
        sys.path[:] = map(self.moved, sys.path)
        sys.meta_path.insert(0, self)
        atexit.register(self.check)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """What the other finders find, such as those of editable installs, but in the checkout."""
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return self._redirected(spec)
        return None

    def check(self) -> None:
        """Add today's files among the loaded modules to the report."""
        for module in list(sys.modules.values()):
            # Plain attribute access would load a lazy module.
            is_module = issubclass(type(module), ModuleType)
            file = (
                object.__getattribute__(module, "__dict__").get("__file__") if is_module else None
            )
            if not isinstance(file, str) or file in self._checked:
                continue
            self._checked.add(file)
            path = Path(file).resolve()
            # Build tools write _version.py, which holds no behaviour.
            if (self.is_new(path) or path in self._copies) and path.name != "_version.py":
                with self.report.open("ab") as report:
                    report.write(os.fsencode(path) + b"\n")

    def _redirected(self, spec: ModuleSpec) -> ModuleSpec:
        if not (spec.has_location and spec.origin):
            return spec
        for source in self._copies.get(Path(spec.origin).resolve(), ()):
            if source.is_file():
                return spec_from_file_location(spec.name, source) or spec
        old = self.moved(spec.origin)
        if old == spec.origin:
            return spec
        if not Path(old).is_file():
            message = f"No module named {spec.name!r} in the old version"
            raise ModuleNotFoundError(message, name=spec.name)
        return spec_from_file_location(spec.name, old) or spec

    def _installed_copies(self) -> dict[Path, tuple[Path, Path]]:
        """Files that `pip install .` copied from the work tree, with their likely old sources."""
        copies = {}
        sites = {Path(entry).resolve() for entry in sys.path if Path(entry).name in _INSTALLED}
        for note in (note for site in sites for note in site.glob("*.dist-info/direct_url.json")):
            origin = json.loads(note.read_bytes())
            project = unquote(urlsplit(origin["url"]).path)
            if "dir_info" not in origin or origin["dir_info"].get("editable"):
                continue
            if (old := self.moved(project)) == project:
                continue
            for row in csv.reader(note.with_name("RECORD").read_text("utf-8").splitlines()):
                file = note.parents[1] / row[0]
                if not file.is_relative_to(self._doryang):
                    copies[file] = (Path(old, "src", row[0]), Path(old, row[0]))
        return copies


def start(*arguments: str) -> None:
    """The body of a `sitecustomize` module. It also runs the one that it hides."""
    Redirect(*arguments).install()
    others = [entry for entry in sys.path if Path(entry) != Path(__file__).parent]
    hidden = PathFinder.find_spec("sitecustomize", others)
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))
