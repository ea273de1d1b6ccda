"""A feature's `__init__.pyi` lists what other folders may use."""

import ast
from importlib import import_module
from pathlib import Path
from types import ModuleType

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
