"""Which columns of a file of scores the monitor reads."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from doryang.files import METADATA_PREFIX, Fields, case_fields, plain
from doryang.metrics import Metric, find_metric
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo

_ALIASES = {
    "id": ("query_id", "case_id"),
    "version": ("app_version", "service.version", "release"),
    "judge": ("judged_by", "ruler"),
}
_TIMES = ("timestamp", "datetime", "created_at", "date")


def dimension_column(name: str) -> str:
    """A dimension may be named like a metric or a field, so its column is marked."""
    return f"by {name}"


class Columns:
    def __init__(
        self, chosen: Mapping[str, str], dimensions: Sequence[str], own: Sequence[Metric]
    ) -> None:
        aliases = dict.fromkeys(case_fields().names, ()) | _ALIASES
        self.fields = Fields(aliases, chosen, last_resorts=dict.fromkeys(_TIMES, "time"))
        self.fields.also_knows = lambda header: self.metric(header) is not None
        self.dimensions = dimensions
        self.metric = cache(self._metric)
        self.metrics: dict[str, MetricInfo] = {}
        """Those met so far."""
        self._own = own

    def _metric(self, header: str) -> MetricInfo | None:
        metric = next((each for each in self._own if plain(each.name) == plain(header)), None)
        with suppress(InputError):  # a column called "recall" names no cut-off
            metric = find_metric(header) or metric
        return metric.info if metric and not metric.percentile else None

    def sources(self, headers: Iterable[str]) -> dict[str, list[str]]:
        """For each column of the monitor's frame, the headers that give it."""
        headers = list(headers)
        layout = self.fields.layout(headers)
        found = {
            name: layout.headers[name] for name in ("time", *_ALIASES) if name in layout.headers
        }
        bare = {plain(header.removeprefix(METADATA_PREFIX)): [header] for header in headers}
        named = bare | {plain(header): [header] for header in headers} | layout.headers
        wanted = {dimension_column(name): name for name in self.dimensions}
        for column, name in (wanted | {"version": "version", "judge": "judge"}).items():
            if plain(name) in named and self.fields.chosen.get(name) != "":
                found[column] = named[plain(name)]
        for header in layout.others:
            if info := self.metric(header):
                self.metrics[info.name] = info
                found.setdefault(info.name, []).append(header)
        return found
