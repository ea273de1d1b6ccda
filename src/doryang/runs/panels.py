"""The weight of each judge in a panel.

Judges count equally unless `[[judges]]` gives a `weight`: a number, or a table by metric. Only the
ratios matter. The shares are part of the fingerprint, so scores under other weights are not
compared.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from doryang.judges import Judge, PanelModel
from doryang.metrics import JudgedMetric, Metric, max_family_share
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings, JudgeSettings

Weights = Mapping[str, Mapping[str, float]]
"""By metric, then by judge. It leaves out the panels whose members count equally."""


class PanelWeighting:
    """Reads the weights from the settings. A weight that is left out is 1."""

    def __init__(self, project: Project, settings_of: Mapping[str, JudgeSettings]) -> None:
        self._project, self._settings_of = project, settings_of

    def above_zero(self, offering: Sequence[Judge], metric: str) -> list[Judge]:
        """A judge with weight 0 leaves the metric's panel, and is not asked."""
        panel = [judge for judge in offering if self._weight(judge.name, metric)]
        if offering and not panel:
            raise InputError(
                f"Every judge of {metric} has weight 0. Give one a weight under [[judges]]."
            )
        return panel

    def unequal(self, metrics: Sequence[Metric], panels: Mapping[str, Sequence[Judge]]) -> Weights:
        """A judge with weight 0 is listed if it is on another panel, so the fingerprint has it."""
        used = {judge.name: judge for panel in panels.values() for judge in panel}
        weights = {
            metric.name: {
                name: self._weight(name, metric.name)
                for name, judge in used.items()
                if offers(judge, metric)
            }
            for metric in metrics
            if isinstance(metric, JudgedMetric)
        }
        return {name: each for name, each in weights.items() if len(set(each.values())) > 1}

    def _weight(self, judge: str, metric: str) -> float:
        weight = self._given.get(judge, 1.0)
        return weight.get(metric, 1.0) if isinstance(weight, dict) else weight

    @cached_property
    def _given(self) -> dict[str, float | dict[str, float]]:
        return {
            judge: {self._metric_name(name, judge): weight for name, weight in table.weight.items()}
            if isinstance(table.weight, dict)
            else table.weight
            for judge, table in self._settings_of.items()
        }

    def _metric_name(self, name: str, judge: str) -> str:
        place = f"The weight of {judge} under [[judges]]"
        try:
            metrics = self._project.metrics([name])
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if len(metrics) != 1 or not isinstance(metrics[0], JudgedMetric):
            raise InputError(f"{place}: '{name}' is not a judged metric. Remove it.")
        return metrics[0].name


def offers(judge: Judge, metric: JudgedMetric) -> bool:
    return all(aspect in judge.aspects for aspect in metric.aspects)


def shares_of(judge: str, weights: Weights) -> dict[str, float]:
    """Rounded shares, so that weights of 3 and 1 give the same fingerprint as 0.75 and 0.25."""
    return {
        metric: round(panel[judge] / sum(panel.values()), 6)
        for metric, panel in weights.items()
        if judge in panel
    }


def dominant_family(
    panel: Sequence[PanelModel | None], metric: str, weights: Weights, app: AppSettings
) -> list[PanelModel]:
    """The models of one family, if they hold so much weight that in effect they judge alone.

    Refuses the application's own family, unless it has a `same_family_reason`. In `panel`, `None`
    stands for a judge that is not a language model.
    """
    models = [member for member in panel if member]
    like_app = [member for member in models if member.is_kin(app)]
    # A model of unknown family may belong to any.
    families = [[m for m in models if m.family in (None, each.family)] for each in models]
    for group in filter(None, (like_app, *families)):
        share = sum(weights[metric][m.name] for m in group) / sum(weights[metric].values())
        most = max_family_share(len(group), len(panel))
        if round(share, 2) <= round(most, 2):
            continue
        if group is like_app and not any(member.settings.same_family_reason for member in like_app):
            raise InputError(
                f"{' and '.join(member.name for member in like_app)} would hold {share:.0%} of the "
                f"weight on {metric}, and so judge the application's own model family in effect "
                f"alone. Under [[judges]], lower that weight to {most:.0%} of the sum at most, "
                'or state an exception, same_family_reason = "…".'
            )
        return group
    return []
