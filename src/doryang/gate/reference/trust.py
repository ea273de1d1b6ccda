"""Whether people have checked the judge that the gate relies on."""

from doryang.files.certificates import read_certificates
from doryang.gate.reference.governing import Reference
from doryang.gate.rules.stated import metric_name
from doryang.records.calibrations import Standing
from doryang.records.decisions import TRUSTED_JUDGE, Finding
from doryang.records.errors import InputError, did_you_mean
from doryang.records.runs import Note
from doryang.runs.project import Project
from doryang.runs.results import Results
from doryang.runs.standing import standing_note, standings
from doryang.store.labels import stored_certificates


def calibration_notes(project: Project, run: Results) -> tuple[Note, ...]:
    return standing_note(_standings(project, run))


def distrust(project: Project, reference: Reference, run: Results) -> list[Finding]:
    """The gated metrics whose judge `[gate] trusted_judge` asks more of, here or on the target."""
    asked = project.settings.gate.trusted_judge, reference.settings.gate.trusted_judge
    if not any(asked):
        return []
    named = {metric_name(name) for each in asked if not isinstance(each, bool) for name in each}
    baselines = filter(None, (reference.baseline, reference.upcoming))
    known = {metric.name for baseline in baselines for metric in baseline.metrics}
    for name in sorted(named - known):
        raise InputError(
            f"[gate] trusted_judge: the baseline does not measure '{name}'."
            f"{did_you_mean(name, known)}"
        )
    gated = {metric.name for metric in reference.baseline.metrics} - {*reference.baseline.excluded}
    return [
        Finding(
            rule=TRUSTED_JUDGE,
            verdict="undecided",
            metric=name,
            message=f"[gate] trusted_judge asks for a trusted judge of {name}, but its standing "
            f"is: {standing.reason}. Label answers from `doryang sheet`, and `doryang calibrate`.",
        )
        for name, standing in _standings(project, run).items()
        if name in gated and (True in asked or name in named) and not standing.trusted
    ]


def _standings(project: Project, run: Results) -> dict[str, Standing]:
    certificates = [*stored_certificates(project.database), *read_certificates(project.root)]
    return standings(run.record, certificates)
