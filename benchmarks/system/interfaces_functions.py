"""Time the Python functions one after another, for interfaces.py, in its project's folder.

They share one process, as in a notebook: the first to need a library pays for its import, and
peak memory is the process's so far. Each call prints one JSON line.
"""

import json
import resource
import time
from typing import Any

import doryang


def timed(name: str, *args: object, of: object = doryang, **kwargs: object) -> Any:
    wall, cpu = time.perf_counter(), time.process_time()
    result = getattr(of, name)(*args, **kwargs)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    owner = "doryang" if of is doryang else "run"
    print(json.dumps([f"{owner}.{name}()", wall, cpu, peak]))
    return result


def main() -> None:
    run = timed("evaluate", "answers.jsonl")
    timed("run_app")
    loaded = timed("load_run", run.id)
    timed("to_dict", of=loaded)
    timed("to_polars", of=loaded)
    timed("report", "report.html", of=loaded)
    timed("export", "export.jsonl", of=loaded)
    timed("compare_runs", run.id)
    timed("measure_baseline", earlier=[run])
    timed("check_gate", ["worse.jsonl"])
    timed("write_sheet", "sheet.xlsx", run.id)
    timed("calibrate", "labels.jsonl", run.id, random=True)
    timed("audit_judge", run.id)
    timed("queue_for_review", run.id)
    timed("import_scores", "scores.jsonl", "recorded")
    timed("build_cases", "log.jsonl", "drawn.jsonl")
    timed("check_cases", traffic="later.jsonl", run=run.id)
    timed("refresh_cases", "later.jsonl", cases="drawn.jsonl")
    timed("check_drift", "log.jsonl", "later.jsonl")
    timed("replay_monitor", "scores.jsonl")
    timed("check_monitor", store="live.db")
    timed("check_status")


if __name__ == "__main__":
    main()
