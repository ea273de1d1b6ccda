"""The tables. A change to one needs a migration, and `REVISION` must name the newest."""

from doryang.store.schema import access, alerts, cluster, events, intake, review, runs, samples
from doryang.store.schema.base import metadata

__all__ = [
    "REVISION",
    "access",
    "alerts",
    "cluster",
    "events",
    "intake",
    "metadata",
    "review",
    "runs",
    "samples",
]

REVISION = "0004"
