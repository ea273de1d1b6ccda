"""The scores that runs hold, each with its answer's length, author and label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from doryang.calibration.labelled import people_scores
from doryang.calibration.scorers import judges_of
from doryang.judges import declared_family, family_of
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note
from doryang.records.scores import PanelScore, Score
from doryang.runs import NO_SEGMENT, Results, labels_of
from doryang.store import Database

_GENERATOR_COLUMNS = ("generator", "model")


class Answer(Struct, frozen=True, kw_only=True):
    run: str
    id: str
    question: str
    """Answers to one question are not independent."""
    length: int
    weight: float
    family: str | None
    people: float | None
    scores: dict[str, Score]
    """By judge."""


@dataclass
class Recorded:
    answers: dict[str, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    """By metric."""
    judges: dict[str, JudgeIdentity] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def judges_of(self, metric: str) -> list[str]:
        return list(dict.fromkeys(name for each in self.answers[metric] for name in each.scores))

    def family(self, judge: str) -> str | None:
        identity = self.judges[judge]
        return identity.family or family_of(identity.model or identity.name)


def read_recorded(
    database: Database, runs: Sequence[Results], metrics: Sequence[str], generator: str | None
) -> Recorded:
    recorded = Recorded()
    versions: dict[str, int | str] = {}
    for run in runs:
        cases = [result.case for result in run.read_cases()]
        families, others = _families(cases, generator), _other_rulers(recorded, run)
        for metric in (name for name in metrics if name in run.scores):
            version = run.fingerprint.metrics[metric]
            if versions.setdefault(metric, version) != version:
                recorded.notes.append(
                    Note(f"Run {run.id} has another {metric}, which is left out.")
                )
                continue
            labelled, judges = people_scores(database, run, metric), judges_of(run, metric)
            for at, (case, score) in enumerate(zip(cases, run.scores[metric], strict=True)):
                if case.failure or not case.answer:
                    continue
                scores = score.judges if isinstance(score, PanelScore) else {}
                scores = scores or ({judges[0]: score} if len(judges) == 1 else {})
                answer = Answer(
                    run=run.id,
                    id=case.id,
                    question=case.question or case.id,
                    length=len(case.answer.strip()),
                    weight=float(run.weights[at]),
                    family=families[at],
                    people=labelled[at].value if at in labelled else None,
                    scores={name: own for name, own in scores.items() if name not in others},
                )
                recorded.answers[metric].append(answer)
    return recorded


def _other_rulers(recorded: Recorded, run: Results) -> set[str]:
    """The run's judges that have changed since an earlier run in the list."""
    changed = set()
    for judge in run.fingerprint.judges:
        first = recorded.judges.setdefault(judge.name, judge)
        # A run lists only the prompts that its metrics use.
        reworded = any(
            first.prompts.get(name, text) != text for name, text in judge.prompts.items()
        )
        parts = ("version", "model", "served", "settings")
        if reworded or any(getattr(first, part) != getattr(judge, part) for part in parts):
            changed.add(judge.name)
            message = f"Run {run.id} was scored by another {judge.name}, whose scores are left out."
            recorded.notes.append(Note(message))
    return changed


def _families(cases: Sequence[Case], generator: str | None) -> list[str | None]:
    for column in [generator] if generator else _GENERATOR_COLUMNS:
        try:
            names = labels_of(cases, column)
        except InputError:
            if generator:
                raise
            continue
        known = {name: declared_family(name) for name in set(names) - {NO_SEGMENT}}
        return [known.get(name) for name in names]
    return [None] * len(cases)
