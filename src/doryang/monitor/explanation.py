"""Turns an alarm into an alert that can be acted on, from the cases behind it.

The onset is the moment that best divides the cases into usual and worse. The drop lasts until the
scores clearly get better or fall further. A version is named if it arrived at about the onset, or
was being rolled out. The stage is `retrieval` if a retrieval metric of the same cases fell, and
`generation` if those held. Without such a metric, `stage_in` reads it from the samples' texts.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from math import sqrt
from statistics import fmean, pvariance
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec.structs import replace

from doryang.actions import Alert
from doryang.metrics import ANSWER_FAILURE_RATE, rank_metric
from doryang.monitor.records import Alarm
from doryang.records.cases import Case
from doryang.records.runs import MetricInfo
from doryang.records.settings import Stage
from doryang.samples import utc_time
from doryang.stats import Array
from doryang.text import WORD, forms_of, is_refusal, terms_of, without_thinking

FOLLOWED_FOR = timedelta(days=7)
"""For this long after it is found, further scores of a drop go into its alert."""

_LOOK_BACK = timedelta(days=7)
_WORST_CASES = 10
_LEAST_CASES = 5
_CLEAR_CHANGE = 3.5
"""In standard errors."""
_LEAST_CHANGE = 0.1


_READ_CHARACTERS = 20_000
_OPENING_CHARACTERS = 200
_CLEAR, _SUSPECT = 3.0, 1.5
"""In standard errors."""
_LEAST_MATCH = 0.3
"""Below it, as across languages, shared words do not show that retrieval works."""
_LARGEST_HIDDEN_FALL = 0.2

StageFinder = Callable[[Alert, pl.DataFrame], Stage | None]
"""Tells the stage where no metric does, from the cases up to the end of the drop."""


def first_needed(alarm: Alarm) -> datetime:
    """The time from which `explain` needs the cases."""
    start = alarm.since - _LOOK_BACK
    return max(start, alarm.earliest or start)


def explain(
    alarm: Alarm,
    cases: pl.DataFrame,
    metrics: Sequence[MetricInfo],
    until: datetime,
    find_stage: StageFinder | None = None,
) -> Alert:
    """Describe the drop from its onset to its end, or to `until` if it lasts.

    `cases` are those of the alarm's segment, scored by its judge, and there may be none. Their
    columns are `id`, `time` (seconds since the epoch), `version`, and one for each metric.
    """
    series = alarm.series
    signs = {info.name: 1 if info.higher_is_better else -1 for info in metrics}
    sign, name = signs[series.metric], series.metric
    at, since, after, scores = alarm.at, alarm.since, alarm.after, alarm.scores
    version, stage, worst = None, _stage_by_metrics(name, pl.DataFrame(), 0, signs), []
    period = first_needed(alarm).timestamp(), min(until, alarm.ended or until).timestamp()
    cases = cases.filter(pl.col("time").is_between(*period, "left"), pl.col(name).is_not_null())
    cases = cases.sort("time", maintain_order=True)
    times, values = cases["time"].to_numpy(), cases[name].to_numpy()
    if found := int(times.searchsorted(at.timestamp())):
        at = utc_time(times[found - 1])
        losses = sign * ((alarm.before if alarm.fell_from is None else alarm.fell_from) - values)
        start = int(_onset_fits(times[:found], losses[:found]).argmax())
        end = start + _drop_length(times[start:], losses[start:], alarm.ending == "fell further")
        cases, values = cases[:end], values[:end]
        fits = _onset_fits(times[:end], losses[:end])[:found]
        version, start = _coinciding_version(cases["version"], fits)
        if fits[start] > 0:
            since, after, scores = utc_time(times[start]), float(values[start:].mean()), end - start
            stage = _stage_by_metrics(name, cases, start, signs)
        at = max(at, since)
        recent = cases[start:].filter(sign * pl.col(name) < sign * alarm.before)
        worst = recent.sort(sign * pl.col(name), -pl.col("time"))["id"][:_WORST_CASES].to_list()
    where = f" in {series.dimension} {series.segment}" if series.dimension else ""
    message = (
        f"{name} {'fell' if sign > 0 else 'rose'} from {alarm.before:.2f} to {after:.2f}{where} "
        f"since {since:%Y-%m-%d %H:%M} UTC ({scores:,} scores)."
    )
    if alarm.fell_from is not None:
        message += f" It stood at {alarm.fell_from:.2f} under an earlier alert."
    if version:
        message += f" Version {version} arrived then."
    alert = Alert(
        id=alarm.id,
        message=message,
        metric=name,
        dimension=series.dimension or None,
        segment=series.segment or None,
        at=at,
        since=since,
        before=alarm.before,
        after=after,
        drop=sign * (alarm.before - after),
        scores=scores,
        version=version,
        cases=tuple(worst),
    )
    return with_stage(alert, stage or (find_stage(alert, cases) if find_stage else None))


def with_stage(alert: Alert, stage: Stage | None) -> Alert:
    if stage is None:
        return alert
    return replace(alert, stage=stage, message=f"{alert.message} It points to {stage}.")


def _drop_length(times: Array, losses: Array, fell_further: bool) -> int:
    """How many of the cases since the onset belong to the drop.

    It ends where they clearly get better, or get worse if that has an alarm of its own.
    """
    while (size := len(losses)) > _LEAST_CASES:
        head, sums = np.arange(1, size), losses.cumsum()[:-1]
        change = sums / head - (losses.sum() - sums) / (size - head)
        change = np.abs(change) if fell_further else change
        # Cases of one moment have no order, and a handful say too little.
        possible = (np.diff(times[:size]) > 0) & (head >= _LEAST_CASES) & (change > _LEAST_CHANGE)
        gains = possible * change**2 * head * (size - head) / size
        variance = max(losses.var() - gains.max() / size, 1e-4)
        if gains.max() < _CLEAR_CHANGE**2 * variance:
            break
        losses = losses[: gains.argmax() + 1]
    return len(losses)


def _onset_fits(times: Array, losses: Array) -> Array:
    """For each case, the log-likelihood that the drop began with it."""
    sums, counts = losses[::-1].cumsum()[::-1], np.arange(len(losses), 0, -1)
    gains = np.maximum(sums, 0) ** 2 / counts
    # Cases of one moment have no order, and a handful say too little.
    possible = np.diff(times, prepend=-np.inf) > 0
    possible[1:] &= counts[1:] >= _LEAST_CASES
    gains *= possible
    variance = max(((losses**2).sum() - gains.max()) / len(losses), 1e-4)
    fits: Array = gains / (2 * variance)
    return fits


def _coinciding_version(versions: pl.Series, fits: Array) -> tuple[str | None, int]:
    """The version whose arrival explains the onset about as well as any moment, and the onset."""
    best = int(fits.argmax())
    since_onset = versions[best:].drop_nulls()
    found = []
    for version, count in since_onset.value_counts(sort=True).head(5).iter_rows():
        arrival = int((versions == version).arg_true()[0])
        if arrival >= len(fits):  # after the drop was found
            continue
        start = int(np.flatnonzero(np.append(True, fits[1 : arrival + 1] > 0))[-1])
        # A gradual rollout begins before its harm shows.
        rolling_out = arrival < best and (versions[arrival:best] == version).sum() < count / 4
        # Scores are far from normal: one or two chance failures may come just before a release.
        near = fits[start] > fits[best] - 4 or best < arrival <= best + 2
        if arrival > 0 and count >= len(since_onset) / 4 and (near or rolling_out):
            found.append((fits[start], str(version), start if near else best))
    return max(found)[1:] if found else (None, best)


def _stage_of(metric: str) -> Stage | None:
    if metric.startswith(("context_", "retrieval_")) or rank_metric(metric):
        return "retrieval"
    return None if metric == ANSWER_FAILURE_RATE.name else "generation"


def _stage_by_metrics(
    name: str, cases: pl.DataFrame, start: int, signs: dict[str, int]
) -> Stage | None:
    """Answers suffer when retrieval does, so retrieval is blamed first."""
    if _stage_of(name) == "retrieval":
        return "retrieval"
    retrieval = [each for each in signs if each in cases.columns and _stage_of(each) == "retrieval"]
    falls = [_metric_fall(signs[each] * cases[each].cast(pl.Float64), start) for each in retrieval]
    measured = [fall for fall in falls if fall is not None]
    if not measured:
        return None
    return "retrieval" if max(measured) > 2.5 else _stage_of(name)


def _metric_fall(values: pl.Series, start: int) -> float | None:
    """In standard errors, beyond what is too small to matter."""
    before, after = (part.drop_nulls().to_numpy() for part in (values[:start], values[start:]))
    if min(len(before), len(after)) < _LEAST_CASES:
        return None
    error = sqrt(np.append(before, after).var() * (1 / len(before) + 1 / len(after)))
    return float(before.mean() - after.mean() - 0.02) / max(error, 1e-9)


class _TextFall(NamedTuple):
    size: float
    error: float

    def exceeds(self, least: float, errors: float) -> bool:
        return self.size >= least and self.size > errors * self.error


def stage_in(before: Sequence[Case], after: Sequence[Case], worst: Sequence[Case]) -> Stage | None:
    """The stage that the texts point to, from the cases around an onset and the worst since.

    It is retrieval if chunks come back empty or fewer, share fewer words with their questions, or
    are the same for different questions. It is generation if the chunks held in all these respects
    and refusals did not rise. Chunks that keep the words but lose the facts look as if they held.
    """
    before, after, worst = (
        [case for case in cases if case.question and case.contexts is not None]
        for cases in (before, after, worst)
    )
    if min(len(before), len(after)) < _LEAST_CASES:
        return None
    usual = [_word_match(case) for case in before]
    match = _text_fall(usual, [_word_match(case) for case in after])
    count = fmean(map(_chunk_count, before)) or 1
    signs = [
        (match, 0.08),
        (_text_fall(*([_chunk_count(c) / count for c in side] for side in (before, after))), 0.25),
        (
            _text_fall(*([float(_chunk_count(c) > 0) for c in side] for side in (before, after))),
            0.1,
        ),
        (_text_fall(_variety(before), _variety(after)), 0.3),
    ]
    refusing = _text_fall(*([float(not _refuses(c)) for c in side] for side in (before, after)))
    refuses = refusing.exceeds(0.1, 2)
    if any(fall.exceeds(least, 2 if refuses else _CLEAR) for fall, least in signs):
        return "retrieval"
    # Refusals are also the right answer to chunks that share the words but lack the facts.
    if refuses or any(fall.exceeds(least / 2, _SUSPECT) for fall, least in signs):
        return None
    # A fault in a few of the cases hardly moves the mean, but fills the list of the worst.
    if _text_fall(usual, [_word_match(case) for case in worst]).exceeds(0.1, _SUSPECT):
        return None
    held = fmean(usual) >= _LEAST_MATCH and match.size + match.error < _LARGEST_HIDDEN_FALL
    return "generation" if held else None


def _text_fall(before: Sequence[float], after: Sequence[float]) -> _TextFall:
    if min(len(before), len(after)) < _LEAST_CASES:
        return _TextFall(0, 0)
    error = sqrt(pvariance([*before, *after]) * (1 / len(before) + 1 / len(after)))
    return _TextFall(fmean(before) - fmean(after), error)


def _texts(case: Case) -> list[str]:
    return [chunk.text for chunk in case.contexts or () if chunk.text.strip()]


def _chunk_count(case: Case) -> int:
    return len(_texts(case))


def _word_match(case: Case) -> float:
    """The share of the question's content that its chunks hold."""
    offered = forms_of(" ".join(_texts(case))[:_READ_CHARACTERS])
    asked = [t for t in terms_of((case.question or "")[:_READ_CHARACTERS]) if t.kind >= WORD]
    found = sum(term.weight for term in asked if not offered.isdisjoint(term.forms))
    return found / (sum(term.weight for term in asked) or 1)


def _variety(cases: Sequence[Case]) -> list[float]:
    """For each different question, 0 if it got the commonest chunks and 1 otherwise."""
    got = {case.question: frozenset(_texts(case)) for case in cases}.values()
    [(commonest, count)] = Counter(got).most_common(1)
    return [float(count == 1 or each != commonest) for each in got]


def _refuses(case: Case) -> bool:
    return is_refusal(without_thinking(case.answer or "")[:_OPENING_CHARACTERS])
