"""Sentence vectors from a model on this machine."""

import asyncio
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doryang.judges.local.weights import Weights, check_vocabulary
from doryang.judges.local.windows import token_windows

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# For the special tokens, and because a word that is cut in two can take more tokens.
_SPARE_TOKENS = 8


class LocalEmbedder:
    served = None

    def __init__(self, model: str | None, root: Path) -> None:
        self._weights = Weights(model or DEFAULT_EMBEDDER, root)
        self._model: Any = None
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        """It enters fingerprints, so it has the version of the weights."""
        return f"local:{self._weights.model}@{self._weights.version}"

    def hold_to(self, served: str) -> None:
        """There is no server to swap the model."""

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A text longer than the model reads gets the mean of its windows."""
        if not texts:
            return np.empty((0, 0), dtype=np.float32)
        return await asyncio.to_thread(self._embed, texts)

    async def close(self) -> None:
        self._model = None

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._lock:
            if self._model is None:
                self._model = self._load()
            model = self._model
            size = model.max_seq_length - _SPARE_TOKENS
            windows = [token_windows(text, model.tokenizer, size) for text in texts]
            vectors = model.encode(
                [window for pieces in windows for window in pieces],
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        starts = np.cumsum([0, *map(len, windows[:-1])])
        sums = np.add.reduceat(vectors, starts)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), dtype=np.float32)

    def _load(self) -> Any:
        from sentence_transformers import SentenceTransformer

        with self._weights.loading() as folder:
            model = SentenceTransformer(folder, trust_remote_code=False, local_files_only=True)
            check_vocabulary(len(model.tokenizer))
        return model.float()
