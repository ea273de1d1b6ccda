import ast
import functools
import itertools
import runpy

import pytest

from doryang.judges.builtin import judge_case
from doryang.judges.function_hashes import function_hash, syntax_hash

CODE = """
class Box:
    async def f(self, n: int = 0, *rest):
        return [f"{n!r:>{n}}é", b"", -1.5, {**rest}, None]
"""
MODULE = """
import os
LIMIT = 5
KEY = os.environ.get("SOME_KEY")
SEEN = {}
UNUSED = 1

def size(text):
    return len(text) if text else size(KEY)

def rubric(case):
    return all(size(word) < LIMIT for word in SEEN.setdefault(case, case))
"""


def hashed(source):
    return syntax_hash([ast.parse(source)])


def test_only_what_code_does_is_hashed():
    reworded = CODE.replace("Box:", "Box:  # Why.\n\n    'Doc.'").replace('b""', "(\nb'')")
    assert hashed(reworded) == hashed(CODE)
    changes = [("= 0", "= False"), ("!r", ""), ("é", "e"), ("-1.5", "1.5"), ("async ", "")]
    assert len({hashed(CODE), *(hashed(CODE.replace(*change)) for change in changes)}) == 6


def test_the_hash_is_the_same_on_every_python():
    assert hashed(CODE) == "ecc59f51a023"


@pytest.fixture
def load(tmp_path):
    paths = (tmp_path / f"checks{n}.py" for n in itertools.count())

    def rubric_in(source):
        (path := next(paths)).write_text(source)
        return runpy.run_path(str(path))["rubric"]

    return rubric_in


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("LIMIT = 5", "LIMIT = 6", True),
        ("len(text)", "len(text.strip())", True),
        ("UNUSED = 1", "UNUSED = 2", False),
        ("def size(text):", "def size(text):  # Characters.", False),
    ],
)
def test_a_functions_helpers_and_constants_count(load, old, new, matters):
    before, after = (function_hash(load(text)) for text in (MODULE, MODULE.replace(old, new)))
    assert (before != after) is matters


def test_a_modules_keys_and_caches_do_not_count(load, monkeypatch):
    before = function_hash(load(MODULE))
    monkeypatch.setenv("SOME_KEY", "another")
    rubric = load(MODULE)
    rubric("ab")
    assert function_hash(rubric) == before


def test_the_code_and_place_of_doryangs_own_functions_do_not_count(monkeypatch):
    rubric = functools.partial(judge_case, aspects=["abstention"])
    before = function_hash(rubric)
    monkeypatch.setattr(judge_case, "__code__", within.__code__)
    monkeypatch.setattr(judge_case, "__module__", "doryang.elsewhere")
    assert function_hash(rubric) == before


def within(limit, case):
    return len(case) < limit


def closure(limit):
    return lambda case: len(case) < limit


class Within:
    def __init__(self, limit):
        self.limit = limit

    def __call__(self, case):
        return len(case) < self.limit


def typed_at_a_prompt(limit):
    return eval("lambda case: len(case) < limit", {"limit": limit})


@pytest.mark.parametrize(
    "make",
    [
        closure,
        lambda limit: closure({limit, "a"}),
        lambda limit: functools.partial(within, limit),
        lambda limit: functools.partial(within, case=limit),
        lambda limit: functools.cache(closure(limit)),
        lambda limit: lambda case, limit=limit: limit,
        Within,
        lambda limit: Within(limit).__call__,
        typed_at_a_prompt,
    ],
)
def test_the_values_that_a_function_holds_count(make):
    assert function_hash(make(5)) == function_hash(make(5)) != function_hash(make(500))
