"""Read people's labels from any table."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from doryang.files import Fields, Row, Rows, Table, unless_unfilled
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo

Scale = tuple[float, float]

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


@dataclass(frozen=True, kw_only=True)
class LabelRow:
    place: str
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


def parse_scale(text: str) -> Scale:
    ends = _SCALE.fullmatch(text)
    if not ends or float(ends[1]) >= float(ends[2]):
        raise InputError(f"'{text}' is no scale. Write its lowest and highest value, as in 1 to 5.")
    return float(ends[1]), float(ends[2])


def read_labels(
    rows: Rows,
    find_metric: Callable[[str], MetricInfo],
    scales: Mapping[str | None, Scale],
    columns: Mapping[str, str] | None = None,
) -> tuple[list[LabelRow], int]:
    """The labels, and how many rows were left blank. `scales[None]` holds for any other metric."""
    table = Table(rows, Fields(_FIELDS, columns, never_dropped=("metric", "probability")))
    labels, blank = [], 0
    for row in table:
        for field in ("id", "metric", "value"):
            if field not in row:
                raise row.error(
                    f"there is no '{field}'. Labels need id, metric and value, and the headers "
                    f"are {table.headers}. Name one with --column {field}=HEADER."
                )
        if row.read("value", unless_unfilled) is None:
            blank += 1
        else:
            labels.append(_label(row, find_metric, scales))
    if not labels:
        raise InputError(f"{table.label} holds no label: its column 'value' is empty.")
    return labels, blank


def _label(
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
    if metric.percentile:
        raise row.error(f"{metric.name} is measured, not judged: it takes no labels.", "metric")
    if not metric.takes_labels:
        raise row.error(f"{metric.name} is not from 0 to 1, so it takes no labels.", "metric")
    value, binary = _value(row, metric, scale)
    probability = row.number("probability")
    if probability is not None and not 0 < probability <= 1:
        raise row.error(f"{probability:g} is no probability above 0 and up to 1.", "probability")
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


def _value(row: Row, metric: MetricInfo, scale: Scale | None) -> tuple[float, bool]:
    word = str(row.value("value")).strip().rstrip(".").casefold()
    best = float(metric.higher_is_better)
    for words, meaning in ((_YES, 1.0), (_NO, 0.0), (_GOOD, best), (_BAD, 1 - best)):
        if words.fullmatch(word):
            return meaning, True
    if not any(letter.isdigit() for letter in word):
        raise row.error(
            f"'{word:.40}' is no label. Write a number, yes or no, or nothing.", "value"
        )
    number, (low, high) = row.number("value"), scale or metric.bounds
    if number is None or not low <= number <= high:
        advice = "" if scale else " If these are ratings, state their scale, as in --scale 1-5."
        raise row.error(f"{word} is outside {low:g} to {high:g}.{advice}", "value")
    return (number - low) / (high - low), high - low == 1 and number in (low, high)
