import asyncio

from doryang.gate.versions.old_version import old_application
from doryang.project import Project
from doryang.records.cases import Case

FUNCTION = '[app]\npython = "app:answer"\n'


def ask_old(root, commit, *batches):
    """The old version's cases for each batch of questions in turn; a batch is asked at once."""

    async def main():
        answered = []
        async with old_application(Project.open(root / "doryang.toml"), commit) as application:
            for batch in batches or (["When?"],):
                cases = (Case(id=question, question=question) for question in batch)
                answered += await asyncio.gather(*map(application.answer, cases))
        return answered

    return asyncio.run(main())


def old_answer(root, commit):
    [case] = ask_old(root, commit)
    assert case.error is None
    return case.answer
