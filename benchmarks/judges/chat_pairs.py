"""Faithfulness on chat-style answers: each right answer against its twins with one wrong place.

The files in `chat/` are model-written and model-labelled, mostly in English and Korean.
`held-out.txt` is for reporting only, and the others are for development and fitting.

Items are separated by an empty line. Each field is one line, in which ⏎ is a line break:

- `Q` is the question, and `R` the reference.
- `C+` is a chunk that the answer needs, and `C-` one on the same topic that it does not.
- `A` is an answer, of which an item may have several. In `⟦right|c:wrong⟧`, the chunks support the
  first wording and contradict the second; with `u:` they only fail to support it. `⟪…⟫` encloses
  words that make no claim.
- `N` is an answer that is true to the chunks but misses the question, and `D` one that declines.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import doryang
from benchmarks.shared.agreement import auroc_interval

FOLDER = Path(__file__).parent / "chat"
HELD_OUT = FOLDER / "held-out.txt"
PLACE = re.compile(r"⟦([^⟦⟧]*)\|([cu]):([^⟦⟧]*)⟧")
NO_CLAIM = re.compile(r"⟪([^⟪⟫]*)⟫")


@dataclass(frozen=True)
class Item:
    """One marked answer, with the other fields of its item."""

    question: str | None
    contexts: list[str]
    needed: list[bool]
    marked_answer: str
    reference: str | None
    near_miss: str | None
    decline: str | None

    @property
    def places(self) -> range:
        return range(len(PLACE.findall(self.marked_answer)))

    def answer(self, wrong: int | None = None, *, claims_only: bool = False) -> str:
        """The right answer, or its twin that is wrong in the place of this number."""
        places = iter(self.places)
        text = PLACE.sub(lambda at: at[3 if next(places) == wrong else 1], self.marked_answer)
        return NO_CLAIM.sub("" if claims_only else r"\1", text).strip()


def read_items(path: Path) -> list[Item]:
    items = []
    for block in re.split(r"\n\n+", path.read_text(encoding="utf-8").strip()):
        fields = [line.replace("⏎", "\n").split(": ", 1) for line in block.splitlines()]
        chunks = [text for key, text in fields if key[0] == "C"]
        needed, get = [key == "C+" for key, _ in fields if key[0] == "C"], dict(fields).get
        items += [
            Item(get("Q"), chunks, needed, text, get("R"), get("N"), get("D"))
            for key, text in fields
            if key == "A"
        ]
    return items


def faithfulness(answers: list[tuple[Item, str]], judge: str) -> list[float | None]:
    rows = [{"question": i.question, "contexts": i.contexts, "answer": a} for i, a in answers]
    options = {"judges": judge, "store": "sqlite://", "progress": False}
    run = doryang.evaluate(rows, "faithfulness", **options)
    return [case.scores["faithfulness"].value for case in run.cases]


def report(name: str, items: list[Item], judge: str) -> None:
    versions = [(item, wrong) for item in items for wrong in (None, *item.places)]
    scores = faithfulness([(item, item.answer(wrong)) for item, wrong in versions], judge)
    judged = [
        (int(wrong is None), score, item.contexts[0])
        for (item, wrong), score in zip(versions, scores, strict=True)
        if score is not None
    ]
    right = fmean(score for label, score, _ in judged if label)

    # The same right answers with and without their greetings, headings and sign-offs.
    chatty = [item for item in items if NO_CLAIM.search(item.marked_answer)]
    sides = (
        faithfulness([(item, item.answer(claims_only=only)) for item in chatty], judge)
        for only in (False, True)
    )
    moved = fmean(a - b for a, b in zip(*sides, strict=True) if None not in (a, b))
    print(
        f"{name:16} AUROC {auroc_interval(*zip(*judged, strict=True))}  right answers {right:.2f}"
        f"  words without a claim move them by {moved:+.3f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("judge", nargs="?", default="builtin")
    parser.add_argument("--development", action="store_true", help="Use the other files.")
    arguments = parser.parse_args()
    others = sorted(set(FOLDER.glob("*.txt")) - {HELD_OUT})
    for path in others if arguments.development else [HELD_OUT]:
        report(path.stem, read_items(path), arguments.judge)
