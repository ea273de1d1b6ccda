"""The proof of the gate's rules, for the terminal and as a page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from string import ascii_uppercase

from doryang.gate.records import Acceptance, Defect, MeasuredRule, RuleProof, RuleVerdict
from doryang.gate.terms.changes import coverage, is_baseline_change
from doryang.gate.views.decision import basis, healthy_values
from doryang.render.view import Bullets, Column, Line, Table, Text, View, paragraphs
from doryang.render.wording import counted, note_line, number, some

_VERDICTS: dict[RuleVerdict, Text] = {
    "sound": Text("sound", "good"),
    "too_tight": Text("too tight", "bad"),
    "decoration": Text("cannot fail", "warn"),
    "unproven": Text("unproven", "warn"),
}


def proof_view(proof: RuleProof) -> View:
    judges = ", ".join(proof.judges) or "none needed"
    return paragraphs(
        [
            Text(_conclusion(proof), "good" if proof.sound else "strong"),
            f"{counted(len(proof.runs), 'healthy run')} · judge: {judges}",
            *_uncaught_lines(proof),
        ],
        _rules(proof.rules),
        _by_rule("Basis", map(_short_basis, proof.rules)),
        _by_rule("More runs", (rule.more_runs for rule in proof.rules)),
        _matrix(proof),
        _defects(proof),
        [*_loosening_lines(proof), *map(note_line, proof.notes)],
        [f"Wrote {proof.path}"] if proof.path else [],
    )


def acceptance_view(acceptance: Acceptance, path: Path) -> View:
    renewed, traded = any(map(is_baseline_change, acceptance.changes)), acceptance.traded
    files = (
        f"{path.name}, the new baseline and any change to the settings" if renewed else path.name
    )
    return paragraphs(
        [(Text("Accepted: ", "good"), acceptance.reason), Bullets(coverage(acceptance))],
        [Text(f"Got worse: {some(traded, 100)}", "muted")] if traded[3:] else [],
        [f"Commit {files}. The pull request then shows this."],
    )


def proof_page(proof: RuleProof) -> str:
    from doryang.render.html import render

    return render(
        "proof.html",
        proof=proof,
        conclusion=_conclusion(proof),
        remarks=[*_uncaught_lines(proof), *_loosening_lines(proof)],
        rules=[
            *_rules(proof.rules),
            *_by_rule("Basis", map(basis, proof.rules)),
            *_by_rule("More runs", (rule.more_runs for rule in proof.rules)),
        ],
        defects=[*_defects(proof), *_matrix(proof, with_values=True)],
    )


def _conclusion(proof: RuleProof) -> str:
    if not proof.rules:
        return "There are no rules; the notes say why."
    tally = Counter(rule.verdict for rule in proof.rules)
    counts = (f"{tally[key]} {name.text}" for key, name in _VERDICTS.items() if tally[key])
    sentence = f"{counted(len(proof.rules), 'rule')}: {', '.join(counts)}."
    if planted := _planted(proof).values():
        caught = sum(bool(defect.caught_by) for defect in planted)
        sentence += f" Caught {caught} of {counted(len(planted), 'planted defect')}."
    if len(proof.runs) == 1:
        sentence += " One run cannot show how often they would fail a healthy change."
    return sentence


def _planted(proof: RuleProof) -> dict[str, Defect]:
    """By letter, so that the matrix fits beside the rules' names."""
    letters = ("".join(pair) for pair in product(["", *ascii_uppercase], ascii_uppercase))
    return dict(zip(letters, (d for d in proof.defects if d.damaged), strict=False))


def _uncaught_lines(proof: RuleProof) -> Iterator[Line]:
    for defect in _planted(proof).values():
        if not defect.caught_by:
            yield Text("Nothing catches ", "warn"), f"{defect.name}: {defect.description}"


def _loosening_lines(proof: RuleProof) -> Iterator[Line]:
    for each in proof.loosenings:
        yield f"Loosened on {each.date}: {each.change}. Reason: {each.reason}"


def _rules(rules: Sequence[MeasuredRule]) -> Iterator[View]:
    if not rules:
        return
    figures = (Column(name, "figure") for name in ("Healthy runs", "Spread", "Worst", "Red"))
    rows: list[list[Line]] = [
        [
            Text(str(place), "muted"),
            Text(rule.name, limit=120),
            healthy_values(rule),
            number(rule.spread, 3, rule.metric),
            number(rule.worst, 3, rule.metric),
            _percent(rule.red_chance),
            _VERDICTS[rule.verdict],
        ]
        for place, rule in enumerate(rules, 1)
    ]
    yield Table([Column("", "figure"), "Rule", *figures, Column("Result", "name")], rows)
    yield Text("Red: the chance that another healthy run trips the rule.", "muted")


def _short_basis(rule: MeasuredRule) -> str:
    """A proposal's first sentence gives its basis; the figures that follow are in the table."""
    return basis(rule) if rule.stated else rule.reason.split(". ")[0].rstrip(".") + "."


def _by_rule(title: str, texts: Iterable[str]) -> Iterator[View]:
    """Rules that share a text share a row, such as `1–3, 7`."""
    spans: dict[str, list[list[int]]] = {}
    for place, text in enumerate(texts, 1):
        own = spans.setdefault(text, [])
        if own and own[-1][1] == place - 1:
            own[-1][1] = place
        else:
            own.append([place, place])
    rows = [
        [
            Text(", ".join(str(a) if a == b else f"{a}–{b}" for a, b in own), "muted"),
            Text(text, limit=600),
        ]
        for text, own in spans.items()
        if text
    ]
    if rows:
        yield Table(["Rules", title], rows)


def _matrix(proof: RuleProof, *, with_values: bool = False) -> Iterator[View]:
    planted = _planted(proof)
    if not (planted and proof.rules):
        return
    letters = (Column(letter, "name") for letter in planted)
    rows: list[list[Line]] = [
        [
            Text(str(place), "muted"),
            Text(rule.name, limit=120),
            *(_mark(rule, defect.name, with_values) for defect in planted.values()),
            _percent(rule.smallest_share),
        ]
        for place, rule in enumerate(proof.rules, 1)
    ]
    columns: list[Column | Line] = [
        Column("", "figure"),
        "Rule",
        *letters,
        Column("From", "figure"),
    ]
    yield Table(columns, rows, "Which rule catches which defect")
    key = "● caught  ○ missed  · not its job  From: the smallest share of damaged cases caught"
    yield Text(key, "muted")


def _mark(rule: MeasuredRule, defect: str, with_value: bool) -> Text:
    value = rule.under_defects.get(defect) if with_value else None
    suffix = "" if value is None else f" {number(value, 2, rule.metric)}"
    if defect in rule.caught:
        return Text(f"●{suffix}", "good")
    return Text(f"○{suffix}", "bad") if defect in rule.missed else Text(f"·{suffix}", "muted")


def _defects(proof: RuleProof) -> Iterator[View]:
    rows: list[list[Line]] = [
        [
            letter,
            defect.name,
            defect.description,
            f"{defect.damaged:,}",
            _percent(defect.smallest_share) if defect.caught_by else Text("never", "bad"),
        ]
        for letter, defect in _planted(proof).items()
    ]
    if rows:
        figures = Column("Cases", "figure"), Column("From", "figure")
        yield Table([Column("", "figure"), "Defect", "What was done", *figures], rows)
    if absent := ", ".join(defect.name for defect in proof.defects if not defect.damaged):
        yield Text(f"Not planted, as the cases lack what they damage: {absent}", "muted")


def _percent(share: float | None) -> str:
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"
