"""Why a judge that is no language model leaves a text unjudged."""

from doryang.records.verdicts import Unjudged

TOO_SHORT = Unjudged("not_applicable", "the answer is too short to show its topic")


def declines(role: str) -> Unjudged:
    return Unjudged("not_applicable", f"the {role} declines to answer")


def no_statement(role: str) -> Unjudged:
    reason = f"the {role} has no statement to look for, as with a bare yes or no"
    return Unjudged("not_applicable", reason)
