"""Model-written queries on a few subjects, put together at random."""

from collections import Counter

import numpy as np

from doryang.datasets.traffic import Traffic

SUBJECTS = {
    "parking": "parking garage vehicle permit barrier ticket bicycle driveway",
    "payroll": "salary payslip overtime bonus deduction pension wage tax",
    "laptop": "laptop keyboard charger screen battery monitor cable printer",
    "canteen": "canteen lunch menu vegan coffee dessert soup breakfast",
    "visa": "visa passport embassy consulate border immigration stamp sponsor",
    "주차": "주차장은 차량을 정기권이 차단기가 자전거를 출차는 견인이 주차권을",
    "급여": "급여가 명세서를 야근수당은 상여금이 공제를 연금은 세금이 월급을",
}
_OPENINGS = ("How do I get", "Where is the", "What about my", "Who can do", "Is there a")


def ask(subject, count, rng):
    words = SUBJECTS[subject].split()
    return [
        f"{rng.choice(_OPENINGS)} {' '.join(rng.choice(words, 3, replace=False))}?"
        for _ in range(count)
    ]


def mixed(shares, count, rng):
    drawn = rng.multinomial(count, np.array([*shares.values()]) / sum(shares.values()))
    return [q for name, n in zip(shares, drawn, strict=True) for q in ask(name, n, rng)]


def is_about(subject, text):
    return any(word in text for word in SUBJECTS[subject].split())


def traffic(questions):
    asked = Counter(questions)
    counts = np.array([*asked.values()], dtype=float)
    return Traffic(source="log", questions=[*asked], counts=counts, size=counts.sum())
