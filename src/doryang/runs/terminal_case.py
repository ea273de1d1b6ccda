"""One case in full, in a terminal."""

from collections.abc import Iterator

import msgspec
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.records.cases import Case
from doryang.records.verdicts import (
    GROUNDED,
    Claim,
    Grounding,
    Rating,
    Usefulness,
    Verdict,
)
from doryang.render import wording
from doryang.render.terminal_parts import WORST, plain, table
from doryang.runs.case_facts import case_facts
from doryang.runs.diagnosis.causes import CAUSES, also
from doryang.runs.results import CaseResult, Results
from doryang.runs.terminal import heading


def case_view(run: Results, result: CaseResult) -> RenderableType:
    case = result.case
    parts: list[RenderableType] = [heading(run.record), plain(f"Case {case.id}", "bold")]
    if found := run.diagnose(result):
        title, advice = CAUSES[found.cause]
        parts += _section(
            f"Cause: {title.lower()}",
            [plain(f"{found.evidence} {also(found.further)}".rstrip()), Text(f"Try: {advice}")],
        )
    parts += _section("Earlier turns", [plain(f"{t.role}: {t.content}") for t in case.history])
    for title, text in (
        ("Question", case.question),
        ("Failure", case.failure),
        ("Answer", case.answer),
        ("Reference", case.reference),
    ):
        parts += _section(title, [plain(text)] if text else [])
    parts += _section("Chunks", list(_chunks(case)))
    parts += _section("Details", list(_details(case)))
    for judge, verdicts in result.verdicts.items():
        for aspect, verdict in sorted(verdicts.items()):
            title = f"{aspect.replace('_', ' ').capitalize()}, by {judge}"
            parts += _section(title, list(_verdict(case, aspect, verdict)))
    scores = table("Metric", "Score", "")
    for name, score in result.scores.items():
        status = None if score.status == "scored" else score.status.replace("_", " ")
        remark = ": ".join(filter(None, (status, score.reason)))
        scores.add_row(plain(name), wording.number(score.value, 3, name), plain(remark, "dim"))
    return Group(*parts, "", scores)


def _section(title: str, lines: list[Text]) -> list[RenderableType]:
    indented = (Padding(line, (0, 0, 0, 2), expand=False) for line in lines)
    return ["", plain(title, "bold"), *indented] if lines else []


def _chunks(case: Case) -> Iterator[Text]:
    for rank, chunk in enumerate(case.contexts or (), 1):
        gold = " (gold)" if chunk.id and (case.relevant_ids or {}).get(chunk.id, 0) > 0 else ""
        yield Text.assemble(plain(f"[{rank}] {chunk.id or ''}{gold} ", "cyan"), plain(chunk.text))


def _details(case: Case) -> Iterator[Text]:
    details = {
        "segment": case.segment,
        "weight": case.weight,
        "relevant ids": case.relevant_ids,
        "retrieved ids": case.retrieved_ids,
        "cited ids": case.cited_ids,
        "lookup ids": case.lookup_ids,
        "latency": case.latency and f"{case.latency:.3f} s",
        **case_facts(case),
    }
    for name, value in (*details.items(), *case.metadata.items()):
        if value is not None:
            shown = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            yield plain(f"{name}: {shown}", limit=400)


def _verdict(case: Case, aspect: str, verdict: Verdict) -> Iterator[Text]:
    if isinstance(verdict, Grounding):
        for claim in verdict.claims:
            yield from _claim(case, claim, *GROUNDED[aspect])
    elif isinstance(verdict, Usefulness):
        for rank, chunk in enumerate(verdict.chunks, 1):
            yield plain(f"[{rank}] {'useful' if chunk.useful else 'not useful'}. {chunk.reasoning}")
    elif isinstance(verdict, Rating):
        yield plain(f"{wording.number(verdict.value, 2)} {verdict.reasoning}")


def _claim(case: Case, claim: Claim, field: str, held_to: str) -> Iterator[Text]:
    judged = getattr(case, field) or ""
    style = "green" if claim.label == "supported" else WORST
    verdict = f"{wording.number(claim.support, 2)} {claim.label.replace('_', ' ')}: "
    yield Text.assemble((verdict, style), plain(claim.text or judged[claim.start : claim.end]))
    if claim.reasoning:
        yield Text.assemble("     ", plain(claim.reasoning, "dim"))
    for source in claim.sources[:1]:
        if held_to == "contexts":
            name, text = str(source.chunk + 1), (case.contexts or ())[source.chunk].text
        else:
            name, text = held_to, getattr(case, held_to) or ""
        passage = f"[{name}] {text[source.start : source.end]}"
        yield Text.assemble("     ", plain(passage, "cyan", 400))
        others = sorted({other.chunk + 1 for other in claim.sources} - {source.chunk + 1})
        if others and claim.label == "supported":
            yield Text("     also " + " ".join(f"[{rank}]" for rank in others), "cyan")
