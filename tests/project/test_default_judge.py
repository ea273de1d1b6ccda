"""The judge of settings that name none, and what users of the earlier default are told."""

from pathlib import Path

import pytest
from msgspec.structs import replace
from support.commands import doryang as command, write_jsonl

import doryang
from doryang.judges import JUDGE_KINDS, JudgeKind
from doryang.project import Project
from doryang.records.runs import Fingerprint, JudgeIdentity
from doryang.runs import default_judge_advice

KEEP = 'To keep `builtin`, add [[judges]] with model = "builtin" to doryang.toml'
ROWS = [
    {
        "id": f"q{zone}",
        "question": f"What does zone {zone} cost?",
        "answer": f"Zone {zone} costs $12.",
        "contexts": [f"Zone {zone} costs $12."],
    }
    for zone in range(8)
]


class StandIn(doryang.Judge):
    """Takes the place of the local judge, whose model these tests do without."""

    name = "local"
    aspects = {"answer_support": ("answer", "contexts"), "abstention": ("answer",)}  # noqa: RUF012

    async def judge(self, tasks):
        verdicts = {
            "answer_support": doryang.Grounding((doryang.Claim(0, 4, "supported", 1),)),
            "abstention": doryang.Rating(0),
        }
        return [verdicts for _ in tasks]


def models():
    return [judge.model for judge in Project.open().settings.judges]


@pytest.mark.parametrize("unset", [None, "", " "])
def test_the_default_is_local(monkeypatch, unset):
    monkeypatch.delenv("DORYANG_JUDGE")
    if unset is not None:
        monkeypatch.setenv("DORYANG_JUDGE", unset)
    assert models() == ["local"]
    doryang.init_project()
    assert models() == ["local"]


def test_the_variable_yields_to_the_settings_and_to_an_option(monkeypatch):
    monkeypatch.setenv("DORYANG_JUDGE", "openai:any")
    assert models() == ["openai:any"]
    assert not Project.open().settings.names_judges
    assert doryang.evaluate(ROWS, judges="builtin").fingerprint.judge_names == ("builtin",)
    Path("doryang.toml").write_text('[[judges]]\nmodel = "builtin"')
    assert models() == ["builtin"]
    monkeypatch.setenv("DORYANG_JUDGE", "builtin")
    assert Project.open().settings.names_judges


def test_what_needs_no_verdict_needs_no_model(monkeypatch, tmp_path):
    Path("doryang.toml").write_text('cases = "cases.jsonl"\nmetrics = ["faithfulness"]')
    write_jsonl("cases.jsonl", ROWS)
    doryang.measure_baseline()
    judged = doryang.evaluate(ROWS, "faithfulness,abstention_rate,answer_failure_rate")
    monkeypatch.delenv("DORYANG_JUDGE")
    monkeypatch.setenv("DORYANG_MODEL_FOLDER", str(tmp_path / "missing"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "missing"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    ranked = write_jsonl("ranked.jsonl", [{"retrieved_ids": ["a"], "relevant_ids": ["a"]}])
    assert "mrr" in command("score", ranked, "--metrics", "mrr").stdout
    assert "Gate passed" in command("gate", judged.id).stdout
    assert "Is the gate proven?" in command("status", status=1).stdout
    for arguments in (["report"], ["diagnose"], ["compare", judged.id], ["score", "--dry-run"]):
        command(*arguments, judged.id)


def test_a_project_of_the_earlier_default_is_told_how_to_keep_it(monkeypatch):
    settings = 'cases = "cases.jsonl"\nmetrics = ["faithfulness"]\n'
    Path("doryang.toml").write_text(settings)
    write_jsonl("cases.jsonl", ROWS)
    doryang.measure_baseline()
    earlier = doryang.load_run("latest")
    monkeypatch.delenv("DORYANG_JUDGE")
    opened = JudgeKind.open
    monkeypatch.setattr(
        JudgeKind,
        "open",
        lambda kind, inputs: StandIn() if kind is JUDGE_KINDS["local"] else opened(kind, inputs),
    )

    assert " ".join(command("status", status=1).stdout.split()).count(KEEP) == 2
    result = doryang.check_gate()
    assert result.verdict == "undecided"
    assert KEEP in result.findings[0].message and result.accept_command
    assert KEEP in " ".join(doryang.compare_runs(earlier, result.run).doubts)
    assert KEEP in doryang.prove_rules().notes[0].message

    Path("doryang.toml").write_text(f'{settings}[[judges]]\nmodel = "builtin"')
    assert doryang.check_gate().verdict == "pass"


def test_the_advice_says_when_the_old_scores_are_lost_either_way():
    builtin = JudgeIdentity("builtin", JUDGE_KINDS["builtin"].version)

    def advice(before, now="local"):
        return default_judge_advice(Fingerprint("", {}, (before,)), [JudgeIdentity(now)])

    assert advice(builtin).endswith(f"{KEEP}.")
    assert advice(replace(builtin, version="2")).endswith("cannot be compared either way.")
    assert advice(builtin, "openai:any") == advice(JudgeIdentity("ragas")) == ""
