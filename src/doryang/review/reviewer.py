"""What a reviewer can do: take an item, label, flag or skip it, undo that, and edit the case set.

Labels are blind: the judge's scores come only in the reply to a label. A label that is given again
after an undo is marked `seen_judge`. A label that is sent twice counts once.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.calibration import StoredEntry
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.labels import Label, item_hash
from doryang.records.runs import PRODUCTION
from doryang.records.scores import PanelScore
from doryang.review import case_edits, store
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
from doryang.runs import CaseResult, Results, find_run, production_run, reasoning_parts
from doryang.store import Database

_GONE = "This item was not handed to you, or has been deleted. Go on to the next."


class Reviewer:
    """One reviewer's actions. It has no state, so make one for each request.

    An item is named by its `key`, and `shown` is what `Item.shown` was when the reviewer saw it.
    An action that is not allowed raises `InputError`.
    """

    def __init__(self, project: Project, name: str) -> None:
        self._project, self._database, self._name = project, project.database, name

    def next(self) -> Item | None:
        """The item that this reviewer holds, or else a new one, which is then leased to them."""
        with self._database.exclusive("review") as connection:
            key = store.hand_out(connection, self._name, self._project.settings.review.lease)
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
        and new ratings. Earlier ratings stay, as the reviewer has since seen the judge's scores.
        """
        entry = self._entry(item)
        run, position, case = _load_item(self._database, entry)
        asked = rubric(self._project, run.record, case)
        _check_levels(asked, values, flagged=flagged)
        sent = Answers(
            values=dict(values), note=case_edits.checked_text(note, "note"), flagged=flagged
        )
        with self._database.exclusive("review") as connection:
            review = self._review(connection, item)
            if review.state in ("skipped", "undone"):
                raise InputError("You skipped this item. Undo that to label it.")
            answers, first = _merged(review.answers, sent), review.state != "labelled"
            new = [c for c in asked if c.metric in values and c.metric not in review.answers.values]
            if first or new:
                _check_unchanged(run, case, shown)
            seen = store.undone_answers(connection, self._name, item) is not None
            given = [
                Label(
                    item=item_hash(run.id, case),
                    case=case.id,
                    metric=each.metric,
                    value=each.value(values[each.metric]),
                    binary=len(each.levels) == 2,
                    reviewer=self._name,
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
                store.save_labels(connection, review, given, answers)
        [result], levels = run.read_cases([position]), answers.values
        judgements = (_judgement(result, c, levels[c.metric]) for c in asked if c.metric in levels)
        return Revealed(item=item, run=entry.run, judgements=tuple(judgements), answers=answers)

    def skip(self, item: int) -> None:
        """Leave the item to others."""
        with self._database.exclusive("review") as connection:
            review = self._review(connection, item)
            if review.state in ("held", "lapsed"):
                store.set_state(connection, review, "skipped")

    def undo(self, item: int | None = None) -> Item | None:
        """Take back the label or skip of `item`, by default the last, and hold that item again.

        `None` where there is nothing to take back. An edit of the case set stays: see `unpromote`.
        """
        with self._database.exclusive("review") as connection:
            if item is None:
                review = store.last_finished(connection, self._name)
            else:
                review = self._review(connection, item)
            if review is None or review.state in ("lapsed", "undone"):
                return None
            mine = review.state == "held" or store.take_back(connection, review, self._name)
        if not mine:
            raise InputError("Another reviewer has taken the item that you skipped.")
        return self.item(review.item)

    def last_finished(self) -> int | None:
        """The item that `undo` would take back."""
        with self._database.transaction() as connection:
            review = store.last_finished(connection, self._name)
        return review.item if review else None

    def promote(
        self,
        item: int,
        reference: str | None = None,
        gold_chunks: Sequence[int] | None = None,
        shown: str | None = None,
    ) -> Promotion:
        """Add the case to the case set, or correct it there.

        `gold_chunks` index its `contexts`, from 0. `None` leaves a field as it is, and an empty
        value clears it.
        """
        run, _, case = _load_item(self._database, self._entry(item))
        _check_unchanged(run, case, shown)
        form = None if shown is None else shown.partition(".")[2]
        return case_edits.promote(
            self._project, self._name, item, case, reference, gold_chunks, form
        )

    def unpromote(self, item: int) -> bool:
        """Undo this reviewer's last edit of the case set from this item. False if there is none."""
        return case_edits.unpromote(self._project, self._name, self._entry(item).key)

    def progress(self) -> Progress:
        return store.queue_progress(self._database, self._name)

    def item(self, key: int) -> Item:
        """An item that was handed to this reviewer, as it is now."""
        entry = self._entry(key)
        run, _, case = _load_item(self._database, entry)
        with self._database.transaction() as connection:
            earlier = store.undone_answers(connection, self._name, key)
        form = case_edits.set_form(self._project, case)
        return Item(
            key=key,
            run=entry.run,
            case=_blind(case),
            shown=f"{item_hash(run.id, case)}.{case_edits.form_hash(form)}",
            rubric=rubric(self._project, run.record, case),
            form=form,
            answers=earlier or Answers(),
            seen_judge=earlier is not None,
        )

    def _entry(self, item: int) -> StoredEntry:
        with self._database.transaction() as connection:
            self._review(connection, item)
            entry = store.find_entry(connection, item)
        if entry is None:
            raise InputError(_GONE)
        return entry

    def _review(self, connection: Connection, item: int) -> store.Review:
        review = 0 < item < 2**63 and store.latest_review(connection, self._name, item)
        if not review:
            raise InputError(_GONE)
        return review


def flagged_failures(
    project: Project, limit: int | None = None, viewer: str | None = None
) -> list[Flagged]:
    """Newest first. So that labels stay blind, items that `viewer` may yet label are left out."""
    return [
        Flagged(
            item=entry.key,
            run=entry.run,
            case=_blind(_load_item(project.database, entry)[2]),
            reviewer=reviewer,
            time=datetime.fromtimestamp(time, UTC),
            note=note,
            promoted=edited,
        )
        for entry, reviewer, time, note, edited in store.flags(project.database, limit, viewer)
    ]


def _load_item(database: Database, entry: StoredEntry) -> tuple[Results, int, Case]:
    """The item's run, its position there, and its case."""
    if entry.run == PRODUCTION:
        run, position = Results(production_run(database, [entry.place])), 0
        if not run.ids:
            raise InputError(_GONE)
    else:
        run = Results(find_run(database, entry.run))
        if entry.place not in run.stored.case_keys:
            raise InputError(_GONE)
        position = run.stored.case_keys.index(entry.place)
    return run, position, next(run.stored.cases([position]))


def _blind(case: Case) -> Case:
    """Without the metadata, which may hold imported scores."""
    return replace(case, metadata={}, weight=None)


def _check_unchanged(run: Results, case: Case, shown: str | None) -> None:
    if shown is not None and shown.partition(".")[0] != item_hash(run.id, case):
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


def _merged(earlier: Answers, sent: Answers) -> Answers:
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
        reasoning=tuple(reasoning_parts(result, criterion.metric)) if score else (),
        members={name: each.value for name, each in members.items()},
    )
