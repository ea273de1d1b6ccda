"""Logs on known subjects, and sets built from them."""

from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from doryang.datasets import read_set, write_set
from support.queries import SUBJECTS, is_about, mixed

CASES = Path("cases.jsonl")
THEN = {"parking": 5, "payroll": 3, "canteen": 2}
NOW = {"parking": 2, "payroll": 3, "visa": 5}


def subject_of(question):
    return next(name for name in SUBJECTS if is_about(name, question))


def log(shares, count=1500, seed=0, segment=None):
    """`segment` makes that column from a query's subject."""
    questions = mixed(shares, count, np.random.default_rng(seed))
    return [
        {"question": q} | ({"segment": segment(subject_of(q))} if segment else {})
        for q in questions
    ]


def subject_weights(cases):
    weights = Counter()
    for case in cases:
        weights[subject_of(case.question)] += case.weight
    return weights


def label_all(path=CASES):
    """The gold chunk of a case is the one named after its subject."""
    case_set = read_set(path)
    cases = (replace(c, relevant_ids={subject_of(c.question): 1.0}) for c in case_set.cases)
    write_set(replace(case_set, cases=tuple(cases)), path)
    return read_set(path).cases
