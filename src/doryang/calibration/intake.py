"""Check a file's labels against a run, and store those that are new."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from doryang.calibration.label_files import LabelRow
from doryang.calibration.labelled import draw_of, items_of, latest_labels, population_of
from doryang.records.errors import InputError, did_you_mean
from doryang.records.hashes import value_hash
from doryang.records.labels import Label
from doryang.records.runs import Note
from doryang.runs import Results
from doryang.store import Database, add_labels, stored_labels


def take_in(database: Database, run: Results, rows: Sequence[LabelRow], *, random: bool) -> Note:
    """Store all rows or none, and say what was new. The same file twice adds nothing."""
    items = {run.ids[at]: item for at, item in items_of(run, (row.case for row in rows)).items()}
    _check(run, rows, items)
    population = population_of(run) if random or any(row.probability for row in rows) else None
    added: list[Label] = []
    corrected: list[str] = []
    for metric in dict.fromkeys(row.metric for row in rows):
        own = _without_copies([row for row in rows if row.metric == metric])
        share = len({row.case for row in own}) / len(run.ids) if random else None
        labels, stored = _labels(own, items, share, population), stored_labels(database, metric)
        if labels[0][0].source in {label.source for label in stored}:
            continue
        new = _new(labels, stored)
        said = {
            (e.item, e.reviewer): e.value for i in latest_labels(stored).values() for e in i.labels
        }
        corrected += [e.case for e in new if said.get((e.item, e.reviewer), e.value) != e.value]
        added += new
    add_labels(database, added)
    message = f"Read {len(rows):,} labels, of which {len(added):,} are new."
    if corrected:
        message += (
            f" {len(corrected):,} correct the same reviewer's earlier label. If they are another "
            "person's, give each file a `reviewer` column."
        )
    return Note(message, tuple(dict.fromkeys(corrected)))


def _without_copies(rows: Sequence[LabelRow]) -> Sequence[LabelRow]:
    """Unnamed rows that repeat one another without exception were pasted twice."""
    distinct = {(row.case, row.reviewer, row.time, row.value): row for row in rows}
    agree = len(distinct) == len({(row.case, row.reviewer, row.time) for row in rows})
    return list(distinct.values()) if agree else rows


def _check(run: Results, rows: Sequence[LabelRow], items: dict[str, str]) -> None:
    if unknown := [row for row in rows if row.case not in items]:
        first, more = unknown[0], f" Nor has it {len(unknown) - 1:,} more." if unknown[1:] else ""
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


def _labels(
    rows: Sequence[LabelRow], items: dict[str, str], share: float | None, population: str | None
) -> list[tuple[Label, bool]]:
    """Each label, and whether its time was given. Of a reviewer's undated rows, the last counts."""
    now, unnamed = datetime.now(UTC), Counter[str]()
    declared = draw_of(items[row.case] for row in rows) if share else None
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


def _new(labels: Sequence[tuple[Label, bool]], stored: Sequence[Label]) -> list[Label]:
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
            # Saying again what was said before must not make a calibration look fresh.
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
