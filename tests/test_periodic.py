import threading
import time

from doryang import InputError
from doryang.periodic import Backoff, PeriodicJob


class Pauses(list):
    """Stands for the stop signal: it notes each pause without waiting, and stops after `count`."""

    def __init__(self, count):
        self.count = count

    def __bool__(self):
        return True

    def wait(self, seconds):
        self.append(seconds)
        return len(self) == self.count


def pauses_of(outcomes, **options):
    remaining, pauses = iter(outcomes), Pauses(len(outcomes))

    def work():
        if next(remaining) == "fails":
            raise InputError("No luck.")

    PeriodicJob(work=work, every=0.5, failure="It is stuck", **options).repeat(pauses)
    return pauses


def test_pauses_double_with_each_failure_until_a_run_succeeds(capsys):
    outcomes = ["fails"] * 4 + ["works", "fails"]
    assert pauses_of(outcomes, backoff=Backoff(10)) == [2, 4, 8, 10, 0.5, 2]
    assert capsys.readouterr().err.count("It is stuck: No luck.") == 5


def test_a_job_may_choose_its_pause_after_a_failure():
    assert pauses_of(["fails"], on_failure=lambda error, message: 900) == [900]


def test_only_a_throttled_job_rests_for_the_processor_time_that_it_took(monkeypatch):
    clock = iter([0, 1, 1, 9])
    monkeypatch.setattr(time, "thread_time", lambda: next(clock, 0))
    assert pauses_of(["works", "works"], throttled=True) == [20, 60]
    assert pauses_of(["works"]) == [0.5]


def test_a_started_job_ends_when_it_is_stopped():
    stop, ran = threading.Event(), threading.Event()
    thread = PeriodicJob(work=ran.set, every=3600, failure="").start(stop)
    assert ran.wait(30)
    stop.set()
    thread.join(30)
    assert not thread.is_alive()
