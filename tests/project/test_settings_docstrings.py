import ast
import inspect

from doryang.records import settings


def is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def test_every_setting_has_a_docstring_for_the_reference():
    tree = ast.parse(inspect.getsource(settings))
    documented = {
        f"{section.name}.{node.target.id}": is_docstring(after)
        for section in tree.body
        if isinstance(section, ast.ClassDef)
        for node, after in zip(section.body, [*section.body[1:], None], strict=True)
        if isinstance(node, ast.AnnAssign)
    }
    assert documented["Settings.cases"]
    assert [name for name, has_one in documented.items() if not has_one] == []
