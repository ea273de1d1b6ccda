"""The `[cluster]` table of `doryang.toml`."""

from doryang.records.sections import Seconds, Section


class ClusterSettings(Section, frozen=True):
    broker: str | None = None
    """A Redis URL. `DORYANG_BROKER` takes its place."""
    lost_after: Seconds = 30.0
    """How long a worker may be silent before its task goes to another."""
    patience: Seconds = 120.0
    """How long to wait for workers, a broker or a store that have stopped answering."""
