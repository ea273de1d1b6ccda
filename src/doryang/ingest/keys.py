"""Under another key, `forget` would find nobody, and seem to have done its work."""

from doryang.ingest.masking import pseudonym
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.runs import KEY_VARIABLE
from doryang.samples import touch_key_mark


def key_mark(project: Project) -> str:
    return pseudonym(project, "")


def remember_key(project: Project) -> None:
    if not touch_key_mark(project.database, key_mark(project)):
        raise InputError(
            f"The servers of {project.database.name} use another redaction key, so one user would "
            f"get two pseudonyms. Set {KEY_VARIABLE} to theirs; if they have none, it is the text "
            "of their .doryang/redaction.key. To change the key: doryang store adopt-key"
        )
