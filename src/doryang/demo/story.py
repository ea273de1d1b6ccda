"""What the demo found, in about one screen. Its pages and commands have the rest."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from doryang.datasets import drift_wording
from doryang.demo import traffic as generated
from doryang.demo.api import BAD_CHANGE, Demo
from doryang.gate import Blame, gate_headline
from doryang.render import wording
from doryang.render.view import Bullets, Heading, Table, Text, View, paragraphs
from doryang.runs import cause_table

_METRICS = ("faithfulness", "answer_relevancy", "context_recall", "ndcg@10")
_SHOWN = 3


def story(done: Demo, folder: Path) -> View:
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
        *([Heading(title), *lines] for title, lines in steps.items()),
    )


def _scores(done: Demo) -> Iterator[View]:
    run, worst = done.run, done.run.worst_segments()[:1]
    names = [name for name in _METRICS if name in run.metrics]
    columns = [f"{len(names)} of {len(run.metrics)} metrics", "Mean", "95% interval"]
    rows = [
        [
            name,
            wording.number(run.metrics[name].mean),
            wording.interval(run.metrics[name], 3),
            *(wording.number(run.segments[label][name].mean) for label in worst),
        ]
        for name in names
    ]
    scores = Table([*columns, *(f"Worst segment: {label}" for label in worst)], rows)
    yield paragraphs([scores], [cause_table(run.diagnosis, _SHOWN)])
    yield Text("No person has checked the built-in judge on these answers yet.", "muted")


def _baseline(done: Demo) -> Iterator[View]:
    proof = done.proof
    sound = sum(rule.verdict == "sound" for rule in proof.rules)
    planted = sum(bool(defect.damaged) for defect in proof.defects)
    yield (
        f"{len(proof.runs)} runs measured the noise, and {planted} kinds of defect were planted. "
        f"{sound} of {len(proof.rules)} proposed rules proved sound."
    )


def _gate(done: Demo) -> Iterator[View]:
    blame = Blame(done.gate, done.changed_run)
    yield f"A clean-up makes the search match whole words in Korean too: {BAD_CHANGE[1]}."
    yield gate_headline(blame)
    for group in blame.groups[:1]:
        yield f"{blame.heading(group)}, such as:"
        yield Bullets([case.question or id for id, case in blame.read(group.cases[:2]).items()])


def _drift(done: Demo) -> Iterator[View]:
    drift = done.drift
    yield (
        f"{done.traffic.record.size:,} queries came in {generated.DAYS} days. "
        f"The last {generated.NEW_SUBJECT_DAYS} days are compared with the cases."
    )
    yield Text(f"{drift_wording.HEADLINES[drift.verdict]}.", "bad")
    for change in drift.growing[:_SHOWN]:
        gist = f"• {drift_wording.title(change)}: {drift_wording.movement(change)} "
        yield (gist, *(Text(text, "muted") for text in change.examples[:1]))


def _alerts(done: Demo) -> Iterator[View]:
    yield (
        f"For the last {generated.BROKEN_DAYS} days, a rebuilt index lacked the "
        f"{generated.BROKEN_SEGMENT} articles. No code changed, so no gate ran."
    )
    yield Text(f"{wording.counted(len(done.alerts), 'open alert')}.", "bad")
    yield Bullets([alert.message for alert in done.alerts[:_SHOWN]])


def _next(done: Demo, folder: Path) -> Iterator[View]:
    for page in ("report.html", "bad-change/gate.html", "drift.html"):
        yield f"Open {(folder / page).absolute().as_uri()}"
    yield ""
    yield f"After `cd {shlex.quote(str(folder))}`:"
    commands = {
        "status": "Can I trust my numbers today?",
        "serve": f"The traffic, its alerts and {done.review.waiting:,} answers to review",
        "gate": "Once you have changed helpdesk.py",
    }
    for command, purpose in commands.items():
        yield Text(f"  doryang {command:<8}", "code"), purpose
    yield (
        "`serve` needs the `server` extra. In Doryang's checkout, `pip install '.[server]'` "
        "adds it, and `make serve` adds it and starts the server."
    )
    yield "For your own application, follow docs/tutorial.md."
