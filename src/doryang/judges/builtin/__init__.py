"""The judge that needs no model: it compares wording, numbers, names and negation."""

from doryang.judges.builtin.judge import BuiltinJudge, judge_case

__all__ = ["BuiltinJudge", "judge_case"]
