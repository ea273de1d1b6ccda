"""The alerts that a history of scored cases would have raised."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

import polars as pl
from msgspec.structs import replace

from doryang.monitor.alarms import Monitor, stray_days, stray_note
from doryang.monitor.detector import READY_DAYS
from doryang.monitor.explanation import FOLLOWED_FOR, explain
from doryang.monitor.history import dimension_column
from doryang.monitor.levels import LEAST_SCORES
from doryang.monitor.mixes import SCORE, Shift, find_shift
from doryang.monitor.records import Alarm, Monitoring, Series, Span
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo
from doryang.records.settings import MonitorSettings
from doryang.samples import ALL, DAY, HOUR

MAX_SEGMENTS = 1000
"""The most values that a column of a file may have, to be watched as a dimension."""


def replay(
    cases: pl.DataFrame,
    metrics: Sequence[MetricInfo],
    dimensions: Sequence[str],
    settings: MonitorSettings,
) -> Monitoring:
    """`cases` are as `read_history` gives them."""
    cases, notes = _without_strays(cases)
    for dimension in dimensions:
        if (count := cases[dimension_column(dimension)].drop_nulls().n_unique()) > MAX_SEGMENTS:
            raise InputError(
                f"The column '{dimension}' has {count:,} values, and at most {MAX_SEGMENTS:,} "
                "segments are watched. Group them, or split --by another column."
            )
    segments = {name: pl.col(dimension_column(name)) for name in dimensions}
    unsegmented = pl.all_horizontal(True, *(segment.is_null() for segment in segments.values()))
    segments[ALL] = pl.when(unsegmented).then(pl.lit(ALL))
    cases = cases.sort("time").with_columns(
        *(segment.alias(dimension_column(name)) for name, segment in segments.items()),
        judge=pl.col("judge").rank("dense").fill_null(0).cast(pl.Int64),
    )
    judged = {info.name for info in metrics if info.judged}

    @cache
    def segment_cases(dimension: str, segment: str, scorer: int | None) -> pl.DataFrame:
        own = cases.filter(pl.col(dimension_column(dimension)) == segment)
        return own if scorer is None else own.filter(pl.col("judge") == scorer)

    def cases_of(series: Series) -> pl.DataFrame:
        scorer = series.scorer if series.metric in judged else None
        return segment_cases(series.dimension, series.segment, scorer)

    def shift_in(alarm: Alarm, last_shift: Shift | None, span: float) -> Shift | None:
        def within(period: Span) -> pl.DataFrame:
            own = cases_of(alarm.series).filter(pl.col("time").is_between(*period, "left"))
            score = pl.col(alarm.series.metric).alias(SCORE)
            return own.select(score, *map(dimension_column, dimensions)).drop_nulls(SCORE)

        return find_shift(within, alarm.period, last_shift, span)

    monitor = Monitor(settings, shift_in=shift_in)
    totals = [_hourly(cases, info, dimension) for info in metrics for dimension in segments]
    changes = monitor.advance(pl.concat(totals), metrics) if totals else []

    alerts = []
    for alarm in {alarm.id: alarm for alarm in changes}.values():
        alert = explain(alarm, cases_of(alarm.series), metrics, alarm.at + FOLLOWED_FOR)
        if alarm.ending == "fell further":
            alert = replace(alert, message=f"{alert.message} Closed unrecovered: fell further.")
        alerts.append(replace(alert, resolved=alarm.ended, resolution=alarm.ending))

    watched = monitor.watched
    ready = sum(each.ready for each in watched)
    if ready < len(watched) or not watched:
        notes.append(
            f"A series needs {READY_DAYS} days and {LEAST_SCORES} scores to show a moderate drop. "
            "Until then only a large one is found."
        )
    times = cases["time"]
    first, last = (datetime.fromtimestamp(times[i], UTC) if len(times) else None for i in (0, -1))
    return Monitoring(
        alerts=tuple(sorted(alerts, key=lambda alert: alert.at)),
        series=len(watched),
        ready=ready,
        first=first,
        last=last,
        notes=tuple(notes),
    )


def _without_strays(cases: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The cases whose times can be right, and a note that names the others."""
    days = cases["time"] // DAY * DAY
    stray = days.is_in(list(stray_days(days.unique(), time.time())))
    if not stray.any():
        return cases, []
    left_out = cases.filter(stray).select("id", "time")
    return cases.filter(~stray), [stray_note("row", len(left_out), left_out.head(10).iter_rows())]


def _hourly(cases: pl.DataFrame, info: MetricInfo, dimension: str) -> pl.DataFrame:
    score = pl.col("score")
    return (
        cases.select(
            segment=pl.col(dimension_column(dimension)),
            scorer=pl.col("judge") * int(info.judged),
            start=pl.col("time") // HOUR * HOUR,
            score=pl.col(info.name),
        )
        .drop_nulls()
        .group_by("segment", "scorer", "start")
        .agg(scored=pl.len(), sum=score.sum(), squares=(score**2).sum())
        .with_columns(metric=pl.lit(info.name), dimension=pl.lit(dimension))
    )
