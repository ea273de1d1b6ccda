"""The `[monitor]` table of `doryang.toml`."""

from typing import Annotated

from msgspec import Meta

from doryang.records.sections import Count, Section


class MonitorSettings(Section, frozen=True):
    false_alert_days: Annotated[float, Meta(ge=7, le=730)] = 90.0
    """One false alert in this many days is accepted, over all metrics and segments together."""
    no_traffic_minutes: Count = 30
    """How long nothing may come in, at hours when traffic is usual."""
    backlog_minutes: Count = 60
    """How long a sample may wait in a backlog that does not shrink."""
    judge_minutes: Count = 10
    """How long scoring may fail."""
