"""A column of times in any spelling, without interpreting each cell."""

import polars as pl

from doryang.files import CellError, time_readings, usual_order

_CLOCK = r"([ T]\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?"
_EXCEL_DAYS_AT_EPOCH = 25_569


def column_seconds(cells: pl.Series) -> pl.Series | None:
    """Since the epoch. None if a cell is no time, or the order of day and month is in doubt."""
    if cells.has_nulls():
        return None
    if cells.dtype.is_temporal():
        return cells.dt.epoch("us") / 1e6
    texts = cells.cast(pl.String)
    numbers = texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        for per_second in (1, 10**3, 10**6, 10**9):
            if (numbers / per_second).is_between(5e8, 5e9, "left").all():
                return numbers / per_second
        if numbers.is_between(30_000, 80_000, "left").all():
            return ((numbers - _EXCEL_DAYS_AT_EPOCH) * 86_400).round()
    # Without their minutes and seconds, a million times are a few thousand hours.
    hours = texts.str.replace(_CLOCK, "${1}:00:00")
    starts = _read(distinct := hours.unique())
    if starts is None:
        return None
    _, minutes, seconds = texts.str.extract_groups(_CLOCK).struct.unnest()
    past = minutes.cast(pl.Float64).fill_null(0) * 60
    past += seconds.str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
    return hours.replace_strict(distinct, starts, return_dtype=pl.Float64) + past


def _read(texts: pl.Series) -> list[float] | None:
    try:
        readings = [time_readings(text) for text in texts]
    except CellError:
        return None
    orders = set.intersection(*map(set, readings)) if readings else set()
    meanings = {order: tuple(each[order].timestamp() for each in readings) for order in orders}
    if len(set(meanings.values())) == 1:
        return list(meanings.popitem()[1])
    usual = {usual_order(text) for text in texts}
    return next((list(meanings[order]) for order in orders if usual == {order}), None)
