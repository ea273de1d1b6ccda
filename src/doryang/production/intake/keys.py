"""Under another key, `forget` would find nobody, and seem to have done its work."""

from doryang.production.intake.masking import pseudonym
from doryang.runs.project import Project
from doryang.store.samples.key_marks import touch_key_mark


def key_mark(project: Project) -> str:
    return pseudonym(project, "")


def remember_key(project: Project) -> None:
    touch_key_mark(project.database, key_mark(project))
