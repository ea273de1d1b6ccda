"""Cases that nobody asks any more."""

from collections.abc import Sequence

from doryang.datasets.drawing.strata import matching, stated_minimum
from doryang.datasets.labels.relabelling import STALE
from doryang.datasets.records import Manifest, was_drawn
from doryang.datasets.refresh.survey import Survey
from doryang.records.cases import Case

_LEAST_ASKED = 5
"""A rarer query was drawn to stand for others, and nobody expects to meet it again."""
_CHANCE = 0.001
_RARE = 0.01


def times_asked(case: Case, manifest: Manifest) -> float | None:
    """In the traffic that the set was last weighted to; `None` for a hand-written case."""
    if manifest.traffic is None or not was_drawn(case):
        return None
    try:
        return float(case.metadata["asked"])
    except (TypeError, ValueError):
        return None


def has_labels(case: Case) -> bool:
    gold = case.relevant_ids, case.answerable, case.expected_tool_calls, case.expected_route
    return bool(case.reference) or STALE in case.metadata or any(g is not None for g in gold)


def unasked(cases: Sequence[Case], manifest: Manifest, survey: Survey) -> dict[int, str]:
    """By position, why each is no longer asked. A log too small to show that names none."""
    shifts, found = survey.shifts, {}
    log = f"{survey.summary.queries:,.0f} queries"
    for at, case in enumerate(cases):
        stratum, subject = int(survey.cases.strata[at]), int(survey.cases.subjects[at])
        earlier = times_asked(case, manifest) or 0
        if survey.asked[at] or not case.question:
            continue
        if shifts.gone_stratum(stratum):
            found[at] = (
                f"its stratum was {shifts.before[stratum].sum():.1%}, and is in none of {log}"
            )
        elif shifts.gone_subject(subject):
            was, now = (side[:, subject].sum() for side in (shifts.before, shifts.after))
            found[at] = f"queries like it fell from {was:.1%} to {now:.1%} of {log}"
        elif survey.deserted[at]:
            found[at] = f"queries very like it are all but absent from {log}"
        elif case.weight == 0 and not shifts.after[stratum].any() and shifts.at_most(0) < _RARE:
            found[at] = f"it had no weight, and its stratum is in none of {log}"
        elif case.weight == 0 and was_drawn(case) and not (has_labels(case) or survey.same_log):
            found[at] = f"it had no weight and no labels, and is in none of {log}"
        elif manifest.traffic and earlier >= _LEAST_ASKED:
            then = manifest.traffic.queries
            if (then / (then + survey.population.log.size)) ** earlier < _CHANCE:
                found[at] = f"it was asked {earlier:,.0f} times, and now in none of {log}"
    return found


def held_by_minimums(
    cases: Sequence[Case], leaving: Sequence[int], survey: Survey
) -> dict[int, str]:
    """Those of `leaving` that a stated minimum needs, as traffic has too few to replace them."""
    population, held = survey.population, dict[int, str]()
    recipe, strata = population.recipe, survey.cases.strata.tolist()
    taken, going = set(survey.same_unit.tolist()), set(leaving)
    for name, amount in recipe.minimums.items():
        within = set(matching(name, population.names, keywords=recipe.clustered))
        staying = sum(
            s in within and (at in held or at not in going) for at, s in enumerate(strata)
        )
        units = enumerate(population.strata.tolist())
        spare = sum(stratum in within and unit not in taken for unit, stratum in units)
        missing = max(stated_minimum(amount, recipe.size) - staying - spare, 0)
        candidates = [at for at in leaving if strata[at] in within and at not in held]
        candidates.sort(key=lambda at: not has_labels(cases[at]))
        held |= dict.fromkeys(candidates[:missing], f"the minimum for '{name}' needs it")
    return held
