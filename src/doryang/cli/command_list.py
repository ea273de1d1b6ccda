"""The commands in `doryang --help`, by what they are for."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Start": "demo init status",
    "Score": "score run retrieval import",
    "Read the results": "runs show diagnose report export compare pairwise delete",
    "Gate changes": "baseline gate accept prove needs",
    "Check the judge": "sheet calibrate review audit improve weights prompts",
    "Keep the cases like your traffic": "cases drift",
    "Watch production": "serve alerts monitor actions plan",
    "Look after the server": "tokens forget worker store",
}
_LONGEST_SUMMARY = 90


class CommandList(TyperGroup):
    # Typer's versions differ in where they keep the context's and the formatter's types.
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (
                            name.ljust(width),
                            self.commands[name].get_short_help_str(_LONGEST_SUMMARY),
                        )
                        for name in names.split()
                    ]
                )
