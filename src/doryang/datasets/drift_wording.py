"""What the terminal, the page and the demo say about drift."""

from doryang.datasets.records import TOPIC, Drift, DriftSide, Mix, TopicChange
from doryang.render.wording import counted

HEADLINES = {
    "drifted": "Traffic has drifted",
    "steady": "No drift",
    "too_few": "Too few queries to tell",
}


def conclusion(drift: Drift) -> str:
    if drift.verdict == "too_few":
        return "With so few independent queries, even a third of the traffic could change unseen."
    if drift.verdict == "steady":
        return (
            "No change is both beyond chance and large enough to matter. A distinct new topic "
            f"would show from about {drift.detectable:.0%} of traffic."
        )
    broad = [subject(mix) for mix in drift.mixes if mix.broad]
    sentences = [f"The whole mix has moved, by {' and '.join(broad)}."] if broad else []
    for by in dict.fromkeys(change.by for change in drift.growing):
        grown = [change for change in drift.growing if change.by == by]
        what = "topic" if by == TOPIC else f"{by} value"
        sentences.append(
            f"{counted(len(grown), what)} grew from {share(sum(c.reference for c in grown))} "
            f"to {share(sum(c.window for c in grown))} of queries."
        )
    return " ".join(sentences)


def next_step(drift: Drift) -> str | None:
    return {
        "drifted": "Scores on the reference no longer represent today's users. "
        "Run `doryang cases refresh`.",
        "too_few": "Use a longer window, or a set made by `doryang cases build`, which keeps a "
        "snapshot of the traffic.",
    }.get(drift.verdict)


def side(found: DriftSide) -> str:
    dates = f", {found.first:%Y-%m-%d} to {found.last:%Y-%m-%d}" if found.first else ""
    queries = round(found.queries)
    return (
        f"{found.source} ({queries:,} independent {'query' if queries == 1 else 'queries'}{dates})"
    )


def subject(mix: Mix) -> str:
    return "topics" if mix.by == TOPIC else mix.by


def origin(mix: Mix, drift: Drift) -> str:
    if not mix.clustered:
        return "as given in the column"
    return f"found by meaning ({drift.embedder})" if drift.embedder else "found by their words"


def divergence(mix: Mix) -> str:
    return f"KL {mix.kl:.3f}; chance alone gives {mix.chance_kl:.3f}"


def kind(change: TopicChange) -> str:
    if change.window < change.reference:
        return "shrinking"
    return "new" if change.new else "growing"


def title(change: TopicChange) -> str:
    return change.topic if change.by == TOPIC else f"{change.by} = {change.topic}"


def movement(change: TopicChange) -> str:
    repeated = "; mostly one query, repeated" if change.repeated else ""
    return f"{share(change.reference)} → {share(change.window)}{repeated}"


def share(value: float) -> str:
    return "<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"
