"""A run's labelled answers, on which other judges' scores are set beside its own."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from doryang.calibration.agreement import assess, classes_of_tied
from doryang.calibration.improve_records import LeftOut
from doryang.calibration.labelled import people_scores
from doryang.calibration.resampling import LabelledItems, Rows
from doryang.metrics import panel_score
from doryang.records.calibrations import Agreement
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import Note
from doryang.records.scores import Score, not_applicable
from doryang.runs import NO_SEGMENT, CaseResult, Results, labels_of
from doryang.stats import Floats

if TYPE_CHECKING:
    from doryang.store import Database


class Contest:
    """One metric's labelled answers. Arrays follow `results`, and in them higher is better."""

    def __init__(
        self, database: "Database", run: Results, metric: str, cluster: str | None
    ) -> None:
        found = people_scores(database, run, metric)
        # Sorted by id, so that the order of a file's rows moves no fold and no draw.
        positions = sorted(found, key=run.ids.__getitem__)
        self.metric = run.column(metric).metric
        self.results = list(run.read_cases(positions))
        self.labels = [found[position] for position in positions]
        self._people = self._upwards(np.array([label.value for label in self.labels]))
        self._binary = all(label.binary for label in self.labels)
        # An answer picked by hand stands for itself alone.
        self._chances = np.array([label.probability or 1.0 for label in self.labels])
        self._clusters = self._group(cluster)

    def values(self, scores: Sequence[Score]) -> Floats:
        """NaN where there is no score."""
        return self._upwards(np.array([score.value for score in scores], dtype=np.float64))

    def sample(self, rows: Rows) -> tuple[LabelledItems, Rows]:
        """These answers' labels as a verdict reads them, and the answers that it counts."""
        good = None
        if self._binary:
            rows = rows[self._people[rows] != 0.5]
            good = self._people[rows] > 0.5
        elif len(rows):
            good = classes_of_tied(self._people[rows], 1 / self._chances[rows])
        weights, clusters = 1 / self._chances[rows], self._clusters[rows]
        if good is None:
            return LabelledItems("spearman", self._people[rows], weights, clusters), rows
        return LabelledItems("auroc", good.astype(np.float64), weights, clusters), rows

    def assess(self, values: Floats, rows: Rows) -> Agreement:
        people, chances = self._people[rows], self._chances[rows]
        return assess(people, values[rows], binary=self._binary, probabilities=chances)

    def errors(self, values: Floats) -> Floats:
        return np.abs(values - self._people)

    def left_out(self, scores: Mapping[str, Sequence[Score]]) -> tuple[LeftOut, ...]:
        return tuple(
            LeftOut(case=result.id, judge=judge, status=score.status, reason=score.reason)
            for judge, column in scores.items()
            for result, score in zip(self.results, column, strict=True)
            if score.value is None
        )

    def notes(self) -> list[Note]:
        pairs = zip(self.results, self.labels, strict=True)
        picked = tuple(result.id for result, label in pairs if label.probability is None)
        message = (
            f"{self.metric.name}: {len(picked)} labels carry no probability of selection. If they "
            "were picked where the present judge erred, any other judge looks better than it is."
        )
        return [Note(message, picked)] if picked else []

    def _upwards(self, values: Floats) -> Floats:
        return values if self.metric.higher_is_better else 1 - values

    def _group(self, column: str | None) -> Rows:
        """A case without a value in the column is a cluster of its own."""
        if not (column and self.results):
            return np.arange(len(self.results))
        first: dict[str, int] = {}
        named = enumerate(labels_of((result.case for result in self.results), column))
        return np.array([at if n == NO_SEGMENT else first.setdefault(n, at) for at, n in named])


def contests(
    database: "Database", run: Results, metrics: Sequence[str] | None, cluster: str | None
) -> dict[str, Contest]:
    """For the metrics named, or else for every one that has labels."""
    names = [run.column(name).metric.name for name in metrics or run.columns]
    found = {name: Contest(database, run, name, cluster) for name in names}
    labelled = {name: contest for name, contest in found.items() if contest.results}
    if not labelled or (metrics and len(labelled) < len(found)):
        bare = ", ".join(name for name in found if name not in labelled)
        raise InputError(
            f"No answer of run {run.id} has a label for {bare}. "
            f"Store some with `doryang calibrate LABELS --run {run.id}`."
        )
    return labelled


def same_answers(contest: Contest, other: Results) -> list[CaseResult]:
    """Another run's results for the labelled answers: by id, or failing that by their text."""
    name = contest.metric.name
    if other.column(name).metric.higher_is_better != contest.metric.higher_is_better:
        raise InputError(f"In run {other.id}, {name} points the other way. Import it alike.")
    ids = {result.id for result in contest.results}
    answers = {result.case.answer for result in contest.results} - {None}
    by_id, by_text = {}, {}
    for result in other.read_cases():
        if result.id in ids:
            by_id[result.id] = result
        if result.case.answer in answers:
            by_text[_shown(result.case)] = result

    def match(case: Case) -> CaseResult:
        namesake = by_id.get(case.id)
        if namesake and _alike(case, namesake.case):
            return namesake
        why = "holds another answer under this id" if namesake else "does not hold this answer"
        absent = CaseResult(case, {name: not_applicable(f"run {other.id} {why}")}, {})
        return by_text.get(_shown(case), absent)

    matches = [(own.case, match(own.case)) for own in contest.results]
    if all(found.case is case for case, found in matches):
        raise InputError(
            f"Run {other.id} holds none of the answers labelled for {name}. "
            "Name a run that scored the same answers."
        )
    return [found for _, found in matches]


def as_panel(metric: str, members: Mapping[str, Sequence[CaseResult]]) -> list[CaseResult]:
    """Several runs' results for the same answers, as those of one panel of equals."""
    merged = []
    for results in zip(*members.values(), strict=True):
        scores = {name: each.scores[metric] for name, each in zip(members, results, strict=True)}
        verdicts = {judge: given for each in results for judge, given in each.verdicts.items()}
        merged.append(CaseResult(results[0].case, {metric: panel_score(scores, 1.0)}, verdicts))
    return merged


def _shown(case: Case) -> tuple[object, ...]:
    chunks = None if case.contexts is None else tuple(chunk.text for chunk in case.contexts)
    return case.question, case.answer, chunks, case.reference


def _alike(first: Case, second: Case) -> bool:
    """Imported scores may come without their texts, so only what both hold is compared."""
    pairs = zip(_shown(first), _shown(second), strict=True)
    return all(one is None or other is None or one == other for one, other in pairs)
