"""A project on SciFact, for interfaces.py, which passes the arguments `FOLDER SIZE [large]`.

A title is the question, and its abstract the gold. A small retriever answers once, here; the
project's application repeats those answers, so that the time measured is Doryang's own. Past
5,183 cases the texts recur, with a number in question and answer so that no judgement is shared.
Labels and logged scores are random: they load the commands and say nothing of accuracy.
SciFact is by Wadden et al. (allenai/scifact; CC BY 4.0 and ODC-By).
"""

import json
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.shared.data import read_rows

LARGE_METRICS = ["hit@5", "mrr", "ndcg@10", "abstention_rate"]
_SEGMENTS = 5
_DAYS = 28
_APPLICATION = """
import json
from pathlib import Path

with Path(__file__).with_name("answers.jsonl").open(encoding="utf-8") as lines:
    ANSWERS = {row["question"]: row for row in map(json.loads, lines)}


def answer(question):
    return {field: ANSWERS[question][field] for field in ("answer", "contexts")}
"""


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def answered_titles(count: int) -> list[dict]:
    """Three chunks of three sentences, found by the title's rarest words, and two sentences."""
    corpus = read_rows("scifact/corpus")
    chunks = [re.split(r"(?<=\.) +", row["text"])[:3] for row in corpus]
    holders = defaultdict(list)
    for number, chunk in enumerate(chunks):
        for word in words(" ".join(chunk)):
            holders[word].append(number)
    rows = []
    for number, row in enumerate(corpus[:count]):
        asked = words(row["title"])
        rarest = sorted(asked & holders.keys(), key=lambda word: (len(holders[word]), word))[:6]
        votes = Counter(holder for word in rarest for holder in holders[word])
        found = [holder for holder, _ in votes.most_common(3)] or [0]
        sentences = [sentence for holder in found for sentence in chunks[holder]]
        sentences.sort(key=lambda sentence: -len(asked & words(sentence)))
        rows.append(
            {
                "question": row["title"],
                "reference": chunks[number][0],
                "relevant_ids": [row["id"]],
                "answer": " ".join(sentences[:2]),
                "contexts": [{"id": corpus[n]["id"], "text": " ".join(chunks[n])} for n in found],
            }
        )
    return rows


def answers(titles: list[dict], size: int) -> Iterator[dict]:
    for number in range(size):
        row = titles[number % len(titles)]
        if number >= len(titles):
            row = row | {field: f"{row[field]} Study {number}." for field in ("question", "answer")}
        yield {"id": f"case-{number}", "segment": f"field-{number % _SEGMENTS}"} | row


def worsened(rows: Iterable[dict]) -> Iterator[dict]:
    """One segment loses its best chunk, and answers from its last."""
    for row in rows:
        if row["segment"] == "field-0":
            last = row["contexts"][-1]
            row = row | {"contexts": [last], "answer": last["text"]}
        yield row


def write(path: Path, rows: Iterable[dict]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def build_large(folder: Path, size: int) -> None:
    titles = answered_titles(size)
    write(folder / "answers.jsonl", answers(titles, size))
    write(folder / "worse.jsonl", worsened(answers(titles, size)))
    settings = f'cases = "answers.jsonl"\nmetrics = {json.dumps(LARGE_METRICS)}\n'
    (folder / "doryang.toml").write_text(settings)


def build(folder: Path, size: int) -> None:
    rng, now = random.Random(0), time.time()
    rows = list(answers(answered_titles(size), size))
    times = [
        datetime.fromtimestamp(now - _DAYS * 86_400 * (1 - number / size), UTC)
        for number in range(size)
    ]

    def table(name: str, fields: str, **drawn) -> None:
        made = (
            {field: row[field] for field in fields.split()}
            | {column: draw(number) for column, draw in drawn.items()}
            for number, row in enumerate(rows)
        )
        write(folder / name, made)

    def stamp(number: int) -> str:
        return times[number].isoformat()

    def score(_: int) -> float:
        return round(rng.random(), 1)

    def verdict(_: int) -> str:
        return rng.choice("ab")

    write(folder / "answers.jsonl", rows)
    write(folder / "worse.jsonl", worsened(rows))
    table("cases.jsonl", "id segment question reference relevant_ids")
    table("log.jsonl", "segment question", time=stamp)
    table("later.jsonl", "segment", question=lambda n: rows[n]["reference"], time=stamp)
    table("scores.jsonl", "id segment question answer", time=stamp, faithfulness=score)
    table("labels.jsonl", "id", metric=lambda _: "faithfulness", value=score)
    table("pairs.jsonl", "id", ab=verdict, ba=verdict)
    write(folder / "fewer.jsonl", rows[1:])
    (folder / "fewer.toml").write_text('cases = "fewer.jsonl"\n')
    (folder / "replay.py").write_text(_APPLICATION)
    (folder / "doryang.toml").write_text('cases = "cases.jsonl"\n[app]\npython = "replay:answer"\n')
    _add_traffic(folder, rows, times)


def _add_traffic(folder: Path, rows: list[dict], times: list[datetime]) -> None:
    """A second store, with the cases as scored samples of production, and one open alert."""
    from doryang.actions import Alert
    from doryang.ingest import SampleScorer
    from doryang.monitor.store import save_alert
    from doryang.project import Project
    from doryang.records.cases import Case, Chunk
    from doryang.samples import Sample, add_samples

    project = Project.open(folder / "doryang.toml", folder / "live.db")
    samples = [
        Sample(
            case=Case(
                **{field: row[field] for field in ("id", "segment", "question", "answer")},
                contexts=tuple(Chunk(**chunk) for chunk in row["contexts"]),
                time=at,
            ),
            user=f"user-{number % 10}",
            probability=0.05,
        )
        for number, (row, at) in enumerate(zip(rows, times, strict=True))
    ]
    with project.database.transaction() as connection:
        add_samples(connection, samples)
    with SampleScorer(project) as scorer:
        scorer.score(range(1, len(samples) + 1))
    worst = tuple(row["id"] for row in rows[-5:])
    alert = Alert(id="planted", message="Planted.", at=times[-1], since=times[-5], cases=worst)
    with project.database.transaction() as connection:
        save_alert(connection, alert)


if __name__ == "__main__":
    (build_large if sys.argv[3:] else build)(Path(sys.argv[1]), int(sys.argv[2]))
