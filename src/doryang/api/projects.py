"""Set up projects."""

from importlib.resources import files
from pathlib import Path

from doryang.files.writing import replacing
from doryang.runs.project import Location


def init_project(folder: Location = ".") -> list[Path]:
    """Write starter settings, cases and an adapter, as `doryang init` does.

    Returns the files written. Files that exist are left as they are.
    """
    return copy_missing("starter", Path(folder))


def copy_missing(template: str, folder: Path) -> list[Path]:
    written = []
    for source in sorted((files("doryang") / template).iterdir(), key=lambda file: file.name):
        target = folder / source.name
        if source.is_file() and source.name != "__init__.py" and not target.exists():
            with replacing(target) as draft:
                draft.write_bytes(source.read_bytes())
            written.append(target)
    return written


def copy_prompts(folder: Location = "judge-prompts") -> list[Path]:
    """Write the language-model judge's prompts out to be edited, as `doryang prompts` does."""
    from doryang.judges import llm

    return llm.copy_prompts(Path(folder))
