"""Chooses what people review.

Items are handed out by tier: cases that were named, then those drawn from a run, then production's
samples. Within a tier, the order is a random rank that never changes. So whenever reviewers stop,
they have labelled a random sample: see `calibration/review_queue.py`.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from doryang.calibration import QueueEntry, draw_hash, draw_positions, item_hashes, population_hash
from doryang.project import Project
from doryang.records.errors import InputError, did_you_mean
from doryang.records.hashes import random_for_id
from doryang.records.runs import PRODUCTION
from doryang.records.scores import PanelScore
from doryang.records.settings import ReviewSettings
from doryang.review.records import Queued
from doryang.review.rubrics import rubric
from doryang.review.store import add_entries, bring_forward
from doryang.runs import Results
from doryang.samples import ScoredSample, stored_keys
from doryang.store import queued_positions

# Traffic never ends, so it must come last.
_PICKED, _DRAWN, _TRAFFIC = range(3)


def enqueue_scored(
    connection: Connection, settings: ReviewSettings, scored: Iterable[ScoredSample]
) -> None:
    """Queue a share of these samples, and all on which a panel disagrees.

    Those on which the application failed are left out. Queueing a sample twice is harmless.
    """
    entries = []
    for each in scored:
        case = each.sample.case
        disputed = any(isinstance(s, PanelScore) and s.review for s in each.scores.values())
        share = 1.0 if disputed else settings.share
        if not case.failure and random_for_id("queue", case.id) < share:
            entries.append(_entry(settings, PRODUCTION, each.key, case.id, _TRAFFIC, share))
    add_entries(connection, entries)


def queue_run(
    project: Project,
    run: Results,
    *,
    size: int = 100,
    cases: Sequence[str] = (),
    seed: int | None = None,
) -> Queued:
    """Queue the named cases, or else `size` more that are drawn as for a sheet."""
    database, asked = run.stored.database, rubric(project, run.record)
    with database.transaction() as connection:
        before = queued_positions(connection, run.id)
    places, is_production = run.stored.case_keys, run.id == PRODUCTION
    chances: dict[int, float | None]
    draw = population = None
    if cases:
        chances = dict.fromkeys(_positions(run, cases))
        notes = ["Cases that are picked by hand stay out of the corrected mean."]
    else:
        metrics = [each.metric for each in asked if each.metric in run.columns] or list(run.columns)
        taken = {at for at, place in enumerate(places) if before.get(place)}
        chances = {**draw_positions(run, metrics, size, seed, taken)}
        draw = draw_hash(item_hashes(run, (run.ids[at] for at in chances)).values())
        population = population_hash(run)
        caveat = "These count for the corrected mean only until samples change."
        notes = [caveat] if is_production else []
    if not any(case.has_output for case in run.stored.cases(list(chances))):
        raise InputError(f"Run {run.id} holds no answers or chunks for these cases to review.")
    settings, tier = project.settings.review, _PICKED if cases else _DRAWN
    entries = [
        _entry(settings, run.id, places[at], run.ids[at], tier, chance, draw, population)
        for at, chance in chances.items()
    ]
    with database.exclusive("review") as connection:
        if is_production:  # A sample may have been deleted since the draw.
            left = stored_keys(connection, [entry.place for entry in entries])
            entries = [entry for entry in entries if entry.place in left]
        known = [entry for entry in entries if entry.place in before]
        add_entries(connection, entries)
        # Not for a run: its queue is short, and taking items out of a draw would bias it.
        if is_production:
            bring_forward(connection, known)
    return Queued(
        run=run.id, added=len(entries) - len(known), already=len(known), notes=tuple(notes)
    )


def _positions(run: Results, ids: Sequence[str]) -> list[int]:
    positions = {id: at for at, id in enumerate(run.ids)}
    for id in ids:
        if id not in positions:
            advice = did_you_mean(id, run.ids[:2000])
            raise InputError(f"Run {run.id} has no case '{id}'.{advice} Nothing was queued.")
    return [positions[id] for id in ids]


def _entry(
    settings: ReviewSettings,
    run: str,
    place: int,
    case: str,
    tier: int,
    probability: float | None,
    draw: str | None = None,
    population: str | None = None,
) -> QueueEntry:
    return QueueEntry(
        run=run,
        place=place,
        probability=probability,
        draw=draw,
        population=population,
        rank=tier + random_for_id("rank", f"{run} {case}"),
        seats=2 if random_for_id("double", f"{run} {case}") < settings.double else 1,
    )
