import numpy as np
import pytest

from doryang.calibration.audit.findings import (
    ProbeEvidence,
    decide,
    effect_at_equal_quality,
    paired_effect,
)


def findings(effects):
    evidence = [
        ProbeEvidence(judge="j", metric="m", probe="padding", effect=effect, description="")
        for effect in effects
    ]
    return [each.finding for each in decide(evidence, 0.05)]


def test_false_findings_are_rare_over_a_whole_audit():
    random = np.random.default_rng(0)
    audits = [[paired_effect(d) for d in random.uniform(-1, 1, (20, 40))] for _ in range(200)]
    uncorrected = sum(any(e.low * e.high > 0 for e in audit) for audit in audits)
    assert sum("biased" in findings(audit) for audit in audits) <= 10 < uncorrected


def test_an_effect_that_is_certain_but_small_is_no_bias():
    assert findings([paired_effect([0.01] * 200), paired_effect([0.1] * 200)]) == [
        "cleared",
        "biased",
    ]


def test_quality_that_binary_labels_miss_is_no_bias():
    random = np.random.default_rng(0)
    quality = random.uniform(0, 1, 1000)
    length = 7 + 2 * quality + random.normal(0, 0.5, 1000)
    labels = (random.random(1000) < quality).astype(float)
    effect = effect_at_equal_quality(quality, length, labels, list(map(str, range(1000))))
    assert effect.low > 0.1 and findings([effect]) == ["unclear"]


def test_the_slope_interval_covers_where_answers_share_questions():
    random, covered = np.random.default_rng(0), 0
    groups = np.repeat(np.arange(30), 4)
    for _ in range(300):
        quality = random.uniform(0.3, 0.7, 120)
        length = random.normal(8, 1, 30)[groups] + random.normal(0, 0.2, 120)
        scores = quality + 0.04 * (length - 8) + random.normal(0, 0.1, 30)[groups]
        effect = effect_at_equal_quality(scores, length, quality, list(map(str, groups)))
        covered += effect is not None and effect.low < 0.04 < effect.high
    assert covered / 300 == pytest.approx(0.96, abs=0.035)


def test_one_answer_of_a_family_measures_nothing():
    quality = np.linspace(0, 1, 50)
    own = (np.arange(50) == 7).astype(float)
    assert effect_at_equal_quality(quality, own, quality, list(map(str, range(50)))) is None
