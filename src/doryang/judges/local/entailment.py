"""Whether one text follows from another, by a natural language inference model.

The model needs `entailment` among the labels in its `config.json`. Without a `contradiction` label,
nothing is marked as contradicted. Code that comes with a model is never run.

A GPU is used when PyTorch finds one; that path has not been tested. Processors with AVX-512
bfloat16 instructions run at that precision. It can move a statement's support by several
hundredths, and the fingerprint does not record it.
"""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from doryang.judges.local.weights import Weights, check_vocabulary
from doryang.judges.local.windows import token_windows
from doryang.providers import CallFailed

DEFAULT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"

Pair = tuple[str, str]
"""A premise and a hypothesis."""

_MOST_TOKENS = 512
_SPARE_TOKENS = 16
_BATCH_TOKENS = 2048
_MOST_PADDING = 64


class Inference(NamedTuple):
    """Two probabilities."""

    entailment: float
    contradiction: float


class Entailment:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._classifier: _Classifier | None = None
        self._lock = threading.Lock()

    async def infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        return await asyncio.to_thread(self._infer, pairs) if pairs else []

    def close(self) -> None:
        self._classifier = None

    def _infer(self, pairs: Sequence[Pair]) -> list[Inference]:
        with self._lock:
            if self._classifier is None:
                with self._weights.loading() as folder:
                    self._classifier = _Classifier(folder)
            classifier = self._classifier
            grids = [classifier.windows(*pair) for pair in pairs]
            found = iter(classifier.run([pair for grid in grids for row in grid for pair in row]))
        # Every part of a long hypothesis must follow from some window of the premise.
        return [min(max(islice(found, len(row))) for row in grid) for grid in grids]


class _Classifier:
    def __init__(self, folder: str) -> None:
        import torch
        from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        config = AutoConfig.from_pretrained(folder, **safely)
        self._entailment, self._contradiction = _label_positions(config.id2label)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, **safely)
        check_vocabulary(len(self._tokenizer))
        positions = getattr(config, "max_position_embeddings", _MOST_TOKENS)
        self._room = min(_MOST_TOKENS, positions, self._tokenizer.model_max_length) - _SPARE_TOKENS

        model, report = AutoModelForSequenceClassification.from_pretrained(
            folder, output_loading_info=True, **safely
        )
        if report["missing_keys"]:  # They would be filled with random numbers.
            raise ValueError(f"its weights lack {min(report['missing_keys'])}")
        device = torch.accelerator.current_accelerator(check_available=True)
        # Where the processor has instructions for bfloat16, that is several times as fast.
        halved = device is None and torch.cpu.get_capabilities().get("avx512_bf16")
        self._model = model.to(device or "cpu", torch.bfloat16 if halved else torch.float32).eval()

    def windows(self, premise: str, hypothesis: str) -> list[list[Pair]]:
        """For each part of the hypothesis, its pairs with the windows of the premise."""
        return [
            [
                (window, part)
                for window in token_windows(premise, self._tokenizer, self._room - self._size(part))
            ]
            for part in token_windows(hypothesis, self._tokenizer, self._room // 2)
        ]

    def run(self, pairs: list[Pair]) -> list[Inference]:
        import torch

        found = {}
        for batch in _batches({pair: sum(map(self._size, pair)) for pair in pairs}):
            premises, hypotheses = map(list, zip(*batch, strict=True))
            inputs = self._tokenizer(premises, hypotheses, padding=True, return_tensors="pt")
            with torch.inference_mode():
                logits = self._model(**inputs.to(self._model.device)).logits.float()
            if not logits.isfinite().all():
                raise CallFailed("the local model's output is not a number")
            for pair, row in zip(batch, logits.softmax(-1).tolist(), strict=True):
                against = 0.0 if self._contradiction is None else row[self._contradiction]
                found[pair] = Inference(row[self._entailment], against)
        return [found[pair] for pair in pairs]

    def _size(self, text: str) -> int:
        return len(self._tokenizer.tokenize(text))


def _batches(sizes: dict[Pair, int]) -> Iterator[list[Pair]]:
    """Pairs of like length go together, since padding costs as much as text."""
    batch: list[Pair] = []
    for pair in sorted(sizes, key=sizes.__getitem__):
        padded = sizes[pair] * len(batch)
        if padded > min(_BATCH_TOKENS, sum(map(sizes.__getitem__, batch)) + _MOST_PADDING):
            yield batch
            batch = []
        batch.append(pair)
    yield batch


def _label_positions(labels: dict[int, str]) -> tuple[int, int | None]:
    """Of entailment and of contradiction, which a model with two labels lacks."""
    positions = {label.lower(): position for position, label in labels.items()}
    if "entailment" not in positions or len(positions) < 2:
        raise ValueError(
            f"its labels are {', '.join(labels.values())}, but a judge must be an NLI model,"
            ' with "entailment" among several labels in its config.json'
        )
    return positions["entailment"], positions.get("contradiction")
