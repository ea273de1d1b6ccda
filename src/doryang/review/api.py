"""The documented functions: queue answers for people to review, and read what they found."""

from collections.abc import Sequence
from pathlib import Path

from doryang.calibration import with_queue_probabilities
from doryang.files import case_row, write_rows
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.records.labels import Label
from doryang.review.queueing import queue_run
from doryang.review.records import Flagged, Progress, Queued
from doryang.review.reviewer import flagged_failures
from doryang.review.store import queue_progress
from doryang.runs import Names, Results, listed_names, resolve_run
from doryang.store import stored_labels


def queue_for_review(
    run: Results | str = "latest",
    *,
    size: int | None = None,
    cases: Names = None,
    seed: int | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Queued:
    """Queue answers of a run for review, as `doryang review add` does.

    It draws `size` answers, by default 100, in the same way as `write_sheet`. Or name the ids in
    `cases`: these are handed out first, but stay out of the corrected mean. The result says how
    many were `added`, and how many were queued `already`.
    """
    named = listed_names(cases)
    if cases is not None and (size is not None or not named):
        raise InputError("Give either --size, or --cases with at least one id.")
    if size is not None and size < 1:
        raise InputError("--size must be at least 1.")
    found = resolve_run(run, config, store)
    return queue_run(Project.open(config, store), found, size=size or 100, cases=named, seed=seed)


def review_progress(*, config: Location | None = None, store: Location | None = None) -> Progress:
    """How much is `queued`, `labelled`, `waiting` and `flagged`, as `doryang review list` shows."""
    return queue_progress(Project.open(config, store).open_database(create=False))


def flagged_reviews(
    to: Location | None = None, *, config: Location | None = None, store: Location | None = None
) -> list[Flagged]:
    """Failures that the rubric does not cover, newest first. `to` names a file to write them to."""
    found = flagged_failures(Project.open(config, store))
    if to is not None:
        write_flagged(found, Path(to))
    return found


def review_labels(
    to: Location | None = None, *, config: Location | None = None, store: Location | None = None
) -> list[Label]:
    """The labels from the review page, also those on criteria that no judge scores.

    Labels that were undone are left out. `to` names a file to write them to.
    """
    database = Project.open(config, store).open_database(create=False)
    found = with_queue_probabilities(
        database, [label for label in stored_labels(database) if label.queued]
    )
    if to is not None:
        kept = ("metric", "value", "reviewer", "note", "probability", "seen_judge")
        rows = (
            {"id": each.case, "time": each.time.isoformat()} | {k: getattr(each, k) for k in kept}
            for each in found
        )
        write_rows(rows, Path(to))
    return found


def write_flagged(found: Sequence[Flagged], to: Path) -> None:
    rows = (
        case_row(each.case)
        | {"run": each.run, "reviewer": each.reviewer, "note": each.note}
        | {"flagged": each.time.isoformat(), "promoted": each.promoted}
        for each in found
    )
    write_rows(rows, to)
