"""Generated traffic for the demo, taken in, scored and watched as the server would."""

import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from doryang.files import read_cases
from doryang.health import run_due_checks
from doryang.ingest import Receiver, SampleScorer, read_posted
from doryang.monitor import check_stored_traffic, last_arrival
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.user_code import import_function
from doryang.runs import production_run
from doryang.samples import utc_time

DAYS = 21
NEW_SUBJECT, NEW_SUBJECT_DAYS = "scooters", 7
BROKEN_SEGMENT, BROKEN_DAYS = "billing", 3

_QUERIES_A_DAY = 100
_NEW_SUBJECT_SHARE = 0.15

_Answering = Callable[..., Any]


def watch_traffic(project: Project) -> datetime:
    """Gives the traffic's end. What is stored already stays, as people may have labelled it."""
    if not production_run(project.database).record.size:
        with tempfile.TemporaryDirectory() as scratch:
            body = msgspec.json.encode(list(_traffic(project, Path(scratch))))
        exchanges = read_posted(body, project.settings.production)
        Receiver(project).store([[(each.case.id, each) for each in exchanges]])
    with SampleScorer(project) as scorer:
        while scorer.score_due():
            pass
    check_stored_traffic(project)
    run_due_checks(project)
    return utc_time(last_arrival(project.database) or 0)


def _traffic(project: Project, scratch: Path) -> Iterator[dict[str, object]]:
    cases = list(read_cases(project.cases_file))
    new = (project.root / "new-questions.txt").read_text(encoding="utf-8").splitlines()
    broken = _without_articles(project.root, scratch, cases)
    healthy: _Answering = import_function("helpdesk:answer", project.root.resolve())
    chance, now = random.Random(0), datetime.now(UTC)
    for number in range(DAYS * _QUERIES_A_DAY):
        days_ago = DAYS - (number + 1) / _QUERIES_A_DAY
        case = chance.choice(cases)
        question, segment = case.question, case.segment
        if days_ago < NEW_SUBJECT_DAYS and chance.random() < _NEW_SUBJECT_SHARE:
            question, segment = chance.choice(new), NEW_SUBJECT
        version, answer = ("1.5", broken) if days_ago < BROKEN_DAYS else ("1.4", healthy)
        yield {
            "id": f"query-{number + 1}",
            "time": now - timedelta(days=days_ago),
            "question": question,
            "segment": segment,
            "version": version,
            **answer(question),
        }


def _without_articles(root: Path, scratch: Path, cases: list[Case]) -> _Answering:
    """The help desk with an index that has lost the articles of one segment."""
    lost = {
        id for case in cases if case.segment == BROKEN_SEGMENT for id in case.relevant_ids or ()
    }
    articles = (root / "articles.jsonl").read_bytes().splitlines(keepends=True)
    kept = (line for line in articles if msgspec.json.decode(line)["id"] not in lost)
    (scratch / "articles.jsonl").write_bytes(b"".join(kept))
    shutil.copyfile(root / "helpdesk.py", scratch / "helpdesk_reindexed.py")
    return import_function("helpdesk_reindexed:answer", scratch)
