"""Stand-ins for the configured embedder, while it is not needed."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from doryang.providers import Embedder


class DeferredEmbedder:
    """Opened at its first use, so one that no metric uses needs no key, price or extra."""

    def __init__(self, opener: Callable[[], "Embedder"]) -> None:
        self._opener = opener
        self._opened: Embedder | None = None

    def open(self) -> "Embedder":
        self._opened = self._opened or self._opener()
        return self._opened

    @property
    def name(self) -> str:
        return self.open().name

    @property
    def served(self) -> str | None:
        return self._opened.served if self._opened else None

    def hold_to(self, served: str) -> None:
        self.open().hold_to(served)

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        return await self.open().embed(texts)

    async def close(self) -> None:
        if self._opened:
            await self._opened.close()


class UnloadedEmbedder:
    """A local embedder on a dry run: it costs nothing, so it is neither downloaded nor run."""

    name = "local"
    served = None

    def hold_to(self, served: str) -> None:
        """It makes no vectors."""

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        from doryang.providers import DRY_RUN, CallFailed

        raise CallFailed(DRY_RUN)

    async def close(self) -> None:
        """There is nothing to release."""
