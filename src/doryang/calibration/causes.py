"""Why a judge and people disagree.

Messages give gaps rather than scores, so that they hold whichever way a metric points.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from doryang.records.calibrations import Agreement, PeopleAgreement
from doryang.records.runs import Note
from doryang.stats.contrasts import Codes, Contrasts, coded, contrasts, critical_z, levels
from doryang.stats.intervals import Floats, weighted_mean

Mask = NDArray[np.bool_]

_ALPHA = 0.01
"""For each kind of cause, over all its segments or reviewers."""
_LEAST_GAP = 0.05
"""Smaller gaps are not worth acting on, however sure."""
_WIDE_GAP = 0.25
_FEWEST_LABELS = 10
_FEWEST_IN_GROUP = 4
_MOST_SEGMENTS = 4
_SUPPORTING_Z = 1.28
"""For a second look at what a stricter test has found."""


@dataclass(frozen=True)
class Evidence:
    """One entry a labelled item. Scores run from 0 to 1, and higher is better."""

    ids: list[str]
    segments: list[str]
    judge: Floats
    people: Floats
    probabilities: Floats | None
    times: list[datetime]
    binary: bool
    all_segments: list[str]
    """The segment of every scored case in the run."""
    reviewers: PeopleAgreement | None
    by_reviewer: Mapping[str, Mapping[int, float]]
    """Each reviewer's values, by the item's index."""
    overall: Agreement

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.ids)) if self.probabilities is None else 1 / self.probabilities

    @cached_property
    def errors(self) -> Floats:
        return np.abs(self.judge - self.people)

    @cached_property
    def segment_codes(self) -> tuple[list[str], Codes]:
        return coded(self.segments)

    def mean(self, values: Floats | Mask, among: Mask) -> float:
        return weighted_mean(values[among].astype(float), self.weights[among])

    def cases(self, gaps: Floats, among: Mask) -> tuple[str, ...]:
        """The cases that show a gap, widest first."""
        shown = np.flatnonzero(among & (gaps > _LEAST_GAP))
        return tuple(self.ids[at] for at in shown[np.argsort(-gaps[shown], kind="stable")])


def likely_causes(evidence: Evidence) -> tuple[Note, ...]:
    """Likeliest first: a cause stands before those that it would bring about."""
    if len(evidence.ids) < _FEWEST_LABELS:
        return ()
    constant = list(_constant_judge(evidence))
    segments, elsewhere = _weak_segments(evidence)
    return (
        *constant,
        *_fall_over_time(evidence),
        *segments,
        *_reviewer_apart(evidence),
        *_reviewers_disagree(evidence),
        *(() if constant else _offset(evidence, elsewhere)),
        *_unlike_the_run(evidence),
    )


def _constant_judge(evidence: Evidence) -> Iterator[Note]:
    usual = np.median(evidence.judge)
    same = np.abs(evidence.judge - usual) <= _LEAST_GAP
    unusual = np.abs(evidence.people - np.median(evidence.people)) >= _WIDE_GAP
    if evidence.overall.verdict == "trusted" or unusual.sum() < 6:
        return
    if same.mean() >= 0.85 and same[unusual].mean() >= 0.7:
        yield Note(
            f"The judge gives nearly the same score to {same.mean():.0%} of the labelled answers, "
            f"among them {same[unusual].sum():,} of the {unusual.sum():,} that people set apart. "
            "Check that it sees the answer and the chunks, or try a stronger model.",
            evidence.cases(evidence.errors, same),
        )


def _weak_segments(evidence: Evidence) -> tuple[list[Note], Mask]:
    """Also gives the other items. Each find is set aside, or it would make the rest look biased."""
    names, codes = evidence.segment_codes
    rest = np.ones(len(codes), bool)
    notes = []
    while len(notes) < _MOST_SEGMENTS and (found := _weakest_segment(evidence, rest)):
        code, bias = found
        inside = codes == code
        rest = rest & ~inside
        notes.append(_segment_note(evidence, names[code], bias, inside, rest))
    return notes, rest


def _weakest_segment(evidence: Evidence, among: Mask) -> tuple[int, float] | None:
    """A segment's code with its bias, which is 0 where the judge errs both ways."""
    present, groups = np.unique(evidence.segment_codes[1][among], return_inverse=True)
    judge, people = evidence.judge[among], evidence.people[among]
    weights, errors = evidence.weights[among], evidence.errors[among]
    tested = np.bincount(groups) >= _FEWEST_IN_GROUP
    count = int(tested.sum())

    # A segment of better answers gets higher scores at equal labels, since labels are coarse. But
    # it gets higher labels at equal scores too, whereas a lenient judge's segment gets lower ones.
    bias, reverse = (
        _at_equal(judge, people, groups, weights),
        _at_equal(people, judge, groups, weights),
    )
    biased = (
        (np.abs(bias.z) > critical_z(_ALPHA, 2 * count))
        & (np.abs(bias.difference) >= _LEAST_GAP)
        & (reverse.z * np.sign(bias.z) < -_SUPPORTING_Z)
    )
    noise = contrasts(errors, groups, levels(people), weights)
    noisy = (noise.z > critical_z(_ALPHA, count)) & (noise.difference >= _LEAST_GAP)
    strength = np.maximum(np.abs(bias.z) * biased, noise.z * noisy) * tested
    if not strength.any():
        return None
    # Of two segments, each differs from the other. The one further from people is at fault.
    found = int(np.argmax((strength > 0) * (1000 + strength + 2 * noise.z)))
    inside = groups == found
    gaps = (judge - people) * np.sign(bias.z[found])
    against = contrasts(np.maximum(-gaps, 0), inside.astype(np.intp), levels(people), weights)
    one_way = biased[found] and not (noisy[found] and against.z[1] > _SUPPORTING_Z)
    return int(present[found]), float(bias.difference[found]) if one_way else 0.0


def _at_equal(values: Floats, given: Floats, groups: Codes, weights: Floats) -> Contrasts:
    centred = given - given.mean()
    slope = (centred @ values) / max(centred @ centred, 1e-12)
    return contrasts(values - slope * given, groups, levels(given), weights)


def _segment_note(evidence: Evidence, name: str, bias: float, inside: Mask, rest: Mask) -> Note:
    here, there = (evidence.mean(evidence.errors, among) for among in (inside, rest))
    distance = f"{here:.2f} from people on average, against {there:.2f} ({inside.sum():,} labels)"
    if not bias:
        return Note(
            f"The judge disagrees more in '{name}' than elsewhere: it is {distance}. Read its "
            "reasoning there, and give it examples from this segment or try a stronger model.",
            evidence.cases(evidence.errors, inside),
        )
    manner, way = ("more lenient", "better") if bias > 0 else ("harsher", "worse")
    return Note(
        f"The judge is {manner} in '{name}': it scores answers {abs(bias):.2f} {way} than those "
        f"that people rate the same elsewhere, and is {distance}. Do not rank this segment against "
        "others by the judge's score; give the judge examples from it.",
        evidence.cases((evidence.judge - evidence.people) * np.sign(bias), inside),
    )


def _fall_over_time(evidence: Evidence) -> Iterator[Note]:
    seconds = np.array([time.timestamp() for time in evidence.times])
    cuts = np.unique(np.quantile(seconds, [0.25, 0.5, 0.75], method="lower"))
    splits = [seconds > cut for cut in cuts] + [seconds >= cuts[-1]]
    splits = [late for late in splits if min(late.sum(), (~late).sum()) >= _FEWEST_LABELS]
    if not splits:
        return
    late = max(splits, key=lambda late: _rise(evidence, late, np.zeros(len(late), np.intp))[1])
    rise, z = _rise(evidence, late, np.zeros(len(late), np.intp))
    if rise < _LEAST_GAP or z < critical_z(_ALPHA, len(splits)):
        return

    since = min(time for time, counts in zip(evidence.times, late, strict=True) if counts)
    before, after = (evidence.mean(evidence.errors, among) for among in (~late, late))
    fall = (
        f"in labels since {since:%Y-%m-%d}, the judge is {after:.2f} from people on average, "
        f"against {before:.2f} before"
    )
    names, codes = evidence.segment_codes
    within, within_z = _rise(evidence, late, codes)
    growth = contrasts(late.astype(float), codes, np.zeros_like(codes), np.ones(len(codes)))
    excess = np.bincount(codes, evidence.errors - before)
    grown = (growth.z > critical_z(5 * _ALPHA, len(names))) & (excess > 0)
    if grown.any() and (within < rise / 2 or within_z < _SUPPORTING_Z):
        inside = grown[codes]
        which = _listed([names[code] for code in np.argsort(-excess) if grown[code]])
        yield Note(
            f"The mix of queries has changed: {which} went from {evidence.mean(inside, ~late):.0%} "
            f"to {evidence.mean(inside, late):.0%} of the labels, and the judge does worse there. "
            f"So {fall}. Adapt the judge to the new queries, then calibrate on recent labels.",
            evidence.cases(evidence.errors, inside & late),
        )
    elif within_z > critical_z(_ALPHA, 1):
        yield Note(
            f"Agreement has fallen within the same segments: {fall}. Check whether the reviewers, "
            "their guidelines or the kind of answers changed then.",
            evidence.cases(evidence.errors, late),
        )


def _rise(evidence: Evidence, late: Mask, strata: Codes) -> tuple[float, float]:
    found = contrasts(evidence.errors, late.astype(np.intp), strata, evidence.weights)
    return float(found.difference[1]), float(found.z[1])


def _reviewer_apart(evidence: Evidence) -> Iterator[Note]:
    """Three labels of one item show who is the odd one out. With fewer, only the judge can."""
    names = [name for name, given in evidence.by_reviewer.items() if given]
    if len(names) < 2:
        return
    given = [evidence.by_reviewer[name] for name in names]
    who = np.repeat(np.arange(len(names)), [len(each) for each in given])
    items = np.array([item for each in given for item in each], np.intp)
    values = np.array([value for each in given for value in each.values()])
    counts = np.bincount(items, minlength=len(evidence.ids))
    if (counts >= 3).sum() >= max(_FEWEST_LABELS, len(counts) / 10):
        ordered, starts = values[np.lexsort((values, items))], (counts.cumsum() - counts)[items]
        middle = [ordered[starts + (counts[items] - step) // 2] for step in (0, 1)]
        standard, strata = (middle[0] + middle[1]) / 2, items
        measure = "the middle label than other reviewers' labels of the same answers"
    else:
        standard, judged = evidence.judge[items], levels(evidence.judge)
        strata = (evidence.segment_codes[1] * (judged.max() + 1) + judged)[items]
        measure = "the judge than other reviewers' labels of similar answers"
    distances = np.abs(values - standard)
    found = contrasts(distances, who, strata, np.ones(len(who)))
    odd = int(np.argmax(found.z))
    if found.z[odd] > critical_z(_ALPHA, len(names)) and found.difference[odd] >= _LEAST_GAP:
        gaps = np.zeros(len(counts))
        gaps[items[who == odd]] = distances[who == odd]
        yield Note(
            f"Reviewer '{names[odd]}' stands apart: their {len(given[odd]):,} labels lie "
            f"{found.difference[odd]:.2f} further from {measure}. Go through these cases together "
            "before changing the judge.",
            evidence.cases(gaps, gaps > 0),
        )


def _reviewers_disagree(evidence: Evidence) -> Iterator[Note]:
    between = evidence.reviewers
    if not between or between.agreement.verdict != "untrusted":
        return
    if evidence.overall.verdict == "trusted" or not (found := between.agreement.statistic):
        return
    lowest, highest = np.ones(len(evidence.ids)), np.zeros(len(evidence.ids))
    for given in evidence.by_reviewer.values():
        np.minimum.at(lowest, list(given), list(given.values()))
        np.maximum.at(highest, list(given), list(given.values()))
    basis = "Spearman" if between.agreement.basis == "spearman" else "balanced accuracy"
    yield Note(
        f"Reviewers disagree with each other: on {between.items:,} shared answers their {basis} is "
        f"{found.mean:.2f}, below the bar of {between.agreement.bar:g} that the judge is held to. "
        "Settle these cases and sharpen the guidelines before changing the judge.",
        evidence.cases(highest - lowest, highest > lowest),
    )


def _offset(evidence: Evidence, among: Mask) -> Iterator[Note]:
    if among.sum() < _FEWEST_LABELS:
        return
    gaps = evidence.judge - evidence.people
    gap, weights = evidence.mean(gaps, among), evidence.weights[among]
    error = np.linalg.norm(weights * (gaps[among] - gap)) / weights.sum()
    if abs(gap) < _LEAST_GAP or abs(gap) - _LEAST_GAP / 2 < critical_z(_ALPHA, 2) * error:
        return
    manner, way = ("lenient", "better") if gap > 0 else ("harsh", "worse")
    where = "throughout" if among.all() else "in the other segments"
    yield Note(
        f"The judge is {manner} {where}: it scores answers {abs(gap):.2f} {way} than people do, on "
        f"average over {among.sum():,} labels. Quote the corrected mean rather than the judge's, "
        "and show the judge where people draw the line.",
        evidence.cases(gaps * np.sign(gap), among),
    )


def _unlike_the_run(evidence: Evidence) -> Iterator[Note]:
    names, codes = evidence.segment_codes
    weights, sizes = evidence.weights, Counter(evidence.all_segments)
    labelled = dict(zip(names, np.bincount(codes, weights) / weights.sum(), strict=True))
    shares = {name: size / len(evidence.all_segments) for name, size in sizes.most_common()}
    needed = math.log(max(len(sizes), 1) / _ALPHA) * (weights @ weights) / weights.sum() ** 2
    scarce = [
        name
        for name, share in shares.items()
        if (seen := labelled.get(name, 0.0)) < share / 2 and _surprise(seen, share) > needed
    ]
    if (in_run := sum(shares[name] for name in scarce)) < 0.1:
        return
    in_labels = sum(labelled.get(name, 0.0) for name in scarce)
    missing = sum(share for name, share in shares.items() if name not in labelled)
    blind = f" {missing:.0%} of the run is in segments with no labels." if missing else ""
    yield Note(
        f"The labelled mix is unlike the run's: {in_run:.0%} of the run is in {_listed(scarce)}, "
        f"but {in_labels:.0%} of the labels.{blind} The verdict says little about those cases, so "
        "label some of them."
    )


def _surprise(seen: float, share: float) -> float:
    """Chernoff's exponent: n draws show so small a share with a chance below exp(-n * this)."""
    if share == 1:
        return math.inf
    rare = seen * math.log(seen / share) if seen else 0.0
    return rare + (1 - seen) * math.log((1 - seen) / (1 - share))


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return ", ".join(f"'{name}'" for name in names[:3]) + more
