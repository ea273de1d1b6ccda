"""What reviewers are shown, and what comes of their work."""

from datetime import datetime

from msgspec import Struct

from doryang.records.cases import Case


class Criterion(Struct, frozen=True, kw_only=True):
    """One question of the rubric. It is answered with the index of a level."""

    metric: str
    question: str
    levels: tuple[str, ...]
    """From worst to best. They are spread evenly over 0 to 1."""
    higher_is_better: bool = True

    def value(self, level: int) -> float:
        """From 0 to 1, in the metric's own direction."""
        goodness = level / (len(self.levels) - 1)
        return goodness if self.higher_is_better else 1 - goodness


class Answers(Struct, frozen=True, kw_only=True):
    """What one reviewer said of an item."""

    values: dict[str, int] = {}
    """By metric, the index of a level."""
    note: str = ""
    flagged: bool = False


class SetForm(Struct, frozen=True, kw_only=True):
    """What the case set holds for an item's question, or what a new case would start from."""

    case: str | None
    """The case's id. `None` where the set lacks the question."""
    reference: str
    gold: tuple[int, ...]
    """The indexes of the item's chunks that are gold."""
    other_gold: int
    """How many gold chunks are not among the item's."""
    problem: str | None = None
    """Why the set cannot be read."""


class Item(Struct, frozen=True, kw_only=True):
    """An answer to label. Nothing in it tells what the judge said, or why it was queued."""

    key: int
    run: str
    case: Case
    """Without its metadata, which may hold imported scores."""
    shown: str
    """Hashes of the text and of `form`, joined by a dot. The page sends it back, so that a label
    or an edit is refused if either has changed in the meantime."""
    rubric: tuple[Criterion, ...]
    form: SetForm
    answers: Answers = Answers()
    """What this reviewer said before taking their label back."""
    seen_judge: bool = False
    """Whether this reviewer saw the judge's scores, and then took their label back."""


class Judgement(Struct, frozen=True, kw_only=True):
    """The judge's score beside the reviewer's, both in the metric's own direction."""

    metric: str
    level: int
    value: float
    judge: float | None
    """`None` where no judge scored it."""
    reasoning: tuple[tuple[str, bool], ...] = ()
    """In pieces, each with whether it is a claim's unsupported words."""
    members: dict[str, float | None] = {}
    """Each judge's own score, for a panel."""

    @property
    def agrees(self) -> bool | None:
        """Whether the two are less than 0.5 apart."""
        return None if self.judge is None else abs(self.judge - self.value) < 0.5


class Revealed(Struct, frozen=True, kw_only=True):
    """The reply to a label: the first time that the reviewer sees what the judge said."""

    item: int
    run: str
    judgements: tuple[Judgement, ...]
    answers: Answers
    """As stored, which after a resend may differ from what was sent."""


class SetEdit(Struct, frozen=True, kw_only=True):
    """One reviewer's change to a case of the case set."""

    key: int
    item: int
    reviewer: str | None
    before: Case | None
    """`None` where the reviewer added the case."""
    after: Case


class Promotion(Struct, frozen=True, kw_only=True):
    """The result of saving an item's case in the case set."""

    case: str
    """Its id in the case set."""
    path: str
    added: bool
    """False where the set had it already."""
    notes: tuple[str, ...] = ()


class QueueProgress(Struct, frozen=True, kw_only=True):
    """The part of the queue that comes from one run."""

    run: str
    queued: int
    labelled: int
    """Items with at least one label."""


class Progress(Struct, frozen=True, kw_only=True):
    """How far reviewers have got."""

    queued: int
    labelled: int
    """Items with at least one label."""
    waiting: int
    """Items that could still be handed out: to this reviewer, if one is asking."""
    mine: int = 0
    """Items that the asking reviewer labelled."""
    flagged: int
    promoted: int
    """Items that were saved in the case set."""
    runs: tuple[QueueProgress, ...] = ()
    reviewers: dict[str, int] = {}
    """How many items each one labelled."""


class Queued(Struct, frozen=True, kw_only=True):
    """What `queue_for_review` added to the queue."""

    run: str
    added: int
    already: int = 0
    """Chosen cases that were in the queue before."""
    notes: tuple[str, ...] = ()


class Flagged(Struct, frozen=True, kw_only=True):
    """A failure that the rubric does not cover."""

    item: int
    run: str
    case: Case
    reviewer: str
    time: datetime
    note: str
    promoted: bool
    """Whether the item was saved in the case set."""
