import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support.commands import wait_until
from support.model_server import ModelServer, Reply
from support.samples import sample

from doryang import samples
from doryang.ingest.scoring import (
    RETRY_SECONDS,
    UNPRICED_SAMPLES,
    BudgetSpent,
    DailyBudget,
    SampleScorer,
    admit_due,
)
from doryang.project import Project
from doryang.records.errors import InputError, JudgeError
from doryang.runs import production_run
from doryang.samples import DAY, HOUR, read_samples, record_scoring_failure
from doryang.server.background import Background

pytestmark = pytest.mark.usefixtures("each_store")

LATER = 10_000


def project_with(settings="", count=3):
    Path("doryang.toml").write_text(settings)
    project = Project.open()
    add(project, map(sample, range(count)))
    return project


def add(project, added):
    with project.database.transaction() as connection:
        samples.add_samples(connection, list(added))


def judged_by(server, production="", price=""):
    return f"""
        [production]
        metrics = ["faithfulness"]
        {production}
        [[judges]]
        model = "openai:judge"
        base_url = "{server.base_url}"
        attempts = 1
        {price}
    """


def everything(project):
    return read_samples(project.database, production_run(project.database).case_keys)


def today(project):
    return samples.spending_on(project.database, datetime.now(UTC))


def test_the_default_metrics_need_no_gold_data_and_count_once():
    project = project_with()
    for _ in range(2):
        with SampleScorer(project) as scorer:
            scorer.score([1, 2, 3])
    totals = {total.metric: total for total in samples.daily_totals(project.database)}
    assert {"faithfulness", "answer_relevancy", "answer_failure_rate"} <= set(totals)
    assert not {"context_recall", "mrr"} & set(totals)
    assert totals["faithfulness"].scored == 3
    assert samples.backlog(project.database) == 0


def test_a_restart_keeps_the_scorer_and_another_model_changes_it():
    with ModelServer() as server:
        project = project_with(judged_by(server))
        for key, model in enumerate(["judge-1", "judge-1", "judge-2"], 1):
            server.model = model
            with SampleScorer(project) as scorer:
                scorer.score([key])
    assert [each.scorers["faithfulness"] for each in everything(project)] == [1, 1, 2]
    assert [total.scorer for total in samples.daily_totals(project.database)] == [1, 2]


def test_a_sample_that_changes_while_it_is_judged_keeps_waiting():
    def change(call):
        if not call.is_probe:
            with project.database.exclusive("samples") as connection:
                samples.replace_samples(connection, [sample(0, answer="A later answer.")])

    with ModelServer(change) as server:
        project = project_with(judged_by(server), count=1)
        with SampleScorer(project) as scorer:
            scorer.score([1])
    assert everything(project)[0].scores == {}
    assert samples.backlog(project.database) == 1


@pytest.mark.parametrize("recovers", [True, False])
def test_a_failed_judgement_is_tried_again_later_but_not_for_ever(recovers):
    with ModelServer(lambda call: None if call.is_probe else Reply("no JSON")) as server:
        project = project_with(judged_by(server), count=1)
        for attempt in range(1 if recovers else len(RETRY_SECONDS) + 1):
            with SampleScorer(project) as scorer:
                assert not attempt or scorer.score_due() == 0
                with pytest.raises(JudgeError):
                    scorer.score_due(time.time() + LATER)
        server.hook = None
        with SampleScorer(project) as scorer:
            assert scorer.score_due(time.time() + LATER) == recovers
    [total] = samples.daily_totals(project.database)
    assert (total.judge_failed, total.scored + total.not_applicable) == (not recovers, recovers)
    assert samples.backlog(project.database) == 0


def test_a_short_budget_covers_the_whole_day_and_its_weights_stand_for_all(monkeypatch):
    project, midnight = project_with(count=0), 20_000 * DAY
    random.seed(1)
    for hour in range(24):
        now = midnight + (hour + 0.5) * HOUR
        monkeypatch.setattr(time, "time", lambda now=now: now)
        size, moment = 300 if hour < 8 else 50, datetime.fromtimestamp(now, UTC)
        add(project, (sample(f"{hour}-{n}", time=moment) for n in range(size)))
        admit_due(project.database, DailyBudget(samples=240), now)
    admitted = [each for each in everything(project) if each.chance]
    assert 230 <= len(admitted) <= 240
    for hour in range(24):
        weight = sum(each.weight for each in admitted if each.sample.case.time.hour == hour)
        assert weight == pytest.approx(300 if hour < 8 else 50)


def test_dollars_are_limited_across_restarts():
    with ModelServer() as server:
        price = "price = { input = 10, output = 0 }"
        project = project_with(judged_by(server, "daily_budget = 0.2", price), count=300)
        for restart in range(3):
            add(project, (sample(f"{restart}-{n}") for n in range(100)))
            with SampleScorer(project) as scorer, suppress(BudgetSpent):
                while scorer.score_due():
                    pass
        billed = sum(len(call.text) // 4 for call in server.calls) * 10 / 1e6
    assert today(project).dollars == pytest.approx(billed)
    assert 0.04 < billed <= 0.2
    assert today(project).passed_over > 200
    assert not any(total.judge_failed for total in samples.daily_totals(project.database))


def test_a_model_of_unknown_price_is_not_asked_without_limit():
    with ModelServer() as server:
        project = project_with(judged_by(server), count=UNPRICED_SAMPLES + 100)
        with SampleScorer(project) as scorer:
            scorer.score_due()
    assert 0 < today(project).samples <= UNPRICED_SAMPLES
    assert today(project).passed_over >= 100


def test_the_background_outlives_a_broken_judge_and_its_own_death():
    with ModelServer(lambda call: Reply(status=401, error="Bad key")) as server:
        project = project_with(judged_by(server))
        with Background(project) as background:
            wait_until(lambda: samples.scoring_failure(project.database))
            assert "Bad key" in samples.scoring_failure(project.database).message
            assert os.getpriority(os.PRIO_PROCESS, background.child.pid) > os.nice(0)
            background.child.kill()
            server.hook = None
            wait_until(lambda: not samples.backlog(project.database))
    assert samples.scoring_failure(project.database) is None
    assert background.child.poll() is not None


def test_the_child_ends_when_its_parent_is_killed():
    project = project_with()
    code = (
        "from doryang.server.background import Background, Project\n"
        "with Background(Project.open()): input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        wait_until(lambda: not samples.backlog(project.database))
        parent.kill()
        # The child shares this pipe, which closes only when it has ended too.
        assert parent.communicate(timeout=30)[1] == b""


def test_a_misspelt_metric_is_refused_at_the_start():
    with pytest.raises(InputError, match="Did you mean 'faithfulness'"):
        Background(project_with('[production]\nmetrics = ["faithfullness"]'))


def test_trouble_ends_also_where_no_metric_needs_a_judge():
    project = project_with('[production]\nmetrics = ["answer_failure_rate"]')
    record_scoring_failure(project.database, "No worker has answered.")
    with SampleScorer(project) as scorer:
        assert scorer.score_due() == 3
    assert samples.scoring_failure(project.database) is None
