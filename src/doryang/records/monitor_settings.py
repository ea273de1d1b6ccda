"""The `[monitor]` table of `doryang.toml`."""

from typing import Annotated

from msgspec import Meta

from doryang.records.sections import Section


class MonitorSettings(Section, frozen=True):
    false_alert_days: Annotated[float, Meta(ge=7, le=730)] = 90.0
    """One false alert in this many days is accepted, over all metrics and segments together."""
