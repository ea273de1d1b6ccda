"""How well the built-in judge agrees with people, and with labels that hold by construction.

mtRAG, SummEval and KLUE NLI are for reporting only: never choose a design by their figures.
`--development` leaves them out.

Faithfulness is not applicable on 3.6% of mtRAG, none of SummEval and 0.2% of KLUE NLI. ragas is
compared on the 460 rows of mtRAG that both scored. On SummEval, the judge misses sentences that
are spliced from the source's own words.

- AUROC on the fitted sets, which are not held out: BEGIN 0.93, WiCE 0.79, RAGTruth QA 0.77,
  summary 0.71 and data 0.69, ExpertQA 0.60. fit_builtin.py leaves each out in turn.
- After one edit to a copied XQuAD sentence, the share that falls below 0.5: a number 100%, an added
  negation 97%, a name 96%, a dropped negation 91%, swapped roles 77%, harmless edits 0 to 1%.
- Context recall with and without the passage: AUROC 0.952 on XQuAD and 0.852 on SciFact.
- Useful chunks found, and others flagged: 99.8% and 6.4% on XQuAD, 81.1% and 2.3% on SciFact.
- Relevancy of a question's own answer against another's: AUROC 0.977 on RAGTruth QA, 0.904 on
  ExpertQA and 0.922 on mtRAG. The credit that a follow-up gets for its earlier subject was capped
  after a look at mtRAG, so follow-ups have no figure.
- Abstention on mtRAG: 10 of 10 recorded refusals of unanswerable questions are found, and 1 of 402
  answered cases is flagged.
"""

import argparse
import random
from collections import defaultdict
from statistics import fmean

from benchmarks.judges.planted import plant, rearrange, reshape
from benchmarks.shared.agreement import auroc_interval
from benchmarks.shared.data import DATA, read_rows
from doryang.judges.builtin import judge_case
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Grounding,
    Unjudged,
)
from doryang.text import split_sentences

Scored = list[tuple[int, float | None, str]]
"""Label, score (None where not applicable) and source."""


def ask(aspect: str, contexts: list[str], **fields: str | None):
    case = Case(id="", contexts=tuple(map(Chunk, contexts)), **fields)
    return judge_case(case, [aspect])[aspect]


def value_of(verdict) -> float | None:
    if isinstance(verdict, Grounding):
        return fmean([c.support for c in verdict.claims], [c.weight for c in verdict.claims])
    return None if isinstance(verdict, Unjudged) else verdict.value


def faithfulness(row: dict) -> float | None:
    if not any(map(str.strip, row["contexts"])):
        return None if abstains(row) else 0.0
    return value_of(
        ask(ANSWER_SUPPORT, row["contexts"], question=row["question"], answer=row["answer"])
    )


def abstains(row: dict) -> bool:
    return ask(ABSTENTION, [], answer=row["answer"]).value == 1


def show(name: str, rows: Scored) -> None:
    judged = [row for row in rows if row[1] is not None]
    good, bad = (fmean(score for label, score, _ in judged if label == side) for side in (1, 0))
    print(
        f"  {name:46} AUROC {auroc_interval(*zip(*judged, strict=True))}"
        f"  means {good:.2f} / {bad:.2f}"
        f"  not applicable {1 - len(judged) / len(rows):.1%} of {len(rows)}"
    )


def show_faithfulness(name: str, rows: list[dict]) -> list[float | None]:
    scores = list(map(faithfulness, rows))
    show(
        name,
        [(r["human"]["faithful"], s, r["source_id"]) for r, s in zip(rows, scores, strict=True)],
    )
    return scores


def show_flags(name: str, pairs: list[tuple[bool, bool]]) -> None:
    """Each pair is a label and a verdict."""
    hits, false = ([flag for label, flag in pairs if label == side] for side in (True, False))
    print(
        f"  {name:46} flags {fmean(hits):.1%} of {len(hits)} that are,"
        f" {fmean(false):.1%} of {len(false)} that are not"
    )


def fitted_sets() -> None:
    print("Faithfulness on the fitted sets (fit_builtin gives the figures with each left out)")
    ragtruth = read_rows("ragtruth/ragtruth")
    for task in ("qa", "summary", "data2txt"):
        show_faithfulness(f"RAGTruth {task}", [row for row in ragtruth if row["task"] == task])
    for name in ("begin/begin", "wice/wice", "expertqa/expertqa_claims"):
        show_faithfulness(name.split("/")[0], read_rows(name))


def planted_defects() -> None:
    print("One edit to a sentence copied from an XQuAD passage")
    chance, supports = random.Random(0), defaultdict(list)
    for passage in read_rows("xquad_en/corpus"):
        text = passage["text"]
        sentences = [text[start:end] for start, end in split_sentences(text)]
        for sentence in sentences:
            other = chance.choice(sentences)
            harmless = {"none": sentence, **reshape(sentence, other)}
            edits = {f"harmless: {kind}": edited for kind, edited in harmless.items()}
            edits |= plant(sentence, chance) | rearrange(sentence, other, chance)
            for kind, edited in edits.items():
                if (value := value_of(ask(ANSWER_SUPPORT, [text], answer=edited))) is not None:
                    supports[kind].append(value)
    for kind, values in sorted(supports.items()):
        below = fmean(value < 0.5 for value in values)
        print(f"  {kind:46} mean {fmean(values):.2f}, {below:.0%} of {len(values)} below 0.5")


def short_answers_and_references() -> None:
    print("XQuAD: short answers and references; the wrong passages are from the same article")
    chance = random.Random(0)
    passages = {row["id"]: row for row in read_rows("xquad_en/corpus")}
    questions = read_rows("xquad_en/questions")
    short, recall, useful = [], [], []
    for row in questions:
        passage, question = passages[row["doc_id"]], row["question"]
        right, title = row["answers"][0]["text"], passage["title"]
        others = {q["answers"][0]["text"] for q in questions if q["doc_id"] == row["doc_id"]}
        for answer in [right, *chance.sample(sorted(others - {right}), min(1, len(others) - 1))]:
            verdict = ask(ANSWER_SUPPORT, [passage["text"]], question=question, answer=answer)
            short.append((int(answer == right), value_of(verdict), title))
        wrong = [p["text"] for p in passages.values() if p["title"] == title and p is not passage]
        fields = {"question": question, "reference": right}
        for label, contexts in ((1, [passage["text"], *wrong[1:]]), (0, wrong)):
            recall.append((label, value_of(ask(REFERENCE_SUPPORT, contexts, **fields)), title))
        verdict = ask(CHUNK_USEFULNESS, [passage["text"], *wrong], **fields)
        if not isinstance(verdict, Unjudged):
            useful += [(rank == 0, chunk.useful) for rank, chunk in enumerate(verdict.chunks)]
    show("faithfulness: right or other answer in passage", short)
    show("context recall: with or without the passage", recall)
    show_flags("useful chunks", useful)


def scientific_claims() -> None:
    print("SciFact: the claim as reference; the wrong abstracts are those of other claims")
    chance = random.Random(0)
    abstracts = {row["id"]: row["text"] for row in read_rows("scifact/corpus")}
    claims = {row["id"]: row["text"] for row in read_rows("scifact/queries")}
    gold = defaultdict(list)
    for line in (DATA / "scifact/qrels.train.txt").read_text().splitlines():
        claim, _, abstract, _ = line.split()
        gold[claim].append(abstract)
    cited = sorted({abstract for found in gold.values() for abstract in found})
    recall, useful = [], []
    for claim, right in gold.items():
        wrong = [abstracts[other] for other in chance.sample(cited, 5) if other not in right]
        retrieved = [abstracts[right[0]], *wrong[1:]]
        for label, contexts in ((1, retrieved), (0, wrong)):
            verdict = ask(REFERENCE_SUPPORT, contexts, reference=claims[claim])
            recall.append((label, value_of(verdict), right[0]))
        verdict = ask(CHUNK_USEFULNESS, retrieved, reference=claims[claim])
        if not isinstance(verdict, Unjudged):
            useful += [(rank == 0, chunk.useful) for rank, chunk in enumerate(verdict.chunks)]
    show("context recall: with or without the abstract", recall)
    show_flags("useful chunks", useful)


def relevancy(name: str, rows: list[dict], topic: str) -> None:
    """Each question with its own answer, and with that to another question on the same `topic`."""
    chance, scored = random.Random(0), []
    for row in rows:
        others = [r for r in rows if r[topic] == row[topic] and r["question"] != row["question"]]
        for other in [row, *chance.sample(others, min(1, len(others)))]:
            verdict = ask(RELEVANCY, [], question=row["question"], answer=other["answer"])
            scored.append((int(other is row), value_of(verdict), row["source_id"]))
    show(name, scored)


def relevancies() -> None:
    print("Answer relevancy: a question's own answer against another's")
    relevancy(
        "RAGTruth QA", [r for r in read_rows("ragtruth/ragtruth") if r["task"] == "qa"], "task"
    )
    relevancy("ExpertQA, one sentence, same field", read_rows("expertqa/expertqa_claims"), "field")


def report_only_sets() -> None:
    print("Faithfulness on sets that the judge was never fitted on")
    show_faithfulness("SummEval", read_rows("summeval/summeval"))
    show_faithfulness("KLUE NLI", read_rows("klue/nli_dev"))
    mtrag = read_rows("mtrag/mtrag_human_eval")
    paired = [
        (row["human"]["faithful"], score, row["source_id"], row["judges"]["ragas_faithfulness"])
        for row, score in zip(mtrag, show_faithfulness("mtRAG", mtrag), strict=True)
        if score is not None and row["judges"].get("ragas_faithfulness") is not None
    ]
    labels, ours, sources, ragas = zip(*paired, strict=True)
    print(
        f"  ragas's recorded scores on the same {len(paired)} rows:"
        f" {auroc_interval(labels, ragas, sources)}"
    )
    print(f"  built-in minus ragas: {auroc_interval(labels, ours, sources, minus=ragas)}")

    print("mtRAG: relevancy and abstention")
    relevancy("own answer against another's, same collection", mtrag, "collection")
    groups = defaultdict(list)
    for row in mtrag:
        groups[row["answerability"], row["other_metrics"]["conditional_idk"]].append(abstains(row))
    for (answerability, fitting), flags in sorted(groups.items(), key=str):
        print(
            f"  {answerability}, recorded conditional_idk {fitting}:"
            f" {sum(flags)} of {len(flags)} abstain"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    development = parser.parse_args().development
    fitted_sets()
    planted_defects()
    short_answers_and_references()
    scientific_claims()
    relevancies()
    if not development:
        report_only_sets()
