"""What a reviewer waits for, with a million samples of which 15% are queued."""

import sys
import tempfile
import time
from collections import defaultdict
from statistics import median

from support.reviewing import METRIC, arrive, project_with
from support.samples import sample

from doryang.calibration import current_calibration
from doryang.review import Reviewer

LABELS = 500
BATCH = 10_000


def main(count: int, folder: str) -> None:
    project, spent = project_with(f"{folder}/doryang.db"), defaultdict(list)
    for first in range(0, count, BATCH):
        numbers = range(first, first + BATCH)
        samples = [sample(n, segment=f"segment {n % 7}", probability=0.05) for n in numbers]
        arrive(project, samples, [n % 100 / 100 for n in numbers])

    def timed(name, function, *arguments):
        wall, cpu = time.perf_counter(), time.process_time()
        result = function(*arguments)
        spent[name].append((time.perf_counter() - wall, time.process_time() - cpu))
        return result

    reviewer = Reviewer(project, "reviewer")
    for done in range(LABELS):
        item = timed("next", reviewer.next)
        timed("label", reviewer.label, item.key, {METRIC: int(item.case.id) % 100 // 34})
        if done >= LABELS - 10:
            progress = timed("progress", reviewer.progress)
            timed("calibration, after a label", current_calibration, project)
            timed("calibration, again", current_calibration, project)
    print(f"{count:,} samples, {progress.queued:,} queued, {LABELS} labels; medians in ms")
    for name, pairs in spent.items():
        wall, cpu = (1000 * median(each) for each in zip(*pairs, strict=True))
        print(f"{name:28} wall {wall:7.1f}  CPU {cpu:7.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000, folder)
