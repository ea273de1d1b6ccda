"""A project that holds one of everything, and all that can be read back from one.

After a format has changed, keep a new copy beside the old ones, which are never rewritten:
`PYTHONPATH=tests .venv/bin/python -m support.stored_data`.
"""

import contextlib
import gzip
import json
import shutil
import sqlite3
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

import doryang
from doryang.actions import pending_deliveries
from doryang.actions.store import recent_events
from doryang.datasets import read_set, records as casesets
from doryang.gate import records as baselines
from doryang.gate.store import last_gate
from doryang.gate.terms.baseline_file import measurement_of, read_baseline
from doryang.project import Project
from doryang.review import Reviewer
from doryang.samples import backlog, daily_totals
from doryang.store import schema, stored_calibrations, stored_labels
from support.commands import wait_until
from support.server import Server

KEPT = Path(__file__).parents[1] / "stored"
STORE = Path(".doryang/doryang.db")
FORMATS = f"store-{schema.REVISION}_baseline-{baselines.FORMAT}_set-{casesets.FORMAT}"
FILES = ("doryang.toml", "cases.jsonl", "cases.jsonl.manifest.json", "baseline.json")

SETTINGS = """cases = "cases.jsonl"

[app]
python = "shop:answer"

[production]
sample = 1.0
segments = ["topic"]

[[actions]]
name = "undo the release"
drop = 0.2
means = "roll_back"
command = ["true"]
"""
APPLICATION = """
def answer(question):
    fact = "환불은 5일이 걸립니다." if "환불" in question else "A parcel takes three days."
    return {"answer": fact, "contexts": [{"id": "terms", "text": fact}]}
"""
ASKED = {"refunds": "환불은 얼마나 걸리나요?", "shipping": "How long does a parcel take?"}


def contents():
    """What the product's own readers find in the project of the present folder."""
    database, baseline = Project.open().database, read_baseline(Path("baseline.json"))
    runs = [doryang.load_run(record.id) for record in doryang.list_runs()]
    found = {
        "runs": {run.id: {"cases": run.cases, "metrics": run.metrics} for run in runs},
        "records": [run.record for run in runs if run.id != "production"],
        "gate": last_gate(database),
        "labels": stored_labels(database, "faithfulness"),
        "certificates": stored_calibrations(database),
        "flagged": doryang.flagged_reviews(),
        "tokens": doryang.list_tokens(),
        "totals": daily_totals(database, metric="faithfulness"),
        "alerts": doryang.list_alerts(all=True),
        "events": recent_events(database),
        "actions": doryang.list_actions(),
        "baseline": baseline,
        "baseline is intact": baseline and measurement_of(baseline) == baseline.measurement,
        "set": Path("cases.jsonl").exists() and read_set(Path("cases.jsonl")),
    }
    return json.loads(msgspec.json.encode(found))


def unpack(kept):
    """Into the present folder. Returns what was read from it when it was written."""
    shutil.copytree(kept, ".", dirs_exist_ok=True)
    STORE.parent.mkdir()
    STORE.write_bytes(gzip.decompress((kept / "doryang.db.gz").read_bytes()))
    return json.loads(gzip.decompress((kept / "contents.json.gz").read_bytes()))


def _traffic():
    now = datetime.now(UTC)
    for number in range(-200, 0):
        topic, broken = list(ASKED)[number % 2], number > -60 and number % 2
        fact = "A parcel takes three days." if number % 2 else "환불은 5일이 걸립니다."
        yield {
            "id": f"q{number}",
            "time": (now + timedelta(hours=number)).isoformat(),
            "topic": topic,
            "user": f"customer-{number % 7}",
            "version": "2" if number > -60 else "1",
            "question": ASKED[topic],
            "contexts": [fact],
            "answer": "Our partner bank pays 75 euros by cheque." if broken else fact,
        }


def _live_a_little():
    Path("doryang.toml").write_text(SETTINGS)
    Path("shop.py").write_text(APPLICATION)
    log = [{"question": f"{q} ({n})", "topic": t} for n in range(20) for t, q in ASKED.items()]
    doryang.build_cases(log, size=12, by="topic")
    doryang.measure_baseline()
    doryang.check_gate(base="")
    run = doryang.load_run()
    doryang.calibrate([{"id": id, "metric": "faithfulness", "value": 1} for id in run.ids], run)
    doryang.add_token("night shift", "reviewer")
    project = Project.open()
    with Server() as server:
        server.client.post("/api/cases", json=list(_traffic())).raise_for_status()
        wait_until(lambda: not backlog(project.database) and doryang.list_alerts(), 180)
        wait_until(lambda: not pending_deliveries(project.database))
    reviewer = Reviewer(project, "night shift")
    item = reviewer.next()
    reviewer.label(
        item.key, {each.metric: 0 for each in item.rubric}, "말투가 무례함", flagged=True
    )


def keep():
    kept = KEPT / FORMATS
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        _live_a_little()
        found = json.dumps(contents()).encode()
        with contextlib.closing(sqlite3.connect(STORE)) as connection:
            connection.execute("VACUUM INTO 'whole.db'")
        kept.mkdir()
        for name in FILES:
            shutil.copyfile(name, kept / name)
        (kept / "doryang.db.gz").write_bytes(gzip.compress(Path("whole.db").read_bytes()))
        (kept / "contents.json.gz").write_bytes(gzip.compress(found))


if __name__ == "__main__":
    keep()
