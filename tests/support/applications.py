import asyncio
from pathlib import Path

from doryang.records.cases import Case
from doryang.records.settings import AppSettings
from doryang.runs import open_application


def ask_all(questions, function=None, **settings):
    """Put questions or cases to an application, as many at a time as it allows."""

    async def main():
        application = open_application(AppSettings(**settings), Path.cwd(), function)
        slots = asyncio.Semaphore(application.concurrency)

        async def answer(item):
            async with slots:
                case = item if isinstance(item, Case) else Case(id=item, question=item)
                return await application.answer(case)

        try:
            return await asyncio.gather(*map(answer, questions))
        finally:
            await application.close()

    return asyncio.run(main())


def ask(function=None, question="When?", **settings):
    return ask_all([question], function, **settings)[0]
