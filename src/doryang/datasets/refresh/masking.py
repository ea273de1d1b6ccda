"""Cases that were drawn before a redaction pattern was added."""

from msgspec.structs import replace

from doryang.datasets.records import CaseSet, was_drawn
from doryang.records.cases import Case, Turn
from doryang.text import Redactor


def masked_anew(case_set: CaseSet, redactor: Redactor) -> CaseSet:
    """Drawn cases, retired ones too, as they would be drawn today. Hand-written ones stay."""
    manifest = case_set.manifest
    retired = tuple(replace(each, case=_masked(each.case, redactor)) for each in manifest.retired)
    return replace(
        case_set,
        cases=tuple(_masked(case, redactor) for case in case_set.cases),
        manifest=replace(manifest, retired=retired),
    )


def _masked(case: Case, redactor: Redactor) -> Case:
    if not was_drawn(case):
        return case
    return replace(
        case,
        question=case.question and redactor.redact(case.question),
        history=tuple(Turn(turn.role, redactor.redact(turn.content)) for turn in case.history),
        segment=case.segment and redactor.redact(case.segment),
    )
