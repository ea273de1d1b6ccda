"""Set up projects."""

from importlib.resources import files
from pathlib import Path

from doryang.api.results import Run
from doryang.api.scoring import run_app
from doryang.files.settings import SETTINGS_FILE
from doryang.files.writing import replacing
from doryang.records.errors import InputError
from doryang.runs.project import Location


def init_project(folder: Location = ".") -> list[Path]:
    """Write starter settings, cases and an adapter, as `doryang init` does.

    Returns the files written. Files that exist are left as they are.
    """
    return _copy_missing("starter", Path(folder))


def run_demo(folder: Location = "doryang-demo", *, progress: bool = True) -> Run:
    """Copy the example project to `folder` and evaluate it, as `doryang demo` does.

    Edits to an earlier copy are kept. The report is written to `report.html` there.
    """
    target = Path(folder)
    if (target / SETTINGS_FILE).exists() and not (target / "helpdesk.py").exists():
        raise InputError(f"{target} holds a project of your own. Give the demo another folder.")
    _copy_missing("example", target)
    store = target / ".doryang" / "doryang.db"
    run = run_app(config=target / SETTINGS_FILE, store=store, progress=progress)
    run.report(target / "report.html")
    return run


def _copy_missing(template: str, folder: Path) -> list[Path]:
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
