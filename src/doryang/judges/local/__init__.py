"""The judge and the embedder that run on this machine: an NLI model and a sentence encoder.

Start from `judge.py`. `grounding.py` has the method for claims, and `relevance.py` for chunks and
relevancy. Sentences and refusals are found as by the built-in judge, and so in its languages only.
`entailment.py` and `embedder.py` run the models, whose files `weights.py` finds.

Known weaknesses:

- On long English sentences it is no more accurate than the built-in judge.
- A claim that draws on more than three separate sentences tends to score too low.
- A wrong short answer from the right chunk often passes, and a bare yes or no is not judged.
- Accuracy was measured on English and Korean only. Judging across languages is checked only on a
  few model-written examples.
"""

from doryang.judges.local.embedder import LocalEmbedder
from doryang.judges.local.judge import LocalJudge

__all__ = ["LocalEmbedder", "LocalJudge"]
