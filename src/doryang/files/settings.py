"""Find and read `doryang.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import Settings

SETTINGS_FILE = "doryang.toml"


def find_settings(start: Path) -> Path | None:
    """The settings file in `start` or the nearest folder above it, within its git repository."""
    for folder in (start, *start.parents):
        if (folder / SETTINGS_FILE).is_file():
            return folder / SETTINGS_FILE
        if (folder / ".git").exists():
            break
    return None


def read_settings(path: Path) -> Settings:
    try:
        return parse_settings(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_settings(content: bytes, source: str) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), Settings)
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8, which TOML requires. Save it so.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{source} is nested too deeply.") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: {_explain(str(error))}") from None


def _explain(problem: str) -> str:
    problem, _, place = problem.partition(" - at `$.")
    place = place.rstrip("`")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        known = _keys_at(re.findall(r"[a-z_]+", place))
        where = f" in [{place}]" if place else ""
        advice = did_you_mean(unknown[1].lower(), known) or f" Known keys: {', '.join(known)}."
        return f"unknown key '{unknown[1]}'{where}.{advice}"
    return f"{place}: {problem}." if place else f"{problem}."


def _keys_at(tables: list[str]) -> list[str]:
    section: Any = Settings
    for table in tables:
        section = {field.name: field.type for field in msgspec.structs.fields(section)}[table]
        while not hasattr(section, "__struct_fields__"):
            section = section.__args__[0]
    return list(section.__struct_fields__)
