"""Sampled production traffic. Times are given as datetimes; `until` is not included."""

from doryang.records.sample_scores import ScoredSample, Total
from doryang.store.samples.adding import add_samples, replace_samples
from doryang.store.samples.listing import list_samples
from doryang.store.samples.queue import backlog
from doryang.store.samples.reading import count_samples, find_sample, read_samples, samples_by_id
from doryang.store.samples.rulers import stored_rulers
from doryang.store.samples.run import production_run
from doryang.store.samples.spending import spending_on
from doryang.store.samples.state import current_setup, scoring_trouble
from doryang.store.samples.totals import daily_totals, hourly_totals

__all__ = [
    "ScoredSample",
    "Total",
    "add_samples",
    "backlog",
    "count_samples",
    "current_setup",
    "daily_totals",
    "find_sample",
    "hourly_totals",
    "list_samples",
    "production_run",
    "read_samples",
    "replace_samples",
    "samples_by_id",
    "scoring_trouble",
    "spending_on",
    "stored_rulers",
]
