"""Fits a panel's weights to people's labels, and advises whether to use them.

Only answers that every member scored take part. The weights improve how answers are ranked. They
do not correct a lenient or a strict mean.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from doryang.calibration.comparison import (
    Block,
    Bootstrap,
    Indexes,
    LabelledAnswers,
    LabelSample,
    calibration_notes,
    centred_ranks,
    judges_of,
    member_score,
    same_answers,
)
from doryang.calibration.records import Advice, HeldOut, MetricWeights, PanelWeights
from doryang.judges import PanelModel
from doryang.metrics import max_family_share
from doryang.records.errors import InputError
from doryang.records.runs import Note
from doryang.records.scores import Score
from doryang.records.settings import JudgeSettings, Settings
from doryang.runs import Results
from doryang.stats import Floats

_PRIOR_LABELS = 30
"""The ridge penalty counts as this many labels, so a few labels move the weights little.
Chosen on simulated panels and RAGTruth."""
_FOLDS, _REPEATS = 5, 5
_FITTED, _EQUAL, _SINGLE = range(3)


def panel_weights(
    labelled: Mapping[str, LabelledAnswers],
    runs: Sequence[Results],
    settings: Settings,
    *,
    named: bool,
) -> PanelWeights:
    """If the user `named` the metrics, one that has no panel is an error, not a note."""
    same_family = _same_family_judges(runs, settings)
    fitted, notes = {}, []
    for name, answers in labelled.items():
        members = _member_scores(answers, runs)
        if len(members) > 1:
            fitted[name] = _metric_weights(answers, members, same_family)
            notes += answers.notes()
        else:
            notes.append(Note(f"{name} has no panel to weigh."))
    if not fitted or (named and len(fitted) < len(labelled)):
        alone = ", ".join(name for name in labelled if name not in fitted)
        raise InputError(
            f"Weights need at least two judges of {alone}. Name a panel's run, "
            "or several runs in which different judges scored the same answers."
        )
    if same_family:
        own = " and ".join(sorted(same_family))
        notes.append(Note(f"{own}: of the application's own family, so its share is limited."))
    return PanelWeights(
        runs=tuple(run.id for run in runs),
        metrics=fitted,
        settings=_settings_text(fitted, runs, settings),
        notes=(*notes, *calibration_notes(runs, fitted)),
    )


def _metric_weights(
    answers: LabelledAnswers, members: Mapping[str, Sequence[Score]], same_family: Collection[str]
) -> MetricWeights:
    names = sorted(members)
    table = np.column_stack([answers.values(members[name]) for name in names])
    complete = np.flatnonzero(~np.isnan(table).any(axis=1))
    sample, rows = answers.sample(complete)
    left_out = answers.left_out(members)
    if shortage := sample.shortage():
        return MetricWeights(
            advice="need_labels", reason=shortage, labels=len(complete), left_out=left_out
        )
    given = sample, table[rows], [at for at, name in enumerate(names) if name in same_family]
    measured, best = held_out(*given), names[best_judge(*given)]
    weights = fit_weights(*given).round(3)
    weights[weights.argmax()] += 1 - weights.sum()
    advice: Advice
    if measured.over_best_single.high < 0:
        advice = "use_single"
        reason = f"Do not use these weights: on held-out labels, one judge does better. Use {best}."
    elif measured.over_equal.low > 0:
        advice, reason = "use", "These weights beat equal weights on held-out labels."
    else:
        advice = "keep_equal"
        reason = "Do not use these weights: held-out labels show no clear gain over equal weights."
    return MetricWeights(
        advice=advice,
        reason=reason,
        labels=len(complete),
        weights=dict(zip(names, weights.round(3).tolist(), strict=True)),
        best_judge=best,
        held_out=measured,
        left_out=left_out,
    )


def fit_weights(sample: LabelSample, scores: Floats, same_family: Sequence[int] = ()) -> Floats:
    """Non-negative ridge regression of the labels' ranks on the members' scores, summing to 1.

    `same_family` are the columns of judges from the application's family. Their share is limited.
    """
    from scipy.optimize import nnls

    members = scores.shape[1]
    equal = np.full(members, 1 / members)
    # Unequal weights carry less evidence, so they sum to the effective number of labels.
    evidence = sample.weights * sample.weights.sum() / (sample.weights**2).sum()
    centred = scores - np.average(scores, axis=0, weights=evidence)
    spread = np.average(centred**2, axis=0, weights=evidence).mean()
    ranks = centred_ranks(sample.people, evidence[None])[0]
    root = np.sqrt(evidence)
    slopes, _ = nnls(
        np.vstack([centred * root[:, None], np.sqrt(_PRIOR_LABELS * spread) * np.eye(members)]),
        np.concatenate([ranks * root, np.zeros(members)]),
    )
    weights: Floats = slopes / slopes.sum() if slopes.sum() > 1e-9 and spread > 1e-18 else equal
    share, most = weights[list(same_family)].sum(), max_family_share(len(same_family), members)
    if share > most + 1e-9:
        weights += (equal - weights) * (share - most) / (share - len(same_family) / members)
    return weights


def best_judge(sample: LabelSample, scores: Floats, same_family: Sequence[int] = ()) -> int:
    """The best column. A judge in `same_family` may not judge alone, so any other comes first."""
    agreement = sample.agreement(scores)
    if len(same_family) < len(agreement):
        agreement[list(same_family)] = -np.inf
    return int(agreement.argmax())


def held_out(sample: LabelSample, scores: Floats, same_family: Sequence[int] = ()) -> HeldOut:
    """Repeated cross-validation by cluster, of the fitted weights, equal ones and the best judge.

    The weights and the best judge are both chosen on the training folds. Answers are ranked within
    each held-out fold, since two folds' weights make two different scales. The intervals resample
    the held-out scores without fitting again, so they leave out some of the fit's own noise.
    """
    blocks: list[Block] = []
    for training, testing in _folds(sample.clusters):
        seen = sample.take(training), scores[training], same_family
        unseen = scores[testing]
        tried = unseen @ fit_weights(*seen), unseen.mean(axis=1), unseen[:, best_judge(*seen)]
        blocks.append((testing, np.column_stack(tried)))
    bootstrap = Bootstrap(sample, blocks)
    return HeldOut(
        measure=sample.measure,
        fitted=bootstrap.level(_FITTED),
        equal=bootstrap.level(_EQUAL),
        best_single=bootstrap.level(_SINGLE),
        over_equal=bootstrap.gain(_FITTED, _EQUAL),
        over_best_single=bootstrap.gain(_FITTED, _SINGLE),
    )


def _folds(clusters: Indexes) -> Iterator[tuple[Indexes, Indexes]]:
    names, cluster_of = np.unique(clusters, return_inverse=True)
    random = np.random.default_rng(0)
    for _ in range(_REPEATS):
        fold_of = random.permutation(len(names))[cluster_of] % _FOLDS
        for fold in range(_FOLDS):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def _member_scores(answers: LabelledAnswers, runs: Sequence[Results]) -> dict[str, list[Score]]:
    """Each judge's scores of the labelled answers: a panel's members, or a run's one judge."""
    name = answers.metric.name
    members: dict[str, list[Score]] = {}
    for run in (run for run in runs if name in run.columns):
        results = answers.results if run is runs[0] else same_answers(answers, run)
        scores = [result.scores[name] for result in results]
        for judge in judges_of(run, name):
            if judge in members:
                raise InputError(
                    f"Two of these runs have a judge called '{judge}'. Name each judge's run once, "
                    "and give variants of one model a name under [[judges]]."
                )
            members[judge] = [member_score(score, judge) for score in scores]
    return members


def _same_family_judges(runs: Sequence[Results], settings: Settings) -> set[str]:
    """The judges from the application's model family, except those with a `same_family_reason`."""
    found = set()
    for judge in (judge for run in runs for judge in run.fingerprint.judges):
        declared = JudgeSettings(model=judge.model or judge.name, family=judge.family)
        if PanelModel(judge.name, declared, judge.served).is_kin(settings.app):
            found.add(judge.name)
    return found - {each.called for each in settings.judges if each.same_family_reason}


def _settings_text(
    metrics: Mapping[str, MetricWeights], runs: Sequence[Results], settings: Settings
) -> str:
    """A `[[judges]]` table for each judge, with its weights on the metrics where they gain."""
    advised = {name: each.weights for name, each in metrics.items() if each.advice == "use"}
    models = {each.called: each.model for each in settings.judges}
    tables = []
    for judge in {j.name: j for run in runs for j in run.fingerprint.judges}.values():
        if own := {
            m: weights[judge.name] for m, weights in advised.items() if judge.name in weights
        }:
            asked = judge.model if judge.model and ":" in judge.model else judge.name
            model = models.get(judge.name, asked)
            named = [f"name = {_quoted(judge.name)}"] if model != judge.name else []
            entries = ", ".join(f"{_quoted(metric)} = {weight:g}" for metric, weight in own.items())
            lines = ["[[judges]]", f"model = {_quoted(model)}", *named, f"weight = {{ {entries} }}"]
            tables.append("\n".join(lines))
    return "\n\n".join(tables)


def _quoted(text: str) -> str:
    """A JSON string is a TOML string too."""
    return json.dumps(text, ensure_ascii=False)
