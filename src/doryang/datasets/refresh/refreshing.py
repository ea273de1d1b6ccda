"""A set as it would be after a refresh, and what changes on the way. Nothing is written here."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
from msgspec.structs import replace

from doryang.datasets.drawing.building import drawn_case, smoke_size, tidy_count, tidy_weight
from doryang.datasets.drawing.population import stratifying_columns
from doryang.datasets.drawing.segments import case_column
from doryang.datasets.labels.relabelling import check_labels
from doryang.datasets.records import CaseSet, Manifest, Retired, Revision, Stratum
from doryang.datasets.refresh.records import Named, Refresh, StratumChange
from doryang.datasets.refresh.renewing import ROUNDING, Addition, renew
from doryang.datasets.refresh.retiring import has_labels, held_by_minimums, times_asked, unasked
from doryang.datasets.refresh.survey import Survey
from doryang.datasets.topics.subjects import case_weights
from doryang.records.cases import Case, Chunk
from doryang.runs import NO_SEGMENT, case_set_hash

_ENOUGH_QUERIES = 500


@dataclass
class _Draft:
    cases: list[Case]
    manifest: Manifest
    added: list[Named] = field(default_factory=list)
    retired: list[Named] = field(default_factory=list)
    spared: list[Named] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def propose(
    case_set: CaseSet,
    masked: CaseSet,
    path: str,
    survey: Survey | None,
    corpus: Iterable[Chunk] | None,
    today: date,
    *,
    redraw: bool = False,
    retire_hand_written: bool = False,
) -> tuple[CaseSet, Refresh]:
    """The same set, traffic and corpus give the same proposal. `masked` is the set as surveyed."""
    draft = _Draft(list(masked.cases), masked.manifest)
    history = []
    pairs = zip(_every_case(case_set), _every_case(masked), strict=True)
    if ids := tuple(old.id for old, new in pairs if old != new):
        summary = f"Masked what redaction now finds in {len(ids):,} cases that were drawn earlier."
        history.append(Revision(today, "redact", summary, ids))
        draft.notes.append(f"{summary} Earlier versions of the files still hold that text.")
    if survey:
        _follow_traffic(draft, survey, today, redraw, retire_hand_written)
    stale: dict[str, str] = {}
    if corpus is not None:
        draft.cases, stale, restored, notes = check_labels(draft.cases, corpus, today)
        draft.notes += notes
        if restored:
            summary = f"Restored the labels of {len(restored):,}, whose gold chunks match again."
            history.append(Revision(today, "label", summary, tuple(restored)))
            draft.notes.append(summary)
    relabel = [_named(case, stale[case.id]) for case in draft.cases if case.id in stale]
    if survey:
        summary = (
            f"Added {len(draft.added):,}, retired {len(draft.retired):,} and renewed the weights, "
            f"from {survey.summary.source}."
        )
        ids = tuple(each.id for each in (*draft.added, *draft.retired))
        history.append(Revision(today, "refresh", summary, ids, unbiased=True))
    if stale:
        summary = f"Set aside the labels of {len(stale):,}, whose gold chunks changed or vanished."
        history.append(Revision(today, "label", summary, tuple(stale)))
    manifest = replace(draft.manifest, history=(*draft.manifest.history, *history))
    return replace(case_set, cases=tuple(draft.cases), manifest=manifest), Refresh(
        path=path,
        cases_before=len(case_set.cases),
        cases_after=len(draft.cases),
        added=tuple(draft.added),
        retired=tuple(draft.retired),
        spared=tuple(draft.spared),
        relabel=tuple(relabel),
        strata=_strata(case_set.cases, draft.cases) if survey else (),
        needs_baseline=case_set_hash(case_set.cases) != case_set_hash(draft.cases),
        notes=tuple(draft.notes),
    )


def _every_case(case_set: CaseSet) -> list[Case]:
    return [*case_set.cases, *(each.case for each in case_set.manifest.retired)]


def _follow_traffic(
    draft: _Draft, survey: Survey, today: date, redraw: bool, retire_hand_written: bool
) -> None:
    cases, manifest = draft.cases, draft.manifest
    reasons = unasked(cases, manifest, survey)
    hand_written = {at for at, case in enumerate(cases) if times_asked(case, manifest) is None}
    spared = dict.fromkeys(
        () if retire_hand_written else reasons.keys() & hand_written, "it is hand-written"
    )
    spared |= held_by_minimums(cases, [at for at in reasons if at not in spared], survey)
    leaving = {at: why for at, why in reasons.items() if at not in spared}
    weights, additions = renew(cases, manifest, survey, redraw=redraw)

    staying = [
        _reweighted(cases[at], at, weights[at], survey, drawn=at not in hand_written)
        for at in range(len(cases))
        if at not in leaving
    ]
    added = _new_cases(additions, staying, cases, survey, today)
    draft.cases = [*staying, *added]
    draft.added = [_named(case, case.metadata["reason"]) for case in added]
    draft.retired = [_named(cases[at], why) for at, why in leaving.items()]
    draft.spared = [_named(cases[at], f"{reasons[at]}, but {spared[at]}") for at in sorted(spared)]
    draft.manifest = replace(
        manifest,
        refreshed=today,
        recipe=survey.population.recipe,
        traffic=replace(survey.summary, strata=_traffic_strata(survey, draft.cases)),
        snapshot=survey.snapshot,
        retired=(
            *manifest.retired,
            *(Retired(today, why, cases[at]) for at, why in leaving.items()),
        ),
    )
    if idle := sum(not case.weight for case in staying):
        draft.notes.append(
            f"Kept with weight 0, as this log does not ask them: {idle:,}. Their labels stay, and "
            "the gate still tests them one by one."
        )
    if unlabelled := sum(case.weight or 0 for case in added if not has_labels(case)):
        draft.notes.append(
            f"New cases without labels hold {unlabelled:.0%} of the weight. Metrics that need gold "
            "leave them out until they are labelled."
        )
    if (queries := survey.population.log.size) < _ENOUGH_QUERIES:
        draft.notes.append(
            f"With {queries:,.0f} queries, the new weights and snapshot are rough. "
            "A longer log gives better ones."
        )
    if (size := survey.population.recipe.size) < len(draft.cases):
        draft.notes.append(f"The set is above its size of {size:,}, since earlier cases are kept.")


def _reweighted(case: Case, at: int, weight: float, survey: Survey, *, drawn: bool) -> Case:
    unit, population = survey.same_unit[at], survey.population
    asked = {"asked": tidy_count(population.asked[unit]) if unit >= 0 else 0} if drawn else {}
    unchanged = case.weight is not None and math.isclose(case.weight, weight, rel_tol=ROUNDING)
    return replace(
        case,
        weight=case.weight if unchanged else tidy_weight(weight),
        segment=case.segment or population.names[survey.cases.strata[at]],
        metadata=case.metadata | asked,
    )


def _new_cases(
    additions: Sequence[Addition],
    staying: Sequence[Case],
    earlier: Sequence[Case],
    survey: Survey,
    today: date,
) -> list[Case]:
    population, taken = survey.population, {case.id for case in earlier}
    columns = set(map(case_column, stratifying_columns(population.recipe)))
    smoke = _smoke(len(additions), staying, earlier)
    cases = []
    for at, addition in enumerate(sorted(additions, key=lambda a: population.strata[a.unit])):
        unit, weight, reason = addition.unit, addition.weight, addition.reason
        case = drawn_case(population, unit, weight, reason, today, taken, at in smoke)
        taken.add(case.id)
        if old := survey.returning.get(unit):
            theirs = {name: cell for name, cell in old.metadata.items() if name not in columns}
            case = replace(
                case,
                reference=old.reference,
                relevant_ids=old.relevant_ids,
                answerable=old.answerable,
                expected_tool_calls=old.expected_tool_calls,
                expected_route=old.expected_route,
                metadata=theirs | case.metadata,
            )
        cases.append(case)
    return sorted(cases, key=lambda case: (case.segment, case.id))


def _smoke(count: int, staying: Sequence[Case], earlier: Sequence[Case]) -> set[int]:
    """New cases join the smoke split at its usual rate, so that it sees new topics too."""
    if not any(case.metadata.get("split") == "smoke" for case in earlier):
        return set()
    size = len(staying) + count
    chosen = math.ceil(count * smoke_size(size) / size)
    return {at * count // chosen for at in range(chosen)}


def _traffic_strata(survey: Survey, cases: Sequence[Case]) -> tuple[Stratum, ...]:
    population, counts = survey.population, Counter(case.segment for case in cases)
    masses = np.bincount(population.strata, population.masses)
    strata = (
        Stratum(name, tidy_count(mass), tidy_count(mass / masses.sum()), counts[name])
        for name, mass in zip(population.names, masses, strict=False)
    )
    return tuple(sorted(strata, key=lambda stratum: -stratum.share))


def _strata(before: Sequence[Case], after: Sequence[Case]) -> tuple[StratumChange, ...]:
    """The greatest change of share first."""
    now_in = {case.id: case.segment for case in after}
    earlier = [replace(case, segment=case.segment or now_in.get(case.id)) for case in before]
    (had, was), (has, now) = _tally(earlier), _tally(after)
    changes = (
        StratumChange(
            name=name,
            new=name not in had,
            cases_before=had.get(name, 0),
            cases_after=has.get(name, 0),
            share_before=was.get(name, 0.0),
            share_after=now.get(name, 0.0),
        )
        for name in {**had, **has}
    )
    return tuple(sorted(changes, key=lambda each: -abs(each.share_after - each.share_before)))


def _tally(cases: Sequence[Case]) -> tuple[Mapping[str, int], Mapping[str, float]]:
    names, weights = [case.segment or NO_SEGMENT for case in cases], case_weights(cases)
    shares = dict.fromkeys(names, 0.0)
    for name, share in zip(names, (weights / (weights.sum() or 1)).tolist(), strict=True):
        shares[name] += share
    return Counter(names), shares


def _named(case: Case, reason: str) -> Named:
    return Named(case.id, case.question, case.segment, reason)
