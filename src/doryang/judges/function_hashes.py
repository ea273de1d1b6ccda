"""A hash of a user's function or judge, which is its version in the fingerprint.

It covers the code, defaults, closure values and `partial` arguments, and the helpers and variables
that the code uses from its own module. Those variables count as they are written, so what they read
from a file or the environment does not. Nor does code in other modules. An object's state counts by
value. Comments, docstrings, layout and the version of Python do not change the hash.
"""

import ast
import inspect
import linecache
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from doryang.records.hashes import short_hash, value_hash

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_METRIC = re.compile(r"(\w+\.)?metric\b")
_MEANINGLESS = ("ctx", "kind", "type_comment")


def function_hash(function: object) -> str:
    return value_hash(_Describer().describe(function))


class _Describer:
    """Turns a function or an object into JSON-like data to hash."""

    def __init__(self) -> None:
        self._seen: dict[int, object] = {}
        self._followed: set[tuple[int, str]] = set()
        self._home: str | None = None
        """The function's module. Objects of other modules' classes are not looked into."""
        self._declared = False
        """Whether it has `@metric`, whose arguments are hashed apart from its code."""

    def describe(self, value: Any) -> object:
        if value is None or isinstance(value, str | bytes | int | float):
            return ascii(value)
        if id(value) in self._seen:
            return "again"
        self._seen[id(value)] = value  # Held, so that its id is not given out again.
        if isinstance(value, partial):
            return self._each([value.func, [*value.args], dict(sorted(value.keywords.items()))])
        if inspect.ismethod(value):
            return self._each([value.__func__, value.__self__])
        if callable(value) and hasattr(value, "__wrapped__"):
            self._declared |= _is_ours(type(value))
            return self.describe(inspect.unwrap(value))
        if _is_ours(value):  # Its code and its place in the package are not the user's.
            return value.__name__.rpartition(".")[2]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, Mapping):
            return sorted((self._each(pair) for pair in value.items()), key=str)
        if isinstance(value, set | frozenset):
            return sorted(self._each(value), key=str)
        if isinstance(value, list | tuple):
            return self._each(value)
        return self._object(value)

    def _each(self, values: Iterable[object]) -> list[object]:
        return [self.describe(value) for value in values]

    def _object(self, value: Any) -> object:
        kind = value if isinstance(value, type) else type(value)
        self._home = self._home or kind.__module__
        if inspect.ismodule(value) or inspect.isroutine(value):
            return getattr(value, "__name__", kind.__name__)
        if isinstance(value, re.Pattern):
            return self._each([value.pattern, value.flags])
        if hasattr(kind, "tobytes") and value is not kind:
            return short_hash(value.tobytes())
        if kind.__module__ != self._home:
            return _ADDRESS.sub("", ascii(value))
        if value is not kind:
            slots = {name: getattr(value, name, None) for name in getattr(kind, "__slots__", ())}
            return self._each([kind, slots | getattr(value, "__dict__", {})])
        members = {
            name: member.fget if isinstance(member, property) else member
            for name, member in vars(kind).items()
            if name == "__call__" or not name.startswith(("__", "_abc_"))
        }
        return self._each([members, [*kind.__bases__]])

    def _function(self, function: FunctionType) -> object:
        self._home = self._home or function.__module__
        code = function.__code__
        return [
            _code_hash(code, self._declared),
            self._each([function.__defaults__, function.__kwdefaults__]),
            self._each(cell.cell_contents for cell in function.__closure__ or ()),
            self._globals(_names(code), function.__globals__, _assignments(code.co_filename)),
        ]

    def _globals(
        self, names: Iterable[str], module: dict[str, Any], written: Mapping[str, list[ast.stmt]]
    ) -> dict[str, object]:
        found: dict[str, object] = {}
        for name in sorted(module.keys() & set(names)):
            if name.startswith("__") or (id(module), name) in self._followed:
                continue
            self._followed.add((id(module), name))
            value = module[name]
            if statements := written.get(name):
                # As written, since a key, a path or a cache differs without changing any result.
                used = (n.id for s in statements for n in ast.walk(s) if isinstance(n, ast.Name))
                found[name] = [syntax_hash(statements), self._globals(used, module, written)]
            elif callable(value) and _module_of(value) != module.get("__name__"):
                found[name] = getattr(value, "__qualname__", type(value).__name__)
            else:
                found[name] = self.describe(value)
        return found


def _module_of(value: Any) -> str | None:
    declared = _is_ours(type(value)) and hasattr(value, "__wrapped__")
    return getattr(value.__wrapped__ if declared else value, "__module__", None)


def _is_ours(value: Any) -> bool:
    """Whether it is one of Doryang's own modules, classes or functions."""
    if inspect.ismodule(value):
        home = value.__name__
    elif isinstance(value, type | FunctionType):
        home = value.__module__ or ""
    else:
        return False
    return home.partition(".")[0] == "doryang"


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names(code: CodeType) -> Iterator[str]:
    return (name for each in _nested(code) for name in each.co_names)


def _code_hash(code: CodeType, declared: bool) -> str:
    try:
        source = inspect.getsource(code)
        tree = ast.parse(f"if 1:\n{source}" if source[0].isspace() else source)
        for node in ast.walk(tree) if declared else ():
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                node.decorator_list = [
                    each for each in node.decorator_list if not _METRIC.match(ast.unparse(each))
                ]
        return syntax_hash([tree])
    except (OSError, SyntaxError):  # Typed at a prompt, or a lambda amid a longer statement.
        return value_hash(
            [
                [each.co_code, each.co_names, _Describer().describe(constants)]
                for each in _nested(code)
                for constants in [[c for c in each.co_consts if not isinstance(c, CodeType)]]
            ]
        )


def _assignments(filename: str) -> dict[str, list[ast.stmt]]:
    """The statements at the top level of a file that set each variable."""
    try:
        statements = ast.parse("".join(linecache.getlines(filename))).body
    except SyntaxError:
        return {}
    found: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            for node in (node for target in targets for node in ast.walk(target)):
                if isinstance(node, ast.Name):
                    found.setdefault(node.id, []).append(statement)
    return found


def syntax_hash(nodes: Iterable[ast.AST]) -> str:
    """A hash of what code does, whatever its comments, docstrings and layout.

    `ast.dump` cannot be used, as its text changes from one Python to the next.
    """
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
