import asyncio
from dataclasses import replace

import numpy as np
import pytest
from support.queries import ask, is_about, mixed, traffic

from doryang.datasets.drift import measure_drift
from doryang.datasets.traffic import Traffic
from doryang.records.errors import InputError

USUAL = {"parking": 4, "payroll": 3, "laptop": 2, "canteen": 1}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def measured(reference, window, **options):
    return asyncio.run(measure_drift(reference, window, None, **options))


def labelled(counts, column="topic", size=None):
    return Traffic(
        source="log",
        questions=[f"About {name}" for name in counts],
        counts=np.array([*counts.values()], dtype=float),
        size=size or sum(counts.values()),
        columns={column: [*counts]},
    )


@pytest.mark.parametrize("size", [200, 2_000_000, 2e12])
@pytest.mark.parametrize("column", ["topic", "channel"])
def test_half_a_point_is_no_drift_at_any_size(size, column):
    reference = labelled({"parking": 0.5 * size, "payroll": 0.5 * size}, column)
    window = labelled({"parking": 0.505 * size, "payroll": 0.495 * size}, column)
    drift = measured(reference, window)
    assert (drift.verdict, drift.growing) == ("steady", [])
    assert drift.kl == pytest.approx(0.00005, abs=0.00001)


@pytest.mark.parametrize("subject", ["visa", "급여"])
def test_a_new_topic_is_named_with_examples_of_it(subject, rng):
    window = mixed(USUAL, 950, rng) + ask(subject, 50, rng)
    drift = measured(traffic(mixed(USUAL, 1000, rng)), traffic(window))
    (new,) = drift.growing
    assert drift.drifted and new.new and not new.repeated
    assert new.window == pytest.approx(0.05, abs=0.005)
    assert len(set(new.examples)) == 5
    assert all(is_about(subject, example) and example in window for example in new.examples)


def test_the_same_mix_is_steady_and_the_result_repeats(rng):
    sides = traffic(mixed(USUAL, 300, rng)), traffic(mixed(USUAL, 2000, rng))
    drift = measured(*sides)
    assert drift.verdict == "steady"
    assert 0.3 < drift.kl / drift.chance_kl < 3
    assert measured(*sides) == drift


def test_growing_and_shrinking_topics(rng):
    later = USUAL | {"canteen": 4, "payroll": 0.3}
    drift = measured(traffic(mixed(USUAL, 1000, rng)), traffic(mixed(later, 1000, rng)))
    assert drift.mixes[0].broad
    assert not drift.growing[0].new
    assert all(is_about("canteen", example) for example in drift.growing[0].examples)
    assert all(is_about("payroll", example) for example in drift.shrinking[0].examples)


def test_a_burst_is_shown_as_one_query(rng):
    window = mixed(USUAL, 1000, rng) + ["Is the portal down?"] * 300
    (burst,) = measured(traffic(mixed(USUAL, 1000, rng)), traffic(window)).growing
    assert burst.repeated
    assert burst.examples == ["Is the portal down?"]


def test_retries_are_not_independent_evidence(rng):
    def retried():
        asked = [f"{q} {rng.integers(10**6)}" for q in mixed(USUAL, 400, rng)]
        return traffic(asked * 8)

    drift = measured(retried(), retried())
    assert drift.verdict == "steady"
    assert drift.window.queries == pytest.approx(400, rel=0.2)


def test_a_stratified_set_is_judged_by_its_weights_and_effective_size(rng):
    weights = np.repeat([0.95, 0.05], 100)
    size = weights.sum() ** 2 / np.square(weights).sum()
    alarms = 0
    for _ in range(60):
        cases = ask("parking", 100, rng) + ask("payroll", 100, rng)
        weighted = Traffic(source="cases", questions=cases, counts=weights, size=size)
        window = traffic(mixed({"parking": 95, "payroll": 5}, 1000, rng))
        alarms += measured(weighted, window).drifted
    assert alarms <= 7  # Three are expected.
    assert measured(traffic(cases), window).drifted


def test_counts_weigh_as_much_as_the_size_says():
    window = labelled({"a": 700, "b": 300})
    assert measured(labelled({"a": 5000, "b": 5000}), window).drifted
    assert not measured(labelled({"a": 5000, "b": 5000}, size=15), window).drifted


def test_a_long_log_is_sampled():
    def log(visas):
        words = ["garage"] * (30_000 - visas) + ["passport"] * visas
        return traffic([f"{word} {number}" for number, word in enumerate(words)])

    (new,) = measured(log(0), log(1500)).growing
    assert new.topic == "passport"
    assert new.window == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("size", [1, 5])
def test_a_handful_cannot_tell(size, rng):
    drift = measured(traffic(ask("parking", size, rng)), traffic(mixed(USUAL, 8, rng)))
    assert (drift.verdict, drift.drifted, drift.exit_status) == ("too_few", False, 3)


@pytest.mark.parametrize("reference", [{"parking": 1}, {"payroll": 0.1}])
def test_one_query_cannot_tell_even_where_chance_has_no_spread(reference):
    assert measured(labelled(reference), labelled({"parking": 300})).verdict == "too_few"


def test_columns(rng):
    def side(month, kiosks):
        log = traffic(mixed(USUAL, 600, rng))
        channels = rng.choice(
            ["web", "kiosk", None], len(log.questions), p=[0.8 - kiosks, kiosks, 0.2]
        )
        return replace(log, columns={"month": [month] * len(channels), "channel": [*channels]})

    sides = side("May", 0.02), side("June", 0.3)
    drift = measured(*sides)
    assert [mix.by for mix in drift.mixes] == ["topic", "channel"]
    assert [(change.by, change.topic) for change in drift.growing] == [("channel", "kiosk")]
    assert (drift.by, drift.kl) == ("channel", drift.mixes[1].kl)
    assert "'month'" in drift.notes[0].message
    assert [change.topic for change in measured(*sides, columns=["month"]).growing] == ["June"]
    with pytest.raises(InputError, match="Did you mean 'channel'"):
        measured(*sides, columns=["chanel"])
