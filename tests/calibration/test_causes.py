from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from msgspec import structs

from doryang.calibration.causes import CauseEvidence, likely_causes
from doryang.calibration.records import Agreement, Estimate, PeopleAgreement

TRUSTED = Agreement(verdict="trusted", reason="", labels=0, basis="spearman", bar=0.7)
UNTRUSTED = Agreement(
    verdict="untrusted",
    reason="",
    labels=0,
    basis="spearman",
    bar=0.7,
    statistic=Estimate(0.3, 0.2, 0.4),
)
KINDS = ("graded", "binary", "continuous judge")


def healthy(random, kind, size=200, segments=5, oversampled=False):
    """Segments differ in size and in the quality of their answers, but not in the judge."""
    run = 10 * size
    codes = random.choice(segments, run, p=random.dirichlet(np.full(segments, 20)))
    quality = random.normal(random.uniform(0.5, 0.75, segments)[codes], 0.25)
    if kind == "graded":
        people = (quality + random.normal(0, 0.1, run)).clip(0, 1)
        people, judge = np.round(people * 4) / 4, (quality + random.normal(0, 0.1, run)).clip(0, 1)
    else:
        people = (quality > 0.5).astype(float)
        judge = np.where(random.random(run) < 0.07, 1 - people, people)
        if kind == "continuous judge":
            judge = 1 / (1 + np.exp(-12 * (quality + random.normal(0, 0.08, run) - 0.5)))
    odds = np.where(oversampled & (np.abs(judge - people) > 0.2), 3.0, 1.0)
    chances = odds * size / odds.sum()
    picked = np.flatnonzero(random.random(run) < chances)
    start = datetime(2026, 1, 1, tzinfo=UTC)
    return CauseEvidence(
        ids=[f"c{at}" for at in picked],
        segments=[f"s{code}" for code in codes[picked]],
        judge=judge[picked],
        people=people[picked],
        probabilities=chances[picked],
        times=[start + timedelta(hours=at) for at in range(len(picked))],
        all_segments=[f"s{code}" for code in codes],
        reviewers=None,
        by_reviewer={
            name: {at: people[picked[at]] for at in range(turn, len(picked), 3)}
            for turn, name in enumerate("abc")
        },
        overall=TRUSTED,
    )


def first_segment(evidence):
    return np.array(evidence.segments) == "s0"


def shifted(random, evidence, among, way):
    if not np.isin(evidence.people, (0, 1)).all():
        return replace(evidence, judge=(evidence.judge + 0.25 * way * among).clip(0, 1))
    moved = among & (random.random(len(among)) < 0.8)
    return replace(evidence, judge=np.where(moved, float(way > 0), evidence.judge))


def scrambled(random, evidence, among):
    return replace(
        evidence, judge=np.where(among, random.permutation(evidence.judge), evidence.judge)
    )


def new_queries(random, evidence):
    size = len(evidence.ids)
    new = (np.arange(size) > size / 2) & (random.random(size) < 0.7)
    segments = np.where(new, "new", evidence.segments).tolist()
    return replace(scrambled(random, evidence, new), segments=segments, all_segments=segments)


def three_reviewers(random, evidence, careless):
    size, people = len(evidence.ids), evidence.people
    given = {
        name: np.where(random.random(size) < share, random.permutation(people), people)
        for name, share in zip("abc", careless, strict=True)
    }
    return replace(evidence, by_reviewer={name: dict(enumerate(v)) for name, v in given.items()})


def divided_reviewers(random, evidence):
    between = PeopleAgreement(items=len(evidence.ids), reviewers=3, agreement=UNTRUSTED)
    divided = three_reviewers(random, evidence, (0.5, 0.5, 0.5))
    return replace(divided, reviewers=between, overall=UNTRUSTED)


PLANTED = {
    "more lenient in 's0'": lambda random, e: shifted(random, e, first_segment(e), 1),
    "harsher in 's0'": lambda random, e: shifted(random, e, first_segment(e), -1),
    "disagrees more in 's0'": lambda random, e: scrambled(random, e, first_segment(e)),
    "mix of queries has changed: 'new'": new_queries,
    "fallen within the same segments": lambda random, e: scrambled(
        random, e, np.arange(len(e.ids)) > len(e.ids) / 2
    ),
    "is in segments with no labels": lambda _, e: replace(
        e, all_segments=e.all_segments + ["unseen"] * 1000
    ),
    "'c' stands apart": lambda random, e: three_reviewers(random, e, (0.05, 0.05, 0.6)),
    "disagree with each other": divided_reviewers,
    "lenient throughout": lambda random, e: shifted(random, e, np.ones(len(e.ids), bool), 1),
    "harsh throughout": lambda _, e: replace(e, judge=e.judge * 0.7),
    "nearly the same score": lambda random, e: replace(
        e, judge=np.where(random.random(len(e.ids)) < 0.95, 1.0, e.judge), overall=UNTRUSTED
    ),
}


def share_first(cause, kind, trials, size=400, segments=5):
    random = np.random.default_rng(1)
    found = [
        likely_causes(PLANTED[cause](random, healthy(random, kind, size, segments)))
        for _ in range(trials)
    ]
    return np.mean([bool(notes) and cause in notes[0].message for notes in found])


def share_accused(kind, trials, *design):
    random = np.random.default_rng(2)
    return np.mean([bool(likely_causes(healthy(random, kind, *design))) for _ in range(trials)])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("cause", PLANTED)
def test_a_planted_cause_comes_first(cause, kind):
    assert share_first(cause, kind, 40) >= 0.8


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("design", [(40, 3, False), (200, 20, False), (300, 5, True)])
def test_a_healthy_judge_is_seldom_given_a_cause(kind, design):
    assert share_accused(kind, 300, *design) <= 0.05


def test_of_two_segments_the_one_further_from_people_is_blamed():
    assert share_first("more lenient in 's0'", "graded", 40, segments=2) >= 0.9


def test_divided_reviewers_come_before_a_segment_only_where_the_judge_matches_them():
    random = np.random.default_rng(5)
    biased = PLANTED["harsher in 's0'"](random, healthy(random, "graded"))
    matching = divided_reviewers(random, biased)
    worse = replace(matching, overall=structs.replace(UNTRUSTED, statistic=Estimate(0, -0.1, 0.1)))
    assert "each other" in likely_causes(matching)[0].message
    assert "harsher in 's0'" in likely_causes(worse)[0].message


def test_a_cause_names_its_cases_widest_gap_first():
    random = np.random.default_rng(3)
    evidence = PLANTED["harsher in 's0'"](random, healthy(random, "graded"))
    named = [evidence.ids.index(id) for id in likely_causes(evidence)[0].cases]
    gaps = (evidence.people - evidence.judge)[named]
    assert first_segment(evidence)[named].all()
    assert len(gaps) > 10
    assert gaps.min() > 0
    assert (np.diff(gaps) <= 0).all()


def test_a_reviewer_who_shares_no_items_is_measured_against_the_judge():
    evidence = healthy(np.random.default_rng(4), "graded", 300)
    backwards = {at: 1 - value for at, value in evidence.by_reviewer["b"].items()}
    [cause] = likely_causes(replace(evidence, by_reviewer=evidence.by_reviewer | {"b": backwards}))
    assert "'b' stands apart" in cause.message
    assert "from the judge" in cause.message


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [0, 1, 30])
def test_labels_that_never_vary_have_no_cause(size):
    ids, ones = [f"c{at}" for at in range(size)], np.ones(size)
    times = [datetime(2026, 1, 1, tzinfo=UTC)] * size
    for segments in (ids, ["all"] * size):
        same = CauseEvidence(ids, segments, ones, ones, None, times, segments, None, {}, UNTRUSTED)
        assert likely_causes(same) == ()
