"""What the demo found, in about one screen. Its pages and commands have the rest."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from rich.console import RenderableType
from rich.rule import Rule
from rich.text import Text

from doryang.datasets import drift_wording
from doryang.demo import traffic as generated
from doryang.demo.api import BAD_CHANGE, Demo
from doryang.gate import blames, wording as gate_wording
from doryang.render import wording
from doryang.render.terminal_parts import WORST, paragraphs, plain, table
from doryang.runs import cause_table

_METRICS = ("faithfulness", "answer_relevancy", "context_recall", "ndcg@10")
_SHOWN = 3


def story(done: Demo, folder: Path) -> RenderableType:
    opening = (
        "The example is a help desk in English and Korean. Its articles and questions are "
        "model-written, and its traffic is generated from them. Every figure was computed here."
    )
    steps = {
        "1. Score, and find the causes: doryang run": _scores(done),
        "2. Measure a baseline: doryang baseline": _baseline(done),
        "3. Catch a bad change: doryang gate": _gate(done),
        "4. Notice what users ask now: doryang drift": _drift(done),
        "5. Watch each segment: doryang alerts": _alerts(done),
        "Next": _next(done, folder),
    }
    return paragraphs(
        [opening],
        *([Rule(Text(title, "bold"), align="left"), *lines] for title, lines in steps.items()),
    )


def _scores(done: Demo) -> Iterator[RenderableType]:
    run, worst = done.run, done.run.worst_segments()[:1]
    names = [name for name in _METRICS if name in run.metrics]
    headers = (plain(f"Worst segment: {label}") for label in worst)
    scores = table(f"{len(names)} of {len(run.metrics)} metrics", "Mean", "95% interval", *headers)
    for name in names:
        summary = run.metrics[name]
        means = (wording.number(run.segments[label][name].mean) for label in worst)
        scores.add_row(name, wording.number(summary.mean), wording.interval(summary, 3), *means)
    yield paragraphs([scores], [cause_table(run.diagnosis, _SHOWN)])
    yield Text("No person has checked the built-in judge on these answers yet.", "dim")


def _baseline(done: Demo) -> Iterator[RenderableType]:
    proof = done.proof
    sound = sum(rule.verdict == "sound" for rule in proof.rules)
    planted = sum(bool(defect.damaged) for defect in proof.defects)
    yield (
        f"{len(proof.runs)} runs measured the noise, and {planted} kinds of defect were planted. "
        f"{sound} of {len(proof.rules)} proposed rules proved sound."
    )


def _gate(done: Demo) -> Iterator[RenderableType]:
    gate = done.gate
    yield f"A clean-up makes the search match whole words in Korean too: {BAD_CHANGE[1]}."
    yield _verdict(f"{gate_wording.HEADLINES[gate.verdict]}.", gate_wording.conclusion(gate))
    for blame in blames(gate, done.changed_run, _SHOWN)[:1]:
        for case in blame.cases:
            yield Text.assemble(plain(f"• {case.question} "), plain(case.trouble, "dim"))


def _drift(done: Demo) -> Iterator[RenderableType]:
    drift = done.drift
    yield (
        f"{done.traffic.record.size:,} queries came in {generated.DAYS} days. "
        f"The last {generated.NEW_SUBJECT_DAYS} days are compared with the cases."
    )
    yield _verdict(f"{drift_wording.HEADLINES[drift.verdict]}.")
    for change in drift.growing[:_SHOWN]:
        gist = f"• {drift_wording.title(change)}: {drift_wording.movement(change)} "
        yield Text.assemble(plain(gist), *(plain(text, "dim") for text in change.examples[:1]))


def _alerts(done: Demo) -> Iterator[RenderableType]:
    yield (
        f"For the last {generated.BROKEN_DAYS} days, a rebuilt index lacked the "
        f"{generated.BROKEN_SEGMENT} articles. No code changed, so no gate ran."
    )
    yield _verdict(f"{wording.counted(len(done.alerts), 'open alert')}.")
    for alert in done.alerts[:_SHOWN]:
        yield plain(f"• {alert.message}")


def _verdict(headline: str, conclusion: str = "") -> Text:
    return Text.assemble((headline, WORST), plain(f" {conclusion}"))


def _next(done: Demo, folder: Path) -> Iterator[RenderableType]:
    for page in ("report.html", "bad-change/gate.html", "drift.html"):
        yield Text(f"Open {(folder / page).absolute().as_uri()}")
    yield Text(f"\nAfter `cd {shlex.quote(str(folder))}`:")
    commands = {
        "status": "Can I trust my numbers today?",
        "serve": f"The traffic, its alerts and {done.review.waiting:,} answers to review",
        "gate": "Once you have changed helpdesk.py",
    }
    for command, purpose in commands.items():
        yield Text.assemble((f"  doryang {command:<8}", "cyan"), purpose)
    yield Text(
        "`serve` needs the `server` extra. In Doryang's checkout, `pip install '.[server]'` "
        "adds it, and `make serve` adds it and starts the server."
    )
    yield "For your own application, follow docs/tutorial.md."
