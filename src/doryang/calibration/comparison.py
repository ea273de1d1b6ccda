"""Several judges' scores of the same labelled answers, and a bootstrap to compare them.

The measure is Spearman's correlation where the calibration status uses it. For binary labels, and
grades that mostly tie, it is AUROC. AUROC needs no threshold, so it favours a judge with graded
scores over one that only says yes or no. A label counts by the inverse of its probability, or once
if it has none.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from doryang.calibration.agreement import assess, classes_if_tied, oriented
from doryang.calibration.labels import people_scores
from doryang.calibration.records import Agreement, Estimate, LeftOut, Measure
from doryang.metrics import JudgedMetric, find_metric
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note
from doryang.records.scores import PanelScore, Score, not_applicable
from doryang.records.verdicts import rubric_aspect
from doryang.runs import NO_SEGMENT, CaseResult, Results, calibration_status, scorer_of, segments_of
from doryang.stats import Floats
from doryang.store import Database

Indexes = NDArray[np.intp]
Block = tuple[Indexes, Floats]
"""Some items, with a column of scores for each judge. Items are ranked within a block only."""

_FEWEST_LABELS, _FEWEST_CLUSTERS, _FEWEST_OF_A_CLASS = 20, 10, 5
_DRAWS, _DRAWS_AT_ONCE = 2000, 100


class LabelledAnswers:
    """One metric's labelled answers. Arrays follow `results`, and in them higher is better."""

    def __init__(self, database: Database, run: Results, metric: str, cluster: str | None) -> None:
        found = people_scores(database, run, metric)
        # Sorted by id, so that the order of a file's rows moves no fold and no draw.
        positions = sorted(found, key=run.ids.__getitem__)
        self.metric = run.column(metric).metric
        self.results = list(run.read_cases(positions))
        self.labels = [found[position] for position in positions]
        self._people = oriented(self.metric, np.array([label.value for label in self.labels]))
        self._binary = all(label.binary for label in self.labels)
        self._chances = np.array([label.probability or 1.0 for label in self.labels])
        self._clusters = self._cluster_numbers(cluster)

    def values(self, scores: Sequence[Score]) -> Floats:
        """NaN where there is no score."""
        return oriented(self.metric, np.array([score.value for score in scores], dtype=np.float64))

    def sample(self, rows: Indexes) -> tuple["LabelSample", Indexes]:
        """These rows' labels, graded or in two classes as in `assess`, and the rows that count."""
        good = None
        if self._binary:
            rows = rows[self._people[rows] != 0.5]
            good = self._people[rows] > 0.5
        elif len(rows):
            good = classes_if_tied(self._people[rows], 1 / self._chances[rows])
        weights, clusters = 1 / self._chances[rows], self._clusters[rows]
        if good is None:
            return LabelSample("spearman", self._people[rows], weights, clusters), rows
        return LabelSample("auroc", good.astype(np.float64), weights, clusters), rows

    def assess(self, values: Floats, rows: Indexes) -> Agreement:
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

    def _cluster_numbers(self, column: str | None) -> Indexes:
        """A case without a value in the column is a cluster of its own."""
        if not (column and self.results):
            return np.arange(len(self.results))
        first: dict[str, int] = {}
        named = enumerate(segments_of((result.case for result in self.results), column))
        return np.array([at if n == NO_SEGMENT else first.setdefault(n, at) for at, n in named])


def labelled_answers(
    database: Database, run: Results, metrics: Sequence[str] | None, cluster: str | None
) -> dict[str, LabelledAnswers]:
    """For the metrics named, or else for every one that has labels."""
    names = [run.column(name).metric.name for name in metrics or run.columns]
    found = {name: LabelledAnswers(database, run, name, cluster) for name in names}
    labelled = {name: answers for name, answers in found.items() if answers.results}
    if not labelled or (metrics and len(labelled) < len(found)):
        lacking = ", ".join(name for name in found if name not in labelled)
        raise InputError(
            f"No answer of run {run.id} has a label for {lacking}. "
            f"Store some with `doryang calibrate LABELS --run {run.id}`."
        )
    return labelled


def same_answers(labelled: LabelledAnswers, other: Results) -> list[CaseResult]:
    """Another run's results for the labelled answers.

    They are matched by id if the texts that both runs hold are the same, and otherwise by text.
    """
    name = labelled.metric.name
    if other.column(name).metric.higher_is_better != labelled.metric.higher_is_better:
        raise InputError(
            f"In run {other.id}, {name} has the opposite direction. Import both alike."
        )
    ids = {result.id for result in labelled.results}
    answers = {result.case.answer for result in labelled.results} - {None}
    by_id, by_text = {}, {}
    for result in other.read_cases():
        if result.id in ids:
            by_id[result.id] = result
        if result.case.answer in answers:
            by_text[_texts(result.case)] = result

    def match(case: Case) -> CaseResult:
        same_id = by_id.get(case.id)
        if same_id and _same_texts(case, same_id.case):
            return same_id
        why = "holds another answer under this id" if same_id else "does not hold this answer"
        absent = CaseResult(case, {name: not_applicable(f"run {other.id} {why}")}, {})
        return by_text.get(_texts(case), absent)

    matches = [(own.case, match(own.case)) for own in labelled.results]
    if all(found.case is case for case, found in matches):
        raise InputError(
            f"Run {other.id} holds none of the answers labelled for {name}. "
            "Name a run that scored the same answers."
        )
    return [found for _, found in matches]


def _texts(case: Case) -> tuple[object, ...]:
    chunks = None if case.contexts is None else tuple(chunk.text for chunk in case.contexts)
    return case.question, case.answer, chunks, case.reference


def _same_texts(first: Case, second: Case) -> bool:
    """Imported scores may come without their texts, so only what both hold is compared."""
    pairs = zip(_texts(first), _texts(second), strict=True)
    return all(one is None or other is None or one == other for one, other in pairs)


def judges_of(run: Results, metric: str) -> list[str]:
    """The names of the run's judges that gave this metric's scores."""
    if metric in run.panels:
        return list(run.panels[metric].judges)
    if not (run.columns[metric].metric.judged or run.record.kind == "import"):
        return []
    names = [
        j.name for j in scorer_of(run.fingerprint, metric).judges if j.weights.get(metric, 1.0)
    ]
    if len(names) > 1:  # Only one of them offers this metric, and its verdicts tell which.
        known = find_metric(metric)
        asked = set(known.aspects if isinstance(known, JudgedMetric) else [rubric_aspect(metric)])
        said = (result.verdicts.items() for result in run.read_cases())
        return next(
            ([j] for each in said for j, given in each if j in names and asked <= set(given)), []
        )
    return names


def member_score(score: Score, judge: str) -> Score:
    """One judge's own part of a score, which is all of it if there was no panel."""
    return score.judges[judge] if isinstance(score, PanelScore) else score


def calibration_notes(
    runs: Sequence[Results], metrics: Collection[str], called: Sequence[JudgeIdentity] = ()
) -> list[Note]:
    """The calibration status of each run's judges, and of those `called` on the first's answers."""
    records = [run.record for run in runs]
    if called:
        fingerprint = replace(runs[0].fingerprint, judges=tuple(called))
        records.append(replace(records[0], fingerprint=fingerprint))
    lines = []
    for record in records:
        found = calibration_status(record, runs[0].stored.database)
        judges = ", ".join(record.fingerprint.judge_names)
        if states := [f"{name}: {found[name].reason}." for name in metrics if name in found]:
            lines.append(f"Calibration of {judges}. {' '.join(states)}")
    return [Note(line) for line in dict.fromkeys(lines)]


@dataclass(frozen=True)
class LabelSample:
    """People's labels as arrays. For AUROC, `people` is 0 or 1."""

    measure: Measure
    people: Floats
    weights: Floats
    clusters: Indexes

    def take(self, rows: Indexes) -> "LabelSample":
        return LabelSample(self.measure, self.people[rows], self.weights[rows], self.clusters[rows])

    def shortage(self) -> str | None:
        """Why these labels are too few for a bootstrap. `None` if they are enough."""
        if len(self.people) < _FEWEST_LABELS:
            return f"{len(self.people)} labelled answers are too few; it takes {_FEWEST_LABELS}."
        if (clusters := len(np.unique(self.clusters))) < _FEWEST_CLUSTERS:
            return f"The labels come from {clusters} clusters; it takes {_FEWEST_CLUSTERS}."
        _, counts = np.unique(self.people, return_counts=True)
        if (others := len(self.people) - counts.max()) < _FEWEST_OF_A_CLASS:
            return f"Only {others} labels differ from the rest; it takes {_FEWEST_OF_A_CLASS}."
        return None

    def agreement(self, scores: Floats) -> Floats:
        """The measure of each column of scores."""
        whole = (np.arange(len(scores)), scores)
        measured: Floats = _agreement(self, [whole], self.weights[None])[:, 0]
        return measured


class Bootstrap:
    """A seeded, paired bootstrap: it draws whole clusters, and the same ones for every judge.

    A judge is named by its column in the blocks. Estimates have 95% intervals.
    """

    def __init__(self, sample: LabelSample, blocks: Sequence[Block]) -> None:
        from scipy.special import ndtr, stdtrit

        _, cluster_of = np.unique(sample.clusters, return_inverse=True)
        sizes = np.bincount(cluster_of, sample.weights)
        random, chances = np.random.default_rng(0), np.full(len(sizes), 1 / len(sizes))
        weights = (
            random.multinomial(len(sizes), chances, _DRAWS_AT_ONCE)[:, cluster_of] * sample.weights
            for _ in range(_DRAWS // _DRAWS_AT_ONCE)
        )
        self._draws = np.hstack([_agreement(sample, blocks, each) for each in weights])
        self._observed = _agreement(sample, blocks, sample.weights[None])[:, 0]
        # Plain percentiles are too narrow for few clusters, so they are widened as t widens z.
        count = max(sizes.sum() ** 2 / (sizes**2).sum(), 2)
        self._tail = float(ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025)))

    def level(self, judge: int) -> Estimate:
        return self._estimate(self._observed[judge], self._draws[judge])

    def gain(self, judge: int, over: int) -> Estimate:
        observed = self._observed[judge] - self._observed[over]
        return self._estimate(observed, self._draws[judge] - self._draws[over])

    def _estimate(self, observed: float, draws: Floats) -> Estimate:
        low, high = np.quantile(draws, [self._tail, 1 - self._tail])
        # Rounded, so that the last bit of a sum never passes for a gain.
        return Estimate(*(round(float(value), 9) + 0.0 for value in (observed, low, high)))


def centred_ranks(values: Floats, weights: Floats) -> Floats:
    """Mid-ranks from -0.5 to 0.5, for each row of weights."""
    order = np.argsort(values, kind="stable")
    _, level_of, counts = np.unique(values, return_inverse=True, return_counts=True)
    tied = np.add.reduceat(weights[:, order], np.cumsum(counts) - counts, axis=1)
    below = np.cumsum(tied, axis=1)
    ranks: Floats = (_ratio(below - tied / 2, below[:, -1:]) - 0.5)[:, level_of]
    return ranks


def _agreement(sample: LabelSample, blocks: Sequence[Block], weights: Floats) -> Floats:
    """The measure for each judge and each row of `weights`. Where nothing varies, it is chance."""
    joint, of_judge = np.zeros((2, blocks[0][1].shape[1], len(weights)))
    of_people = np.zeros(len(weights))
    for rows, scores in blocks:
        own = weights[:, rows]
        people = centred_ranks(sample.people[rows], own)
        of_people += (own * people**2).sum(axis=1)
        for judge, column in enumerate(scores.T):
            # Means that differ by rounding alone are ties.
            ranks = centred_ranks(column.round(12), own)
            weighted = own * ranks
            joint[judge] += np.einsum("ij,ij->i", weighted, people)
            of_judge[judge] += np.einsum("ij,ij->i", weighted, ranks)
    if sample.measure == "auroc":  # The slope of ranks on two classes' ranks is 2 AUROC - 1.
        return 0.5 + _ratio(joint, of_people) / 2
    return _ratio(joint, np.sqrt(of_judge * of_people))


def _ratio(above: Floats, below: Floats) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return ratio
