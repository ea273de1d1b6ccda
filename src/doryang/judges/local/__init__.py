"""The judge and the embedder that run on this machine: an NLI model and a sentence encoder."""

from doryang.judges.local.embedder import LocalEmbedder
from doryang.judges.local.judge import LocalJudge

__all__ = ["LocalEmbedder", "LocalJudge"]
