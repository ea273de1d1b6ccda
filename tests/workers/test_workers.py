"""Real PostgreSQL, Redis and worker processes. The judge is scripted: this tests plumbing."""

import json
import signal
import threading
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support.cluster import running, settings_for, workers, write_answers
from support.commands import doryang as command, wait_until
from support.model_server import ModelServer
from support.samples import sample
from support.services import PostgreSQL, Redis

import doryang
from doryang import samples
from doryang.project import Project
from doryang.records.runs import Fingerprint
from doryang.server.background import Background
from doryang.workers.broker import Broker, ClusterError
from doryang.workers.dispatching import Dispatcher, new_job

PRICE = "price = { input = 1.0, output = 1.0 }"


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


def configure(text, name="doryang.toml"):
    Path(name).write_text(text)
    return Project.open(name)


def add_samples(project, count):
    added = [sample(n, answer=f"Parcel {n} arrives within three days.") for n in range(count)]
    with project.database.transaction() as connection:
        samples.add_samples(connection, added)


def test_a_run_on_workers_equals_one_on_one_machine_and_keeps_its_budget(postgresql_store, redis):
    file = write_answers(150)
    with ModelServer() as judge:
        configure(settings_for(judge, redis.url, judging=PRICE))
        alone = doryang.evaluate(file)
        with workers(2) as started:
            before = len(judge.calls)
            shared = doryang.evaluate(file, workers=True)
            [usage], [usage_alone] = shared.record.usage, alone.record.usage
            assert shared.scores == alone.scores
            assert shared.record.fingerprint == alone.record.fingerprint
            assert usage.calls == len(judge.calls) - before
            assert 0 < usage.calls - usage_alone.calls <= 2  # each worker asks what is served

            budget = usage.dollars / 2
            short = doryang.evaluate(file, workers=True, budget=budget)
            assert 0.8 * budget < short.record.usage[0].dollars <= budget
            reasons = {s.reason for s in short.scores["faithfulness"] if s.status != "scored"}
            assert [f"budget of ${budget:g}" in reason for reason in reasons] == [True]

            started[0].send_signal(signal.SIGTERM)
            assert started[0].wait(60) == 0
    assert "Traceback" not in Path("workers.log").read_text()


def test_every_case_is_scored_once_through_a_kill_and_restarts(redis, monkeypatch):
    count = 240
    with PostgreSQL() as postgresql, ModelServer(delay=0.01) as judge:
        store = postgresql.new_database()
        monkeypatch.setenv("DORYANG_STORE", store)
        judging = f"concurrency = 2\n{PRICE}"
        project = configure(
            settings_for(judge, redis.url, cluster="lost_after = 3", judging=judging)
        )
        file = write_answers(count)
        add_samples(project, count)
        passing = threading.Semaphore(0)

        def hold_back(call):
            if not call.is_probe:
                passing.acquire(timeout=200)

        judge.hook = hold_back

        def advance(calls):
            """Each fault then comes in mid-run, however fast the machine is."""
            target = len(judge.chats) + calls - 4  # some go to calls that wait already
            passing.release(calls)
            wait_until(lambda: len(judge.chats) >= target)

        def lanes_with_tasks():
            query = "SELECT DISTINCT lane FROM jobs JOIN tasks ON tasks.job = jobs.id"
            return len(postgresql.sql(query, store))

        with ExitStack() as stack:
            stack.callback(passing.release, 100 * count)  # A failure must leave no call waiting.
            started = stack.enter_context(workers(2))
            stack.enter_context(Background(project))
            batch = stack.enter_context(running("score", file, "--workers"))
            # Either may start much later than the other, so no call passes until both are at work.
            wait_until(lambda: lanes_with_tasks() == 2 and judge.in_flight == 4, 90)
            advance(20)  # Less than a task, so each worker still holds its first.
            started[0].kill()
            advance(60)
            redis.restart()
            advance(100)
            assert batch.poll() is None and samples.backlog(project.database)
            assert {"Parcel" in call.user for call in judge.chats} == {True, False}  # in turns
            postgresql.stop()
            passing.release(100 * count)
            postgresql.start()
            assert batch.wait(90) == 0, Path("workers.log").read_text()
            wait_until(lambda: not postgresql.sql("SELECT 1 FROM scoring_queue", store))

        run = doryang.load_run()
        assert [score.status for score in run.scores["faithfulness"]] == ["scored"] * count
        once = "SELECT count(*), count(DISTINCT sample) FROM sample_scores WHERE status = 'scored'"
        assert postgresql.sql(once, store) == [(count, count)]
        totals = "SELECT sum(scored) FROM totals GROUP BY seconds"
        assert postgresql.sql(totals, store) == [(count,), (count,)]
        assert postgresql.sql("SELECT sum(samples) FROM spending", store) == [(count,)]
        asked = [call.user for call in judge.chats]
        repeated = len(asked) - len(set(asked))
        print(f"{repeated} of {len(asked)} judge calls were repeated")
        assert repeated < len(asked) / 4
        assert postgresql.url().split(":")[2].split("@")[0] not in Path("workers.log").read_text()


def test_the_daily_budget_holds_across_workers(postgresql_store, postgresql, redis):
    with ModelServer(delay=0.01) as judge:
        limit = "daily_budget = 0.05"
        project = configure(settings_for(judge, redis.url, judging=PRICE, production=limit))
        add_samples(project, 400)
        # Admitted already, so that only the workers' meters stand between them and the judge.
        postgresql.sql("UPDATE scoring_queue SET admitted = true", postgresql_store)
        with workers(2), Background(project):
            wait_until(lambda: samples.scoring_failure(project.database))
    assert samples.scoring_failure(project.database).message.startswith("The daily budget")
    assert 0.04 < samples.spending_on(project.database, datetime.now(UTC)).dollars <= 0.05
    assert 0 < samples.backlog(project.database) < 400
    rows = postgresql.sql("SELECT usage FROM ledger", postgresql_store)
    calls = sum(each["calls"] for (body,) in rows for each in json.loads(body))
    assert calls == len(judge.calls) - 1  # all but the server's own question


def test_a_worker_with_another_judge_refuses_and_the_run_resumes(postgresql_store, redis):
    file = write_answers(20)
    with ModelServer() as judge:
        configure(settings_for(judge, redis.url, cluster="patience = 1"))
        with pytest.raises(ClusterError, match=r"No worker has answered.*Start `doryang worker`"):
            doryang.evaluate(file, workers=True)
        configure(settings_for(judge, redis.url))
        configure(settings_for(judge, redis.url, model="openai:other"), "other.toml")
        with workers(1, "--config", "other.toml"):
            with pytest.raises(ClusterError, match="model: openai:judge → openai:other"):
                doryang.evaluate(file, workers=True)
            assert not judge.chats
            with workers(1):
                run = doryang.evaluate(file, workers=True)
    assert {call.body["model"] for call in judge.chats} == {"judge"}
    assert run.record.notes[-1].message.startswith("Resumed")


def test_only_what_the_broker_lacks_is_sent_and_only_to_this_store(
    postgresql_store, postgresql, redis
):
    project = configure(f'[cluster]\nbroker = "{redis.url}"')
    other = Project.open(store=postgresql.new_database())
    job = new_job(project, "job", "run", Fingerprint("", {}), None)
    with closing(Broker(project)) as broker, closing(Broker(other)) as neighbour:
        dispatcher = Dispatcher(project, broker, job, 2)
        dispatcher.step(lambda outlook: list(range(outlook.room)))
        for _ in range(5):
            dispatcher.step(lambda outlook: list(range(outlook.room)))
        assert (broker.queued("batch"), neighbour.queued("batch")) == (3, 0)
        redis.restart()
        assert broker.queued("batch") == 0
        dispatcher.step(lambda outlook: [])
        assert broker.queued("batch") == 3


def test_what_workers_need_is_named_without_the_password(postgresql_store, redis, monkeypatch):
    assert "Workers need a broker" in command("worker", status=2).stderr
    monkeypatch.setenv("DORYANG_BROKER", f"redis://:open-sesame@127.0.0.1:{redis.port}/0")
    with pytest.raises(doryang.InputError, match="need a PostgreSQL store"):
        doryang.run_worker(store="own.db")
    redis.stop()
    said = command("score", write_answers(1), "--workers", status=3).stderr
    assert f"Cannot use the broker {redis.url}" in said and "sesame" not in said
    monkeypatch.setenv("DORYANG_BROKER", f"redis://:open/sesame@127.0.0.1:{redis.port}/0")
    with pytest.raises(doryang.InputError, match="Percent-encode") as refusal:
        doryang.run_worker()
    assert "sesame" not in str(refusal.value)
