import gzip
import json
import math

import msgspec
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import spearmanr
from support import labelled_worlds as worlds

from doryang.calibration.agreement import assess
from doryang.calibration.records import MOST_LABELS_ASKED

scores = st.sampled_from([0, 0.5, 1]) | st.floats(0, 1)
items = st.lists(st.tuples(scores, scores, st.floats(0.001, 1)), max_size=40)


def table(caught, missed, passed, rejected):
    counts = [caught, missed, passed, rejected]
    return np.repeat([0.0, 0, 1, 1], counts), np.repeat([0.0, 1, 1, 0], counts)


def assess_rows(rows, binary):
    people, judge, probabilities = np.array(rows, dtype=float).reshape(-1, 3).T
    return assess(people, judge, binary=binary, probabilities=probabilities)


@pytest.mark.filterwarnings("error")
@given(items, st.booleans())
def test_any_items_in_any_order_give_one_finite_result(rows, binary):
    found = assess_rows(rows, binary)
    assert found == assess_rows(rows[::-1], binary)
    figures = [*msgspec.structs.astuple(found), *(found.spearman_interval or ())]
    assert all(math.isfinite(figure) for figure in figures if isinstance(figure, float))
    assert (found.verdict == "need_labels") == bool(found.more_labels)
    if found.statistic:
        assert found.statistic.low - 1e-9 <= found.statistic.mean <= found.statistic.high + 1e-9


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("count", [0, 1, 2, 4, 9])
def test_a_few_flawless_items_decide_nothing(count, binary):
    people = np.arange(count) % 2.0 if binary else np.linspace(0, 1, count)
    found = assess(people, people, binary=binary)
    assert (found.verdict, found.labels) == ("need_labels", count)
    assert 30 <= count + found.more_labels <= 50


def test_a_binary_judge_is_read_from_its_table():
    found = assess(*table(45, 5, 190, 10), binary=True)
    assert (found.verdict, found.basis, found.threshold) == ("trusted", "balanced_accuracy", None)
    assert (found.sensitivity, found.specificity) == pytest.approx((0.9, 0.95))
    assert (found.statistic.mean, found.auroc) == pytest.approx((0.925, 0.925))
    assert found.kappa == pytest.approx((0.94 - 0.668) / (1 - 0.668))


@pytest.mark.parametrize("score", [0, 0.3, 1])
@pytest.mark.parametrize("binary", [True, False])
def test_a_constant_judge_is_untrusted(score, binary):
    people = np.arange(40) % 2.0 if binary else np.linspace(0, 1, 40)
    found = assess(people, np.full(40, float(score)), binary=binary)
    assert (found.verdict, found.spearman) == ("untrusted", None)


def test_a_judge_that_runs_backwards_is_untrusted():
    judge = np.linspace(0, 1, 60)
    assert assess(1.0 * (judge < 0.4), judge, binary=True).verdict == "untrusted"


def test_a_missing_class_is_undecided_however_many_the_labels():
    found = assess(np.ones(5000), np.linspace(0, 1, 5000), binary=True)
    assert (found.verdict, found.more_labels) == ("need_labels", MOST_LABELS_ASKED)
    assert "0 bad" in found.reason


def test_reviewers_count_by_majority_and_even_splits_are_left_out():
    people, judge = np.repeat([1 / 3, 0.5, 2 / 3], 20), np.repeat([0.0, 1, 1], 20)
    found = assess(people, judge, binary=True)
    assert (found.labels, found.sensitivity, found.specificity) == (60, 1, 1)
    assert "20 more split" in found.reason


@pytest.mark.parametrize("counts", [(5, 5, 10, 10, 170), (170, 10, 10, 5, 5), (2, 2, 176, 10, 10)])
def test_a_perfect_judge_is_trusted_on_grades_that_mostly_tie(counts):
    found = assess(np.linspace(0, 1, 5).repeat(counts), np.linspace(0, 1, 200), binary=False)
    assert found.spearman < 0.7
    assert (found.verdict, found.basis) == ("trusted", "balanced_accuracy")


def test_the_labels_asked_for_decide_if_the_figures_hold():
    counts = np.array([17, 3, 68, 12])
    times = math.ceil(1 + assess(*table(*counts), binary=True).more_labels / 100)
    assert assess(*table(*counts * times), binary=True).verdict == "trusted"
    assert assess(*table(*counts * (times - 1)), binary=True).verdict == "need_labels"


def test_oversampled_errors_are_weighted_back():
    people, judge = table(90, 30, 90, 30)
    probabilities = np.where(people == judge, 0.1, 0.3)
    found = assess(people, judge, binary=True, probabilities=probabilities)
    assert (found.sensitivity, found.specificity) == pytest.approx((0.9, 0.9))


@pytest.mark.parametrize(
    ("scale", "measure", "truth", "wrong"),
    [
        ("five-level", worlds.rank_correlation, 0.6, "trusted"),
        ("five-level", worlds.rank_correlation, 0.8, "untrusted"),
        ("binary", worlds.balanced_accuracy, 0.7, "trusted"),
        ("binary", worlds.balanced_accuracy, 0.9, "untrusted"),
    ],
)
def test_wrong_verdicts_are_rare_when_disagreements_are_oversampled(scale, measure, truth, wrong):
    """A small version of benchmarks/calibration/status.py."""
    world = worlds.population(scale, "continuous", 0.5, measure, truth)
    random = np.random.default_rng(0)
    samples = [world.sample(random, 100, oversampling=3) for _ in range(150)]
    verdicts = [sample.agreement(scale == "binary").verdict for sample in samples]
    assert verdicts.count(wrong) <= 3
    assert verdicts.count("need_labels") <= 110


def test_verdicts_on_summeval(public_data):
    with gzip.open(public_data / "summeval" / "summeval.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    people = np.array([row["human"]["score"] for row in rows])
    mistral = np.array([row["judges"]["mistral-v03"] for row in rows])
    found = assess(people, mistral, binary=False)
    assert found.verdict == "untrusted"
    assert found.spearman == pytest.approx(spearmanr(people, mistral).statistic, abs=1e-12)
    perfect = 0.99 * people + 0.01 * np.random.default_rng(0).random(len(people))
    assert assess(people, perfect, binary=False).verdict == "trusted"
