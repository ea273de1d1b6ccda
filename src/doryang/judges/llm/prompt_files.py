"""The prompts that come with Doryang, and users' replacements for them."""

from pathlib import Path

from doryang.records.errors import InputError, did_you_mean

_BUILT_IN = Path(__file__).with_name("prompts")


def load_prompts(folder: Path | None) -> dict[str, str]:
    """Each prompt by name, from `folder` where that has a file for it."""
    paths = {path.name: path for path in _built_in_files()}
    for path in _files_in(folder) if folder else ():
        if path.name not in paths:
            raise InputError(
                f"{path} is not the name of a prompt.{did_you_mean(path.name, paths)} "
                f"Rename or move it; the prompts are {', '.join(paths)}."
            )
        paths[path.name] = path
    return {path.stem: _read(path) for path in paths.values()}


def copy_prompts(folder: str | Path) -> list[Path]:
    """Writes the built-in prompts into `folder`, to be edited. Overwrites nothing."""
    copies = {Path(folder, source.name): source for source in _built_in_files()}
    for copy in copies:
        if copy.exists():
            raise InputError(f"{copy} already exists. Choose another folder, or move the file.")
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for copy, source in copies.items():
            copy.write_bytes(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write prompts to {folder}: {error.strerror}.") from error
    return list(copies)


def _built_in_files() -> list[Path]:
    return sorted(_BUILT_IN.glob("*.txt"))


def _files_in(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(
            f"Cannot read the prompts folder {folder}: {error.strerror}. "
            "Correct `prompts` under [[judges]], or remove it to use the built-in prompts."
        ) from error


def _read(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read the prompt {path} as UTF-8 text: {error}.") from error
    if not text:
        raise InputError(f"The prompt {path} is empty. Delete it to use the built-in one.")
    return text
