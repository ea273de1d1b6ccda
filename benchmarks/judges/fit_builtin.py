"""Fit the built-in judge's coefficients, and write them into the package.

It reads RAGTruth, BEGIN, WiCE and ExpertQA, and no other set. Each is first scored by a fit that
never saw it; the three tasks of RAGTruth have no source in common, and count as three sets.
"""

import random
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import ROOT
from benchmarks.judges.planted import plant, rearrange, reshape
from benchmarks.shared.agreement import auroc
from benchmarks.shared.data import read_rows
from doryang.judges import read_statements
from doryang.judges.builtin.features import Features
from doryang.judges.builtin.grounding import claim_weight, compare_all, support_from
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Statement, read_statement, without_lead_ins
from doryang.records.cases import Chunk
from doryang.text import forms_in_terms

FILES = ("ragtruth/ragtruth", "begin/begin", "wice/wice", "expertqa/expertqa_claims")
TARGET = ROOT / "src/doryang/judges/builtin/coefficients.py"

# Annotators differ in strictness, so each set has its own intercept. The one that is shipped is
# that of RAG answers, among which planted defects and answers from other chunks are mixed.
RAG_ANSWERS = ("ragtruth qa", "ragtruth summary")
PLANTED_SHARE, UNRELATED_SHARE = 0.08, 0.3
"""The weight of each kind of example, where the labelled statements of a set weigh 1."""
GRAFTS = ("copy with spliced sentences", "copy with name from elsewhere")
RIDGE = 5e-5
SECOND_ROUND = (
    "mostly_new",
    "new_number",
    "new_name",
    "lone_negation",
    "changed_number",
    "changed_name",
    "changed_negation",
    "opposite",
    "polarity",
    "grafted",
    "swapped",
    "moved_name",
)


@dataclass
class Examples:
    """Statements, each with its label, its row and what share of its set's weight it carries."""

    features: list[Features] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    answers: list[tuple[int, list[Features], list[float], list[bool]]] = field(default_factory=list)

    def add(self, features: Features, label: int, kind: str) -> None:
        self.features.append(features)
        self.labels.append(label)
        self.kinds.append(kind)


def label_of(row: dict, statement: Statement, count: int) -> int | None:
    """None where the row's label does not say which of its sentences is at fault."""
    human = row["human"]
    if "spans" in human:
        spans = human["spans"]
        return int(
            not any(s["start"] < statement.end and statement.start < s["end"] for s in spans)
        )
    return human["faithful"] if human["faithful"] or count == 1 else None


def collect() -> dict[str, Examples]:
    sets: dict[str, Examples] = defaultdict(Examples)
    chance = random.Random(0)
    for file in FILES:
        earlier: dict[str, tuple[str, Sources]] = {}
        rows = read_rows(file)
        chance.shuffle(rows)
        for row in rows:
            name = file.split("/")[0] + (f" {row['task']}" if "ragtruth" in file else "")
            examples = sets[name]
            sources = Sources([Chunk(text) for text in row["contexts"]])
            statements = read_statements(row["answer"], sources.positions.__contains__).statements
            if not statements:
                continue
            question = read_statement(row["question"] or "")
            statements = without_lead_ins(statements, forms_in_terms(question.content))
            comparisons = compare_all(statements, sources)
            examples.answers.append(
                (
                    row["human"]["faithful"],
                    [found.features for found in comparisons],
                    [statement.weight for statement in statements],
                    [found.copied for found in comparisons],
                )
            )
            for statement, found in zip(statements, comparisons, strict=True):
                label = label_of(row, statement, len(statements))
                if label is None or found.copied:
                    continue
                examples.add(found.features, label, "labelled")
                if label and name in RAG_ANSWERS:
                    for kind, text in plant(statement.text, chance).items():
                        [edited] = compare_all([read_statement(text)], sources)
                        examples.add(edited.features, 0, kind)
            if name in RAG_ANSWERS:
                sentence = chance.choice(sources.texts)
                if (withheld := read_statement(sentence)).content:
                    rest = Sources([Chunk(text) for text in sources.texts if text != sentence])
                    [alone] = compare_all([withheld], rest)
                    examples.add(alone.features, 0, "withheld")
                second = chance.choice(sources.texts)
                defects = plant(sentence, chance) | rearrange(sentence, second, chance)
                for label, edits in enumerate((defects, reshape(sentence, second))):
                    for kind, text in edits.items():
                        if (statement := read_statement(text)).content:
                            [edited] = compare_all([statement], sources)
                            if not edited.copied:
                                examples.add(edited.features, label, f"copy with {kind}")
            other_id, other = earlier.get(name, (row["source_id"], sources))
            if name in RAG_ANSWERS and other_id != row["source_id"]:
                [unrelated] = compare_all([chance.choice(statements)], other)
                examples.add(unrelated.features, 0, "unrelated")
            earlier[name] = row["source_id"], sources
    return sets


def shares(examples: Examples, planted_share: float) -> np.ndarray:
    kinds, index, counts = np.unique(examples.kinds, return_inverse=True, return_counts=True)
    share = {"labelled": 1.0, "unrelated": UNRELATED_SHARE, "withheld": 4 * planted_share}
    # People nearly always pass the sentences that a language model fuses, which look much the same.
    share |= dict.fromkeys(GRAFTS, planted_share / 4)
    return (np.array([share.get(kind, planted_share) for kind in kinds]) / counts)[index]


def fit(sets: dict[str, Examples]) -> tuple[float, np.ndarray]:
    """Logistic regression in which no feature may raise the support.

    Planted defects, and sentences withheld from their own chunks, keep a source's wording and would
    teach that close wording is suspect. So they enter in a second round, which moves few weights.
    """
    groups = ["RAG" if name in RAG_ANSWERS else name for name in sets]
    distinct = sorted(set(groups))
    features = np.vstack([examples.features for examples in sets.values()])
    offsets = np.eye(len(distinct))[
        np.repeat([distinct.index(g) for g in groups], [len(e.labels) for e in sets.values()])
    ]
    design = np.hstack([features, offsets])
    labels = np.concatenate([examples.labels for examples in sets.values()])
    count = features.shape[1]
    ridge = np.r_[np.full(count, RIDGE), np.zeros(len(distinct))]

    def loss(theta: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design @ theta
        value = weights @ (np.logaddexp(0, logits) - labels * logits) + ridge @ theta**2 / 2
        return value, design.T @ (weights * (expit(logits) - labels)) + ridge * theta

    theta = np.zeros(len(ridge))
    bounds = [(None, 0)] * count + [(None, None)] * len(distinct)
    for planted_share in (0.0, PLANTED_SHARE):
        weights = np.concatenate([shares(e, planted_share) for e in sets.values()]) / len(sets)
        theta = minimize(loss, theta, args=(weights,), jac=True, bounds=bounds, tol=1e-12).x
        bounds = [(value, value) for value in theta]
        for name in SECOND_ROUND:
            bounds[Features._fields.index(name)] = (None, 0)
    return float(theta[count + distinct.index("RAG")]), theta[:count]


def answer_auroc(examples: Examples, intercept: float, weights: np.ndarray) -> float:
    scores = []
    for _, features, sizes, copied in examples.answers:
        supports = [
            1 if copy else support_from(found, intercept, weights)
            for found, copy in zip(features, copied, strict=True)
        ]
        scores.append(np.average(supports, weights=list(map(claim_weight, sizes, supports))))
    return auroc([answer[0] for answer in examples.answers], scores)


def main() -> None:
    sets = collect()
    print("AUROC of answers, each set left out of the fit")
    for name, examples in sets.items():
        others = {other: rest for other, rest in sets.items() if other != name}
        print(f"  {name:18} {answer_auroc(examples, *fit(others)):.3f}")
    intercept, weights = fit(sets)
    lines = [
        '"""Written by benchmarks/judges/fit_builtin.py."""\n',
        f"INTERCEPT = {intercept:.2f}",
        "WEIGHTS = {",
        *(f'    "{n}": {w:.2f},' for n, w in zip(Features._fields, weights, strict=True)),
        "}\n",
    ]
    TARGET.write_text("\n".join(lines), encoding="utf-8")
    print(f"Wrote {TARGET.relative_to(ROOT)}")
    print("Sentences of RAGTruth's QA and summaries, which are in the fit")
    supports = defaultdict(list)
    for examples in (sets[name] for name in RAG_ANSWERS):
        for found, label, kind in zip(
            examples.features, examples.labels, examples.kinds, strict=True
        ):
            supports[label, kind].append(support_from(found, intercept, weights))
    for (label, kind), values in sorted(supports.items()):
        name = f"{'supported' if label else 'unsupported'}: {kind}"
        print(f"  {name:46} {np.mean(np.less(values, 0.5)):.0%} of {len(values)} below 0.5")


if __name__ == "__main__":
    main()
