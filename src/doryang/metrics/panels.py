"""A panel's score, from the scores of its judges."""

from collections.abc import Mapping
from statistics import fmean

from doryang.records.scores import PanelScore, Score

_MOST_FOR_ONE_FAMILY = 0.7


def max_family_share(members: int, panel_size: int) -> float:
    """The share of a panel's weight above which one family counts as judging alone."""
    return max(_MOST_FOR_ONE_FAMILY, members / panel_size)


def panel_score(
    by_judge: Mapping[str, Score], review_from: float, weights: Mapping[str, float] | None = None
) -> PanelScore:
    """The weighted mean of the judges' scores, marked for review if they differ by `review_from`.

    If one judge has no value, the panel has none either, and takes that judge's status and reason.
    A mean of the others would come from a different scorer, and could not be compared.
    """
    judges = dict(by_judge)
    values = [score.value for score in judges.values() if score.value is not None]
    if len(values) < len(judges):
        missing = ((name, score) for name, score in judges.items() if score.value is None)
        name, score = max(missing, key=lambda member: member[1].status == "judge_failed")
        return PanelScore(score.status, None, f"{name}: {score.reason}", judges=judges)
    gap = max(values) - min(values)
    review = gap >= review_from - 1e-9
    reasons = {score.reason for score in judges.values()}
    reason = reasons.pop() if len(reasons) == 1 else None
    if review:
        reason = "judges disagree: " + ", ".join(f"{n} {s.value:.2f}" for n, s in judges.items())
    mean = fmean(values, [weights[name] for name in judges] if weights else None)
    return PanelScore("scored", mean, reason, judges=judges, disagreement=gap, review=review)
