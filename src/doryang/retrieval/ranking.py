"""Puts scored results in trec_eval's order, without sorting millions of document ids.

That order is by score in single precision, then by document id, both descending. A document that
a query has twice keeps its best score. Query and score are packed into one integer key that sorts
as the results do. A result's rank is then the number of smaller keys in its query, and ids are
compared only to break ties.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from doryang.metrics import Integers
from doryang.retrieval.reading import read_run
from doryang.stats import Flags

Keys = NDArray[np.uint64]
_SCORE_BITS = np.uint64(32)
_UNJUDGED = 2**32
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
    rising: bool
    """Whether scores rise from line to line and never fall, as distances would."""
    unjudged_queries: list[str]


def order_results(
    run_file: Path, queries: pl.Series, relevant: pl.DataFrame, top: int
) -> OrderedResults:
    """Rank the `relevant` documents, and the `top` results, of each of the judged `queries`."""
    # Nearly every run keeps each query's results together, and can be streamed. Any other run is
    # read again, into memory. A pipe cannot be read twice, so it goes into memory at once.
    if run_file.is_file():
        ranker = _Ranker(queries, relevant, top)
        if all(map(ranker.add, _whole_queries(ranker.read(run_file)))):
            return ranker.finish()
    ranker = _Ranker(queries, relevant, top)
    ranker.add(_joined(list(ranker.read(run_file))))
    return ranker.finish()


@dataclass(frozen=True)
class _ResultBatch:
    keys: Keys
    pairs: Keys
    """A hash of query and document."""
    documents: pl.Series

    def __getitem__(self, rows: slice | Flags) -> "_ResultBatch":
        documents = self.documents[rows] if isinstance(rows, slice) else self.documents.filter(rows)
        return _ResultBatch(self.keys[rows], self.pairs[rows], documents)

    def to_frame(self) -> pl.DataFrame:
        query = (self.keys >> _SCORE_BITS).astype(np.uint32)
        return pl.DataFrame({"query": query, "document": self.documents, "key": self.keys})


class _Ranker:
    """Ranks a run batch by batch, and keeps only the relevant results and the first `top`."""

    def __init__(self, queries: pl.Series, relevant: pl.DataFrame, top: int) -> None:
        self._judged = pl.Enum(queries)
        self._index_of = {query: index for index, query in enumerate(queries.to_list())}
        indices = self._indices(relevant["query"])
        self._relevant = relevant.with_columns(query=indices.astype(np.uint32))
        self._relevant_pairs = _BloomFilter(_pair_hashes(indices, relevant["document"]))
        self._top = top
        self._returned = np.zeros(len(queries), dtype=np.int64)
        self._tied = 0
        self._rises = self._falls = False
        self._ranked: list[pl.DataFrame] = []
        self._repeats = [self._relevant.clear().select("query", "document")]
        self._unjudged: dict[str, None] = {}

    def read(self, run_file: Path) -> Iterator[_ResultBatch]:
        """The results of the judged queries."""
        for rows in read_run(run_file):
            indices = self._indices(rows["query"])
            if (unjudged := indices == _UNJUDGED).any():
                names = rows["query"].filter(unjudged).unique(maintain_order=True)
                self._unjudged |= dict.fromkeys(names.to_list())
                rows, indices = rows.filter(~unjudged), indices[~unjudged]
            documents = rows["document"]
            yield _ResultBatch(
                _keys(indices, rows["score"]), _pair_hashes(indices, documents), documents
            )

    def add(self, batch: _ResultBatch) -> bool:
        """Rank all the results of some queries. False if one of them was met before."""
        batch = self._without_repeats(batch)
        in_order = np.sort(batch.keys)
        queries, starts, counts = _stretches(in_order >> _SCORE_BITS)
        if self._returned[queries].any():
            return False
        self._returned[queries] = counts
        self._tied += int(np.count_nonzero(_equals_neighbour(in_order)))
        if not self._falls:
            self._note_direction(batch.keys)

        offsets = np.arange(self._top)
        first_few = in_order[(starts[:, None] + offsets)[offsets < counts[:, None]]]
        found = self._relevant_pairs.passes(batch.pairs)
        # Choosing by key brings along every result that a chosen one is tied with.
        chosen = _BloomFilter(np.concatenate([first_few, batch.keys[found]])).passes(batch.keys)
        candidates = batch[chosen].to_frame().hstack([pl.Series("found", found[chosen])])
        kept = _rank(candidates, in_order).filter(pl.col("found") | (pl.col("rank") <= self._top))
        # Adding "" copies the ids, which would otherwise keep the whole batch's text in memory.
        self._ranked.append(kept.with_columns(pl.col("document") + ""))
        return True

    def finish(self) -> OrderedResults:
        ranked = pl.concat(self._ranked)
        # Joining on the ids themselves means that a collision of hashes changes nothing.
        hits = ranked.join(self._relevant, on=["query", "document"]).sort("query", "rank")
        top = ranked.filter(pl.col("rank") <= self._top).sort("query", "rank")
        return OrderedResults(
            hits=hits.select("query", "rank", "grade", "tied"),
            top=top.select("query", "document"),
            returned=self._returned,
            tied=self._tied,
            repeats=pl.concat(self._repeats),
            rising=self._rises and not self._falls,
            unjudged_queries=list(self._unjudged),
        )

    def _note_direction(self, keys: Keys) -> None:
        same_query = (keys[1:] ^ keys[:-1]) >> _SCORE_BITS == 0
        self._rises |= bool((same_query & (keys[1:] < keys[:-1])).any())
        self._falls |= bool((same_query & (keys[1:] > keys[:-1])).any())

    def _indices(self, queries: pl.Series) -> Keys:
        lengths, names = queries.rle().struct.unnest().get_columns()
        if len(names) < len(self._index_of) // 4:  # A cast costs as much as its Enum is long.
            few = [self._index_of.get(name, _UNJUDGED) for name in names.to_list()]
            return np.repeat(np.array(few, dtype=np.uint64), lengths.to_numpy())
        indices = names.cast(self._judged, strict=False).to_physical().cast(pl.UInt64)
        return np.repeat(indices.fill_null(_UNJUDGED).to_numpy(), lengths.to_numpy())

    def _without_repeats(self, batch: _ResultBatch) -> _ResultBatch:
        """Keep only the best score of a document that a query has more than once."""
        in_order = np.sort(batch.pairs)
        repeated = in_order[1:][in_order[1:] == in_order[:-1]]
        if not len(repeated):
            return batch
        suspect = _BloomFilter(repeated).passes(batch.pairs)
        suspects = batch[suspect].to_frame().with_columns(row=np.flatnonzero(suspect)).sort("key")
        repeats = suspects.filter(~pl.struct("query", "document").is_first_distinct())
        self._repeats.append(repeats.select("query", "document"))
        kept = np.ones(len(suspect), dtype=bool)
        kept[repeats["row"].to_numpy()] = False
        return batch[kept]


class _BloomFilter:
    """A Bloom filter with one hash: it passes all of `values` and few others. A set is slower."""

    def __init__(self, values: Keys) -> None:
        self._bits = min(len(values).bit_length() + 7, 25)
        self._taken = np.zeros(1 << self._bits, dtype=bool)
        self._taken[self._slots(values)] = True

    def passes(self, values: Keys) -> Flags:
        return self._taken.take(self._slots(values))

    def _slots(self, values: Keys) -> Integers:
        mixed = values * _ODD_MULTIPLIER
        mixed >>= np.uint64(64 - self._bits)
        return mixed.view(np.int64)


def _whole_queries(batches: Iterable[_ResultBatch]) -> Iterator[_ResultBatch]:
    """The same results, in batches that end where a query does."""
    waiting: list[_ResultBatch] = []
    for batch in batches:
        _, starts, _ = _stretches(batch.keys >> _SCORE_BITS)
        if len(starts) > 1:
            yield _joined([*waiting, batch[: starts[-1]]])
            waiting, batch = [], batch[starts[-1] :]
        waiting.append(batch)
    yield _joined(waiting)


def _joined(batches: list[_ResultBatch]) -> _ResultBatch:
    return _ResultBatch(
        np.concatenate([batch.keys for batch in batches]),
        np.concatenate([batch.pairs for batch in batches]),
        pl.concat([batch.documents for batch in batches], rechunk=False),
    )


def _keys(queries: Keys, scores: pl.Series) -> Keys:
    # trec_eval compares scores in single precision. Adding zero turns -0.0 into 0.0.
    bits = (scores.cast(pl.Float32).to_numpy() + np.float32(0)).view(np.int32)
    # The bits of negative floats already grow as the value falls; those of the others are flipped.
    best_first = bits ^ (~(bits >> 31) & 0x7FFFFFFF)
    keys: Keys = queries << _SCORE_BITS | best_first.view(np.uint32)
    return keys


def _pair_hashes(queries: Keys, documents: pl.Series) -> Keys:
    hashes: Keys = queries * _ODD_MULTIPLIER + documents.hash().to_numpy()
    return hashes


def _rank(results: pl.DataFrame, all_keys: Keys) -> pl.DataFrame:
    """Rank some results among the sorted `all_keys`. `results` must hold all that they tie with."""
    ranked = results.sort("key", "document", descending=[False, True])
    keys = ranked["key"].to_numpy()
    query_start = np.searchsorted(all_keys, keys >> _SCORE_BITS << _SCORE_BITS)
    better = np.searchsorted(all_keys, keys) - query_start
    ahead_in_tie = np.arange(len(keys)) - np.searchsorted(keys, keys)
    rank, tied = better + ahead_in_tie + 1, _equals_neighbour(keys)
    return ranked.hstack([pl.Series("rank", rank), pl.Series("tied", tied)])


def _stretches(values: Keys) -> tuple[Keys, Integers, Integers]:
    """The value, start and length of each stretch of equal values."""
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    starts = np.flatnonzero(changed)
    return values[starts], starts, np.diff(starts, append=len(values))


def _equals_neighbour(keys: Keys) -> Flags:
    equal = np.zeros(len(keys), dtype=bool)
    equal[1:] = keys[1:] == keys[:-1]
    equal[:-1] |= equal[1:]
    return equal
