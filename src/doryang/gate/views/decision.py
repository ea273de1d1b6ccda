"""The gate's decision, for the terminal and as a page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from doryang.experiments import net_change_view
from doryang.gate import records
from doryang.gate.records import Finding, GateResult, MeasuredRule, RuleCheck
from doryang.render.view import Bullets, Column, Indented, Line, Table, Text, Tone, View, paragraphs
from doryang.render.wording import (
    commit_name,
    counted,
    note_line,
    number,
    show_command,
    some,
    usage,
)
from doryang.runs import CAUSES, CaseDiagnosis, CaseResult, Results

HEADLINES = {"pass": "Gate passed", "fail": "Gate failed", "undecided": "Gate undecided"}
TONES: dict[str, Tone] = {"fail": "bad", "undecided": "warn", "skipped": "muted", "pass": "good"}
"""In order of severity, which is also the order of the rules in a table."""

_FULL_FINDINGS = 3
_MOST_FINDINGS = 20
_CASES_IN_TERMINAL = 5
_CASES_ON_PAGE = 8
_SUBJECTS = {
    records.CASES_GOT_WORSE: "Cases got worse",
    records.COMPARABILITY: "Not comparable with the baseline",
    records.BASELINE_VERSION: "The old version",
    records.JUDGE_FAILED: "Judgements are missing",
    records.TRUSTED_JUDGE: "The judge is not trusted",
}
_METHODS = {
    "confirmed": "Both versions answer suspect cases again, and only those scores are tested",
    "stored_baseline": "Cases are tested against the baseline's stored scores; no old version ran",
    "deterministic": "The application is declared deterministic, so any drop past tolerance counts",
}


class BlamedCase(Struct, frozen=True):
    id: str
    present: bool = False
    """A case that was removed since the baseline is not in the run."""
    segment: str = ""
    question: str = ""
    problem: str = ""


class Blame(Struct, frozen=True):
    finding: Finding
    cases: list[BlamedCase]
    more: int
    """How many further cases the finding names."""


def gate_view(result: GateResult, run: Results) -> View:
    size = counted(run.record.size, "weighted case" if run.weighted else "case")
    candidate = [f"Run {result.run}", run.record.source, size, commit_name(run.record)]
    return paragraphs(
        [gate_headline(result), " · ".join(filter(None, candidate))],
        *_finding_views(blames(result, run, _CASES_IN_TERMINAL), result.run),
        _unmet_rules(result),
        net_change_view(result.changes, run.record.metrics),
        (note_line(note, "On record") for note in result.accepted),
        [
            *(Text(f"{label}: {fact}", "muted") for label, fact in provenance(result)),
            *map(note_line, result.notes),
        ],
    )


def gate_headline(result: GateResult) -> Line:
    return Text(f"{HEADLINES[result.verdict]}.", TONES[result.verdict]), f" {conclusion(result)}"


def gate_page(result: GateResult, run: Results) -> str:
    """One file with the decision and the run's cases, so that a blamed case opens in full."""
    from doryang.render.html import render
    from doryang.runs import case_list, segment_table, with_case_filters

    found, segments = blames(result, run, _CASES_ON_PAGE), segment_table(run, 0)
    return render(
        "gate.html",
        result=result,
        run=run,
        headline=HEADLINES[result.verdict],
        conclusion=conclusion(result),
        provenance=list(provenance(result)),
        tones=TONES,
        subject=subject,
        blames=found,
        changes=list(net_change_view(result.changes, run.record.metrics)),
        rules=rules_table(result.checks, with_basis=True),
        segments=segments,
        cases=with_case_filters(
            case_list(run, segments.labels),
            run,
            [blame.finding.cases for blame in found],
            {case.id: () for blame in found for case in blame.cases},
        ),
    )


def rules_table(checks: Iterable[RuleCheck], title: str = "", *, with_basis: bool = False) -> Table:
    """Each rule with its value now and on healthy runs, the gravest first."""
    columns: list[Column | Line] = ["Rule", Column("Result", "name"), Column("Now", "figure")]
    columns += [Column("Healthy runs", "figure"), *["Basis"] * with_basis]
    rows: list[list[Line]] = [
        [
            Text(check.rule.name, limit=200),
            Text(check.verdict, TONES[check.verdict]),
            Text(number(check.value, 3, check.rule.metric), "strong"),
            healthy_values(check.rule),
            Text(f"{check.message} {basis(check.rule)}".strip(), "muted"),
        ]
        for check in sorted(checks, key=lambda check: list(TONES).index(check.verdict))
    ]
    return Table(columns, [row[: len(columns)] for row in rows], title)


def conclusion(result: GateResult) -> str:
    """The sentence that follows the headline."""
    tally = Counter(check.verdict for check in result.checks)
    rules = "no rule applied"
    if tally["skipped"] < len(result.checks):
        rules = f"{tally['pass']} of {counted(len(result.checks), 'rule')} held"
    if tally["skipped"]:
        rules += f" ({tally['skipped']:,} skipped)"
    if result.verdict == "pass":
        return f"No case was shown to be worse, and {rules}."
    found = counted(len(result.findings), "finding")
    if result.verdict == "undecided":
        return f"It cannot tell, which is not a pass: {found}; {rules}."
    blamed = {
        id for finding in result.findings if finding.verdict == "fail" for id in finding.cases
    }
    within = f" in {counted(len(blamed), 'case')}" if blamed else ""
    return f"{found}{within}; {rules}."


def findings(result: GateResult) -> list[Finding]:
    """The findings, starting with those that led to the decision."""
    return sorted(result.findings, key=lambda finding: finding.verdict != result.verdict)


def subject(finding: Finding) -> str:
    if finding.rule not in _SUBJECTS:
        return finding.rule
    metric = f": {finding.metric}" if finding.metric else ""
    segment = f", mostly in {finding.segment}" if finding.segment else ""
    return _SUBJECTS[finding.rule] + metric + segment


def provenance(result: GateResult) -> Iterator[tuple[str, str]]:
    """How the decision was reached, as labelled facts."""
    reruns = f" ({counted(result.reruns, 'more answer')})" if result.reruns else ""
    yield "Method", f"{_METHODS[result.method]}{reruns}."
    version = f"; old version: {result.baseline_version}" if result.baseline_version else ""
    yield "Baseline", result.baseline + version
    yield "Judge", ", ".join(result.judges) or "none needed"
    if result.usage:
        yield "Spent", " · ".join(map(usage, result.usage))


def basis(rule: MeasuredRule) -> str:
    return f"Stated: {rule.reason}" if rule.stated else rule.reason


def healthy_values(rule: MeasuredRule) -> str:
    values = rule.values
    shown = [number(value, 3, rule.metric) for value in values]
    if len(set(values)) == 1 < len(values):
        return f"{shown[0]} ×{len(values)}"
    if len(values) > 3:
        low, high = (number(end, 3, rule.metric) for end in (min(values), max(values)))
        return f"{low}–{high} ×{len(values)}"
    return ", ".join(shown) or "–"


def blames(result: GateResult, run: Results, most_cases: int) -> list[Blame]:
    """Each finding with its worst cases."""
    ordered = findings(result)
    wanted = {id for finding in ordered for id in finding.cases[:most_cases]}
    positions = [at for at, id in enumerate(run.ids) if id in wanted]
    read = {case.id: case for case in run.read_cases(positions)}
    return [
        Blame(
            finding,
            [
                _blamed(read[id], finding.metric, result.causes.get(id))
                if id in read
                else BlamedCase(id)
                for id in finding.cases[:most_cases]
            ],
            max(len(finding.cases) - most_cases, 0),
        )
        for finding in ordered
    ]


def _blamed(result: CaseResult, metric: str | None, found: CaseDiagnosis | None) -> BlamedCase:
    case, score = result.case, result.scores.get(metric or "")
    problem = ""
    if case.failure:
        problem = f"failed: {case.failure}"
    elif score:
        unscored = score.status.replace("_", " ")
        shown = unscored if score.value is None else number(score.value, 2, metric or "")
        problem = f"{metric} {shown}"
        problem += f": {score.reason}" if score.reason else ""
    if found and not case.failure:
        problem = " · ".join(filter(None, (problem, CAUSES[found.cause].title.lower())))
    return BlamedCase(case.id, True, case.segment or "", case.question or "", problem)


def _finding_views(found: Sequence[Blame], run: str) -> Iterator[list[View]]:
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
        details = [Text(finding.message, limit=1500), *_case_views(blame, run, described)]
        yield [_title(finding), Indented(details)]
        described.update(case.id for case in blame.cases)
    if brief:
        heading = Text(f"{len(brief):,} more, in full in --json and --html", "strong")
        yield [heading, *map(_in_brief, brief[:_MOST_FINDINGS])]


def _title(finding: Finding) -> Line:
    verdict = Text(f"{finding.verdict.upper()} ", TONES[finding.verdict])
    return verdict, Text(subject(finding), "strong", 200)


def _in_brief(finding: Finding) -> Line:
    about = f" ({some(finding.cases, 2)})" if finding.cases else f": {finding.message}"
    return _title(finding), Text(about, "muted", 600)


def _case_views(blame: Blame, run: str, described: set[str]) -> Iterator[View]:
    new = [case for case in blame.cases if case.id not in described]
    items: list[View] = []
    for case in new:
        about = f"{f'[{case.segment}] ' if case.segment else ''}{case.question}"
        gist = Text(f" {about if case.present else '(not in this run)'}", limit=160)
        line = Text(case.id, TONES[blame.finding.verdict], 80), gist
        items.append([line, Text(case.problem, "muted", 200)] if case.problem else line)
    if again := [case.id for case in blame.cases if case.id in described]:
        items.append(Text(f"As above: {', '.join(again)}", limit=400))
    if blame.more:
        items.append(f"and {blame.more:,} more, in --json and --html")
    yield Bullets(items)
    if first := next((case for case in new if case.present), None):
        yield Text(show_command(run, first.id), "code")


def _unmet_rules(result: GateResult) -> Iterator[View]:
    if unmet := [check for check in result.checks if check.verdict in ("fail", "undecided")]:
        yield rules_table(unmet, "Rules not met")
    for rule in (check.rule for check in unmet if check.rule.stated):
        yield Text(f"{rule.name} was stated: {rule.reason}", "muted", 400)
    skipped: dict[str, list[str]] = defaultdict(list)
    for check in result.checks:
        if check.verdict == "skipped":
            skipped[check.message].append(check.rule.subject)
    for why, subjects in skipped.items():
        is_all = len(subjects) == len(result.checks)
        which = "" if is_all else f" on {some(list(dict.fromkeys(subjects)))}"
        line = f"Skipped {counted(len(subjects), 'rule')}{which}{': ' if why else '.'}{why}"
        yield Text(line, "muted", 400)
