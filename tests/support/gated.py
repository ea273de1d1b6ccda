"""A small project whose application's faults are lines of its source."""

import json

APP = """
import collections, os, pathlib
BROKEN = {broken}
FAILING = {failing}
NOISY = {noisy}
INVENTING = {inventing}
calls = collections.Counter()

def answer(question):
    number = int(question.split()[-1].rstrip("?"))
    calls[number] += 1
    outage = os.environ.get("OUTAGE") and calls[number] == 1 and number % 2
    if number in FAILING or outage:
        raise RuntimeError("the index is down")
    moved = os.environ.get("INDEX_MOVED") and number < 15
    ids = [f"other-{{number}}"] if number in BROKEN or moved else [f"doc-{{number}}"]
    if number in NOISY:
        ids += [f"junk-{{n}}" for n in range(2)]
    text = f"The ferry to pier {{number}} leaves from the north gate every morning."
    contexts = [{{"id": id, "text": text}} for id in ids]
    if number in INVENTING:
        text = "Tickets cost 95 euros at the kiosk."
    return {{"answer": text, "contexts": contexts, "cited_ids": ids[:1]}}
"""

SETTINGS = """cases = "cases.jsonl"
metrics = ["retrieval_recall", "retrieval_precision", "faithfulness"]
[app]
python = "ferries:answer"
prompts = ["prompt.txt"]
"""


def app(broken=(), failing=(), noisy=(), inventing=()):
    faults = {"broken": broken, "failing": failing, "noisy": noisy, "inventing": inventing}
    return {"ferries.py": APP.format(**{name: list(each) for name, each in faults.items()})}


def cases(numbers=range(30), **changed):
    rows = (
        {
            "id": f"c{number}",
            "question": f"Where is the ferry to pier {number}?",
            "relevant_ids": [f"doc-{number}"],
            "segment": "ab"[number % 2],
            "split": "smoke" if number < 6 else "full",
        }
        | changed.get(f"c{number}", {})
        for number in numbers
    )
    return {"cases.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}


def settings(more=""):
    return {"doryang.toml": SETTINGS + more}


def rule(metric="retrieval_recall", **limits):
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in limits.items())
    return f'[[gate.rules]]\nmetric = "{metric}"\nreason = "Agreed."\n{lines}'


def project(more=""):
    ignored = "__pycache__/\n"
    return app() | cases() | settings(more) | {"prompt.txt": "Be brief.", ".gitignore": ignored}
