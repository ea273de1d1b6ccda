"""The contents of `doryang.toml`."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0)]


class Section(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A table of the settings file."""


class AppSettings(Section, frozen=True):
    python: str | None = None
    """`module:function`."""
    url: str | None = None
    command: tuple[str, ...] | None = None
    headers: dict[str, str] = {}
    """Sent to `url`. `${NAME}` in a value is read from the environment."""
    concurrency: Count = 8
    timeout: Seconds = 60.0
    model: str | None = None
    prompts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.python, self.url, self.command)) > 1:
            raise ValueError("Set only one of python, url and command")


class JudgeSettings(Section, frozen=True):
    model: str


class Settings(Section, frozen=True):
    cases: str | None = None
    columns: dict[str, str] = {}
    """Field name to header, for files whose headers are not recognised."""
    metrics: tuple[str, ...] | None = None
    store: str = "sqlite:///.doryang/doryang.db"
    app: AppSettings = AppSettings()
    judges: tuple[JudgeSettings, ...] = (JudgeSettings(model="builtin"),)
