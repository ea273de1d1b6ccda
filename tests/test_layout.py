"""The shape of the source: what folders may use of each other, and what a rename leaves behind."""

import ast
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path
from types import ModuleType

import grimp
import pytest

import doryang

SOURCE = Path(doryang.__file__).parent
FEATURES = sorted(stub.parent.name for stub in SOURCE.glob("*/__init__.pyi"))
ALSO = {
    "cli": ["commands"],
    "server": ["routes"],
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)


@pytest.mark.parametrize(
    "folder", [SOURCE, *(SOURCE / name for name in FEATURES)], ids=["top", *FEATURES]
)
def test_every_export_loads_and_no_file_hides_it(folder):
    package = import_module(".".join(folder.relative_to(SOURCE.parent).parts))
    files = {path.stem for path in folder.iterdir()}
    for module, name in imports(folder / "__init__.pyi"):
        assert isinstance(getattr(package, name), ModuleType) == (module is None), name
        assert module is None or name not in files, name


def may_use(folder, imported):
    top, feature, used, *_ = (*imported.split("."), None)
    if top != "doryang" or feature not in FEATURES or feature == folder:
        return True
    return used in (None, *import_module(f"doryang.{feature}").__all__, *ALSO.get(folder, ()))


def test_other_folders_use_only_the_exports():
    reaching_in = [
        f"{path.relative_to(SOURCE)}: {module}.{name}"
        for path in SOURCE.rglob("*.py")
        for module, name in imports(path)
        if not may_use(path.relative_to(SOURCE).parts[0], f"{module}.{name}")
    ]
    assert not reaching_in, "\n".join(reaching_in)


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("doryang", exclude_type_checking_imports=True, cache_dir=None)
    imported = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    TopologicalSorter(imported).prepare()  # Raises `CycleError`, which names the circle.


def test_every_private_method_is_called():
    """An override whose base method was renamed is never called, and nothing else says so."""
    defined, used = set(), set()
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute):
                used.add(node.attr)
            elif isinstance(node, ast.ClassDef):
                functions = (ast.FunctionDef, ast.AsyncFunctionDef)
                defined |= {each.name for each in node.body if isinstance(each, functions)}
    assert not {name for name in defined - used if name[0] == "_" and name[-1] != "_"}
