"""Whether a window of traffic still asks what the reference does."""

from collections.abc import Sequence

import numpy as np

from doryang.datasets.drift.drift_views import ColumnView, SideIndex, TextView, View
from doryang.datasets.drift.records import Drift, Mix, Share, Side, TopicChange
from doryang.datasets.records import TOPIC
from doryang.datasets.traffic.traffic import Traffic
from doryang.providers import Embedder
from doryang.records.errors import InputError, did_you_mean
from doryang.records.runs import Note
from doryang.stats import GroupChange, MixComparison, compare_mixes

_MOST_CHANGES = 20
"""For each mix and direction."""
_BLIND = 1 / 3
"""Samples that would miss a new topic of this share cannot vouch for anything."""
_NEW = 1 / 8
"""Clusters are never pure, so a new one still holds a few of the reference's queries."""


async def measure_drift(
    reference: Traffic,
    window: Traffic,
    embedder: Embedder | None,
    *,
    columns: Sequence[str] | None = None,
    seed: int = 0,
) -> Drift:
    """Compare the topics, and `columns`: by default, the categorical ones that both sides have."""
    sides = reference, window
    for side in sides:
        if not side.counts.sum() > 0:
            raise InputError(f"{side.source} has no queries to compare.")
    rng = np.random.default_rng(seed)
    chosen, notes = _choose_columns(sides, columns)
    for side in sides:
        if TOPIC not in chosen and not any(side.questions):
            raise InputError(
                f"{side.source} has no text of queries, so both sides need a categorical `topic` "
                "column. If it does have the text, say where: --column question=HEADER."
            )
    text = None if TOPIC in chosen else await TextView.open(sides, embedder, rng)
    clump = text.clump if text else 1.0
    views: list[View] = [text] if text else []
    views += [ColumnView(column, sides, clump) for column in chosen]
    outcomes = compare_mixes([view.grouping for view in views], rng)
    tested = list(zip(views, outcomes, strict=True))

    mixes = [_mix(view, outcome) for view, outcome in tested]
    leading = max(
        (mix for mix in mixes if mix.drifted), key=lambda m: m.excess_kl, default=mixes[0]
    )
    detectable = outcomes[0].detectable
    if clump >= 1.5:
        notes.append(
            Note(f"Queries come in clumps of repeats or paraphrases, so {clump:.1f} count as one.")
        )
    return Drift(
        drifted=leading.drifted,
        verdict="drifted" if leading.drifted else "too_few" if detectable > _BLIND else "steady",
        by=leading.by,
        kl=leading.kl,
        chance_kl=leading.chance_kl,
        detectable=detectable,
        growing=[each for view, found in tested for each in _changes(view, found.growing, 1)],
        shrinking=[each for view, found in tested for each in _changes(view, found.shrinking, 0)],
        mixes=mixes,
        reference=_side(reference, clump),
        window=_side(window, clump),
        embedder=embedder.name if embedder and text else None,
        notes=notes,
    )


def _choose_columns(
    sides: tuple[Traffic, Traffic], asked: Sequence[str] | None
) -> tuple[list[str], list[Note]]:
    """`topic` comes first, where both sides have it."""
    for column in asked or ():
        for side in sides:
            if column not in side.columns and column != TOPIC:
                raise InputError(
                    f"{side.source} has no categorical column '{column}'."
                    f"{did_you_mean(column, side.columns)} "
                    f"It has: {', '.join(side.columns) or 'none'}."
                )
    always = [TOPIC] if any(side.strata_as_segments for side in sides) else [TOPIC, "segment"]
    chosen, notes = [], []
    for column in dict.fromkeys([*always, *(sides[0].columns if asked is None else asked)]):
        before, after = (set(side.columns.get(column, ())) - {None} for side in sides)
        named = column in (asked or ())
        if not (before and after) and (column == TOPIC or not named):
            continue
        if before.isdisjoint(after) and not named and column not in always:
            # Such as a month or a release: it differs by construction.
            notes.append(Note(f"'{column}' has no value in common, so only --by compares it."))
        else:
            chosen.append(column)
    return chosen, notes


def _mix(view: View, outcome: MixComparison) -> Mix:
    grouping = view.grouping
    reference, window = (
        np.bincount(grouping.parts, side) / side.sum()
        for side in (grouping.reference, grouping.window)
    )
    shares = map(Share, view.names, reference.tolist(), window.tolist())
    return Mix(
        by=view.by,
        clustered=isinstance(view, TextView),
        drifted=outcome.drifted,
        broad=outcome.broad,
        kl=outcome.kl,
        chance_kl=outcome.chance_kl,
        excess_kl=outcome.excess_kl,
        p_value=outcome.p_value,
        shares=sorted(shares, key=lambda share: -share.reference - share.window),
    )


def _changes(view: View, moves: Sequence[GroupChange], side: SideIndex) -> list[TopicChange]:
    changes: list[TopicChange] = []
    stray = _NEW if isinstance(view, TextView) else 0
    for move in sorted(moves, key=lambda m: -abs(m.window - m.reference))[:_MOST_CHANGES]:
        portrait = view.portray(move.cells, side, [change.topic for change in changes])
        changes.append(
            TopicChange(
                topic=portrait.name,
                by=view.by,
                reference=move.reference,
                window=move.window,
                new=move.reference <= stray * move.window,
                repeated=bool(portrait.commonest > 0.5),
                p_value=move.p_value,
                examples=portrait.examples,
            )
        )
    return changes


def _side(traffic: Traffic, clump: float) -> Side:
    queries = float(traffic.size / clump)
    return Side(source=traffic.source, queries=queries, first=traffic.first, last=traffic.last)
