"""Claims that repeat a chunk's sentence and get it wrong, such as its number or its "not"."""

from collections import Counter

from doryang.records.cases import Case
from doryang.records.verdicts import Claim
from doryang.text import tokens_of

MISQUOTED = "; a chunk is misquoted"
"""Ends the reason of a faithfulness score, where diagnosis reads it."""
_NEARLY_THE_SAME = 0.8


def source_text(case: Case, claim: Claim) -> str:
    """The passage closest to the claim; empty where the judge names none."""
    chunks = case.contexts or ()
    named = (each for each in claim.sources if each.chunk < len(chunks))
    return next((chunks[each.chunk].text[each.start : each.end] for each in named), "")


def is_misquote(case: Case, claim: Claim) -> bool:
    """The label alone does not tell: judges find contradictions in chunks on other things too."""
    if claim.label != "contradicted":
        return False
    said = Counter(tokens_of((case.answer or "")[claim.start : claim.end]))
    written = Counter(tokens_of(source_text(case, claim)))
    return 2 * (said & written).total() > _NEARLY_THE_SAME * (said + written).total()
