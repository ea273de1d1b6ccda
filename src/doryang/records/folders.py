"""The folder for Doryang's own files, which must never reach version control."""

from contextlib import suppress
from pathlib import Path

_OWN_NAME = ".doryang"


def make_hidden_folder(folder: Path) -> None:
    """Make a folder that git ignores. An existing one is left alone, unless it is `.doryang`."""
    ignore = folder / ".gitignore"
    if folder.exists() and folder.name != _OWN_NAME:
        return
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
    # A full disk or a kill may have left the folder without the file, or the file empty.
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_text("*\n")
