from doryang.experiments import net_change_view
from doryang.records.runs import MetricInfo
from doryang.records.scores import Change
from doryang.render.html import show
from doryang.render.markdown import markdown
from doryang.render.terminal import plain_text


def change(difference, **cases):
    ends = {"low": difference - 0.1, "high": difference + 0.1}
    figures = {"before": 0.5, "after": 0.5 + difference, "difference": difference}
    return Change(**figures, **ends, paired=9, total=10, **cases)


def test_the_net_change_shows_what_moved_and_counts_the_rest():
    changes = {
        "errors": change(-0.25, better=("a",)),
        "unlisted": change(-0.25, worse=("a", "b")),
        "still": change(0),
    }
    view = net_change_view(changes, [MetricInfo("errors", "", higher_is_better=False)])
    rows = [" ".join(line.split()) for line in plain_text(view).splitlines()]
    assert rows[2:] == [
        "errors ↓ 0.500 0.250 better -0.250 -0.350 to -0.150 9/10 0 1",
        "unlisted 0.500 0.250 worse -0.250 -0.350 to -0.150 9/10 2 0",
        "No score moved on 1 other metric.",
    ]
    assert "| worse <b>" in markdown(view)
    assert '<span class="tag bad">worse</span>' in show(view)
