"""The `[production]` table of `doryang.toml`."""

from doryang.records.sections import Amount, Count, Seconds, Section, Share


class ProductionSettings(Section, frozen=True):
    sample: Share = 0.05
    """The share of traffic that is kept. Rare segments get more."""
    segments: tuple[str, ...] = ()
    """Attributes or columns that each split the traffic. The first is the case's `segment`."""
    max_segments: Count = 50
    """In each dimension. Further values are pooled as one segment."""
    user_attribute: str | None = None
    """The attribute or column that names the user, if it is none of the usual ones."""
    version_attribute: str | None = None
    """The attribute or column that names the application's version, likewise."""
    trace_wait: Seconds = 120.0
    """How long a trace waits for its root span before it is taken as it is."""
    max_request_mb: Count = 64
    """After decompression."""
    max_queue_mb: Count = 32
    """While other requests of this size in all wait to be stored, a new one gets 503."""
    metrics: tuple[str, ...] | None = None
    daily_budget: Amount = 10.0
    """The most dollars to spend on judging samples in one day (UTC)."""
    daily_samples: Count | None = None
    """The most samples to judge in one day (UTC)."""
    retention_days: Count = 90
