"""A user's judge, written with only the names that `doryang` exports."""

import sys
from pathlib import Path

import pytest
from support.commands import doryang_json, write_jsonl

import doryang

CODE = '''\
import doryang


class WordJudge(doryang.Judge):
    """Supports an answer as far as the chunks hold its words."""

    name = "words"
    aspects = {"answer_support": ("answer", "contexts")}

    async def judge(self, tasks):
        return [{"answer_support": self.check(case)} for case, aspects in tasks]

    def check(self, case: doryang.Case) -> doryang.Grounding:
        known = " ".join(chunk.text for chunk in case.contexts).lower().split()
        words = case.answer.lower().split()
        share = sum(word in known for word in words) / len(words)
        label = "supported" if share == 1 else "not_found"
        return doryang.Grounding((doryang.Claim(0, len(case.answer), label, share),))
'''
ROWS = [{"answer": "Ferries leave at dawn", "contexts": ["Ferries leave at noon"]}]


@pytest.fixture(autouse=True)
def project(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("words.py").write_text(CODE)
    Path("doryang.toml").write_text('[[judges]]\nmodel = "python:words:WordJudge"')
    yield
    sys.modules.pop("words", None)


def test_twenty_lines_judge_from_the_settings_and_from_python():
    assert len(CODE.splitlines()) <= 20
    command = doryang_json("score", write_jsonl("answers.jsonl", ROWS))
    assert command["metrics"]["faithfulness"]["mean"] == 0.75
    assert doryang.evaluate(ROWS).metrics["faithfulness"].mean == 0.75

    run = doryang.evaluate(ROWS, "faithfulness", judges=[sys.modules["words"].WordJudge()])
    assert run.metrics["faithfulness"].mean == 0.75
    [judge], [recorded] = run.fingerprint.judges, command["fingerprint"]["judges"]
    assert (judge.name, judge.version) == ("words", recorded["version"])


def test_its_version_follows_its_code_and_attributes():
    def version(**options):
        return doryang.evaluate(ROWS, **options).fingerprint.judges[0].version

    first = version()
    strict = sys.modules.pop("words").WordJudge()
    strict.threshold = 0.9
    changed_attribute = version(judges=[strict])
    Path("words.py").write_text(CODE.replace("share == 1", "share > 0.9"))
    assert len({first, changed_attribute, version()}) == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('    name = "words"\n', "", "has no name"),
        ("async def judge", "async def rate", "has no judge"),
        ('{"answer_support": ("a', '{"faithfulness": ("a', "unknown aspect, 'faithfulness'"),
        ('"contexts")}', '"chunks")}', "unknown field, 'chunks'"),
    ],
)
def test_an_incomplete_judge_is_refused_with_the_reason(old, new, message):
    Path("words.py").write_text(CODE.replace(old, new))
    with pytest.raises(doryang.InputError, match=message):
        doryang.evaluate(ROWS)
