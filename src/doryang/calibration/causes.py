"""Why a judge and people disagree. Each cause is a statistical test on the labelled answers.

Messages give gaps rather than scores, so that they hold whichever way a metric points.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from doryang.calibration.records import Agreement, PeopleAgreement
from doryang.records.runs import Note
from doryang.render.wording import some
from doryang.stats import (
    Flags,
    Floats,
    Indices,
    contrasts,
    critical_z,
    factorize,
    value_strata,
    weighted_mean,
)

ALPHA = 0.006
"""The chance of naming a cause wrongly, for each kind over all its segments or reviewers."""
LEAST_GAP = 0.05
"""Smaller gaps are not worth acting on, however certain they are."""
_WIDE_GAP = 0.25
_FEWEST_LABELS = 10
_FEWEST_IN_GROUP = 4
_MOST_SEGMENTS = 4
_SUPPORTING_Z = 1.28
"""A looser bar, for a second test of what a strict test has already found."""


@dataclass(frozen=True)
class CauseEvidence:
    """The labelled items, with one entry each. Scores run from 0 to 1, and higher is better."""

    ids: list[str]
    segments: list[str]
    judge: Floats
    people: Floats
    probabilities: Floats | None
    times: list[datetime]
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
    def segment_codes(self) -> tuple[list[str], Indices]:
        return factorize(self.segments)

    def mean(self, values: Floats | Flags, among: Flags) -> float:
        return weighted_mean(values[among].astype(float), self.weights[among])

    def cases(self, gaps: Floats, among: Flags) -> tuple[str, ...]:
        """The cases that show a gap, widest first."""
        shown = np.flatnonzero(among & (gaps > LEAST_GAP))
        return tuple(self.ids[at] for at in shown[np.argsort(-gaps[shown], kind="stable")])


def likely_causes(evidence: CauseEvidence) -> tuple[Note, ...]:
    """The likeliest first. A cause comes before those that it could bring about."""
    if len(evidence.ids) < _FEWEST_LABELS:
        return ()
    constant = list(_constant_judge(evidence))
    segments, elsewhere = _weak_segments(evidence)
    in_queries = [*_fall_over_time(evidence), *segments]
    in_labels = [*_outlying_reviewer(evidence), *_reviewers_disagree(evidence)]
    return (
        *constant,
        *(in_labels + in_queries if _as_good_as_reviewers(evidence) else in_queries + in_labels),
        *(() if constant else _lenient_or_harsh(evidence, elsewhere)),
        *_underlabelled_segments(evidence),
    )


def _constant_judge(evidence: CauseEvidence) -> Iterator[Note]:
    usual = np.median(evidence.judge)
    same = np.abs(evidence.judge - usual) <= LEAST_GAP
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


def _weak_segments(evidence: CauseEvidence) -> tuple[list[Note], Flags]:
    """Segments in which the judge does worse, and which items lie outside them.

    Each segment that is found is set aside, or it would make the rest look biased.
    """
    names, codes = evidence.segment_codes
    rest = np.ones(len(codes), bool)
    notes: list[Note] = []
    while len(notes) < _MOST_SEGMENTS and (found := _weakest_segment(evidence, rest)):
        code, bias = found
        inside = codes == code
        rest = rest & ~inside
        notes.append(_segment_note(evidence, names[code], bias, inside, rest))
    return notes, rest


def _weakest_segment(evidence: CauseEvidence, among: Flags) -> tuple[int, float] | None:
    """A segment's code with its bias, which is 0 where the judge errs both ways."""
    present, groups = np.unique(evidence.segment_codes[1][among], return_inverse=True)
    judge, people = evidence.judge[among], evidence.people[among]
    weights, errors = evidence.weights[among], evidence.errors[among]
    tested = np.bincount(groups) >= _FEWEST_IN_GROUP
    count = int(tested.sum())

    # Labels are coarse, so a segment of better answers gets higher scores at equal labels, as one
    # with a lenient judge does. The reverse test tells them apart: at equal scores, the first
    # gets higher labels and the second lower ones.
    bias = contrasts(_residuals(judge, people), groups, value_strata(people), weights)
    reverse = contrasts(_residuals(people, judge), groups, np.rint(judge * 4).astype(int), weights)
    biased = (
        (np.abs(bias.z) > critical_z(ALPHA, 2 * count))
        & (np.abs(bias.difference) >= LEAST_GAP)
        & (reverse.z * np.sign(bias.z) < -critical_z(5 * ALPHA, count))
    )
    noise = contrasts(errors, groups, value_strata(people), weights)
    noisy = (noise.z > critical_z(ALPHA, count)) & (noise.difference >= LEAST_GAP)
    strength = np.maximum(np.abs(bias.z) * biased, noise.z * noisy) * tested
    if not strength.any():
        return None
    # Of two segments, each differs from the other. The one further from people is at fault.
    found = int(np.argmax((strength > 0) * (1000 + strength + 2 * noise.z)))
    inside = groups == found
    gaps = (judge - people) * np.sign(bias.z[found])
    against = contrasts(np.maximum(-gaps, 0), inside.astype(np.intp), value_strata(people), weights)
    one_way = biased[found] and not (noisy[found] and against.z[1] > _SUPPORTING_Z)
    return int(present[found]), float(bias.difference[found]) if one_way else 0.0


def _residuals(values: Floats, given: Floats) -> Floats:
    """What is left of `values` after a linear fit on `given`."""
    centred = given - given.mean()
    slope = float(centred @ values) / max(float(centred @ centred), 1e-12)
    return values - slope * given


def _segment_note(
    evidence: CauseEvidence, name: str, bias: float, inside: Flags, rest: Flags
) -> Note:
    here, there = (evidence.mean(evidence.errors, among) for among in (inside, rest))
    distance = f"{here:.2f} from people over {inside.sum():,} labels, against {there:.2f} elsewhere"
    if not bias:
        return Note(
            f"The judge disagrees more in '{name}': on average it is {distance}. Read its "
            "reasoning there, and give it examples from this segment or try a stronger model.",
            evidence.cases(evidence.errors, inside),
        )
    manner, way = ("more lenient", "better") if bias > 0 else ("harsher", "worse")
    return Note(
        f"The judge is {manner} in '{name}': it scores answers {abs(bias):.2f} {way} than those "
        f"that people rate the same in other segments, and is {distance}. Do not rank this "
        "segment against others by the judge's score; give the judge examples from it.",
        evidence.cases((evidence.judge - evidence.people) * np.sign(bias), inside),
    )


def _fall_over_time(evidence: CauseEvidence) -> Iterator[Note]:
    """Later labels agree less: because the mix of segments changed, or within the same segments."""
    seconds = np.array([time.timestamp() for time in evidence.times])
    cuts = np.unique(np.quantile(seconds, [0.25, 0.5, 0.75], method="lower"))
    splits = [seconds > cut for cut in cuts] + [seconds >= cuts[-1]]
    splits = [late for late in splits if min(late.sum(), (~late).sum()) >= _FEWEST_LABELS]
    if not splits:
        return
    late = max(
        splits, key=lambda late: _rise_in_error(evidence, late, np.zeros(len(late), np.intp))[1]
    )
    rise, z = _rise_in_error(evidence, late, np.zeros(len(late), np.intp))
    if rise < LEAST_GAP or z < critical_z(ALPHA, len(splits)):
        return

    since = min(time for time, counts in zip(evidence.times, late, strict=True) if counts)
    before, after = (evidence.mean(evidence.errors, among) for among in (~late, late))
    fall = (
        f"in labels since {since:%Y-%m-%d}, the judge is {after:.2f} from people on average, "
        f"against {before:.2f} before"
    )
    names, codes = evidence.segment_codes
    within, within_z = _rise_in_error(evidence, late, codes)
    growth = contrasts(late.astype(float), codes, np.zeros_like(codes), np.ones(len(codes)))
    excess = np.bincount(codes, evidence.errors - before)
    grown = (growth.z > critical_z(5 * ALPHA, len(names))) & (excess > 0)
    if grown.any() and (within < rise / 2 or within_z < _SUPPORTING_Z):
        inside = grown[codes]
        which = _quoted([names[code] for code in np.argsort(-excess) if grown[code]])
        yield Note(
            f"The mix of queries has changed: {which} went from {evidence.mean(inside, ~late):.0%} "
            f"to {evidence.mean(inside, late):.0%} of the labels, and the judge does worse there. "
            f"So {fall}. Adapt the judge to the new queries, then calibrate on recent labels.",
            evidence.cases(evidence.errors, inside & late),
        )
    elif within_z > critical_z(ALPHA, 1):
        yield Note(
            f"Agreement has fallen within the same segments: {fall}. Check whether the reviewers, "
            "their guidelines or the kind of answers changed then.",
            evidence.cases(evidence.errors, late),
        )


def _rise_in_error(evidence: CauseEvidence, late: Flags, strata: Indices) -> tuple[float, float]:
    """How much greater the errors of the `late` items are, within strata, and its z-score."""
    found = contrasts(evidence.errors, late.astype(np.intp), strata, evidence.weights)
    return float(found.difference[1]), float(found.z[1])


def _lenient_or_harsh(evidence: CauseEvidence, among: Flags) -> Iterator[Note]:
    if among.sum() < _FEWEST_LABELS:
        return
    gaps = evidence.judge - evidence.people
    gap, weights = evidence.mean(gaps, among), evidence.weights[among]
    error = np.linalg.norm(weights * (gaps[among] - gap)) / weights.sum()
    if abs(gap) - LEAST_GAP < critical_z(ALPHA, 2) * error:
        return
    manner, way = ("lenient", "better") if gap > 0 else ("harsh", "worse")
    where = "throughout" if among.all() else "in the other segments"
    yield Note(
        f"The judge is {manner} {where}: it scores answers {abs(gap):.2f} {way} than people do, on "
        f"average over {among.sum():,} labels. Quote the corrected mean rather than the judge's, "
        "and show the judge where people draw the line.",
        evidence.cases(gaps * np.sign(gap), among),
    )


def _underlabelled_segments(evidence: CauseEvidence) -> Iterator[Note]:
    names, codes = evidence.segment_codes
    weights, sizes = evidence.weights, Counter(evidence.all_segments)
    labelled = dict(zip(names, np.bincount(codes, weights) / weights.sum(), strict=True))
    shares = {name: size / len(evidence.all_segments) for name, size in sizes.most_common()}
    needed = math.log(max(len(sizes), 1) / ALPHA) * (weights @ weights) / weights.sum() ** 2
    scarce = [
        name
        for name, share in shares.items()
        if (seen := labelled.get(name, 0.0)) < share / 2
        and _chernoff_exponent(seen, share) > needed
    ]
    if (in_run := sum(shares[name] for name in scarce)) < 0.1:
        return
    in_labels = sum(labelled.get(name, 0.0) for name in scarce)
    missing = sum(share for name, share in shares.items() if name not in labelled)
    blind = f" {missing:.0%} of the run is in segments with no labels." if missing else ""
    yield Note(
        f"The labelled mix is unlike the run's: {in_run:.0%} of the run is in {_quoted(scarce)}, "
        f"but {in_labels:.0%} of the labels.{blind} The agreement says little about those cases, "
        "so label some of them."
    )


def _chernoff_exponent(seen: float, share: float) -> float:
    """n draws show a share as small as `seen` with a chance below exp(-n times this)."""
    if share == 1:
        return math.inf
    rare = seen * math.log(seen / share) if seen else 0.0
    return rare + (1 - seen) * math.log((1 - seen) / (1 - share))


def _quoted(names: list[str]) -> str:
    return some([f"'{name}'" for name in names], 3)


def _outlying_reviewer(evidence: CauseEvidence) -> Iterator[Note]:
    """One reviewer is further than the others from an item's median label.

    That takes three labels of an item. With fewer, the judge's score takes the median's place.
    """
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
        standard, judged = evidence.judge[items], value_strata(evidence.judge)
        strata = (evidence.segment_codes[1] * (judged.max() + 1) + judged)[items]
        measure = "the judge than other reviewers' labels of similar answers"
    distances = np.abs(values - standard)
    found = contrasts(distances, who, strata, np.ones(len(who)))
    odd = int(np.argmax(found.z))
    if found.z[odd] > critical_z(ALPHA, len(names)) and found.difference[odd] >= LEAST_GAP:
        gaps = np.zeros(len(counts))
        gaps[items[who == odd]] = distances[who == odd]
        yield Note(
            f"Reviewer '{names[odd]}' stands apart: their {len(given[odd]):,} labels lie "
            f"{found.difference[odd]:.2f} further from {measure}. Go through these cases together "
            "before changing the judge.",
            evidence.cases(gaps, gaps > 0),
        )


def _reviewers_disagree(evidence: CauseEvidence) -> Iterator[Note]:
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


def _as_good_as_reviewers(evidence: CauseEvidence) -> bool:
    """Whether the judge may do as well as reviewers who themselves miss the bar."""
    if not evidence.reviewers:
        return False
    judge, people = evidence.overall, evidence.reviewers.agreement
    if people.verdict != "untrusted" or not judge.statistic or not people.statistic:
        return False
    return judge.basis == people.basis and judge.statistic.high >= people.statistic.mean
