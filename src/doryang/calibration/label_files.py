"""Labels in files: draw a sheet for people to fill in, read it back, and store its labels.

Any table with these columns will do:

- `id`, `metric`: the case, and a metric of the run.
- `value`: a number on the scale, or a word. Yes is 1 and no is 0, in several languages. Good is
  the metric's best score, and bad its worst. A blank row is skipped.
- `scale`, such as `1-5`. The default is the metric's own range.
- `reviewer`, `time`, `note`: optional. Unnamed rows on one item are different people, but all
  files without names are taken to come from the same person.
- `probability`: the chance that the item had of being drawn. The corrected mean needs it.
- `draw`, `item`: from the sheet. They name the random sample, and the exact answer that was shown.

Labels are appended and never overwritten. A reviewer's later label corrects the earlier one.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from msgspec.structs import replace

from doryang.calibration.labels import (
    draw_hash,
    item_hashes,
    latest_labels,
    people_scores,
    population_hash,
    why_no_labels,
)
from doryang.files import Fields, Row, Rows, TableReader, text_unless_placeholder
from doryang.records.errors import InputError, did_you_mean
from doryang.records.hashes import value_hash
from doryang.records.labels import Label, item_hash
from doryang.records.runs import MetricInfo, Note
from doryang.records.scores import PanelScore
from doryang.runs import Results
from doryang.stats import inclusion_probabilities, systematic_sample
from doryang.store import add_labels, stored_labels

Scale = tuple[float, float]
"""The lowest and the highest rating."""

DISAGREEMENT_FACTOR = 3
"""How much likelier an answer is to be drawn if a panel disagrees on it. More would widen the
corrected interval, as the other answers would then carry too much weight."""

_FIELDS = {
    "id": ("case_id", "query_id"),
    "metric": (),
    "value": ("label", "rating"),
    "scale": (),
    "reviewer": ("annotator", "rater"),
    "time": ("date", "timestamp"),
    "probability": (),
    "note": ("notes", "comment"),
    "item": (),
    "draw": (),
}
_YES = re.compile(r"y|yes|true|o|○|예|네|はい|是|ja|wahr|oui|vrai|sí|si")
_NO = re.compile(r"n|no|false|x|×|아니오|아니요|いいえ|否|nein|falsch|non|faux")
_GOOD = re.compile(r"good|pass|passed|ok|correct|faithful|supported|👍|좋음|통과|맞음")
_BAD = re.compile(r"bad|fail|failed|incorrect|wrong|unfaithful|unsupported|👎|나쁨|실패|틀림")
_SCALE = re.compile(r"\s*(-?\d+(?:\.\d+)?)\s*(?:-|–|~|\.\.|:|,|to)\s*(-?\d+(?:\.\d+)?)\s*")


def sheet_rows(
    run: Results, metrics: Sequence[str], size: int, seed: int | None
) -> list[dict[str, Any]]:
    """A row for each drawn case and metric, without the judge's score.

    The order is random, so a sheet that is filled in from the top is still a random sample.
    """
    drawn = draw_positions(run, metrics, size, seed)
    results = list(run.read_cases(list(drawn)))
    items = [item_hash(run.id, result.case) for result in results]
    draw = draw_hash(items)
    return [
        {
            "id": result.id,
            "metric": metric,
            "value": None,
            "reviewer": None,
            "note": None,
            "meaning": run.columns[metric].metric.description,
            "earlier_turns": "\n".join(f"{t.role}: {t.content}" for t in result.case.history),
            "question": result.case.question,
            "answer": result.case.answer,
            "chunks": "\n\n".join(
                f"[{rank}] {chunk.text}" for rank, chunk in enumerate(result.case.contexts or (), 1)
            ),
            "reference": result.case.reference,
            "probability": probability,
            "draw": draw,
            "item": item,
        }
        for probability, result, item in zip(drawn.values(), results, items, strict=True)
        for metric in metrics
        if result.scores[metric].status == "scored"
    ]


def draw_positions(
    run: Results,
    metrics: Sequence[str],
    size: int,
    seed: int | None,
    taken: Collection[int] = (),
) -> dict[int, float]:
    """Draw cases within segments. Returns their positions in random order, with probabilities.

    It leaves out those that were labelled from an earlier draw, and the positions in `taken`.
    """
    database = run.stored.database
    strata = {
        position: (run.labels[position], _panel_disagrees(run, metrics, position))
        for position in range(len(run.ids))
        if any(run.scores[metric][position].status == "scored" for metric in metrics)
    }
    # Answers that were picked by hand stay in the pool, as the rest alone are a biased remainder.
    labelled = [
        {at for at, each in people_scores(database, run, metric).items() if each.probability}
        for metric in metrics
    ]
    pool = [at for at in strata if at not in taken and not all(at in each for each in labelled)]
    if not pool:
        state = "queued or labelled" if taken else "labelled"
        raise InputError(f"Run {run.id} has no scored answer that is not {state} yet.")
    whole, left = Counter(strata.values()), Counter(strata[position] for position in pool)
    # What is left of a stratum represents all of it, so that every sheet is a sample of the run.
    stands_for = np.array([whole[strata[at]] / left[strata[at]] for at in pool])
    factors = np.array([DISAGREEMENT_FACTOR if strata[at][1] else 1.0 for at in pool])
    chances = inclusion_probabilities(factors * stands_for, size)
    codes = {stratum: code for code, stratum in enumerate(sorted(left))}
    drawn = systematic_sample(
        chances, np.array([codes[strata[at]] for at in pool]), np.random.default_rng(seed)
    ).tolist()
    return {pool[index]: float(chances[index] / stands_for[index]) for index in drawn}


def _panel_disagrees(run: Results, metrics: Sequence[str], position: int) -> bool:
    scores = (run.scores[metric][position] for metric in metrics)
    return any(isinstance(score, PanelScore) and score.review for score in scores)


@dataclass(frozen=True, kw_only=True)
class LabelRow:
    """A label as it stands in a file, before it is checked against a run."""

    place: str
    """Where it is in the file, for messages."""
    case: str
    metric: str
    value: float
    """From 0 to 1."""
    binary: bool
    reviewer: str | None
    time: datetime | None
    probability: float | None
    note: str | None
    item: str | None
    draw: str | None


def read_labels(
    rows: Rows,
    find_metric: Callable[[str], MetricInfo],
    scales: Mapping[str | None, Scale],
    columns: Mapping[str, str] | None = None,
) -> tuple[list[LabelRow], int]:
    """The labels, and how many rows were left blank. `scales[None]` holds for any other metric."""
    table = TableReader(rows, Fields(_FIELDS, columns, never_dropped=("metric", "probability")))
    labels, blank = [], 0
    for row in table:
        for field in ("id", "metric", "value"):
            if field not in row:
                raise row.error(
                    f"there is no '{field}'. Labels need id, metric and value, and the headers "
                    f"are {table.headers}. Name one with --column {field}=HEADER."
                )
        if row.read("value", text_unless_placeholder) is None:
            blank += 1
        else:
            labels.append(_read_row(row, find_metric, scales))
    if not labels:
        raise InputError(f"{table.label} holds no label: its column 'value' is empty.")
    return labels, blank


def parse_scale(text: str) -> Scale:
    ends = _SCALE.fullmatch(text)
    if not ends or float(ends[1]) >= float(ends[2]):
        raise InputError(
            f"'{text}' is not a scale. Write its lowest and highest value, as in 1 to 5."
        )
    return float(ends[1]), float(ends[2])


def _read_row(
    row: Row, find_metric: Callable[[str], MetricInfo], scales: Mapping[str | None, Scale]
) -> LabelRow:
    case, name = row.id("id"), row.text("metric")
    if case is None or name is None:
        raise row.error("a label needs this.", "id" if case is None else "metric")
    try:
        metric = find_metric(name.strip())
        stated = row.text("scale")
        scale = parse_scale(stated) if stated else scales.get(metric.name, scales.get(None))
    except InputError as error:
        raise row.error(str(error)) from None
    if why := why_no_labels(metric):
        raise row.error(why, "metric")
    value, binary = _read_value(row, metric, scale)
    probability = row.number("probability")
    if probability is not None and not 0 < probability <= 1:
        raise row.error(f"{probability:g} is not a probability above 0 and up to 1.", "probability")
    return LabelRow(
        place=row.place,
        case=case,
        metric=metric.name,
        value=value,
        binary=binary,
        reviewer=row.id("reviewer"),
        time=row.time("time"),
        probability=probability,
        note=row.text("note"),
        item=row.text("item"),
        draw=row.text("draw") if probability else None,
    )


def _read_value(row: Row, metric: MetricInfo, scale: Scale | None) -> tuple[float, bool]:
    """The value from 0 to 1, and whether it was given on a scale of two values."""
    word = str(row.value("value")).strip().rstrip(".").casefold()
    best = float(metric.higher_is_better)
    for words, meaning in ((_YES, 1.0), (_NO, 0.0), (_GOOD, best), (_BAD, 1 - best)):
        if words.fullmatch(word):
            return meaning, True
    if not any(letter.isdigit() for letter in word):
        raise row.error(
            f"'{word:.40}' is not a label. Write a number, yes or no, or nothing.", "value"
        )
    number, (low, high) = row.number("value"), scale or metric.bounds
    if number is None or not low <= number <= high:
        advice = "" if scale else " If these are ratings, state their scale, as in --scale 1-5."
        raise row.error(f"{word} is outside {low:g} to {high:g}.{advice}", "value")
    return (number - low) / (high - low), high - low == 1 and number in (low, high)


def store_labels(run: Results, rows: Sequence[LabelRow], *, random: bool) -> Note:
    """Store all rows or none, and say how many were new. The same file twice adds nothing."""
    database = run.stored.database
    items = {run.ids[at]: item for at, item in item_hashes(run, (row.case for row in rows)).items()}
    _check_against_run(run, rows, items)
    population = population_hash(run) if random or any(row.probability for row in rows) else None
    added: list[Label] = []
    corrected: list[str] = []
    for metric in dict.fromkeys(row.metric for row in rows):
        own = _without_copies([row for row in rows if row.metric == metric])
        share = len({row.case for row in own}) / len(run.ids) if random else None
        labels, stored = _to_labels(own, items, share, population), stored_labels(database, metric)
        if labels[0][0].source in {label.source for label in stored}:
            continue
        new = _not_yet_stored(labels, stored)
        earlier = {
            (e.item, e.reviewer): e.value for i in latest_labels(stored).values() for e in i.labels
        }
        corrected += [e.case for e in new if earlier.get((e.item, e.reviewer), e.value) != e.value]
        added += new
    add_labels(database, added)
    message = f"Read {len(rows):,} labels, of which {len(added):,} are new."
    if corrected:
        message += (
            f" {len(corrected):,} correct the same reviewer's earlier label. If they are another "
            "person's, give each file a `reviewer` column."
        )
    return Note(message, tuple(dict.fromkeys(corrected)))


def _check_against_run(run: Results, rows: Sequence[LabelRow], items: dict[str, str]) -> None:
    if unknown := [row for row in rows if row.case not in items]:
        first, more = unknown[0], f" It lacks {len(unknown) - 1:,} more too." if unknown[1:] else ""
        advice = did_you_mean(first.case, run.ids[:2000])
        raise InputError(
            f"{first.place}: run {run.id} has no case '{first.case}'.{advice}{more} "
            "No label was stored."
        )
    for row in rows:
        if row.item and row.item.strip() != items[row.case]:
            raise InputError(
                f"{row.place}: this label is of another answer than case '{row.case}' has in run "
                f"{run.id}, or of scores imported without their text. Pass the run that the sheet "
                "was drawn from or, if the answers are the same, --column item=. "
                "No label was stored."
            )
        if row.time and row.time > datetime.now(UTC) + timedelta(days=2):
            raise InputError(
                f"{row.place}: {row.time:%Y-%m-%d} is in the future. No label was stored."
            )


def _without_copies(rows: Sequence[LabelRow]) -> Sequence[LabelRow]:
    """Drop repeated rows. If any repeat has another value, several people gave them: all stay."""
    distinct = {(row.case, row.reviewer, row.time, row.value): row for row in rows}
    agree = len(distinct) == len({(row.case, row.reviewer, row.time) for row in rows})
    return list(distinct.values()) if agree else rows


def _to_labels(
    rows: Sequence[LabelRow], items: dict[str, str], share: float | None, population: str | None
) -> list[tuple[Label, bool]]:
    """Each label, and whether its time was given. Of a reviewer's undated rows, the last counts.

    `share` is the probability for rows without one, if the file was declared a random sample.
    """
    now, unnamed = datetime.now(UTC), Counter[str]()
    declared = draw_hash(items[row.case] for row in rows) if share else None
    content = [(items[r.case], r.value, r.reviewer, r.time, r.probability, r.note) for r in rows]
    source, labels = value_hash([content, share, population]), {}
    for row in rows:
        reviewer = row.reviewer
        if reviewer is None:  # Unnamed rows on one item are those of different people.
            unnamed[row.case] += 1
            reviewer = f"unnamed {unnamed[row.case]}" if unnamed[row.case] > 1 else None
        label = Label(
            item=items[row.case],
            case=row.case,
            metric=row.metric,
            value=row.value,
            binary=row.binary,
            reviewer=reviewer,
            time=row.time or now,
            probability=row.probability or share,
            draw=row.draw if row.probability else declared,
            population=population if row.probability or share else None,
            source=source,
            note=row.note,
        )
        labels[row.case, reviewer, row.time] = label, row.time is not None
    return list(labels.values())


def _not_yet_stored(labels: Sequence[tuple[Label, bool]], stored: Sequence[Label]) -> list[Label]:
    on_record, current = {replace(label, source=None) for label in stored}, latest_labels(stored)
    new = []
    for label, dated in labels:
        known = current.get(label.item)
        same = [
            each
            for each in (known.labels if known and not dated else ())
            if (each.reviewer, each.value) == (label.reviewer, label.value)
        ]
        if same:
            # Repeating a label keeps its first time, or an old calibration would look fresh.
            label = replace(label, time=same[0].time)
            if (
                known
                and label.probability in (None, known.probability)
                and label.draw in (None, known.draw)
                and label.population in (None, same[0].population)
                and label.note in (None, same[0].note)
            ):
                continue
        if replace(label, source=None) not in on_record:
            new.append(label)
    return new
