"""Writes and checks questions in rounds, each of which replaces what the last one rejected.

A round depends only on the corpus and on earlier replies, never on the order in which they came,
so a repeated command asks the same again and finds it in the cache.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable
from datetime import date

import numpy as np

from doryang.datasets.drawing.building import free_id
from doryang.datasets.generating.checking import Checker
from doryang.datasets.generating.records import MULTI, SINGLE, UNANSWERABLE, KindCount, Rejection
from doryang.datasets.generating.writing import Draft, plain_fault, write
from doryang.datasets.labels.relabelling import HASHES, chunk_hash
from doryang.datasets.traffic.duplicates import duplicate_groups
from doryang.judges import outcome
from doryang.providers import CallFailed
from doryang.records.cases import Case
from doryang.runs import for_each

TRIES_A_CASE = 3
_QUESTIONS_A_SOURCE = 3
_ENDS_A_SOURCE = ("declined", "call_failed")
# Where each kind begins in the corpus's order, so that they start from different chunks.
_OFFSETS = {SINGLE: 0.0, MULTI: 0.5, UNANSWERABLE: 0.8}

Source = tuple[str, tuple[int, ...]]
"""A kind of question, and the chunks to write it from."""


class Rounds:
    def __init__(self, checker: Checker, size: int) -> None:
        self._checker, self._corpus = checker, checker.corpus
        multi, unanswerable = round(0.3 * size), round(0.2 * size)
        self._wanted = {
            SINGLE: size - multi - unanswerable,
            MULTI: multi,
            UNANSWERABLE: unanswerable,
        }
        self._tries = {kind: TRIES_A_CASE * count for kind, count in self._wanted.items()}
        self._queues = {kind: self._sources(kind) for kind in self._wanted}
        self._asked: dict[Source, list[str]] = defaultdict(list)
        self.accepted: list[Draft] = []
        self.rejections: list[Rejection] = []

    @property
    def kinds(self) -> tuple[KindCount, ...]:
        written = Counter(draft.kind for draft in self.accepted)
        return tuple(KindCount(kind, count, written[kind]) for kind, count in self._wanted.items())

    async def run(self, advance: Callable[[str, int, int], None]) -> None:
        done = 0

        async def attempt(source: Source) -> None:
            nonlocal done
            found[source] = await self._attempt(source)
            done += isinstance(found[source], Draft)
            advance("Generating", done, sum(self._wanted.values()))

        while sources := self._next_round():
            found: dict[Source, Draft | Rejection] = {}
            await for_each(sources, attempt, self._checker.asker.model.concurrency)
            self._admit([found[source] for source in sources])
            done = len(self.accepted)
            for source in sources:
                result = found[source]
                ended = isinstance(result, Rejection) and result.reason in _ENDS_A_SOURCE
                if not ended and len(self._asked[source]) < _QUESTIONS_A_SOURCE:
                    self._queues[source[0]].append(source)

    async def estimate(self) -> None:
        """In a dry run, put on the meter what is needed if no question is rejected."""
        for kind, count in self._wanted.items():
            for _, chunks in ([*self._queues[kind]] * _QUESTIONS_A_SOURCE)[:count]:
                earlier = self._asked[kind, chunks]
                draft = await outcome(
                    write(self._checker.asker, self._corpus, kind, chunks, earlier)
                )
                if isinstance(draft, CallFailed):
                    text = self._corpus.shown(chunks[0])
                    reference = None if kind == UNANSWERABLE else text[:200]
                    # Unlike every other, or the meter would take its checks for cached ones.
                    question = f"{kind} {chunks} {len(earlier)} {text[:60]}"
                    draft = Draft(kind, chunks, question, reference)
                earlier.append(draft.question)
                await self._checker.estimate(draft)

    def cases(self, origin: str, today: date) -> tuple[Case, ...]:
        cases: dict[str, Case] = {}
        for draft in sorted(self.accepted, key=lambda draft: _OFFSETS[draft.kind]):
            gold = (self._corpus.chunks[at] for at in draft.gold)
            hashes = {str(chunk.id): chunk_hash(chunk.text) for chunk in gold}
            metadata = {"synthetic": True, "origin": origin, "date": today.isoformat()}
            id = free_id(draft.question, (), cases)
            cases[id] = Case(
                id=id,
                question=draft.question,
                reference=draft.reference,
                relevant_ids=dict.fromkeys(hashes, 1.0) or None,
                answerable=draft.kind != UNANSWERABLE,
                segment=draft.kind,
                metadata=metadata | ({HASHES: hashes} if hashes else {}),
            )
        return tuple(cases.values())

    def _sources(self, kind: str) -> deque[Source]:
        found: dict[tuple[int, ...], None] = {}
        # Each search for a partner reads the whole index, so their number is bounded too.
        for at in self._corpus.spread(_OFFSETS[kind])[: 10 * self._tries[kind]]:
            if kind != MULTI:
                found[(at,)] = None
            elif (partner := self._corpus.partner(at)) is not None:
                found[min(at, partner), max(at, partner)] = None
            if len(found) == self._tries[kind]:
                break
        return deque((kind, chunks) for chunks in found)

    def _next_round(self) -> list[Source]:
        sources = []
        for each in self.kinds:
            queue = self._queues[each.kind]
            count = min(each.wanted - each.written, self._tries[each.kind], len(queue))
            self._tries[each.kind] -= count
            sources += [queue.popleft() for _ in range(count)]
        return sources

    async def _attempt(self, source: Source) -> Draft | Rejection:
        kind, chunks = source
        try:
            draft = await write(
                self._checker.asker, self._corpus, kind, chunks, self._asked[source]
            )
            question = self._corpus.redactor.redact(draft.question)
            self._asked[source].append(question)
            checked = plain_fault(draft, self._corpus) or await self._checker.check(draft)
        except CallFailed as failure:
            return Rejection(kind, "call_failed", str(failure))
        return Rejection(kind, checked, question) if isinstance(checked, str) else checked

    def _admit(self, results: list[Draft | Rejection]) -> None:
        """A rewording shows in having the same reference from the same chunks."""
        self.rejections += [each for each in results if isinstance(each, Rejection)]
        drafts = [*self.accepted, *(each for each in results if isinstance(each, Draft))]
        if not drafts:
            return
        questions = [draft.question for draft in drafts]
        groups = duplicate_groups(questions, np.ones(len(drafts))).tolist()
        seen: set[object] = set()
        earlier = len(self.accepted)
        for at, (draft, group) in enumerate(zip(drafts, groups, strict=True)):
            marks = {group, (frozenset(draft.gold), draft.reference or draft.question)}
            if at >= earlier and not seen.isdisjoint(marks):
                self.rejections.append(Rejection(draft.kind, "duplicate", draft.question))
                continue
            seen |= marks
            if at >= earlier:
                self.accepted.append(draft)
