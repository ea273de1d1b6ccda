"""Which calibration holds, where several judges' scores stand side by side."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from doryang.records.runs import JudgeIdentity, Note
from doryang.runs import Results, calibration_status


def standing_notes(
    runs: Sequence[Results], metrics: Collection[str], called: Sequence[JudgeIdentity] = ()
) -> list[Note]:
    """One for the judges of each run, and one for those `called` on the first run's answers."""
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
