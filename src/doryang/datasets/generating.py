"""Generates a first case set from a corpus, with a language model.

Half of the questions are written from one chunk, 30% from two related chunks, and 20% have no
answer in the corpus. They are written and checked in rounds, each of which replaces what the last
one rejected. A round depends only on the corpus and on earlier replies, not on their order. So a
repeated command sends the same requests, and finds the replies in the cache.
"""

from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from datetime import date

import numpy as np

from doryang.datasets.building import unused_id
from doryang.datasets.corpus import CorpusIndex, chunk_hash, read_corpus
from doryang.datasets.duplicates import duplicate_groups
from doryang.datasets.questions import PROMPTS, DraftQuestion, QuestionWriter
from doryang.datasets.records import (
    MULTI,
    SINGLE,
    TRIES_PER_CASE,
    UNANSWERABLE,
    KindCount,
    ModelChoice,
    Rejection,
)
from doryang.datasets.stale_labels import HASHES
from doryang.files import Rows
from doryang.judges import Asker, SelectiveJudge, kind_of, result_or_failure
from doryang.providers import CallFailed, Meter, open_chat_model
from doryang.records.cases import Case
from doryang.records.errors import InputError, JudgeError
from doryang.records.settings import JudgeSettings
from doryang.records.verdicts import REFERENCE_SUPPORT
from doryang.runs import (
    JudgeSet,
    Options,
    for_each,
    judge_objects,
    open_project,
    open_redactor,
    project_embedder,
)
from doryang.store import StoredCache

MOST_GENERATED = 5000
_QUESTIONS_PER_SOURCE = 3
_ENDS_A_SOURCE = ("declined", "call_failed")
# Where each kind begins in the corpus's order, so that they start from different chunks.
_OFFSETS = {SINGLE: 0.0, MULTI: 0.5, UNANSWERABLE: 0.8}

_Source = tuple[str, tuple[int, ...]]
"""A kind of question, and the chunks to write it from."""


@asynccontextmanager
async def open_generator(
    rows: Rows, size: int, model: ModelChoice, options: Options, meter: Meter
) -> AsyncIterator["CaseGenerator"]:
    """Open the writing model, the judges and the embedder, which all spend from `meter`."""
    if not 1 <= size <= MOST_GENERATED:
        raise InputError(f"--size must be from 1 to {MOST_GENERATED:,}, not {size:,}.")
    project = open_project(options)
    settings, writer = project.settings, _writing_model(model, options)
    corpus = CorpusIndex(read_corpus(rows), open_redactor(project))
    async with AsyncExitStack() as stack:
        cache = StoredCache(project.database) if settings.cache else None
        chat = open_chat_model(writer, meter, cache)
        stack.push_async_callback(chat.close)
        judging = project.with_judges_only()
        judge_set = JudgeSet(
            judging, own=judge_objects(options), dry_run=meter.dry_run, meter=meter
        )
        await stack.enter_async_context(aclosing(judge_set))
        (judges,) = judge_set.panels(project.metrics("context_recall")).values()
        if meter.dry_run:
            judges = [judge for judge in judges if judge.name in judge_set.models]
        for judge in judges:
            if isinstance(judge, SelectiveJudge):
                await judge.identify({REFERENCE_SUPPORT})
            else:
                await judge.identify()
        await chat.served()
        is_free = settings.embedder and settings.embedder.provider == "local"
        embedder = None
        if not (meter.dry_run and is_free):
            opening = project_embedder(project, meter, of_traffic=False)
            embedder = await stack.enter_async_context(opening)
        if embedder:
            failure = await result_or_failure(corpus.embed(embedder))
            if isinstance(failure, CallFailed) and not meter.dry_run:
                raise JudgeError(f"The corpus could not be embedded. {failure}")
        asker = Asker(chat, PROMPTS, writer.context_tokens)
        yield CaseGenerator(QuestionWriter(asker, judges, corpus), size)


def _writing_model(model: ModelChoice, options: Options) -> JudgeSettings:
    chosen: Options = {**options, "judges": [model]} if model else options
    for judge in open_project(chosen).settings.judges:
        if (kind := kind_of(judge)) and kind.is_language_model:
            return judge
    raise InputError(
        "Questions are written by a language model. Name one, such as --model openai:gpt-5-mini, "
        "or add one under [[judges]] in doryang.toml."
    )


class CaseGenerator:
    def __init__(self, writer: QuestionWriter, size: int) -> None:
        self._writer, self.corpus = writer, writer.corpus
        self.model = writer.asker.model
        multi, unanswerable = round(0.3 * size), round(0.2 * size)
        self._wanted = {
            SINGLE: size - multi - unanswerable,
            MULTI: multi,
            UNANSWERABLE: unanswerable,
        }
        self._tries = {kind: TRIES_PER_CASE * count for kind, count in self._wanted.items()}
        self._queues = {kind: self._sources(kind) for kind in self._wanted}
        self._asked: dict[_Source, list[str]] = defaultdict(list)
        self.accepted: list[DraftQuestion] = []
        self.rejections: list[Rejection] = []

    @property
    def kinds(self) -> tuple[KindCount, ...]:
        written = Counter(draft.kind for draft in self.accepted)
        return tuple(KindCount(kind, count, written[kind]) for kind, count in self._wanted.items())

    async def run(self, advance: Callable[[str, int, int], None]) -> None:
        done = 0

        async def attempt(source: _Source) -> None:
            nonlocal done
            found[source] = await self._attempt(source)
            done += isinstance(found[source], DraftQuestion)
            advance("Generating", done, sum(self._wanted.values()))

        while sources := self._next_round():
            found: dict[_Source, DraftQuestion | Rejection] = {}
            await for_each(sources, attempt, self.model.concurrency)
            self._record_round([found[source] for source in sources])
            done = len(self.accepted)
            for source in sources:
                result = found[source]
                ended = isinstance(result, Rejection) and result.reason in _ENDS_A_SOURCE
                if not ended and len(self._asked[source]) < _QUESTIONS_PER_SOURCE:
                    self._queues[source[0]].append(source)

    async def estimate(self) -> None:
        """In a dry run, count the calls that are needed if no question is rejected."""
        for kind, count in self._wanted.items():
            for _, chunks in ([*self._queues[kind]] * _QUESTIONS_PER_SOURCE)[:count]:
                earlier = self._asked[kind, chunks]
                draft = await result_or_failure(self._writer.write(kind, chunks, earlier))
                if isinstance(draft, CallFailed):
                    text = self.corpus.texts(chunks)[0]
                    reference = None if kind == UNANSWERABLE else text[:200]
                    # Unique, or the meter would count its checks as cached.
                    question = f"{kind} {chunks} {len(earlier)} {text[:60]}"
                    draft = DraftQuestion(kind, chunks, question, reference)
                earlier.append(draft.question)
                await self._writer.estimate(draft)

    def refuse_if_interrupted(self, meter: Meter, *, cached: bool) -> None:
        """A short set must not be written then: its file would block repeating the command."""
        failures = [each.detail for each in self.rejections if each.reason == "call_failed"]
        size, mostly_failed = sum(self._wanted.values()), 2 * len(failures) >= len(self.rejections)
        if len(self.accepted) < size and failures and (meter.stopped or mostly_failed):
            advice = " The same command goes on from the cached replies." if cached else ""
            raise JudgeError(
                f"Stopped at {len(self.accepted):,} of {size:,} cases, and wrote nothing. "
                f"{meter.stopped or failures[-1]}{advice}"
            )

    def cases(self, origin: str, today: date) -> tuple[Case, ...]:
        cases: dict[str, Case] = {}
        for draft in sorted(self.accepted, key=lambda draft: _OFFSETS[draft.kind]):
            gold = (self.corpus.chunks[at] for at in draft.gold)
            hashes = {str(chunk.id): chunk_hash(chunk.text) for chunk in gold}
            metadata = {"synthetic": True, "origin": origin, "date": today.isoformat()}
            id = unused_id(draft.question, (), cases)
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

    def _sources(self, kind: str) -> deque[_Source]:
        found: dict[tuple[int, ...], None] = {}
        # Each search for a partner reads the whole index, so their number is bounded too.
        for at in self.corpus.spread_order(_OFFSETS[kind])[: 10 * self._tries[kind]]:
            if kind != MULTI:
                found[(at,)] = None
            elif (partner := self.corpus.most_related(at)) is not None:
                found[min(at, partner), max(at, partner)] = None
            if len(found) == self._tries[kind]:
                break
        return deque((kind, chunks) for chunks in found)

    def _next_round(self) -> list[_Source]:
        sources = []
        for each in self.kinds:
            queue = self._queues[each.kind]
            count = min(each.wanted - each.written, self._tries[each.kind], len(queue))
            self._tries[each.kind] -= count
            sources += [queue.popleft() for _ in range(count)]
        return sources

    async def _attempt(self, source: _Source) -> DraftQuestion | Rejection:
        kind, chunks = source
        try:
            draft = await self._writer.write(kind, chunks, self._asked[source])
            question = self.corpus.redactor.redact(draft.question)
            self._asked[source].append(question)
            checked = await self._writer.check(draft)
        except CallFailed as failure:
            return Rejection(kind, "call_failed", str(failure))
        return Rejection(kind, checked, question) if isinstance(checked, str) else checked

    def _record_round(self, results: list[DraftQuestion | Rejection]) -> None:
        """Accept all but duplicates: the same words, or the same reference and gold chunks."""
        self.rejections += [each for each in results if isinstance(each, Rejection)]
        drafts = [*self.accepted, *(each for each in results if isinstance(each, DraftQuestion))]
        if not drafts:
            return
        questions = [draft.question for draft in drafts]
        groups = duplicate_groups(questions, np.ones(len(drafts))).tolist()
        seen: set[object] = set()
        earlier = len(self.accepted)
        for at, (draft, group) in enumerate(zip(drafts, groups, strict=True)):
            keys = {group, (frozenset(draft.gold), draft.reference or draft.question)}
            if at >= earlier and not seen.isdisjoint(keys):
                self.rejections.append(Rejection(draft.kind, "duplicate", draft.question))
                continue
            seen |= keys
            if at >= earlier:
                self.accepted.append(draft)
