"""The headers under which a project's set of cases is read as traffic."""

from doryang.project import Project

_READ_AS_LOG = ("question", "history", "segment", "weight", "time")


def set_columns(project: Project) -> dict[str, str]:
    """The settings' headers of those fields of a set that traffic has too."""
    return {name: header for name, header in project.columns().items() if name in _READ_AS_LOG}
