"""Hashes of what code does, whatever its comments, docstrings, layout and version of Python."""

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from doryang.records.hashes import value_hash

_SOURCE_ROOT = Path(__file__).parents[1]
_MEANINGLESS = ("ctx", "kind", "type_comment")


@cache
def package_hash(*patterns: str, without: str = "") -> str:
    """Of Doryang's own modules that match these glob patterns, less the file of one name."""
    paths = (path for each in patterns for path in _SOURCE_ROOT.glob(each) if path.name != without)
    return value_hash(sorted(syntax_hash([ast.parse(path.read_bytes())]) for path in paths))


def syntax_hash(nodes: Iterable[ast.AST]) -> str:
    """`ast.dump` would not do: its text changes from one Python to the next."""
    return value_hash([_plain(node) for node in nodes])


def _plain(node: object) -> object:
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, list):
        return [_plain(each) for each in node if not _is_docstring(each)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.JoinedStr):  # Some versions pad an f-string with empty parts.
        return ["f", *(part for part in map(_plain, node.values) if part != "''")]
    found: dict[str, object] = {"": type(node).__name__}
    for name in node._fields:
        # A field that a later Python adds is empty in code that an earlier one can run.
        if name not in _MEANINGLESS and (value := getattr(node, name, None)):
            found[name] = _plain(value) or None
    return {name: value for name, value in found.items() if value is not None}


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
