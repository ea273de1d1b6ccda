import sys
from datetime import UTC, datetime

import pytest
from support.commands import doryang as command
from support.events import fall, happen, project_with, tasks

import doryang
from doryang.actions.api import check_actions
from doryang.actions.events import revise_open_events
from doryang.actions.records import Event
from doryang.actions.rules import actions_for

TEAM = '[[receivers]]\nname = "team"\nkind = "slack"\n'
RULE = TEAM + '[[actions]]\nname = "rule"\nnotify = ["team"]\n'


def fired(project):
    return [task.event.subject for task in tasks(project) if task.actions]


@pytest.mark.parametrize(
    ("condition", "near_miss"),
    [
        ("drop = 0.2", {"drop": 0.19}),
        ('metric = "faithfulness"', {"metric": "answer_relevancy"}),
        ('dimension = "segment"', {"dimension": "tier"}),
        ('segments = ["legal"]', {"segment": "billing"}),
        ('stage = "retrieval"', {"stage": None}),
        ('on = "drop"', {"kind": "backlog"}),
    ],
)
def test_a_rule_fires_once_and_only_where_it_matches(condition, near_miss):
    project = project_with(RULE + condition)
    hit = fall("hit", drop=0.7 - 0.5, stage="retrieval")
    happen(project, fall("miss", **near_miss), hit, hit)
    assert fired(project) == ["hit"]
    trial = doryang.try_actions()
    assert [firing.event.subject for firing in trial.firings] == ["hit"]
    assert [event.subject for event in trial.unmatched] == ["miss"]


def test_other_events_are_matched_by_size():
    project = project_with(RULE + 'on = ["flagged", "drift"]\nsize = 0.2')
    for size in (None, 0.1, 0.25):
        now = datetime.now(UTC)
        happen(project, Event(subject=str(size), kind="flagged", time=now, message="", size=size))
    assert fired(project) == ["0.25"]


@pytest.mark.usefixtures("each_store")
def test_a_drop_that_deepens_fires_once_unless_it_is_resolved():
    project = project_with(RULE + "drop = 0.2")
    happen(project, fall("a", drop=0.1), fall("b", drop=0.1), fall("b", "resolved"))
    for drop in (0.15, 0.25, 0.4):
        happen(project, fall("a", drop=drop), fall("b", drop=drop), through=revise_open_events)
    assert [(task.event.subject, task.event.size) for task in tasks(project)] == [("a", 0.25)]
    assert [firing.event.subject for firing in doryang.try_actions().firings] == ["a"]


@pytest.mark.usefixtures("each_store")
def test_segments_at_once_counts_open_ones_of_one_dimension_and_fires_once():
    project = project_with(RULE + "segments_at_once = 2")
    happen(project, fall("old", segment="returns"), fall("old", "resolved"))
    happen(project, fall("a"), fall("b", metric="mrr"), fall("c", dimension="tier", segment="paid"))
    assert fired(project) == []
    happen(project, fall("d", segment="billing"), fall("e", segment="shipping"))
    assert fired(project) == ["d"]
    assert [firing.event.subject for firing in doryang.try_actions().firings] == ["d"]


def test_metrics_at_once_counts_within_a_segment():
    project = project_with(RULE + "metrics_at_once = 2")
    happen(project, fall("a"), fall("b", metric="mrr", segment="billing"))
    happen(project, fall("c", metric="mrr"), fall("d", metric="answer_relevancy"))
    happen(project, fall("e", segment="billing"))
    assert fired(project) == ["c", "e"]


def test_without_rules_every_event_notifies():
    project = project_with(TEAM)
    happen(project, fall(kind="no_traffic"))
    assert [task.receiver for task in tasks(project)] == ["team"]
    assert actions_for(project.settings, "drift", None)
    narrow = project_with(RULE + 'metric = "mrr"').settings
    assert actions_for(narrow, "drop", "mrr")
    assert not actions_for(narrow, "drop", "faithfulness")


def test_rules_that_fire_together_share_a_message():
    second = '[[actions]]\nname = "second"\nnotify = ["team"]\nmeans = "investigate"'
    project = project_with(RULE + second)
    happen(project, fall())
    assert [(t.actions, t.means) for t in tasks(project)] == [
        (("rule", "second"), ("investigate",))
    ]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (RULE + 'metric = "faithfulnes"', "Did you mean 'faithfulness'"),
        (RULE.replace('["team"]', '["teem"]'), "Did you mean 'team'"),
        (TEAM + TEAM, "named 'team'"),
        (TEAM + 'secret_env = "UNSET_HOOK"', "UNSET_HOOK, which is not set"),
        (TEAM + 'secret_env = "NOT_A_URL"', "an address like"),
        (TEAM + 'url = "http://127.0.0.1/hunter22"', "is a secret"),
        (RULE + 'command = ["./absent now"]', "not found"),
        (RULE + 'on = "drift"\ndrop = 0.1', "have a size"),
        (RULE + "dorp = 0.1", "Did you mean 'drop'"),
        ('[[actions]]\nname = "idle"', "Set notify, command or both"),
        ('public_url = "doryang"', "public_url"),
        (
            '[[receivers]]\nname = "w"\nkind = "webhook"\nurl = "http://127.0.0.1"\n'
            'secret_env = "NOT_A_URL"',
            "random bytes",
        ),
    ],
)
def test_mistakes_are_named_without_secrets(settings, said, monkeypatch):
    monkeypatch.setenv("SLACK_WEBHOOK_URL", "http://127.0.0.1/hunter22")
    monkeypatch.setenv("NOT_A_URL", "hunter22")
    with pytest.raises(doryang.InputError, match=said) as caught:
        check_actions(project_with(settings))
    assert "hunter22" not in str(caught.value)


def test_a_mistake_stops_the_server(monkeypatch):
    monkeypatch.delenv("SLACK_WEBHOOK_URL", raising=False)
    project_with(RULE + f"command = ['{sys.executable}']")
    assert "SLACK_WEBHOOK_URL" in command("serve", "--port", 0, status=2).stderr


@pytest.mark.parametrize(("written", "found"), [("segment", "topic"), ("topic", "segment")])
def test_the_first_dimension_is_also_called_segment(written, found):
    dimensions = '[production]\nsegments = ["topic", "tier"]\n'
    project = project_with(f'{dimensions}{RULE}dimension = "{written}"')
    happen(project, fall("miss", dimension="tier"), fall("hit", dimension=found))
    assert fired(project) == ["hit"]


def test_a_rule_on_an_unknown_dimension_is_refused():
    project = project_with(f'[production]\nsegments = ["tier"]\n{RULE}dimension = "teir"')
    with pytest.raises(doryang.InputError, match=r"never fire.*tier"):
        check_actions(project)


def test_a_stage_that_shows_later_counts_towards_a_pattern():
    project = project_with(RULE + 'stage = "retrieval"\nsegments_at_once = 2')
    happen(project, fall("a"))
    happen(project, fall("a", stage="retrieval", drop=0.25), through=revise_open_events)
    happen(project, fall("b", stage="retrieval", segment="billing"))
    assert fired(project) == ["b"]
