"""One reviewer's work on the queue."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.calibration import StoredEntry, item_of
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.labels import Label
from doryang.records.runs import PRODUCTION
from doryang.records.scores import PanelScore
from doryang.review import leases, promoting
from doryang.review.records import (
    Answers,
    Criterion,
    Flagged,
    Item,
    Judgement,
    Progress,
    Promotion,
    Revealed,
)
from doryang.review.rubrics import rubric
from doryang.review.store import find_entry, flagged_reviews, queue_progress
from doryang.runs import CaseResult, Results, find_run, production_run, reasoning
from doryang.store import Database


class Desk:
    """Keeps nothing itself, so make one for each request. An item is named by its `key`.

    Whatever a reviewer may not do raises `InputError`.
    """

    def __init__(self, project: Project, reviewer: str) -> None:
        self._project, self._database, self._reviewer = project, project.database, reviewer

    def next(self) -> Item | None:
        """The item that this reviewer holds, or else a new one, which is then kept for them."""
        with self._database.exclusive("review") as connection:
            key = leases.hand_out(connection, self._reviewer, self._project.settings.review.lease)
        return None if key is None else self.item(key)

    def label(
        self,
        item: int,
        values: Mapping[str, int],
        note: str = "",
        flagged: bool = False,
        shown: str | None = None,
    ) -> Revealed:
        """`values` gives the index of a level by metric.

        Every question needs an answer, unless the item is flagged. A resend adds its flag, note
        and new ratings. Earlier ratings stay, as the judge's scores for them have been sent.
        """
        entry = self._entry(item)
        run, position, case = _open(self._database, entry)
        asked = rubric(self._project, run.record, case)
        _check_levels(asked, values, flagged=flagged)
        sent = Answers(
            values=dict(values), note=promoting.checked_text(note, "note"), flagged=flagged
        )
        with self._database.exclusive("review") as connection:
            review = self._review(connection, item)
            if review.state in ("skipped", "undone"):
                raise InputError("You skipped this item. Undo that to label it.")
            answers, first = _joined(review.answers, sent), review.state != "labelled"
            new = [c for c in asked if c.metric in values and c.metric not in review.answers.values]
            if first or new:
                _check_unchanged(run, case, shown)
            seen = leases.taken_back(connection, self._reviewer, item) is not None
            given = [
                Label(
                    item=item_of(run, case),
                    case=case.id,
                    metric=each.metric,
                    value=each.value(values[each.metric]),
                    binary=len(each.levels) == 2,
                    reviewer=self._reviewer,
                    time=datetime.now(UTC),
                    probability=entry.probability,
                    draw=entry.draw,
                    population=entry.population,
                    note=answers.note or None,
                    queued=item,
                    seen_judge=seen,
                )
                for each in new
            ]
            if first or answers != review.answers:
                leases.save_labels(connection, review, given, answers)
        [result], levels = run.read_cases([position]), answers.values
        judgements = (_judgement(result, c, levels[c.metric]) for c in asked if c.metric in levels)
        return Revealed(item=item, run=entry.run, judgements=tuple(judgements), answers=answers)

    def skip(self, item: int) -> None:
        """Leave the item to others."""
        with self._database.exclusive("review") as connection:
            review = self._review(connection, item)
            if review.state in ("held", "lapsed"):
                leases.move(connection, review, "skipped")

    def undo(self, item: int | None = None) -> Item | None:
        """Take back the label or skip of `item`, by default the last, and hold that item again.

        `None` where there is nothing to take back. An edit of the set stays: see `unpromote`.
        """
        with self._database.exclusive("review") as connection:
            if item is None:
                review = leases.last_finished(connection, self._reviewer)
            else:
                review = self._review(connection, item)
            if review is None or review.state in ("lapsed", "undone"):
                return None
            mine = review.state == "held" or leases.take_back(connection, review, self._reviewer)
        if not mine:
            raise InputError("Another reviewer has taken the item that you skipped.")
        return self.item(review.item)

    def last_finished(self) -> int | None:
        """The item that `undo` would take back."""
        with self._database.transaction() as connection:
            review = leases.last_finished(connection, self._reviewer)
        return review.item if review else None

    def promote(
        self,
        item: int,
        reference: str | None = None,
        gold_chunks: Sequence[int] | None = None,
        shown: str | None = None,
    ) -> Promotion:
        """Add the case to the evaluation set, or correct it there.

        `gold_chunks` index its `contexts`, from 0. `None` leaves a field as it is, and an empty
        value clears it.
        """
        run, _, case = _open(self._database, self._entry(item))
        _check_unchanged(run, case, shown)
        form = None if shown is None else shown.partition(".")[2]
        return promoting.promote(
            self._project, self._reviewer, item, case, reference, gold_chunks, form
        )

    def unpromote(self, item: int) -> bool:
        """Undo this reviewer's last edit of the set from this item. False where there is none."""
        return promoting.unpromote(self._project, self._reviewer, self._entry(item).key)

    def progress(self) -> Progress:
        return queue_progress(self._database, self._reviewer)

    def item(self, key: int) -> Item:
        """An item that was handed to this reviewer, as it is now."""
        entry = self._entry(key)
        run, _, case = _open(self._database, entry)
        with self._database.transaction() as connection:
            earlier = leases.taken_back(connection, self._reviewer, key)
        form = promoting.set_form(self._project, case)
        return Item(
            key=key,
            run=entry.run,
            case=_shown(case),
            shown=f"{item_of(run, case)}.{promoting.form_hash(form)}",
            rubric=rubric(self._project, run.record, case),
            form=form,
            answers=earlier or Answers(),
            seen_judge=earlier is not None,
        )

    def _entry(self, item: int) -> StoredEntry:
        with self._database.transaction() as connection:
            self._review(connection, item)
            entry = find_entry(connection, item)
        if entry is None:
            raise InputError(_GONE)
        return entry

    def _review(self, connection: Connection, item: int) -> leases.Review:
        review = 0 < item < 2**63 and leases.latest_review(connection, self._reviewer, item)
        if not review:
            raise InputError(_GONE)
        return review


_GONE = "This item was not handed to you, or has been deleted. Go on to the next."


def flagged_failures(
    project: Project, limit: int | None = None, viewer: str | None = None
) -> list[Flagged]:
    """Newest first. Those that `viewer` may yet be asked to label are left out."""
    return [
        Flagged(
            item=entry.key,
            run=entry.run,
            case=_shown(_open(project.database, entry)[2]),
            reviewer=reviewer,
            time=datetime.fromtimestamp(time, UTC),
            note=note,
            promoted=edited,
        )
        for entry, reviewer, time, note, edited in flagged_reviews(project.database, limit, viewer)
    ]


def _open(database: Database, entry: StoredEntry) -> tuple[Results, int, Case]:
    """The item's run, its position there, and its case."""
    if entry.run == PRODUCTION:
        run, position = Results(production_run(database, [entry.place])), 0
        if not run.ids:
            raise InputError(_GONE)
    else:
        run = Results(find_run(database, entry.run))
        if entry.place not in run.stored.places:
            raise InputError(_GONE)
        position = run.stored.places.index(entry.place)
    return run, position, next(run.stored.cases([position]))


def _shown(case: Case) -> Case:
    return replace(case, metadata={}, weight=None)


def _check_unchanged(run: Results, case: Case, shown: str | None) -> None:
    if shown is not None and shown.partition(".")[0] != item_of(run, case):
        raise InputError("This item's text has changed since it was shown. Reload the page.")


def _check_levels(asked: Sequence[Criterion], values: Mapping[str, int], *, flagged: bool) -> None:
    counts = {each.metric: len(each.levels) for each in asked}
    for metric, level in values.items():
        if metric not in counts:
            raise InputError(f"The rubric has no question on '{metric[:80]}'. Reload the page.")
        if not isinstance(level, int) or not 0 <= level < counts[metric]:
            raise InputError(f"{metric} has the levels 0 to {counts[metric] - 1}, not {level!r}.")
    if not flagged and (missing := [metric for metric in counts if metric not in values]):
        raise InputError(f"Rate {' and '.join(missing)} first, or flag or skip the item.")


def _joined(earlier: Answers, sent: Answers) -> Answers:
    """A resend removes nothing, as it may come late or from another tab."""
    if earlier.note in sent.note or sent.note in earlier.note:
        note = max(earlier.note, sent.note, key=len)
    else:
        note = f"{earlier.note}\n{sent.note}"
    flagged = earlier.flagged or sent.flagged
    return Answers(values=sent.values | earlier.values, note=note, flagged=flagged)


def _judgement(result: CaseResult, criterion: Criterion, level: int) -> Judgement:
    score = result.scores.get(criterion.metric)
    members = score.judges if isinstance(score, PanelScore) else {}
    return Judgement(
        metric=criterion.metric,
        level=level,
        value=criterion.value(level),
        judge=score.value if score else None,
        reasoning=reasoning(result, criterion.metric) if score else "",
        members={name: each.value for name, each in members.items()},
    )
