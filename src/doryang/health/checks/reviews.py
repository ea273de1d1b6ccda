"""Whether reviewers keep finding failures that the rubric does not ask about."""

from datetime import datetime, timedelta

from doryang.actions import CheckResult
from doryang.project import Project
from doryang.review import flag_counts

_WINDOW = timedelta(30)
_NEWEST = 200
_LEAST_LABELS = 20
_LEAST_FLAGS = 5
_OVER_AT = 0.75
"""Of the bar. A share that hovers around the bar is then one episode."""


def flag_results(project: Project, now: datetime) -> list[CheckResult]:
    flagged, labels = flag_counts(project.database, (now - _WINDOW).timestamp(), _NEWEST)
    if labels < _LEAST_LABELS:
        return []
    share, bar = flagged / labels, project.settings.review.flag_bar
    failing = share > bar and flagged >= _LEAST_FLAGS
    if not failing and share > _OVER_AT * bar:
        return []
    message = (
        f"Reviewers flagged {flagged} of the last {labels} answers ({share:.0%}) for failures that "
        f"the rubric does not cover. The bar is {bar:.0%}."
    )
    return [
        CheckResult(failing=failing, message=message, size=share, remedy="doryang review flagged")
    ]
