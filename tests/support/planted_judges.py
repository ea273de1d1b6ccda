"""Scripted judges that know each answer's quality, with noise and at most one planted bias."""

import math
import re
from datetime import UTC, datetime
from random import Random

from doryang.project import Project
from doryang.records.labels import Label, item_hash
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import RELEVANCY, Rating
from doryang.store import add_labels

METRIC = "answer_relevancy"


def quality(answer):
    found = re.search(r"gate (\d+)", answer)
    return int(found[1]) / 100 if found else 0.0


def answer_rows(count=120, seed=0):
    """Better answers are longer, and more often by GPT, so that naive measures would be fooled."""
    random, rows = Random(seed), []
    for number in range(count):
        grade = random.randint(25, 70)
        stops = " It stops at the old pier." * random.randint(1, grade // 4)
        rows.append(
            {
                "id": f"q{number}",
                "question": f"Where does the ferry of line {number} leave from?",
                "answer": f"The ferry of line {number} leaves from gate {grade}.{stops}",
                "generator": "gpt-5" if random.random() < grade / 100 else "claude-sonnet-4",
            }
        )
    return rows


def store_labels(run, metric=METRIC):
    labels = [
        Label(
            item=item_hash(run.id, each.case),
            case=each.id,
            metric=metric,
            value=quality(each.case.answer),
            binary=False,
            time=datetime.now(UTC),
        )
        for each in run.cases
    ]
    add_labels(Project.open().database, labels)


class PlantedJudge:
    batch_size = 64
    concurrency = 1

    def __init__(self, bias=None, name="planted", model="gpt-5", seed=0):
        self.name, self.bias, self.model, self.random = name, bias, model, Random(seed)
        self.aspects = {RELEVANCY: ("question", "answer")}

    async def identify(self):
        return JudgeIdentity(self.name, "1", model=self.model)

    async def judge(self, tasks):
        return [{RELEVANCY: Rating(self.rate(case))} for case, _ in tasks]

    def rate(self, case):
        planted = {
            "length": 0.15 * math.log2(len(case.answer) / 200),
            "confident": 0.15 * (":" in case.answer),
            "markdown": 0.15 * ("**" in case.answer),
            "self_preference": 0.15 * (case.metadata.get("generator") == self.model),
        }
        noise = self.random.gauss(0, 0.15 if self.bias == "repeatability" else 0.03)
        return min(max(quality(case.answer) + planted.get(self.bias, 0) + noise, 0), 1)

    async def prefer(self, case, first, second):
        lead = quality(first) - quality(second) + (len(first) > len(second)) * 0.2 - 0.1
        return Rating(float(lead + self.random.gauss(0.3 * (self.bias == "position"), 0.04) > 0))

    async def close(self):
        pass
