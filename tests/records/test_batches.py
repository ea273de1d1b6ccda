from doryang.records.batches import batches_within


def test_a_batch_ends_at_either_limit_and_a_large_item_goes_alone():
    texts = ["long text", "a", "b", "c", "d", "eeee", "ff"]
    expected = [["long text"], ["a", "b", "c"], ["d", "eeee"], ["ff"]]
    assert list(batches_within(texts, 3, 5, len)) == expected
    assert list(batches_within([], 3, 5, len)) == []
