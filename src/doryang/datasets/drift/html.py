"""Drift as a web page."""

from doryang.datasets import drift_wording
from doryang.datasets.drift.records import Drift, Mix, Share
from doryang.render.html import render

_ROWS = 60


def drift_page(drift: Drift) -> str:
    """One file with the verdict, what grew and shrank, and both sides of every mix."""
    return render("drift.html", **drift_context(drift))


def drift_context(drift: Drift) -> dict[str, object]:
    mixes = [(mix, _plotted(mix)) for mix in drift.mixes]
    return {"drift": drift, "words": drift_wording, "mixes": mixes}


def _plotted(mix: Mix) -> list[Share]:
    """From the largest rise to the largest fall."""
    shown = sorted(mix.shares[:_ROWS], key=lambda share: share.reference - share.window)
    if rest := mix.shares[_ROWS:]:
        sums = sum(share.reference for share in rest), sum(share.window for share in rest)
        shown.append(Share(f"({len(rest):,} smaller ones)", *sums))
    return shown
