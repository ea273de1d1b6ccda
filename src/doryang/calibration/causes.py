"""Why a judge and people disagree.

Messages give gaps rather than scores, so that they hold whichever way a metric points.
"""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from doryang.calibration.evidence import ALPHA, FEWEST_LABELS, LEAST_GAP, CauseEvidence, Mask
from doryang.calibration.reviewer_causes import at_the_ceiling, reviewer_apart, reviewers_disagree
from doryang.records.runs import Note
from doryang.stats import Codes, Floats, contrasts, critical_z, levels

__all__ = ["CauseEvidence", "likely_causes"]

_WIDE_GAP = 0.25
_FEWEST_IN_GROUP = 4
_MOST_SEGMENTS = 4
_SUPPORTING_Z = 1.28
"""For a second look at what a stricter test has found."""


def likely_causes(evidence: CauseEvidence) -> tuple[Note, ...]:
    """Likeliest first: a cause stands before those that it would bring about."""
    if len(evidence.ids) < FEWEST_LABELS:
        return ()
    constant = list(_constant_judge(evidence))
    segments, elsewhere = _weak_segments(evidence)
    in_queries = [*_fall_over_time(evidence), *segments]
    in_labels = [*reviewer_apart(evidence), *reviewers_disagree(evidence)]
    return (
        *constant,
        *(in_labels + in_queries if at_the_ceiling(evidence) else in_queries + in_labels),
        *(() if constant else _offset(evidence, elsewhere)),
        *_unlike_the_run(evidence),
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


def _weak_segments(evidence: CauseEvidence) -> tuple[list[Note], Mask]:
    """Also gives the other items. Each find is set aside, or it would make the rest look biased."""
    names, codes = evidence.segment_codes
    rest = np.ones(len(codes), bool)
    notes: list[Note] = []
    while len(notes) < _MOST_SEGMENTS and (found := _weakest_segment(evidence, rest)):
        code, bias = found
        inside = codes == code
        rest = rest & ~inside
        notes.append(_segment_note(evidence, names[code], bias, inside, rest))
    return notes, rest


def _weakest_segment(evidence: CauseEvidence, among: Mask) -> tuple[int, float] | None:
    """A segment's code with its bias, which is 0 where the judge errs both ways."""
    present, groups = np.unique(evidence.segment_codes[1][among], return_inverse=True)
    judge, people = evidence.judge[among], evidence.people[among]
    weights, errors = evidence.weights[among], evidence.errors[among]
    tested = np.bincount(groups) >= _FEWEST_IN_GROUP
    count = int(tested.sum())

    # A segment of better answers gets higher scores at equal labels, since labels are coarse. But
    # it gets higher labels at equal scores too, whereas a lenient judge's segment gets lower ones.
    bias = contrasts(_residuals(judge, people), groups, levels(people), weights)
    reverse = contrasts(_residuals(people, judge), groups, np.rint(judge * 4).astype(int), weights)
    biased = (
        (np.abs(bias.z) > critical_z(ALPHA, 2 * count))
        & (np.abs(bias.difference) >= LEAST_GAP)
        & (reverse.z * np.sign(bias.z) < -critical_z(5 * ALPHA, count))
    )
    noise = contrasts(errors, groups, levels(people), weights)
    noisy = (noise.z > critical_z(ALPHA, count)) & (noise.difference >= LEAST_GAP)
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


def _residuals(values: Floats, given: Floats) -> Floats:
    centred = given - given.mean()
    slope = float(centred @ values) / max(float(centred @ centred), 1e-12)
    return values - slope * given


def _segment_note(
    evidence: CauseEvidence, name: str, bias: float, inside: Mask, rest: Mask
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
    seconds = np.array([time.timestamp() for time in evidence.times])
    cuts = np.unique(np.quantile(seconds, [0.25, 0.5, 0.75], method="lower"))
    splits = [seconds > cut for cut in cuts] + [seconds >= cuts[-1]]
    splits = [late for late in splits if min(late.sum(), (~late).sum()) >= FEWEST_LABELS]
    if not splits:
        return
    late = max(splits, key=lambda late: _rise(evidence, late, np.zeros(len(late), np.intp))[1])
    rise, z = _rise(evidence, late, np.zeros(len(late), np.intp))
    if rise < LEAST_GAP or z < critical_z(ALPHA, len(splits)):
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
    grown = (growth.z > critical_z(5 * ALPHA, len(names))) & (excess > 0)
    if grown.any() and (within < rise / 2 or within_z < _SUPPORTING_Z):
        inside = grown[codes]
        which = _listed([names[code] for code in np.argsort(-excess) if grown[code]])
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


def _rise(evidence: CauseEvidence, late: Mask, strata: Codes) -> tuple[float, float]:
    found = contrasts(evidence.errors, late.astype(np.intp), strata, evidence.weights)
    return float(found.difference[1]), float(found.z[1])


def _offset(evidence: CauseEvidence, among: Mask) -> Iterator[Note]:
    if among.sum() < FEWEST_LABELS:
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


def _unlike_the_run(evidence: CauseEvidence) -> Iterator[Note]:
    names, codes = evidence.segment_codes
    weights, sizes = evidence.weights, Counter(evidence.all_segments)
    labelled = dict(zip(names, np.bincount(codes, weights) / weights.sum(), strict=True))
    shares = {name: size / len(evidence.all_segments) for name, size in sizes.most_common()}
    needed = math.log(max(len(sizes), 1) / ALPHA) * (weights @ weights) / weights.sum() ** 2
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
