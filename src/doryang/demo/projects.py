"""Set up projects."""

import json
from importlib.resources import files
from pathlib import Path

from doryang.files import atomic_path, write_text
from doryang.project import Location


def init_project(folder: Location = ".") -> list[Path]:
    """Write starter settings, cases, `doryang_app.py` and a GitHub workflow, like `doryang init`.

    Returns the files written. Files that exist are left as they are.
    """
    return copy_missing("starter", Path(folder)) + _write_workflow(Path(folder))


def _write_workflow(folder: Path) -> list[Path]:
    """GitHub reads workflows at the repository's root only. Outside git, that is `folder`."""
    project = folder.resolve()
    root = next((up for up in (project, *project.parents) if (up / ".git").exists()), project)
    target = (folder if root == project else root) / ".github" / "workflows" / "doryang.yml"
    if target.exists():
        return []
    # A JSON string is a YAML string too, but GitHub would still evaluate an expression in it.
    inside = project.relative_to(root).as_posix().replace("${{", "${{ '${{' }}")
    template = (files("doryang") / "starter" / "workflows" / target.name).read_text("utf-8")
    write_text(target, template.replace("PROJECT_FOLDER", json.dumps(inside, ensure_ascii=False)))
    return [target]


def copy_missing(template: str, folder: Path) -> list[Path]:
    written = []
    for source in sorted((files("doryang") / template).iterdir(), key=lambda file: file.name):
        target = folder / source.name
        if source.is_file() and source.name != "__init__.py" and not target.exists():
            with atomic_path(target) as draft:
                draft.write_bytes(source.read_bytes())
            written.append(target)
    return written


def copy_prompts(folder: Location = "judge-prompts") -> list[Path]:
    """Write the language-model judge's prompts out to be edited, as `doryang prompts` does."""
    from doryang import judges

    return judges.copy_prompts(Path(folder))
