"""Names the cases behind a fall, and writes the findings' messages."""

from collections import Counter

import numpy as np

from doryang.experiments import ScoreMatrix
from doryang.gate import records as decisions
from doryang.gate.records import Finding
from doryang.render.wording import counted
from doryang.stats import Flags, Floats, Indices

_CONCENTRATED = 0.75


def worst_first(drop: Floats, among: Flags) -> Indices:
    fallen = np.flatnonzero(among & (drop > 0))
    return fallen[np.argsort(-drop[fallen], kind="stable")]


def main_segment(matrix: ScoreMatrix, positions: Indices) -> str | None:
    """The segment that holds most of these cases, if one does."""
    sizes: Counter[str | None] = Counter(matrix.segments[positions])
    for segment, count in sizes.most_common(1):
        if count >= _CONCENTRATED * len(positions):
            return segment
    return None


def movement(before: ScoreMatrix, after: ScoreMatrix, row: int, positions: Indices) -> str:
    """Such as "from 1.000 to 0.250 on 3 cases in billing"."""
    old, new = (
        np.nanmean(side.values[:, row, positions], axis=0).mean() for side in (before, after)
    )
    place = ""
    if (segment := main_segment(before, positions)) is not None:
        only = (before.segments[positions] == segment).all()
        place = f" in {segment}" if only else f", mostly in {segment}"
    return f"from {old:.3f} to {new:.3f} on {counted(len(positions), 'case')}{place}"


def got_worse(
    before: ScoreMatrix, after: ScoreMatrix, row: int, positions: Indices, basis: str
) -> Finding:
    info = before.metrics[row]
    verb = "fell" if info.higher_is_better else "rose"
    return Finding(
        rule=decisions.CASES_GOT_WORSE,
        verdict="fail",
        metric=info.name,
        segment=main_segment(before, positions),
        cases=tuple(before.ids[positions]),
        message=f"{info.name} {verb} {movement(before, after, row, positions)}, {basis}.",
    )


def hangs_on_judge(matrix: ScoreMatrix, row: int, missing: Flags) -> Finding:
    """The finding for a decision that depends on scores which the judge failed to give."""
    name = matrix.metrics[row].name
    return Finding(
        rule=decisions.JUDGE_FAILED,
        verdict="undecided",
        metric=name,
        segment=main_segment(matrix, np.flatnonzero(missing)),
        cases=tuple(matrix.ids[missing]),
        message=f"The judge failed on {counted(int(missing.sum()), 'case')}, and the decision on "
        f"{name} depends on the missing scores. Run the gate again once the judge works.",
    )
