"""Causes of lost agreement that lie with the reviewers."""

from collections.abc import Iterator

import numpy as np

from doryang.calibration.evidence import ALPHA, FEWEST_LABELS, LEAST_GAP, CauseEvidence
from doryang.records.runs import Note
from doryang.stats import contrasts, critical_z, levels


def at_the_ceiling(evidence: CauseEvidence) -> bool:
    """Whether the judge may do as well as reviewers who themselves miss the bar."""
    if not evidence.reviewers:
        return False
    judge, people = evidence.overall, evidence.reviewers.agreement
    if people.verdict != "untrusted" or not judge.statistic or not people.statistic:
        return False
    return judge.basis == people.basis and judge.statistic.high >= people.statistic.mean


def reviewer_apart(evidence: CauseEvidence) -> Iterator[Note]:
    """Three labels of one item show who is the odd one out. With fewer, only the judge can."""
    names = [name for name, given in evidence.by_reviewer.items() if given]
    if len(names) < 2:
        return
    given = [evidence.by_reviewer[name] for name in names]
    who = np.repeat(np.arange(len(names)), [len(each) for each in given])
    items = np.array([item for each in given for item in each], np.intp)
    values = np.array([value for each in given for value in each.values()])
    counts = np.bincount(items, minlength=len(evidence.ids))
    if (counts >= 3).sum() >= max(FEWEST_LABELS, len(counts) / 10):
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
    if found.z[odd] > critical_z(ALPHA, len(names)) and found.difference[odd] >= LEAST_GAP:
        gaps = np.zeros(len(counts))
        gaps[items[who == odd]] = distances[who == odd]
        yield Note(
            f"Reviewer '{names[odd]}' stands apart: their {len(given[odd]):,} labels lie "
            f"{found.difference[odd]:.2f} further from {measure}. Go through these cases together "
            "before changing the judge.",
            evidence.cases(gaps, gaps > 0),
        )


def reviewers_disagree(evidence: CauseEvidence) -> Iterator[Note]:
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
