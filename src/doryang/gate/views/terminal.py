"""The gate's decision and the proof of its rules, in a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from string import ascii_uppercase

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from doryang.experiments import net_change
from doryang.gate import wording as gate_wording
from doryang.gate.records import Finding, GateResult, MeasuredRule, RuleCheck, RuleProof
from doryang.gate.views.blame import Blame, blames
from doryang.render import wording
from doryang.render.terminal_parts import WORST, note_line, paragraphs, plain, table
from doryang.runs import Results

_FULL_FINDINGS = 3
_MOST_FINDINGS = 20
_MOST_CASES = 5
_LONGEST_MESSAGE = 1500
_TONES = {
    "pass": "bold green",
    "fail": WORST,
    "undecided": "bold yellow",
    "sound": "green",
    "too_tight": WORST,
    "decoration": "bold yellow",
    "unproven": "yellow",
}


def gate_view(result: GateResult, run: Results) -> RenderableType:
    verdict = Text.assemble(
        (f"{gate_wording.HEADLINES[result.verdict]}.", _TONES[result.verdict]),
        f" {gate_wording.conclusion(result)}",
    )
    size = wording.counted(run.record.size, "weighted case" if run.weighted else "case")
    candidate = [f"Run {result.run}", run.record.source, size, wording.commit_name(run.record)]
    facts = gate_wording.provenance(result)
    return paragraphs(
        [verdict, plain(" · ".join(filter(None, candidate)))],
        *_findings(blames(result, run, _MOST_CASES), result.run),
        _unmet_rules(result),
        net_change(result.changes, run.record.metrics),
        (note_line(note, "On record") for note in result.accepted),
        [
            *(plain(f"{label}: {fact}", "dim") for label, fact in facts),
            *map(note_line, result.notes),
        ],
    )


def _findings(found: Sequence[Blame], run: str) -> Iterator[list[RenderableType]]:
    """One change often fails many metrics on the same cases, so only the first few are in full."""
    described: set[str] = set()
    brief: list[Finding] = []
    kinds: set[str] = set()
    for place, blame in enumerate(found):
        finding = blame.finding
        if place >= _FULL_FINDINGS and (finding.verdict == "fail" or finding.rule in kinds):
            brief.append(finding)
            continue
        kinds.add(finding.rule)
        title = Text.assemble(
            (f"{finding.verdict.upper()} ", _TONES[finding.verdict]),
            plain(gate_wording.subject(finding), "bold", 200),
        )
        message = plain(finding.message, limit=_LONGEST_MESSAGE)
        yield [title, _indented(message, *_cases(blame, run, described))]
        described.update(case.id for case in blame.cases)
    if brief:
        yield list(_in_brief(brief))


def _in_brief(findings: Sequence[Finding]) -> Iterator[RenderableType]:
    yield Text(f"{len(findings):,} more, in full in --json and --html", "bold")
    for finding in findings[:_MOST_FINDINGS]:
        about = f" ({wording.some(finding.cases, 2)})" if finding.cases else f": {finding.message}"
        yield Text.assemble(
            (f"{finding.verdict.upper()} ", _TONES[finding.verdict]),
            plain(gate_wording.subject(finding), limit=200),
            plain(about, "dim", 600),
        )


def _cases(blame: Blame, run: str, described: set[str]) -> Iterator[RenderableType]:
    new = [case for case in blame.cases if case.id not in described]
    for case in new:
        about = f"{f'[{case.segment}] ' if case.segment else ''}{case.question}"
        gist = plain(f" {about if case.present else '(not in this run)'}", limit=160)
        yield Text.assemble("• ", plain(case.id, _TONES[blame.finding.verdict], 80), gist)
        if case.trouble:
            yield _indented(plain(case.trouble, "dim", 200))
    if again := [case.id for case in blame.cases if case.id in described]:
        yield plain(f"• As above: {', '.join(again)}", limit=400)
    if blame.more:
        yield Text(f"• and {blame.more:,} more, in --json and --html")
    if first := next((case for case in new if case.present), None):
        yield plain(wording.show_command(run, first.id), "cyan")


def _unmet_rules(result: GateResult) -> Iterator[RenderableType]:
    unmet: dict[tuple[str, tuple[str, ...], str], list[RuleCheck]] = {}
    for check in gate_wording.checks(result):
        if check.verdict in ("fail", "undecided"):
            quantity = check.rule.metric, check.rule.segments, check.verdict
            unmet.setdefault(quantity, []).append(check)
    if unmet:
        rules = table("Metric", "Rule", "Now", "Healthy runs", "Verdict", title="Rules not met")
        for column in rules.columns[2:]:
            column.no_wrap = True
        for (metric, segments, verdict), checks in unmet.items():
            rules.add_row(
                plain(f"{metric} in {', '.join(segments)}" if segments else metric, limit=120),
                ", ".join(f"{check.rule.kind} {check.rule.limit:g}" for check in checks),
                Text(wording.number(checks[0].value, 3, metric), "bold"),
                gate_wording.healthy_values(checks[0].rule.values, 3, metric),
                Text(verdict, _TONES[verdict]),
            )
        yield rules
    for rule in (check.rule for checks in unmet.values() for check in checks if check.rule.stated):
        yield plain(f"{rule.name} was stated: {rule.reason}", "dim", 400)
    skipped = [check.message for check in result.checks if check.verdict == "skipped"]
    for why in dict.fromkeys(skipped):
        count = wording.counted(skipped.count(why), "rule")
        yield plain(f"Skipped {count}{': ' if why else '.'}{why}", "dim", 300)


def proof_view(proof: RuleProof) -> RenderableType:
    facts = [
        wording.counted(len(proof.runs), "healthy run"),
        f"judge: {', '.join(proof.judges) or 'none needed'}",
    ]
    missed = (
        Text.assemble(("Nothing catches ", "bold yellow"), plain(f"{d.name}: {d.description}"))
        for d in gate_wording.uncaught(proof)
    )
    conclusion = Text(gate_wording.proof_conclusion(proof), "bold green" if proof.sound else "bold")
    return paragraphs(
        [conclusion, plain(" · ".join(facts)), *missed],
        _measurements(proof.rules),
        _by_rule("Basis", map(_short_basis, proof.rules)),
        _by_rule("More runs", (rule.more_runs for rule in proof.rules)),
        *_defects(proof),
        [
            *(plain(f"Loosened on {gate_wording.loosening(each)}") for each in proof.loosenings),
            *map(note_line, proof.notes),
        ],
        [plain(f"Wrote {proof.path}")] if proof.path else [],
    )


def _measurements(rules: Sequence[MeasuredRule]) -> Iterator[RenderableType]:
    if not rules:
        return
    made = table("", "Rule", "Healthy runs", "Spread", "Worst", "Red", "Verdict")
    for column in (made.columns[0], *made.columns[2:]):
        column.no_wrap = True
    made.columns[0].justify = made.columns[5].justify = "right"
    for place, rule in enumerate(rules, 1):
        made.add_row(
            Text(str(place), "dim"),
            plain(rule.name, limit=120),
            gate_wording.healthy_values(rule.values, 3, rule.metric),
            wording.number(rule.spread, 3, rule.metric),
            wording.number(rule.worst, 3, rule.metric),
            gate_wording.percent(rule.red_chance),
            Text(gate_wording.rule_verdict(rule), _TONES[rule.verdict]),
        )
    yield made
    yield Text("Red: the chance that another healthy run trips the rule.", "dim")


def _short_basis(rule: MeasuredRule) -> str:
    """A proposal's first sentence gives its basis; the figures that follow are in the table."""
    return gate_wording.basis(rule) if rule.stated else rule.reason.split(". ")[0].rstrip(".") + "."


def _by_rule(title: str, texts: Iterable[str]) -> Iterator[RenderableType]:
    """Rules that share a text share a line."""
    if grouped := gate_wording.grouped(texts):
        lines = Table.grid(padding=(0, 2))
        lines.add_column(style="dim", justify="right", max_width=16)
        lines.add_column(overflow="fold")
        for text, places in grouped.items():
            lines.add_row(places, plain(text, limit=600))
        yield Text(f"{title}, by rule", "bold")
        yield lines


def _defects(proof: RuleProof) -> Iterator[list[RenderableType]]:
    """Defects go by letter, so that the matrix fits beside the rules' names."""
    planted = dict(zip(ascii_uppercase, (d for d in proof.defects if d.damaged), strict=False))
    if planted and proof.rules:
        matrix = table("", "Rule", *planted, "From", title="Which rule catches which defect")
        matrix.columns[0].justify = matrix.columns[-1].justify = "right"
        for column in (matrix.columns[0], *matrix.columns[2:]):
            column.no_wrap = True
        for place, rule in enumerate(proof.rules, 1):
            matrix.add_row(
                Text(str(place), "dim"),
                plain(rule.name, limit=120),
                *(_mark(rule, defect.name) for defect in planted.values()),
                gate_wording.percent(rule.smallest_share),
            )
        key = "● caught  ○ missed  · not its job  From: the smallest share of damaged cases caught"
        yield [matrix, Text(key, "dim")]

    lines: list[RenderableType] = []
    if planted:
        legend = table("", "Defect", "What was done", "Cases", "From")
        for column in legend.columns[3:]:
            column.no_wrap, column.justify = True, "right"
        for letter, defect in planted.items():
            share = gate_wording.percent(defect.smallest_share)
            caught = share if defect.caught_by else Text("never", WORST)
            legend.add_row(letter, defect.name, defect.description, f"{defect.damaged:,}", caught)
        lines.append(legend)
    if absent := ", ".join(defect.name for defect in proof.defects if not defect.damaged):
        lines.append(Text(f"Not planted, as the cases lack what they damage: {absent}", "dim"))
    yield lines


def _mark(rule: MeasuredRule, defect: str) -> Text:
    if defect in rule.caught:
        return Text("●", "green")
    return Text("○", WORST) if defect in rule.missed else Text("·", "dim")


def _indented(*parts: RenderableType) -> RenderableType:
    return Padding.indent(Group(*parts), 2)
