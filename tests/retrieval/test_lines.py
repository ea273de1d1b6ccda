import threading

from doryang.retrieval.lines import one_ahead


def test_giving_up_does_not_wait_for_the_next_item():
    release, made = threading.Event(), []

    def items():
        yield 1
        release.wait(20)
        made.append(2)
        yield 2

    ahead = one_ahead(items())
    assert next(ahead) == 1
    ahead.close()
    assert made == []
    release.set()
