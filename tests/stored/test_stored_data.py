"""What earlier versions stored opens whole. Never rewrite a kept folder to make these pass."""

import pytest
from support.stored_data import FORMATS, KEPT, STORE, contents, unpack

import doryang

FOLDERS = sorted(KEPT.glob("store-*"))
DERIVED = {"/baseline/seal"}
"""A hash of other fields, which format 1 had."""


def lost(then, now, place=""):
    """Where a value is gone or has changed. Later versions may add fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from lost(value, now.get(key, "(gone)"), f"{place}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from lost(*pair, f"{place}/{index}")
    elif now != (pytest.approx(then) if isinstance(then, float) else then):
        yield place


def test_the_present_formats_are_kept():
    assert KEPT / FORMATS in FOLDERS


def test_a_loss_is_noticed():
    then = {"a": [{"b": 1.0, "c": None}], "d": [1, 2]}
    assert list(lost(then, {"a": [{"b": 0.5, "new": 1}], "d": [1]})) == ["/a/0/b", "/a/0/c", "/d"]


@pytest.mark.parametrize("kept", FOLDERS, ids=lambda folder: folder.name)
def test_store_baseline_and_set_open_whole(kept):
    then = unpack(kept)
    assert all(then.values())
    assert set(lost(then, contents())) <= DERIVED


@pytest.mark.parametrize("kept", FOLDERS, ids=lambda folder: folder.name)
def test_the_store_is_whole_after_a_move_to_postgresql(kept, postgresql, monkeypatch):
    then, url = unpack(kept), postgresql.new_database()
    doryang.move_store(url)
    STORE.unlink()
    monkeypatch.setenv("DORYANG_STORE", url)
    assert set(lost(then, contents())) <= DERIVED
