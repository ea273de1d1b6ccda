"""Whether one text follows from another, by a natural language inference model.

The model needs `entailment` among the labels in its `config.json`. Without a `contradiction` label,
nothing is marked as contradicted. Code that comes with a model is never run.

A GPU is used when PyTorch finds one; that path has not been tested. Processors with AVX-512
bfloat16 instructions run at that precision. It can move a statement's support by several
hundredths, and the fingerprint does not record it.
"""

import threading
from typing import Any, NamedTuple

from doryang.judges.local.weights import Weights, check_vocabulary
from doryang.judges.local.windows import token_windows
from doryang.providers import CallFailed

_MOST_TOKENS = 512
_SPARE_TOKENS = 16


class Inference(NamedTuple):
    """Two probabilities."""

    entailment: float
    contradiction: float


class Entailment:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._classifier: _Classifier | None = None
        self._lock = threading.Lock()

    def infer(self, premise: str, hypothesis: str) -> Inference:
        """Every part of a long hypothesis must follow from some window of the premise."""
        with self._lock:
            if self._classifier is None:
                with self._weights.loading() as folder:
                    self._classifier = _Classifier(folder)
            run = self._classifier.run
            grid = self._classifier.windows(premise, hypothesis)
            return min(max(run(*pair) for pair in row) for row in grid)

    def close(self) -> None:
        self._classifier = None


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

    def windows(self, premise: str, hypothesis: str) -> list[list[tuple[str, str]]]:
        """For each part of the hypothesis, its pairs with the windows of the premise."""
        return [
            [
                (window, part)
                for window in token_windows(premise, self._tokenizer, self._room - self._size(part))
            ]
            for part in token_windows(hypothesis, self._tokenizer, self._room // 2)
        ]

    def run(self, premise: str, hypothesis: str) -> Inference:
        import torch

        inputs = self._tokenizer(premise, hypothesis, return_tensors="pt")
        with torch.inference_mode():
            logits = self._model(**inputs.to(self._model.device)).logits[0].float()
        if not logits.isfinite().all():
            raise CallFailed("the local model's output is not a number")
        row = logits.softmax(-1).tolist()
        against = 0.0 if self._contradiction is None else row[self._contradiction]
        return Inference(row[self._entailment], against)

    def _size(self, text: str) -> int:
        return len(self._tokenizer.tokenize(text))


def _label_positions(labels: dict[int, str]) -> tuple[int, int | None]:
    """Of entailment and of contradiction, which a model with two labels lacks."""
    positions = {label.lower(): position for position, label in labels.items()}
    if "entailment" not in positions or len(positions) < 2:
        raise ValueError(
            f"its labels are {', '.join(labels.values())}, but a judge must be an NLI model,"
            ' with "entailment" among several labels in its config.json'
        )
    return positions["entailment"], positions.get("contradiction")
