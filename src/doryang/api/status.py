"""Whether today's numbers can be trusted."""

from doryang.production.status import project_status
from doryang.records.status import Status
from doryang.runs.project import Location, Project


def check_status(*, config: Location | None = None, store: Location | None = None) -> Status:
    """Five answers with their evidence, as `doryang status` gives them. Nothing is written."""
    project = Project.open(config, store)
    return project_status(project, project.open_database(create=False))
