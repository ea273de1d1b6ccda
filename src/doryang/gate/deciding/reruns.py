"""What the gate may ask for when one run does not settle a question."""

from typing import Protocol

from doryang.experiments import Indices, ScoreMatrix


class Reruns(Protocol):
    """Answers and scores cases anew, uncached. Results have the baseline's metrics, in order."""

    @property
    def has_baseline(self) -> bool:
        """Whether the old version can be run too."""
        ...

    async def candidate(self, positions: Indices) -> ScoreMatrix:
        """One more run of the new version on these cases."""
        ...

    async def both(self, positions: Indices, repeats: int) -> tuple[ScoreMatrix, ScoreMatrix]:
        """`repeats` runs of the old version and of the new one, interleaved."""
        ...
