import json
import random
from datetime import UTC, datetime

import pytest
from support.model_server import ModelServer
from support.traffic import sample

from doryang.datasets.production_drift import measure_production_drift, stored_drift
from doryang.ingest.retention import forget
from doryang.project import Project
from doryang.samples import add_samples, spending_on
from doryang.store.schema import cache, samples

pytestmark = pytest.mark.usefixtures("each_store")

BILLING = ["invoice", "refund", "price", "card", "receipt", "discount", "charge", "payment", "fee"]
WEATHER = ["storm", "snow", "rain", "wind", "flood", "frost", "hail", "thunder", "fog"]


def questions(words, count, seed):
    rng = random.Random(seed)
    return [" ".join(rng.sample(words, 5)) + "?" for _ in range(count)]


@pytest.fixture
def project(tmp_path):
    rows = [{"question": each, "segment": "billing"} for each in questions(BILLING, 200, 0)]
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (tmp_path / "doryang.toml").write_text('cases = "cases.jsonl"')
    return Project.open(tmp_path / "doryang.toml")


def measured(project, asked, **fields):
    with project.database.transaction() as connection:
        add_samples(connection, [sample(str(n), question=q, **fields) for n, q in enumerate(asked)])
    measure_production_drift(project)
    return stored_drift(project.database)


def test_a_new_topic_is_shown_by_questions_that_go_with_their_samples(project):
    new = questions(WEATHER, 200, 2)
    drift = measured(project, questions(BILLING, 200, 1) + new).drift
    examples = [example for change in drift.growing for example in change.examples]
    assert drift.drifted and examples and set(examples) <= set(new)
    with project.database.transaction() as connection:
        assert examples[0].encode() not in connection.scalar(
            cache.select().with_only_columns(cache.c.value)
        )
        connection.execute(samples.delete())
    assert not any(change.examples for change in stored_drift(project.database).drift.growing)


def test_segments_of_another_kind_are_no_drift(project):
    assert (
        measured(project, questions(BILLING, 300, 1), segment="premium").drift.verdict == "steady"
    )


def test_old_samples_are_left_out(project):
    check = measured(project, questions(WEATHER, 20, 1), days_ago=9)
    assert check.drift is None
    assert "last 7 days" in check.problem


def test_forgetting_leaves_no_topic_named_by_the_users_words(project):
    assert measured(project, questions(BILLING, 200, 1) + questions(WEATHER, 200, 2)).drift.growing
    forget(project, ["someone"])
    assert stored_drift(project.database) is None


@pytest.mark.parametrize("budget", [1, 1e-9])
def test_an_embedder_keeps_no_vectors_and_pays_from_the_daily_budget(project, budget):
    with ModelServer() as server:
        project.settings_file.write_text(
            f'cases = "cases.jsonl"\n[production]\ndaily_budget = {budget}\n'
            f'[embedder]\nmodel = "openai:embed"\nbase_url = "{server.url}"\n'
            "price = { input = 1.0, output = 0 }"
        )
        check = measured(Project.open(project.settings_file), questions(BILLING, 200, 1))
        assert bool(server.embeddings) == (check.drift is not None) == (budget == 1)
    assert bool(spending_on(project.database, datetime.now(UTC)).dollars) == (budget == 1)
    with project.database.transaction() as connection:
        assert list(connection.scalars(cache.select())) == ["production drift"]
