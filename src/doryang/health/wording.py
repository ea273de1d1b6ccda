"""Words that the terminal's status and the front page share."""

from doryang.health.records import Evidence, Question, Status

TITLE = "Can I trust my numbers today?"


def summary(status: Status) -> str:
    answers = [question.answer for question in status.questions]
    counts = (
        f"{answers.count(each)} {each}" for each in ("yes", "no", "unknown") if each in answers
    )
    verdict = {"yes": "Yes", "no": "No", "unknown": "Cannot tell"}[status.answer]
    return f"{verdict}: {', '.join(counts)}"


def steps(question: Question) -> list[tuple[Evidence, tuple[str, ...]]]:
    """Each piece of evidence with its commands, which are shown only the last time they come."""
    last = {each.commands: each for each in question.evidence}
    return [
        (each, each.commands if last[each.commands] is each else ()) for each in question.evidence
    ]
