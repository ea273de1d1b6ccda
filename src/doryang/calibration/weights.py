"""Panel weights from a project's runs and labels, with advice on whether to use them."""

import json
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from doryang.calibration.contest import Contest, same_answers
from doryang.calibration.improve_records import Advice, MetricWeights, PanelWeights
from doryang.calibration.scorers import judges_of
from doryang.calibration.standing_notes import standing_notes
from doryang.calibration.weight_fitting import best_judge, fit_weights, held_out
from doryang.judges import Member
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Note
from doryang.records.scores import PanelScore, Score
from doryang.records.settings import JudgeSettings, Settings
from doryang.runs import Results


def panel_weights(
    labelled: Mapping[str, Contest], runs: Sequence[Results], settings: Settings, *, every: bool
) -> PanelWeights:
    """With `every`, a metric that has no panel is refused rather than noted."""
    kin = kin_of(runs, settings)
    fitted, notes = {}, []
    for name, contest in labelled.items():
        members = member_scores(contest, runs)
        if len(members) > 1:
            fitted[name] = weigh(contest, members, kin)
            notes += contest.notes()
        else:
            notes.append(Note(f"{name} has no panel to weigh."))
    if not fitted or (every and len(fitted) < len(labelled)):
        alone = ", ".join(name for name in labelled if name not in fitted)
        raise InputError(
            f"Weights need at least two judges of {alone}. Name a panel's run, "
            "or several runs in which different judges scored the same answers."
        )
    if kin:
        own = " and ".join(sorted(kin))
        notes.append(Note(f"{own}: of the application's own family, so its share is limited."))
    return PanelWeights(
        runs=tuple(run.id for run in runs),
        metrics=fitted,
        settings=settings_text(fitted, runs, settings),
        notes=(*notes, *standing_notes(runs, fitted)),
    )


def member_scores(contest: Contest, runs: Sequence[Results]) -> dict[str, list[Score]]:
    """Each judge's scores of the labelled answers: a panel's members, or a run's one judge."""
    name = contest.metric.name
    members: dict[str, list[Score]] = {}
    for run in (run for run in runs if name in run.columns):
        results = contest.results if run is runs[0] else same_answers(contest, run)
        scores = [result.scores[name] for result in results]
        for judge in judges_of(run, name):
            if judge in members:
                raise InputError(
                    f"Two of these runs have a judge called '{judge}'. Name each judge's run once, "
                    "and give variants of one model a name under [[judges]]."
                )
            members[judge] = [s.judges[judge] if isinstance(s, PanelScore) else s for s in scores]
    return members


def kin_of(runs: Sequence[Results], settings: Settings) -> set[str]:
    """The judges of the application's own family, bar those with a stated exception."""
    excused = {each.called for each in settings.judges if each.same_family_reason}
    judges = (judge for run in runs for judge in run.fingerprint.judges)
    return {judge.name for judge in judges if _member(judge).is_kin(settings.app)} - excused


def weigh(
    contest: Contest, members: Mapping[str, Sequence[Score]], kin: Collection[str]
) -> MetricWeights:
    names = sorted(members)
    table = np.column_stack([contest.values(members[name]) for name in names])
    complete = np.flatnonzero(~np.isnan(table).any(axis=1))
    sample, rows = contest.sample(complete)
    left_out = contest.left_out(members)
    if shortage := sample.shortage():
        return MetricWeights(
            advice="need_labels", reason=shortage, labels=len(complete), left_out=left_out
        )
    given = sample, table[rows], [at for at, name in enumerate(names) if name in kin]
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


def settings_text(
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


def _member(judge: JudgeIdentity) -> Member:
    declared = JudgeSettings(model=judge.model or judge.name, family=judge.family)
    return Member(judge.name, declared, judge.served)


def _quoted(text: str) -> str:
    """A JSON string is a TOML string too."""
    return json.dumps(text, ensure_ascii=False)
