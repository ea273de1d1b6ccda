"""Draw the items that people should label."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from doryang.calibration.labelled import draw_of, item_of, people_scores
from doryang.records.errors import InputError
from doryang.records.scores import PanelScore
from doryang.runs import Results
from doryang.stats import inclusion_probabilities, systematic_sample
from doryang.store import Database

# More than this widens the corrected interval, as the other items then carry too much weight.
DISAGREEMENT_FACTOR = 3


def draw_positions(
    database: Database,
    run: Results,
    metrics: Sequence[str],
    size: int,
    seed: int | None,
    taken: Collection[int] = (),
) -> dict[int, float]:
    """Cases in random order, each with its probability. `taken` were drawn at random before."""
    strata = {
        position: (run.labels[position], _disputed(run, metrics, position))
        for position in range(len(run.ids))
        if any(run.scores[metric][position].status == "scored" for metric in metrics)
    }
    # Answers that were picked by hand stay in the pool, as the rest alone are a biased remainder.
    labelled = [
        {at for at, each in people_scores(database, run, metric).items() if each.probability}
        for metric in metrics
    ]
    pool = [at for at in strata if at not in taken and not all(at in each for each in labelled)]
    if not pool:
        state = "queued or labelled" if taken else "labelled"
        raise InputError(f"Run {run.id} has no scored answer that is not {state} yet.")
    whole, left = Counter(strata.values()), Counter(strata[position] for position in pool)
    # What is left of a stratum stands for all of it, so that every sheet is a sample of the run.
    stands_for = np.array([whole[strata[at]] / left[strata[at]] for at in pool])
    factors = np.array([DISAGREEMENT_FACTOR if strata[at][1] else 1.0 for at in pool])
    chances = inclusion_probabilities(factors * stands_for, size)
    codes = {stratum: code for code, stratum in enumerate(sorted(left))}
    drawn = systematic_sample(
        chances, np.array([codes[strata[at]] for at in pool]), np.random.default_rng(seed)
    ).tolist()
    return {pool[index]: float(chances[index] / stands_for[index]) for index in drawn}


def draw_sheet(
    database: Database, run: Results, metrics: Sequence[str], size: int, seed: int | None
) -> list[dict[str, Any]]:
    """A row for each drawn case and metric, in random order, without the judge's score."""
    drawn = draw_positions(database, run, metrics, size, seed)
    results = list(run.read_cases(list(drawn)))
    items = [item_of(run, result.case) for result in results]
    draw = draw_of(items)
    return [
        {
            "id": result.id,
            "metric": metric,
            "value": None,
            "reviewer": None,
            "note": None,
            "meaning": run.columns[metric].metric.description,
            "earlier_turns": "\n".join(f"{t.role}: {t.content}" for t in result.case.history),
            "question": result.case.question,
            "answer": result.case.answer,
            "chunks": "\n\n".join(
                f"[{rank}] {chunk.text}" for rank, chunk in enumerate(result.case.contexts or (), 1)
            ),
            "reference": result.case.reference,
            "probability": probability,
            "draw": draw,
            "item": item,
        }
        for probability, result, item in zip(drawn.values(), results, items, strict=True)
        for metric in metrics
        if result.scores[metric].status == "scored"
    ]


def _disputed(run: Results, metrics: Sequence[str], position: int) -> bool:
    scores = (run.scores[metric][position] for metric in metrics)
    return any(isinstance(score, PanelScore) and score.review for score in scores)
