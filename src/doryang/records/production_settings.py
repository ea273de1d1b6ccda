"""The `[production]` table of `doryang.toml`."""

from doryang.records.sections import Amount, Count, Section, Share


class ProductionSettings(Section, frozen=True):
    sample: Share = 0.05
    """The share of traffic that is kept. Rare segments get more."""
    segments: tuple[str, ...] = ()
    """Attributes or columns that each split the traffic. The first is the case's `segment`."""
    metrics: tuple[str, ...] | None = None
    daily_budget: Amount = 10.0
    """The most dollars to spend on judging samples in one day (UTC)."""
    daily_samples: Count | None = None
    """The most samples to judge in one day (UTC)."""
    retention_days: Count = 90
