"""The demo: evaluate the example application, gate a bad change, and watch its traffic."""

import shutil
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from doryang.actions import Alert
from doryang.datasets import Drift, check_drift, drift_page
from doryang.demo.projects import copy_missing
from doryang.demo.traffic import NEW_SUBJECT_DAYS, watch_traffic
from doryang.files import write_text
from doryang.gate import GateResult, RuleProof, check_gate, gate_page, measure_baseline
from doryang.monitor import list_alerts
from doryang.project import SETTINGS_FILE, Location, Project, read_settings
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION
from doryang.review import Progress, review_progress
from doryang.runs import Options, Run, load_run, run_app

BAD_CHANGE = ("KOREAN_BIGRAMS = True", "KOREAN_BIGRAMS = False")

_STORE = ".doryang/doryang.db"
_JUDGE = """
# Instant and offline. The default judge, "local", also understands paraphrases.
[[judges]]
model = "builtin"
"""
_OLD_VERSION = """
# In a git repository, the old version is checked out instead.
[gate.baseline_app]
python = "helpdesk_before:answer"
"""


@dataclass(frozen=True)
class Demo:
    """What `run_demo` found at each step."""

    run: Run
    proof: RuleProof
    gate: GateResult
    changed_run: Run
    traffic: Run
    drift: Drift
    alerts: list[Alert]
    review: Progress


def run_demo(folder: Location = "doryang-demo", *, progress: bool = True) -> Demo:
    """Copy the example project to `folder` and take it through a day's work, as `demo` does.

    Its settings name the `builtin` judge, so nothing is downloaded.
    An earlier copy keeps its traffic and your edits, except those in its `bad-change` folder.
    """
    main, changed = Path(folder), Path(folder, "bad-change")
    if (main / SETTINGS_FILE).exists() and not (main / "helpdesk.py").exists():
        raise InputError(f"{main} holds a project of your own. Give the demo another folder.")
    copy_missing("example", main)
    _pin_judge(main / SETTINGS_FILE)
    run = run_app(**_options(main, progress))
    run.report(main / "report.html")
    proof = measure_baseline(**_options(main, progress))

    _write_change(main, changed)
    options = _options(changed, progress)
    result = check_gate(base="", **options)
    changed_run = load_run(result.run, config=options["config"], store=options["store"])
    write_text(changed / "gate.html", gate_page(result, changed_run))

    config, store = main / SETTINGS_FILE, main / _STORE
    project = Project.open(config, store)
    since = watch_traffic(project) - timedelta(days=NEW_SUBJECT_DAYS)
    drift = check_drift(project.cases_file, PRODUCTION, since=since, config=config, store=store)
    write_text(main / "drift.html", drift_page(drift))
    traffic = load_run(PRODUCTION, config=config, store=store)
    alerts = list_alerts(config=config, store=store)
    review = review_progress(config=config, store=store)
    return Demo(run, proof, result, changed_run, traffic, drift, alerts, review)


def _pin_judge(config: Path) -> None:
    """In the file, so that commands typed in the folder later use the same judge."""
    if not read_settings(config).names_judges:
        write_text(config, config.read_text(encoding="utf-8") + _JUDGE)


def _options(folder: Path, progress: bool) -> Options:
    return {"config": folder / SETTINGS_FILE, "store": folder / _STORE, "progress": progress}


def _write_change(main: Path, changed: Path) -> None:
    changed.mkdir(exist_ok=True)
    for name in ("articles.jsonl", "cases.jsonl", "baseline.json"):
        shutil.copyfile(main / name, changed / name)
    source = (main / "helpdesk.py").read_text(encoding="utf-8")
    texts = {
        "helpdesk_before.py": source,
        "helpdesk.py": source.replace(*BAD_CHANGE),
        SETTINGS_FILE: (main / SETTINGS_FILE).read_text(encoding="utf-8") + _OLD_VERSION,
    }
    for name, text in texts.items():
        (changed / name).write_text(text, encoding="utf-8")
