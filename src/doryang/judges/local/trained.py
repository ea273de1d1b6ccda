"""The trained model's answers to the judge's three questions."""

import os
import threading
from collections.abc import Collection, Sequence
from concurrent.futures import CancelledError, Future, wait
from functools import lru_cache

import numpy as np

from doryang.judges.builtin.judge import CaseJudge
from doryang.judges.builtin.reasons import declines, no_statement
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Reading, Statement
from doryang.judges.local.download import (
    FOLDER_VARIABLE,
    VOCABULARY,
    WEIGHTS,
    damage_as_input_error,
    model_folder,
    require_runtime,
)
from doryang.judges.local.encoding import Encoder
from doryang.judges.local.grounding import (
    BY_SUPPORT,
    JudgedText,
    StatementScores,
    ground,
    probability,
)
from doryang.judges.local.inputs import (
    Group,
    group_statements,
    relevancy_input,
    support_input,
    token_spans,
    usefulness_inputs,
)
from doryang.judges.local.network import Floats, Network
from doryang.judges.local.passages import Passages
from doryang.records.cases import Case
from doryang.records.verdicts import ChunkVerdict, Grounding, Rating, Unjudged, Usefulness

_PRIOR = 1.6
"""Added to the log-odds of support. Training is balanced, and most real claims are right."""
_RELEVANCY_PRIOR = 2.5
"""Larger, since half of its examples were near misses, which are rare."""
_USEFUL = 0.5
_SETTLED = 0.8
"""No further passages are read for statements that are this likely supported, or small talk."""
_FURTHER_SOURCE = 0.06
"""How much a further passage must add to the likeness of a claim with its sources."""
_MOST_SOURCES = 3
_NEAR = 0.8
"""A passage with this share of the best one's likeness may support the claim too."""
_LOCK = threading.Lock()


class TrainedModel:
    """For one task. The weights are loaded when first needed, and shared by the whole process."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop

    def case_judge(self, case: Case) -> CaseJudge:
        return _CaseJudge(case, self)

    def size(self, text: str) -> int:
        return self._load()[0].size(text)

    def check(
        self,
        text: JudgedText,
        wanted: Collection[int],
        passages: Passages,
        among: Sequence[int] | None,
    ) -> dict[int, StatementScores]:
        encoder, _ = self._load()
        found: dict[int, list[StatementScores]] = {}
        for group in group_statements(text.statements, text.question, encoder):
            if all(piece.position not in wanted for piece in group.pieces):
                continue
            said, best = [piece.statement for piece in group.pieces], list[StatementScores]()
            for places in passages.evidence(
                said, group.question, group.room, among, group.most_room
            ):
                read = self._read(group, text, passages, places)
                best = [max(pair, key=BY_SUPPORT) for pair in zip(best or read, read, strict=True)]
                if all(each.support >= _SETTLED or each.no_claim >= _SETTLED for each in best):
                    break
            for piece, finding in zip(group.pieces, best, strict=True):
                found.setdefault(piece.position, []).append(finding)
        return {
            at: min(found[at], key=BY_SUPPORT)._replace(no_claim=min(f.no_claim for f in found[at]))
            for at in wanted
        }

    def relevancy(self, question: str, statements: Sequence[Statement]) -> float:
        encoder, network = self._load()
        encoded = relevancy_input(question, statements, encoder)
        logit = network.read(encoded).logit("answered", encoded.hypothesis[0])
        return probability(_RELEVANCY_PRIOR + logit)

    def usefulness(
        self, question: str, reference: Sequence[Statement], passages: Passages, chunk: int
    ) -> float:
        if not passages.of_chunk(chunk):
            return 0.0
        inputs = usefulness_inputs(question, reference, passages, chunk, self._load()[0])
        return probability(max(self._load()[1].read(e).logit("useful", slice(-1)) for e in inputs))

    def _load(self) -> tuple[Encoder, Network]:
        """Every reading starts here, so that an interrupted run ends after the current one."""
        with _LOCK:
            loading = _loading(os.environ.get(FOLDER_VARIABLE))
        while not (self._stop.is_set() or loading.done()):
            wait([loading], 0.2)
        if self._stop.is_set():
            raise CancelledError
        if loading.exception():
            _loading.cache_clear()
        return loading.result()

    def _read(
        self, group: Group, text: JudgedText, passages: Passages, places: list[int]
    ) -> list[StatementScores]:
        encoder, network = self._load()
        given = support_input(group, passages.premise(places), encoder)
        output = network.read(given.encoded)
        findings = []
        for at, piece in enumerate(group.pieces):
            tokens = given.tokens_of(at)
            spans = token_spans(given, at, text.statements[piece.position], text.text)
            wrong = map(probability, output.words(tokens).tolist())
            sources, near = _nearest(output.likeness[tokens], given.encoded.premise)
            findings.append(
                StatementScores(
                    probability(_PRIOR - output.logit("unsupported", tokens)),
                    probability(output.logit("contradicted", tokens)),
                    [places[part] for part in sources],
                    [places[part] for part in near],
                    probability(output.logit("no_claim", tokens)),
                    [(span, p) for span, p in zip(spans, wrong, strict=True) if span],
                )
            )
        return findings


@lru_cache(maxsize=1)
def _loading(folder: str | None) -> Future[tuple[Encoder, Network]]:
    """On a daemon thread, since a download cannot be interrupted."""
    loaded: Future[tuple[Encoder, Network]] = Future()

    def load() -> None:
        try:
            require_runtime()
            found = model_folder()
            with damage_as_input_error(found):
                loaded.set_result((Encoder(found / VOCABULARY), Network(found / WEIGHTS)))
        except Exception as error:
            loaded.set_exception(error)

    threading.Thread(target=load, name="doryang-local-model", daemon=True).start()
    return loaded


class _CaseJudge(CaseJudge):
    def __init__(self, case: Case, model: TrainedModel) -> None:
        super().__init__(case)
        self._model = model

    def ground(self, reading: Reading, sources: Sources, role: str) -> Grounding | Unjudged:
        return ground(reading, self.readings[-1].text, sources, role, self._model)

    def relevancy(self) -> Rating | Unjudged:
        if self.answer.refuses or not (self.answer.statements and self.question.content):
            return super().relevancy()
        value = self._model.relevancy(self.readings[-1].text, self.answer.statements)
        return Rating(round(value, 4), f"{value:.0%} likely to answer what was asked")

    def usefulness(self) -> Usefulness | Unjudged:
        if self.reference.refuses:
            return declines("reference")
        if not (statements := self.reference.statements):
            return no_statement("reference")
        passages, question = Passages(self.sources, self._model.size), self.readings[-1].text
        support = self._reference_support
        claims = support.claims if isinstance(support, Grounding) else ()
        sources = {s.chunk for c in claims if c.label == "supported" for s in c.sources}

        def verdict(chunk: int) -> ChunkVerdict:
            if chunk in sources:
                return ChunkVerdict(True, "supports a claim of the reference")
            chance = self._model.usefulness(question, statements, passages, chunk)
            return ChunkVerdict(
                chance >= _USEFUL, f"{chance:.0%} likely to help with the reference"
            )

        return Usefulness(tuple(map(verdict, range(len(self.sources.chunks)))))


def _nearest(likeness: Floats, parts: list[slice]) -> tuple[list[int], list[int]]:
    """The parts of the premise that together are most like the tokens, and those nearly as like."""
    best = np.array([likeness[:, part].max(axis=1, initial=0) for part in parts])
    alone = best.mean(axis=1)
    sources = [int(alone.argmax())]
    while len(sources) < _MOST_SOURCES:
        gains = np.maximum(best - best[sources].max(axis=0), 0).mean(axis=1)
        if gains.max() < _FURTHER_SOURCE:
            break
        sources.append(int(gains.argmax()))
    return sources, np.flatnonzero(alone >= _NEAR * alone.max()).tolist()
