import pytest
from support.conversations import INTERVALS, coverage

import doryang
from doryang.files import read_cases
from doryang.runs.preparation import with_conversations


def inferred(*transcripts):
    rows = [
        {"id": str(at), "question": turns[-1], "history": turns[:-1]}
        for at, turns in enumerate(transcripts)
    ]
    return [case.conversation for case in with_conversations(read_cases(rows))]


def test_histories_that_extend_one_another_are_one_conversation_in_any_order_and_across_gaps():
    third = ["Ferry?", "At 6.", "Sundays?", "At 9.", "Price?"]
    assert inferred(third, ["Bus?"], ["Ferry?"]) == ["up to 0", None, "up to 0"]


def test_a_common_opening_does_not_merge_conversations():
    found = inferred(["Hi"], ["Hi"], ["Hi"], ["Hi", "Hello", "Ferry?"], ["Hi", "Hello", "Bus?"])
    assert found == ["up to 4", "up to 3", None, "up to 3", "up to 4"]


def test_rows_of_one_conversation_are_given_no_history_and_it_stays_from_the_application(tmp_path):
    asked = []

    def application(question, history):
        asked.append(history)
        return question

    rows = [{"question": question, "session_id": "s"} for question in ("Ferry?", "Sundays?")]
    run = doryang.run_app(application, rows, "answer_failure_rate", store=tmp_path / "s.db")
    assert asked == [[], []]
    assert [result.case.conversation for result in run.cases] == ["s", "s"]
    assert any("no `history`" in note.message for note in run.notes)


def test_repeating_each_turn_narrows_no_interval(tmp_path):
    def scored(turns, right):
        rows = [
            {"id": f"{talk}.{turn}", "conversation_id": talk, "segment": f"s{talk % 2}"}
            | {"route": "sql" if talk < right else "graph", "expected_route": "sql"}
            for talk in range(12)
            for turn in range(turns)
        ]
        return doryang.evaluate(rows, "routing_accuracy", store=tmp_path / "s.db")

    def ends(turns):
        a, b = scored(turns, 9), scored(turns, 5)
        found = (a.metrics, a.segments["s0"], doryang.compare_runs(a, b).changes)
        return [getattr(f["routing_accuracy"], end) for f in found for end in ("low", "high")]

    assert ends(6) == pytest.approx(ends(1))


@pytest.mark.parametrize("interval", INTERVALS)
def test_intervals_hold_by_conversation_and_fail_by_case(interval):
    assert coverage(interval, 30, 0.7, clustered=True, draws=300)[0] > 0.92
    assert coverage(interval, 30, 0.7, clustered=False, draws=300)[0] < 0.85
