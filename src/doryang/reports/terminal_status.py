"""The five answers in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.records.status import Question, Status
from doryang.reports.status_wording import TITLE, steps, summary
from doryang.reports.terminal import plain
from doryang.reports.terminal_parts import paragraphs

_COLOURS = {"yes": "green", "no": "red", "unknown": "yellow"}
_INDENT = 9


def status_view(status: Status) -> RenderableType:
    title = Text.assemble((f"{TITLE} ", "bold"), (summary(status), _COLOURS[status.answer]))
    return paragraphs([title], *map(_lines, status.questions))


def _lines(question: Question) -> Iterator[RenderableType]:
    answer = question.answer.upper().ljust(_INDENT), f"bold {_COLOURS[question.answer]}"
    yield Text.assemble(answer, (question.question, "bold"))
    for evidence, commands in steps(question):
        message = plain(evidence.message, limit=1000)
        if evidence.answer == "yes" and question.answer != "yes":
            message.stylize("dim")
        yield Padding(message, (0, 0, 0, _INDENT), expand=False)
        for command in commands:
            yield Padding(Text(f"$ {command}", "cyan"), (0, 0, 0, _INDENT + 2), expand=False)
