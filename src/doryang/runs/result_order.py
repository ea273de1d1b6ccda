"""Put scored results in trec_eval's order, without sorting millions of document ids.

Query and score are packed into one integer `key` that sorts as the results do. A result's rank
is then the number of smaller keys in its query, and ids are compared only to break ties.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from doryang.metrics.hits import Integers

Keys = NDArray[np.uint64]

_SCORE_BITS = 32
_QUERY = (pl.col("key") // (1 << _SCORE_BITS)).cast(pl.UInt32).alias("query")
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class OrderedResults:
    """What the metrics and notes need of a run. A query is its index among the judged ones."""

    hits: pl.DataFrame
    """`query`, `rank`, `grade` and `tied` of each relevant result, in order."""
    top: pl.DataFrame
    """`query` and `document` of each query's first few results, in order."""
    returned: Integers
    """For each query, the number of distinct documents."""
    tied: int
    """How many results have the same score as another result of their query."""
    repeats: pl.DataFrame
    """`query` and `document` of each result that was dropped as a repeat."""
    unjudged_queries: list[str]


def order_results(
    batches: Iterable[pl.DataFrame], queries: pl.Series, relevant: pl.DataFrame, top: int
) -> OrderedResults:
    """Rank the `relevant` documents, and the `top` results, of each of the judged `queries`."""
    judged = pl.Enum(queries)
    relevant = relevant.with_columns(pl.col("query").cast(judged).to_physical().cast(pl.UInt32))
    results, unjudged_queries = _gather(batches, judged)
    results, repeats = _drop_repeats(results)

    keys = results["key"].to_numpy(writable=True)
    keys.sort()
    bounds = np.searchsorted(keys, np.arange(len(queries) + 1, dtype=np.uint64) << _SCORE_BITS)
    starts, returned = bounds[:-1], np.diff(bounds)

    found = _having(results, "pair", _pair_hashes(relevant["query"], relevant["document"]))
    first_few = (starts[:, None] + np.arange(top))[np.arange(top) < returned[:, None]]
    wanted = np.concatenate([found["key"].to_numpy(), keys[first_few]])
    ranked = _rank(_having(results, "key", wanted), keys, starts)
    # Joining on the ids themselves means that a collision of hashes changes nothing.
    hits = ranked.join(relevant, on=["query", "document"], maintain_order="left")
    return OrderedResults(
        hits=hits.select("query", "rank", "grade", "tied"),
        top=ranked.filter(pl.col("rank") <= top).select("query", "document"),
        returned=returned,
        tied=int(np.count_nonzero(_equals_neighbour(keys))),
        repeats=repeats,
        unjudged_queries=unjudged_queries,
    )


def _gather(batches: Iterable[pl.DataFrame], judged: pl.Enum) -> tuple[pl.DataFrame, list[str]]:
    """`key`, `pair` and `document` of the judged queries' results, and the other queries."""
    kept, unjudged = [], []
    for batch in batches:
        query = batch["query"].cast(judged, strict=False).to_physical()
        if query.has_nulls():
            unjudged.append(batch["query"].filter(query.is_null()).unique(maintain_order=True))
            batch, query = batch.filter(query.is_not_null()), query.drop_nulls()
        columns = {
            "key": _keys(query, batch["score"]),
            "pair": _pair_hashes(query, batch["document"]),
            "document": batch["document"],
        }
        kept.append(pl.DataFrame(columns))
    return pl.concat(kept), list(dict.fromkeys(query for part in unjudged for query in part))


def _keys(query: pl.Series, score: pl.Series) -> Keys:
    # trec_eval compares scores in single precision. Adding zero turns -0.0 into 0.0.
    bits = (score.cast(pl.Float32).to_numpy() + np.float32(0)).view(np.int32)
    # The bits of negative floats already grow as the value falls; those of the others are flipped.
    best_first = bits ^ (~(bits >> 31) & 0x7FFFFFFF)
    keys = query.to_numpy().astype(np.uint64)
    keys <<= _SCORE_BITS
    keys |= best_first.view(np.uint32)
    return keys


def _pair_hashes(query: pl.Series, document: pl.Series) -> Keys:
    hashes: Keys = query.to_numpy() * _ODD_MULTIPLIER
    hashes += document.hash().to_numpy()
    return hashes


def _drop_repeats(results: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Keep the best score of each query's document. Also returns the rows that were dropped."""
    pairs = results["pair"].to_numpy(writable=True)
    pairs.sort()
    repeated = pairs[1:][pairs[1:] == pairs[:-1]]
    if not len(repeated):
        return results, results.clear().select(_QUERY, "document")
    numbered = results.with_row_index("row")
    suspects = _having(numbered, "pair", repeated).with_columns(_QUERY).sort("key")
    repeats = suspects.filter(~pl.struct("query", "document").is_first_distinct())
    kept = np.ones(results.height, dtype=bool)
    kept[repeats["row"].to_numpy()] = False
    return results.filter(kept), repeats.select("query", "document")


def _having(results: pl.DataFrame, column: str, values: Keys) -> pl.DataFrame:
    return results.filter(pl.col(column).is_in(pl.Series(values).implode()))


def _rank(results: pl.DataFrame, all_keys: Keys, starts: Integers) -> pl.DataFrame:
    """Sort and rank some results. With each of them must come all that it is tied with."""
    ranked = results.sort("key", "document", descending=[False, True]).with_columns(_QUERY)
    keys = ranked["key"].to_numpy()
    better = np.searchsorted(all_keys, keys) - starts[ranked["query"].to_numpy()]
    ahead_in_tie = np.arange(len(keys)) - np.searchsorted(keys, keys)
    return ranked.with_columns(rank=better + ahead_in_tie + 1, tied=_equals_neighbour(keys))


def _equals_neighbour(keys: Keys) -> NDArray[np.bool_]:
    equal = np.zeros(len(keys), dtype=bool)
    equal[1:] = keys[1:] == keys[:-1]
    equal[:-1] |= equal[1:]
    return equal
