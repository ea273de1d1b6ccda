"""Runs the trained model: a published DeBERTa, with Doryang's changes to its upper layers.

`layer.onnx` is the graph of one layer, and takes its weights as inputs. `tuning.safetensors` holds
the changes as low-rank factors, and the outputs. `benchmarks/judges/fit_local/` writes both.

It computes in 32-bit floats. With 8-bit activations it is faster, but their rounding turns a
processor's last digits into differences of several hundredths.
"""

import os
from collections.abc import Callable
from functools import cache
from math import log
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

from doryang.judges.local.encoding import MOST_TOKENS, Encoded

Floats = NDArray[np.float32]

GRAPH = Path(__file__).with_name("layer.onnx")
TUNING = Path(__file__).with_name("tuning.safetensors")
LAYERS = 11
"""Of twelve. The last one serves the published model's own classifier, and adds nothing here."""
FIRST_TUNED = 4
TUNED = ("attention", "merge", "widen", "narrow")
HEADS = 12
OUTPUTS = ("wrong_word", "unsupported", "contradicted", "no_claim", "answered", "useful")
"""What the model says about each token of a hypothesis, as a logit."""
BY_WRONG_WORDS = ("unsupported", "contradicted")
"""These outputs are read mostly from the words most likely wrong. Others are a mean."""
EPSILON = 1e-7
_BUCKETS = 256
_ALIGNING_LAYER = 7
"""After this one, a token's state is nearest to those of its translations and synonyms."""


class Output(NamedTuple):
    logits: Floats
    """A row for each token of the hypothesis, and a column for each of `OUTPUTS`."""
    likeness: Floats
    """The cosine of each token of the hypothesis with each token of the premise."""

    def words(self, tokens: slice) -> Floats:
        return self.logits[tokens, OUTPUTS.index("wrong_word")]

    def logit(self, output: str, tokens: slice) -> float:
        words = self.words(tokens)
        weights = np.exp(words - words.max()) if output in BY_WRONG_WORDS else None
        return float(np.average(self.logits[tokens, OUTPUTS.index(output)], weights=weights))


class Network:
    """Threads may share it. Each call takes one core, and no input depends on another."""

    def __init__(self, published: Path) -> None:
        self._own = {name: own.astype(np.float32) for name, own in load_file(TUNING).items()}
        self._layers = [self._tuned(published, layer) for layer in range(LAYERS)]
        # The vocabulary is two thirds of the file, so only the rows in use are read.
        file: Any = safe_open(published, "numpy")
        self._words = file.get_slice("deberta.embeddings.word_embeddings.weight")
        self._published = cache(reader(published))
        self._graph = _open_graph()

    def read(self, encoded: Encoded) -> Output:
        words = np.concatenate([self._words[at : at + 1] for at in encoded.ids], dtype=np.float32)
        states = normalized(words, self._published, "deberta.embeddings.LayerNorm")
        for layer, weights in enumerate(self._layers):
            if layer == FIRST_TUNED:
                states = states + self._own["hints"][encoded.hints]
            kept = np.arange(encoded.split if layer == LAYERS - 1 else 0, len(states))
            (states,) = self._graph.run(None, {"states": states, "kept": kept, **weights})
            if layer == _ALIGNING_LAYER:
                aligned = states - states.mean(axis=0)
                aligned /= np.linalg.norm(aligned, axis=1, keepdims=True)
        # `einsum` starts no threads, which would compete with those of other cases.
        logits = np.einsum("td,do->to", states, self._own["outputs_weight"])
        likeness = np.einsum("hd,pd->hp", aligned[encoded.split :], aligned[: encoded.split])
        return Output(logits + self._own["outputs_bias"], likeness)

    def _tuned(self, published: Path, layer: int) -> dict[str, Floats]:
        weights = layer_weights(reader(published), layer)
        for name in TUNED if layer >= FIRST_TUNED else ():
            down, up = (self._own[f"{layer}_{name}_{factor}"] for factor in ("down", "up"))
            weights[f"{name}_weight"] += down @ up
        return weights


def _open_graph() -> Any:
    # ONNX Runtime reports to its maker, unless it is told not to before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(GRAPH, options, ["CPUExecutionProvider"])


def reader(published: Path) -> Callable[[str], Floats]:
    """Reads tensors by name. The pages that it touched count as memory until it is dropped."""
    file: Any = safe_open(published, "numpy")
    return lambda name: file.get_tensor(name).astype(np.float32)


def layer_weights(published: Callable[[str], Floats], layer: int) -> dict[str, Floats]:
    """What one layer computes with. Its scores for relative positions are worked out here."""

    def get(name: str) -> Floats:
        return published(f"deberta.encoder.layer.{layer}.{name}")

    scale = np.float32(3 * 768 / HEADS) ** -0.5
    weights = {}
    for kind in ("weight", "bias"):
        query, key, value = (
            get(f"attention.self.{n}_proj.{kind}") for n in ("query", "key", "value")
        )
        weights[f"attention_{kind}"] = np.concatenate([query * scale, key, value]).T
        for ours, theirs in {
            "merge": "attention.output.dense",
            "first_norm": "attention.output.LayerNorm",
            "widen": "intermediate.dense",
            "narrow": "output.dense",
            "last_norm": "output.LayerNorm",
        }.items():
            weights[f"{ours}_{kind}"] = get(f"{theirs}.{kind}").T
    positions = normalized(
        published("deberta.encoder.rel_embeddings.weight"), published, "deberta.encoder.LayerNorm"
    )
    projected = positions @ weights["attention_weight"] + weights["attention_bias"]
    queries, keys, _ = projected.reshape(len(positions), 3, HEADS, -1).transpose(1, 2, 3, 0)
    distances = np.arange(1 - MOST_TOKENS, MOST_TOKENS + 1)
    weights["position_queries"] = queries[:, :, _bucket(distances)]
    weights["position_keys"] = keys[:, :, _bucket(-distances)]
    return {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}


def normalized(states: Floats, published: Callable[[str], Floats], name: str) -> Floats:
    centred = states - states.mean(axis=-1, keepdims=True)
    scaled: Floats = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + np.float32(EPSILON))
    return scaled * published(f"{name}.weight") + published(f"{name}.bias")


def _bucket(distances: NDArray[np.int64]) -> NDArray[np.int64]:
    """Near distances each have their own row of the position table, and far ones share rows."""
    near, far = _BUCKETS // 2, np.abs(distances)
    shared = np.log(np.maximum(far, near) / near) / log((MOST_TOKENS - 1) / near) * (near - 1)
    rows = np.sign(distances) * np.where(far <= near, far, np.ceil(shared) + near)
    return np.asarray(np.clip(rows + _BUCKETS, 0, 2 * _BUCKETS - 1), np.int64)
