import shlex

import pytest
from markdown_it import MarkdownIt

from doryang.render.html import show
from doryang.render.markdown import markdown
from doryang.render.terminal import plain_text
from doryang.render.view import (
    Bullets,
    Code,
    Column,
    Command,
    Folded,
    Heading,
    Indented,
    Table,
    Text,
    one_line,
    paragraphs,
)

HOSTILE = "<img src=x> [a](http://b) **c** | `d` ```\n::error::e \x1b[31m ##[group]"


def everything(text):
    return [
        Heading(text),
        (Text(text, "strong"), Text(text, "bad", link="#a"), text),
        Table([text, Column(text, "figure")], [[text, [text, text]]], title=text),
        Bullets([text, [text, text]]),
        Folded(text, Indented(text)),
        Command(text),
        Code(text),
    ]


def test_one_table_in_three_formats():
    table = Table(["Rule", Column("Now", "figure")], [["floor", Text("0.5", "strong")]])
    assert [line.split() for line in plain_text(table).splitlines()[::2]] == [
        ["Rule", "Now"],
        ["floor", "0.5"],
    ]
    assert markdown(table) == "| Rule | Now |\n| --- | ---: |\n| floor | <b>0.5</b> |"
    assert '<td class="figure"><b>0.5</b></td>' in show(table)


def test_users_text_commands_no_terminal_or_runner():
    shown = plain_text(everything(HOSTILE))
    assert "\x1b" not in shown and "##[" not in shown
    assert not [line for line in shown.splitlines() if line.lstrip().startswith("::")]


@pytest.mark.parametrize(
    "as_html", [show, lambda view: MarkdownIt().enable("table").render(markdown(view))]
)
def test_users_text_adds_no_element(as_html):
    assert as_html(everything(HOSTILE)).count("<") == as_html(everything("a")).count("<")


def test_a_line_keeps_its_spaces_and_loses_its_breaks():
    assert one_line("a  b \r\n\t c") == "a  b c"
    assert one_line("abcdef", 4) == "abc…"


def test_a_long_command_can_be_pasted():
    command = f"doryang accept --reason '{'a long reason ' * 9}' " + "--base main " * 12
    shown = plain_text(Indented(Command(command))).strip().removeprefix("$")
    assert "\\\n" in shown
    assert shlex.split(shown.replace("\\\n", "")) == shlex.split(command)


def test_a_wide_table_is_split_and_repeats_its_first_column():
    table = Table(["Metric", *"abcdefghijkl"], [["recall", *["0.50 10/10"] * 12]], wide=True)
    rows = [line for line in plain_text(table).splitlines() if line.startswith("recall")]
    assert [row.count("0.50 10/10") for row in rows] == [6, 6]


def test_empty_paragraphs_leave_no_gap():
    assert paragraphs(["a"], [], ["b", "c"]) == ["a", "", "b", "c"]
