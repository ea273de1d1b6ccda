"""The five answers in a terminal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.padding import Padding
from rich.text import Text

from doryang.health.records import Question, Status
from doryang.health.wording import TITLE, steps, summary
from doryang.render.terminal_parts import paragraphs, plain

_COLOURS = {"yes": "green", "no": "red", "unknown": "yellow"}
_INDENT = 9
_WORD = re.compile(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""")


@dataclass(frozen=True)
class _Command:
    """Wrapped with backslashes, so that it can be pasted."""

    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = " " * (_INDENT + 2) + "$"
        for word in _WORD.findall(self.text):
            if len(f"{line} {word} \\") > options.max_width:
                yield _unbroken(f"{line} \\")
                line = " " * (_INDENT + 5)
            line += f" {word}"
        yield _unbroken(line)


def _unbroken(line: str) -> Text:
    """A word may be wider than the terminal, and a line break within it would be pasted too."""
    return Text(line, "cyan", overflow="ignore", no_wrap=True)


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
            yield _Command(command)
