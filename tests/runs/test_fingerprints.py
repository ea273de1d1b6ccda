import pytest
from msgspec.structs import replace

from doryang.records.runs import Fingerprint, JudgeIdentity, MetricInfo
from doryang.runs.fingerprints import explain_differences, same_scorer, scorer_differences

JUDGE = JudgeIdentity("j", "1", {"claims": "aa"}, "m", "m-1", {"temperature": 0}, "e", "gpt")
FINGERPRINT = Fingerprint("cases", {"faithfulness": 1, "mrr": 1}, (JUDGE,), {"p.txt": "aa"})
JUDGED, COUNTED = MetricInfo("faithfulness", "", judged=True), MetricInfo("mrr", "")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"name": "k"}, "judge model: j → k"),
        ({"model": "n"}, "judge j: model: m → n"),
        ({"served": "m-2"}, "judge j: served model: m-1 → m-2"),
        ({"version": "2"}, "judge j: version: 1 → 2"),
        ({"prompts": {"claims": "bb"}}, "judge j: prompt claims: aa → bb"),
        ({"settings": {}}, "judge j: setting temperature: 0 → none"),
        ({"embedder": "f"}, "judge j: embedder: e → f"),
    ],
)
def test_a_judges_difference_is_named_and_concerns_judged_metrics(change, named):
    other = replace(FINGERPRINT, judges=(replace(JUDGE, **change),))
    assert scorer_differences(FINGERPRINT, other) == [named]
    assert not same_scorer(JUDGED, FINGERPRINT, other)
    assert same_scorer(COUNTED, FINGERPRINT, other)


def test_a_version_concerns_its_metric_and_a_split_all():
    newer = replace(FINGERPRINT, metrics={"faithfulness": 1, "mrr": 2})
    assert scorer_differences(FINGERPRINT, newer) == ["metric mrr: version: 1 → 2"]
    assert same_scorer(JUDGED, FINGERPRINT, newer) and not same_scorer(COUNTED, FINGERPRINT, newer)
    smoke = replace(FINGERPRINT, split="smoke")
    assert scorer_differences(FINGERPRINT, smoke) == ["split: none → smoke"]
    assert not same_scorer(COUNTED, FINGERPRINT, smoke)


def test_what_is_measured_is_no_part_of_the_scorer():
    panel = (JUDGE, JudgeIdentity("builtin"))
    other = Fingerprint("more", {"mrr": 1, "map": 3}, (panel[1], replace(JUDGE, family=None)))
    assert scorer_differences(replace(FINGERPRINT, judges=panel), other) == []


def test_a_new_version_of_a_judge_is_explained_in_a_sentence():
    newer = replace(FINGERPRINT, judges=(replace(JUDGE, version="2", model="n"),))
    assert explain_differences(FINGERPRINT, newer, "The baseline", "this run") == [
        "The baseline was scored by `j` version 1, and this run by version 2.",
        "The baseline and this run were scored differently: judge j: model: m → n.",
    ]
