"""The `doryang` command. Each subcommand parses, calls one function of the API, and renders."""

from doryang.cli.app import main

__all__ = ["main"]
