"""Proposes a refresh: new weights, cases to add and cases to retire. Nothing is written here.

Every query's expected weight is its share of today's log. So weighted means are unbiased for any
group of queries, even one that no topic shows. No case stands for a query because they look alike.

The set is already such a sample of the earlier log. So a drawn case keeps its weight, reduced by
as much as its query's share fell. The weight that this frees goes to the queries whose share rose,
in proportion to the rise: to their own cases if the set has them, and otherwise to a new sample.
This is the maximal coupling of the two logs. The same log needs no new labels, but a log whose
queries are all new needs a whole new sample, even if its topics are the same.

No earlier weight is kept with `--redraw`, if the logs share less than half of their traffic, if
drawn cases were removed or reweighted by hand, or if the snapshot does not hold the earlier log
exactly (it was too long, or had conversations). Cases then stand only for their own queries.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from msgspec.structs import replace

from doryang.datasets.alignment import Alignment
from doryang.datasets.building import (
    drawn_case,
    rounded_count,
    rounded_weight,
    smoke_size,
    stratifying_columns,
)
from doryang.datasets.records import (
    CaseSet,
    ListedCase,
    Manifest,
    RefreshResult,
    RetiredCase,
    Revision,
    StratumChange,
    was_drawn,
)
from doryang.datasets.stale_labels import STALE, check_labels
from doryang.datasets.strata import allocate, case_column, matching_strata, minimum_cases
from doryang.datasets.traffic import case_weights
from doryang.records.cases import Case, Chunk, Turn
from doryang.runs import NO_SEGMENT, case_set_hash
from doryang.stats import Flags, Floats, inclusion_probabilities, systematic_sample
from doryang.text import Redactor

_ENOUGH_QUERIES = 500
_ROUNDING = 1e-6
"""How far rounding can move the weights in a file."""
_LEAST_OVERLAP = 0.5
"""Where the logs share less, keeping weights saves few labels and adds noise."""
_INTACT = 1e-3
"""By how much a stratum's weights may differ from its share, and still count as unedited."""
_LEAST_ASKED = 5
"""A rarer query was drawn to represent others, and is not expected to come again."""
_CHANCE = 0.001
_RARE = 0.01


class Proposal:
    """A copy of a case set that each step changes, and a record of the changes.

    The same set, log and corpus give the same proposal.
    """

    def __init__(self, case_set: CaseSet, today: date) -> None:
        self._original, self._today = case_set, today
        self._cases, self._manifest = list(case_set.cases), case_set.manifest
        self._added: list[ListedCase] = []
        self._retired: list[ListedCase] = []
        self._spared: list[ListedCase] = []
        self._relabel: list[ListedCase] = []
        self._strata: tuple[StratumChange, ...] = ()
        self._notes: list[str] = []

    @property
    def case_set(self) -> CaseSet:
        return replace(self._original, cases=tuple(self._cases), manifest=self._manifest)

    def result(self, path: str, *, applied: bool) -> RefreshResult:
        return RefreshResult(
            path=path,
            applied=applied,
            cases_before=len(self._original.cases),
            cases_after=len(self._cases),
            added=tuple(self._added),
            retired=tuple(self._retired),
            spared=tuple(self._spared),
            relabel=tuple(self._relabel),
            strata=self._strata,
            needs_baseline=case_set_hash(self._original.cases) != case_set_hash(self._cases),
            notes=tuple(self._notes),
        )

    def redact(self, redactor: Redactor) -> None:
        """Apply today's redaction patterns to drawn cases, retired ones too."""
        before = self._all_cases()
        self._cases = [_redacted(case, redactor) for case in self._cases]
        retired = (replace(r, case=_redacted(r.case, redactor)) for r in self._manifest.retired)
        self._manifest = replace(self._manifest, retired=tuple(retired))
        if ids := [
            old.id for old, new in zip(before, self._all_cases(), strict=True) if old != new
        ]:
            summary = (
                f"Masked what redaction now finds in {len(ids):,} cases that were drawn earlier."
            )
            self._record("redact", summary, ids)
            self._notes.append(f"{summary} Earlier versions of the files still hold that text.")

    def follow_traffic(
        self, alignment: Alignment, *, redraw: bool, retire_hand_written: bool
    ) -> None:
        cases, manifest, today = self._cases, self._manifest, self._today
        reasons = _no_longer_asked(cases, manifest, alignment)
        hand_written = {at for at, case in enumerate(cases) if _times_asked(case, manifest) is None}
        spared = dict.fromkeys(
            () if retire_hand_written else reasons.keys() & hand_written, "it is hand-written"
        )
        spared |= _held_by_minimums(cases, [at for at in reasons if at not in spared], alignment)
        leaving = {at: why for at, why in reasons.items() if at not in spared}

        weights, additions = _new_weights(cases, manifest, alignment, redraw=redraw)
        staying = [
            _reweighted(cases[at], at, weights[at], alignment, drawn=at not in hand_written)
            for at in range(len(cases))
            if at not in leaving
        ]
        added = _new_cases(additions, staying, cases, alignment, today)

        self._cases = [*staying, *added]
        self._added = [_listed(case, case.metadata["reason"]) for case in added]
        self._retired = [_listed(cases[at], why) for at, why in leaving.items()]
        self._spared = [
            _listed(cases[at], f"{reasons[at]}, but {spared[at]}") for at in sorted(spared)
        ]
        self._strata = _stratum_changes(self._original.cases, self._cases)
        self._notes += _weight_notes(staying, added, alignment)
        retired = (RetiredCase(today, why, cases[at]) for at, why in leaving.items())
        self._manifest = replace(
            manifest,
            refreshed=today,
            recipe=alignment.population.recipe,
            traffic=replace(alignment.summary, strata=alignment.population.summarize(self._cases)),
            snapshot=alignment.snapshot,
            retired=(*manifest.retired, *retired),
        )
        summary = (
            f"Added {len(added):,}, retired {len(leaving):,} and renewed the weights, "
            f"from {alignment.summary.source}."
        )
        ids = [each.id for each in (*self._added, *self._retired)]
        self._record("refresh", summary, ids, unbiased=True)

    def follow_corpus(self, corpus: Iterable[Chunk]) -> None:
        self._cases, stale, restored, notes = check_labels(self._cases, corpus, self._today)
        self._notes += notes
        self._relabel = [_listed(case, stale[case.id]) for case in self._cases if case.id in stale]
        if restored:
            summary = f"Restored the labels of {len(restored):,}, whose gold chunks match again."
            self._record("label", summary, restored)
            self._notes.append(summary)
        if stale:
            summary = (
                f"Set aside the labels of {len(stale):,}, whose gold chunks changed or vanished."
            )
            self._record("label", summary, stale)

    def _all_cases(self) -> list[Case]:
        return [*self._cases, *(each.case for each in self._manifest.retired)]

    def _record(
        self, action: str, summary: str, ids: Iterable[str], *, unbiased: bool = False
    ) -> None:
        revision = Revision(self._today, action, summary, tuple(ids), unbiased)
        self._manifest = replace(self._manifest, history=(*self._manifest.history, revision))


def _redacted(case: Case, redactor: Redactor) -> Case:
    """Hand-written cases are never rewritten."""
    if not was_drawn(case):
        return case
    return replace(
        case,
        question=case.question and redactor.redact(case.question),
        history=tuple(Turn(turn.role, redactor.redact(turn.content)) for turn in case.history),
        segment=case.segment and redactor.redact(case.segment),
    )


def _listed(case: Case, reason: str) -> ListedCase:
    return ListedCase(case.id, case.question, case.segment, reason)


def _weight_notes(
    staying: Sequence[Case], added: Sequence[Case], alignment: Alignment
) -> list[str]:
    notes = []
    if idle := sum(not case.weight for case in staying):
        notes.append(
            f"Kept with weight 0, as this log does not ask them: {idle:,}. Their labels stay, and "
            "the gate still tests them one by one."
        )
    if unlabelled := sum(case.weight or 0 for case in added if not _has_labels(case)):
        notes.append(
            f"New cases without labels hold {unlabelled:.0%} of the weight. Metrics that need gold "
            "leave them out until they are labelled."
        )
    if (queries := alignment.population.log.size) < _ENOUGH_QUERIES:
        notes.append(
            f"With {queries:,.0f} queries, the new weights and snapshot are rough. "
            "A longer log gives better ones."
        )
    if (size := alignment.population.recipe.size) < len(staying) + len(added):
        notes.append(f"The set is above its size of {size:,}, since earlier cases are kept.")
    return notes


def _stratum_changes(before: Sequence[Case], after: Sequence[Case]) -> tuple[StratumChange, ...]:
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


# Weights and new cases


@dataclass(frozen=True)
class _Addition:
    unit: int
    weight: float
    reason: str


def _new_weights(
    cases: Sequence[Case], manifest: Manifest, alignment: Alignment, *, redraw: bool
) -> tuple[Floats, list[_Addition]]:
    """Each existing case's weight, and the units to add. Together they weigh 1."""
    population, unit_of = alignment.population, alignment.unit_of_case
    shares = population.masses / population.masses.sum()
    weights, rest = np.zeros(len(cases)), shares
    if not redraw and _is_unbiased(manifest):
        weights, rest = _kept_weights(cases, manifest, alignment, shares)
    # A unit's remaining weight goes to its own cases, if it has any.
    asked = unit_of >= 0
    holders = np.bincount(unit_of[asked], minlength=len(shares))
    weights[asked] += rest[unit_of[asked]] / holders[unit_of[asked]]

    # The other units are sampled, with enough cases to fill each stratum.
    totals = np.bincount(population.strata, shares).astype(np.float64)
    names, available = population.names[: len(totals)], np.bincount(population.strata)
    due, reasons = allocate(names, totals, available, population.recipe)
    present = np.bincount(population.strata[unit_of[weights > 0]], minlength=len(totals))
    refreshes = sum(change.action == "refresh" for change in manifest.history)
    rng = np.random.default_rng([population.recipe.seed, 1 + refreshes])
    unrepresented, additions = (holders == 0) & (rest > 0), []
    for stratum in np.unique(population.strata[unrepresented]).tolist():
        units = np.flatnonzero(unrepresented & (population.strata == stratum))
        part = int(np.ceil(due[stratum] * rest[units].sum() / totals[stratum] - _ROUNDING))
        count = min(max(part, due[stratum] - present[stratum], 1), len(units))
        chances = inclusion_probabilities(rest[units], count)
        drawn = np.sort(systematic_sample(chances, alignment.units.topics[units], rng))
        additions += [
            _Addition(unit, rest[unit] / chance, reasons[stratum])
            for unit, chance in zip(units[drawn].tolist(), chances[drawn], strict=True)
        ]
    return weights, additions


def _is_unbiased(manifest: Manifest) -> bool:
    """Whether the weights are those of a random sample. Older versions did not keep them so."""
    refreshes = [change for change in manifest.history if change.action == "refresh"]
    return not refreshes or refreshes[-1].unbiased


def _kept_weights(
    cases: Sequence[Case], manifest: Manifest, alignment: Alignment, shares: Floats
) -> tuple[Floats, Floats]:
    """The weight that each case keeps, and the weight that is left for each unit."""
    kept, rest = np.zeros(len(cases)), shares.copy()
    if alignment.earlier_shares is None or manifest.recipe is None:
        return kept, rest
    population, unit_of = alignment.population, alignment.unit_of_case
    stated = np.array([case.weight or 0.0 for case in cases])
    drawn: Flags = np.array([was_drawn(case) for case in cases])
    hand_written = np.isin(np.arange(len(shares)), unit_of[~drawn])
    # A set that grows must free some weight for its further cases.
    keepable = min(manifest.recipe.size / population.recipe.size, 1)
    # Strata keep their exact shares. Topics are assigned again, so they count as one stratum.
    by_stratum = not population.recipe.clustered
    for stratum in np.unique(population.strata * by_stratum).tolist():
        units = population.strata * by_stratum == stratum
        members = alignment.cases.strata * by_stratum == stratum
        now = shares[units].sum()
        was = alignment.shifts.before[stratum].sum() if by_stratum else 1.0
        if alignment.same_log:
            was = now
        # Weights that were edited, or cases that were removed, leave no random sample.
        least, most = stated[members & drawn].sum(), stated[members].sum()
        if not was or least > was * (1 + _INTACT) or most < was * (1 - _INTACT):
            continue
        # A unit keeps the share that it has in both logs. The rest of its weight is freed.
        before = alignment.earlier_shares * units * now / was
        common = np.minimum(before, shares)
        if common.sum() < _LEAST_OVERLAP * now:
            continue
        common *= keepable * ~hand_written
        staying = np.flatnonzero(members & drawn & (unit_of >= 0))
        factors = np.divide(common, before, out=np.zeros(len(shares)), where=before > 0)
        kept[staying] = stated[staying] * now / was * factors[unit_of[staying]]
        risen, freed = (shares - common)[units], now - kept[staying].sum()
        risen[risen < _ROUNDING * shares[units]] = 0
        if freed > _ROUNDING and not risen.any():  # The set does not match its own log.
            kept[staying] = 0
        else:
            rest[units] = risen * freed / risen.sum() if freed > _ROUNDING else 0
    return kept, rest


def _reweighted(case: Case, at: int, weight: float, alignment: Alignment, *, drawn: bool) -> Case:
    unit, population = alignment.unit_of_case[at], alignment.population
    asked = {"asked": rounded_count(population.asked[unit]) if unit >= 0 else 0} if drawn else {}
    unchanged = case.weight is not None and math.isclose(case.weight, weight, rel_tol=_ROUNDING)
    return replace(
        case,
        weight=case.weight if unchanged else rounded_weight(weight),
        segment=case.segment or population.names[alignment.cases.strata[at]],
        metadata=case.metadata | asked,
    )


def _new_cases(
    additions: Sequence[_Addition],
    staying: Sequence[Case],
    earlier: Sequence[Case],
    alignment: Alignment,
    today: date,
) -> list[Case]:
    """A retired case that is drawn again gets back its gold and its own columns."""
    population, taken = alignment.population, {case.id for case in earlier}
    columns = set(map(case_column, stratifying_columns(population.recipe)))
    smoke = _smoke_positions(len(additions), staying, earlier)
    cases = []
    for at, addition in enumerate(sorted(additions, key=lambda a: population.strata[a.unit])):
        unit, weight, reason = addition.unit, addition.weight, addition.reason
        case = drawn_case(population, unit, weight, reason, today, taken, at in smoke)
        taken.add(case.id)
        if old := alignment.returning.get(unit):
            own_columns = {name: cell for name, cell in old.metadata.items() if name not in columns}
            case = replace(
                case,
                reference=old.reference,
                relevant_ids=old.relevant_ids,
                answerable=old.answerable,
                expected_tool_calls=old.expected_tool_calls,
                expected_route=old.expected_route,
                metadata=own_columns | case.metadata,
            )
        cases.append(case)
    return sorted(cases, key=lambda case: (case.segment, case.id))


def _smoke_positions(count: int, staying: Sequence[Case], earlier: Sequence[Case]) -> set[int]:
    """New cases join the smoke split at its usual rate, so that it sees new topics too."""
    if not any(case.metadata.get("split") == "smoke" for case in earlier):
        return set()
    size = len(staying) + count
    chosen = math.ceil(count * smoke_size(size) / size)
    return {at * count // chosen for at in range(chosen)}


# Retiring


def _no_longer_asked(
    cases: Sequence[Case], manifest: Manifest, alignment: Alignment
) -> dict[int, str]:
    """The positions of the cases to retire, each with the reason.

    A case retires only if its query is not in the log, and the log is long enough to show why.
    """
    shifts, found = alignment.shifts, {}
    log = f"{alignment.summary.queries:,.0f} queries"
    for at, case in enumerate(cases):
        stratum, topic = int(alignment.cases.strata[at]), int(alignment.cases.topics[at])
        earlier = _times_asked(case, manifest) or 0
        if alignment.asked[at] or not case.question:
            continue
        if shifts.stratum_is_gone(stratum):
            found[at] = (
                f"its stratum was {shifts.before[stratum].sum():.1%}, and is in none of {log}"
            )
        elif shifts.topic_is_gone(topic):
            was, now = (side[:, topic].sum() for side in (shifts.before, shifts.after))
            found[at] = f"queries like it fell from {was:.1%} to {now:.1%} of {log}"
        elif alignment.vanished[at]:
            found[at] = f"queries very like it are all but absent from {log}"
        elif case.weight == 0 and not shifts.after[stratum].any() and shifts.upper_bound(0) < _RARE:
            found[at] = f"it had no weight, and its stratum is in none of {log}"
        elif case.weight == 0 and was_drawn(case) and not (_has_labels(case) or alignment.same_log):
            found[at] = f"it had no weight and no labels, and is in none of {log}"
        elif manifest.traffic and earlier >= _LEAST_ASKED:
            then = manifest.traffic.queries
            if (then / (then + alignment.population.log.size)) ** earlier < _CHANCE:
                found[at] = f"it was asked {earlier:,.0f} times, and now in none of {log}"
    return found


def _held_by_minimums(
    cases: Sequence[Case], leaving: Sequence[int], alignment: Alignment
) -> dict[int, str]:
    """Those of `leaving` that a stated minimum needs, as traffic has too few to replace them."""
    population, held = alignment.population, dict[int, str]()
    recipe, strata = population.recipe, alignment.cases.strata.tolist()
    taken, going = set(alignment.unit_of_case.tolist()), set(leaving)
    for name, amount in recipe.minimums.items():
        within = set(matching_strata(name, population.names, keywords=recipe.clustered))
        staying = sum(
            s in within and (at in held or at not in going) for at, s in enumerate(strata)
        )
        units = enumerate(population.strata.tolist())
        spare = sum(stratum in within and unit not in taken for unit, stratum in units)
        missing = max(minimum_cases(amount, recipe.size) - staying - spare, 0)
        candidates = [at for at in leaving if strata[at] in within and at not in held]
        candidates.sort(key=lambda at: not _has_labels(cases[at]))
        held |= dict.fromkeys(candidates[:missing], f"the minimum for '{name}' needs it")
    return held


def _times_asked(case: Case, manifest: Manifest) -> float | None:
    """How often the last log asked the case; `None` for a hand-written case."""
    if manifest.traffic is None or not was_drawn(case):
        return None
    try:
        return float(case.metadata["asked"])
    except (TypeError, ValueError):
        return None


def _has_labels(case: Case) -> bool:
    gold = case.relevant_ids, case.answerable, case.expected_tool_calls, case.expected_route
    return bool(case.reference) or STALE in case.metadata or any(g is not None for g in gold)
