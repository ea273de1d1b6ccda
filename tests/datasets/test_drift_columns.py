import pytest
from support.refreshes import CASES, THEN, log

import doryang


def counts(**topics):
    return [{"topic": topic, "count": count} for topic, count in topics.items()]


def test_topics_need_no_text():
    before = counts(a=1_000_000, b=1_000_000)
    assert doryang.check_drift(before, counts(a=1_010_000, b=990_000)).verdict == "steady"
    (new,) = doryang.check_drift(before, counts(a=900, b=900, c=200)).growing
    assert (new.topic, new.examples, new.repeated) == ("c", [], False)
    with pytest.raises(doryang.InputError, match="both sides need"):
        doryang.check_drift(before, log(THEN, 100))


def test_segments_that_are_wholly_replaced_have_drifted():
    before, after = log(THEN, 200, segment=str), log(THEN, 200, segment=str.upper)
    drift = doryang.check_drift(before, after)
    assert (drift.drifted, drift.by) == (True, "segment")


def test_a_sets_own_topics_are_not_taken_for_a_logs_segments():
    doryang.build_cases(log(THEN, 300), size=20)
    assert not doryang.check_drift(CASES, log(THEN, 300, segment=str)).drifted
