"""Whether today's numbers can be trusted."""

from doryang.health.records import Status
from doryang.health.status import project_status
from doryang.project import Location, Project


def check_status(*, config: Location | None = None, store: Location | None = None) -> Status:
    """Five answers with their evidence, as `doryang status` gives them. Nothing is written."""
    project = Project.open(config, store)
    return project_status(project, project.open_database(create=False))
