"""The metrics that the settings name for live traffic."""

from doryang.metrics import Metric, refuse_percentiles
from doryang.project import Project


def named_metrics(project: Project) -> list[Metric] | None:
    if (named := project.settings.production.metrics) is None:
        return None
    metrics = project.metrics(named)
    refuse_percentiles((metric.info for metric in metrics), "[production] metrics")
    return metrics
