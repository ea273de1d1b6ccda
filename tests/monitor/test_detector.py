"""A small seeded run of the monitor's benchmark."""

import numpy as np
import pytest

from benchmarks.monitor.simulation import (
    Traffic,
    alarms,
    delays,
    false_alerts,
    new_detector,
    second_falls,
)


@pytest.mark.parametrize("traffic", [Traffic(), Traffic(daily=5000, noise=0.3)])
def test_false_alerts_stay_near_the_budget(traffic):
    assert false_alerts(traffic, range(8)).mean() <= 1.7  # 1.2, and two standard errors


def test_drops_and_slow_declines_are_found():
    changes = [{"segment": 4, "drop": 0.2}, {"segment": 19, "drop": 0.2}]
    changes.append({"segment": 4, "decline": 0.15})
    common, rare, slow = delays(Traffic(), changes, range(10))
    assert np.median(common) <= 4
    assert np.median(rare) <= 16
    assert np.isfinite(slow).mean() >= 0.9


def test_a_deeper_fall_twelve_hours_after_the_first_is_found():
    assert np.median(second_falls(0, 0.3, 0.8, range(5))) <= 8


def test_a_drop_in_the_warm_up_does_not_blunt_the_threshold():
    def threshold(share_kept):
        counts, sums = Traffic(daily=5000).draw(0)
        sums[10:, :, 0] *= share_kept
        detector = new_detector(Traffic(), counts)
        list(alarms(detector, counts, sums, range(45)))
        return detector.threshold

    assert max(threshold(0.92), threshold(0.6)) < threshold(1) + 1
