"""Save and withdraw scores, keeping totals and rankings in step. Transactions are exclusive."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from doryang.records.scores import PanelScore
from doryang.samples.records import ALL_TRAFFIC, DAY, Sample, ScoredSample, Setup
from doryang.samples.rows import seconds_of, segments_of
from doryang.samples.totals import CountedScore, count_in, series_keys
from doryang.store import delete_rows, insert_rows, pages, to_json
from doryang.store.schema import rankings, sample_scores, sample_verdicts

_Ranking = tuple[int, int, float, int, float]


class _Row(NamedTuple):
    sample: int
    metric: str
    ruler: int
    status: str
    value: float | None
    badness: float | None
    weight: float
    reason: str | None
    panel: str | None


def save_scores(connection: Connection, setup: Setup, scored: Sequence[ScoredSample]) -> None:
    """These scores take the place of any that the samples had, so each sample counts once."""
    by_key = {each.key: each for each in scored}
    samples = {key: each.sample for key, each in by_key.items()}
    withdraw_scores(connection, samples)
    signs = {metric.name: -1 if metric.higher_is_better else 1 for metric in setup.metrics}
    rows = [
        _Row(
            key,
            metric,
            setup.rulers[metric],
            score.status,
            score.value,
            None if score.value is None else signs[metric] * score.value,
            each.weight,
            score.reason,
            to_json(score) if isinstance(score, PanelScore) else None,
        )
        for key, each in by_key.items()
        for metric, score in each.scores.items()
    ]
    if not rows:
        return
    connection.execute(sample_scores.insert(), [row._asdict() for row in rows])
    verdicts = [(key, to_json(each.verdicts)) for key, each in by_key.items() if each.verdicts]
    insert_rows(connection, sample_verdicts, verdicts)
    entries, places = _derived(connection, samples, rows)
    insert_rows(connection, rankings, sorted(places), replace=False)
    count_in(connection, entries, 1)


def withdraw_scores(
    connection: Connection, samples: Mapping[int, Sample], *, keep_totals: bool = False
) -> set[int]:
    """Delete the scores and verdicts of these samples. Returns the keys of those that had any."""
    had: set[int] = set()
    for keys in pages(list(samples)):
        theirs = sample_scores.c.sample.in_(keys)
        query = select(*sample_scores.c[_Row._fields]).where(theirs)
        rows = [_Row(*row) for row in connection.execute(query)]
        if not rows:
            continue
        had.update(row.sample for row in rows)
        entries, places = _derived(connection, samples, rows)
        delete_rows(connection, rankings, places)
        if not keep_totals:
            count_in(connection, entries, -1)
        connection.execute(sample_scores.delete().where(theirs))
        connection.execute(sample_verdicts.delete().where(sample_verdicts.c.sample.in_(keys)))
    return had


def _derived(
    connection: Connection, samples: Mapping[int, Sample], rows: Sequence[_Row]
) -> tuple[list[CountedScore], list[_Ranking]]:
    """What the scores put into the totals and into the rankings."""
    own = {key: samples[key] for key in {row.sample for row in rows}}
    groups = {key: (ALL_TRAFFIC, *segments_of(sample).items()) for key, sample in own.items()}
    times = {key: seconds_of(sample) for key, sample in own.items()}
    kinds = {(row.metric, groups[row.sample]) for row in rows}
    keys = series_keys(connection, {(metric, *group) for metric, its in kinds for group in its})
    series = {(metric, its): [keys[metric, *group] for group in its] for metric, its in kinds}
    entries = []
    places: list[_Ranking] = []
    for row in rows:
        its, time = series[row.metric, groups[row.sample]], times[row.sample]
        entries.append(CountedScore(its, time, row.ruler, row.status, row.value, row.weight))
        if row.badness is not None:
            places += [(key, int(time // DAY), row.badness, row.sample, time) for key in its]
    return entries, places
