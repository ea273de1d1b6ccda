"""The five answers in a terminal, and the phrases that the front page shares with it."""

from collections.abc import Iterator

from doryang.health.records import Answer, Evidence, Question, Status
from doryang.render.view import Command, Indented, Text, Tone, View, paragraphs

TITLE = "Can I trust my numbers today?"
TONES: dict[Answer, Tone] = {"yes": "good", "no": "bad", "unknown": "warn"}
_INDENT = 9


def status_view(status: Status) -> View:
    title = Text(f"{TITLE} ", "strong"), Text(summary(status), TONES[status.answer])
    return paragraphs([title], *map(_question_view, status.questions))


def _question_view(question: Question) -> Iterator[View]:
    answer = Text(question.answer.upper().ljust(_INDENT), TONES[question.answer])
    yield answer, Text(question.question, "strong")
    for evidence, commands in steps(question):
        minor = evidence.answer == "yes" and question.answer != "yes"
        yield Indented(Text(evidence.message, "muted" if minor else "", 1000), _INDENT)
        yield from (Indented(Command(command), _INDENT + 2) for command in commands)


def summary(status: Status) -> str:
    answers = [question.answer for question in status.questions]
    counts = (
        f"{answers.count(each)} {each}" for each in ("yes", "no", "unknown") if each in answers
    )
    overall = {"yes": "Yes", "no": "No", "unknown": "Cannot tell"}[status.answer]
    return f"{overall}: {', '.join(counts)}"


def steps(question: Question) -> list[tuple[Evidence, tuple[str, ...]]]:
    """Each piece of evidence with its commands. Repeated commands are shown only the last time."""
    last = {each.commands: each for each in question.evidence}
    return [
        (each, each.commands if last[each.commands] is each else ()) for each in question.evidence
    ]
