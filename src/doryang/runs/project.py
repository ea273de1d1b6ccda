"""A project: its settings, its folder and its store."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from doryang.files.settings import find_settings, read_settings
from doryang.records.errors import InputError
from doryang.records.settings import Settings

if TYPE_CHECKING:
    from doryang.store.database import Database

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Project:
    settings: Settings
    root: Path
    """The folder that paths in the settings start from."""
    store: str | None = None
    """A store chosen for this call, in place of the settings'."""

    @classmethod
    def open(cls, config: Location | None = None, store: Location | None = None) -> "Project":
        path = Path(config).absolute() if config else find_settings(Path.cwd())
        chosen = os.fspath(store) if store else os.environ.get("DORYANG_STORE")
        if path is None:
            return cls(Settings(), Path.cwd(), chosen)
        return cls(read_settings(path), path.parent, chosen)

    @property
    def cases_file(self) -> Path:
        if self.settings.cases is None:
            raise InputError(
                'No cases are set. Put cases = "cases.jsonl" in doryang.toml; '
                "`doryang init` writes one to start from."
            )
        return self.root / self.settings.cases

    def columns(self, given: Mapping[str, str] | None = None) -> dict[str, str]:
        return {**self.settings.columns, **(given or {})}

    @cached_property
    def database(self) -> "Database":
        return self.open_database(create=True)

    def open_database(self, *, create: bool) -> "Database":
        from doryang.store.database import Database

        if self.store:
            return Database(self.store, Path.cwd(), create=create)
        return Database(self.settings.store, self.root, create=create)
