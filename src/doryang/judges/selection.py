"""Build the judge that the settings name."""

from doryang.judges.protocol import Judge
from doryang.records.errors import InputError
from doryang.records.settings import Settings


def open_judge(settings: Settings) -> Judge:
    if [judge.model for judge in settings.judges] != ["builtin"]:
        raise InputError('[[judges]]: the one judge on offer is model = "builtin".')
    from doryang.judges.builtin import BuiltinJudge

    return BuiltinJudge()
