"""The public data sets, and the standard cases that are made from one of them."""

import gzip
import json
import os
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks import ROOT

DATA = Path(os.environ.get("DORYANG_DATA", ROOT.parent / "shared" / "data")).resolve()


def read_rows(name: str) -> list[dict]:
    """The rows of a public data set, such as `mtrag/mtrag_human_eval`."""
    with gzip.open(DATA / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def standard_cases(count: int, seed: int = 0) -> Iterator[dict]:
    """Each has a 14-word question, five chunks of 120 words, an answer of five 16-word sentences
    and a 40-word reference. Words are drawn from real passages, and no two chunks are alike.
    """
    rng = random.Random(seed)
    words = re.findall(r"\w+", " ".join(row["text"] for row in read_rows("xquad_en/corpus")))

    def sentence(chosen: list[str]) -> str:
        text = " ".join(chosen)
        return f"{text[0].upper()}{text[1:]}."

    def passage(length: int) -> list[str]:
        start = rng.randrange(len(words) - length)
        return words[start : start + length]

    def reworded(source: list[str], length: int) -> str:
        kept = [word if rng.random() < 0.8 else rng.choice(words) for word in source[:length]]
        return sentence(kept)

    for number in range(count):
        chunks = [[passage(20) for _ in range(6)] for _ in range(5)]
        yield {
            "id": f"case-{number}",
            "segment": f"segment-{number % 5}",
            "question": reworded(chunks[0][0], 14)[:-1] + "?",
            "contexts": [" ".join(map(sentence, chunk)) for chunk in chunks],
            "answer": " ".join(reworded(rng.choice(chunk), 16) for chunk in chunks),
            "reference": " ".join(reworded(source, 20) for source in chunks[0][:2]),
        }


def write_standard_cases(path: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(case) + "\n" for case in standard_cases(count))
    return path
