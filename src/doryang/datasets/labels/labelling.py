"""Which cases to label next, and the chunks to choose their gold from."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from doryang.datasets.records import Labelling, ToLabel
from doryang.records.cases import Case, Chunk, stated_or_usual_weights
from doryang.runs import Results

GOLD = ("relevant_ids", "reference")
_CANDIDATES = 20


def progress(cases: Sequence[Case], path: str, size: int) -> Labelling:
    weights = stated_or_usual_weights(cases)
    total = sum(weights) or 1
    items = [
        ToLabel(
            case=case,
            needs=tuple(n for n in GOLD if not getattr(case, n) and case.answerable is not False),
            share=weight / total,
        )
        for case, weight in zip(cases, weights, strict=True)
    ]
    labelled = [item for item in items if item.needs != GOLD]
    return Labelling(
        path=path,
        cases=len(cases),
        labelled=len(labelled),
        share=round(sum(item.share for item in labelled), 6),
        next=tuple(islice(_in_order(items), size)),
    )


def _in_order(items: Sequence[ToLabel]) -> Iterator[ToLabel]:
    """Cases without any gold, then those with half of it."""
    strata: defaultdict[str | None, list[ToLabel]] = defaultdict(list)
    for item in items:
        strata[item.case.segment].append(item)
    for missing in (2, 1):
        queues = (_gains(members, missing) for members in strata.values())
        yield from (item for _, item in heapq.merge(*queues, key=lambda pair: pair[0]))


def _gains(stratum: list[ToLabel], missing: int) -> Iterator[tuple[tuple[float, float], ToLabel]]:
    """A label is worth what it takes off the variance of the overall mean. The best is lowest."""
    share = sum(item.share for item in stratum)
    done = sum(len(item.needs) < missing for item in stratum if item.share)
    waiting = sorted((i for i in stratum if len(i.needs) == missing), key=lambda i: -i.share)
    for labels, item in enumerate(waiting, done):
        gain = share**2 / (labels * (labels + 1)) if labels else math.inf
        yield (-gain if item.share else 0.0, -share), item


def with_candidates(items: Sequence[ToLabel], runs: Iterable[Results]) -> tuple[ToLabel, ...]:
    """From the first of the runs that retrieved something for the same question."""
    wanted = {item.case.id: item.case for item in items if "relevant_ids" in item.needs}
    found: dict[str, tuple[Chunk, ...]] = {}
    for run in runs:
        if not wanted:
            break
        for answered in run.stored.cases([at for at, id in enumerate(run.ids) if id in wanted]):
            if answered.question == wanted[answered.id].question and answered.retrieved_ids:
                texts = {chunk.id: chunk.text for chunk in answered.contexts or ()}
                ids = islice(dict.fromkeys(answered.retrieved_ids), _CANDIDATES)
                found[answered.id] = tuple(Chunk(texts.get(id, ""), id) for id in ids)
                del wanted[answered.id]
    return tuple(replace(item, candidates=found.get(item.case.id, ())) for item in items)
