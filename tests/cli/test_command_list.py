import re

from support.commands import doryang
from typer.main import get_command

from doryang.cli.app import app


def test_help_lists_every_command_once_and_whole():
    listing = doryang("--help").stdout
    assert sorted(re.findall(r"^  ([a-z]+)  ", listing, re.M)) == sorted(get_command(app).commands)
    assert not re.search(r"\.\.\.$", listing.partition("\n")[2], re.M)
