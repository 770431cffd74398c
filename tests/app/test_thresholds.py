import pytest

from frmc_app.workflows import library, prediction, thresholds
from frmc_core.cleaning import Thresholds
from frmc_core.errors import FrmcError
from tests.days import add_day, exported
from tests.straight_drive import add_straight_drive

A, B, C = (Thresholds(drift_ratio=ratio) for ratio in (7.0, 8.0, 9.0))
SWEEPING = Thresholds(scatter_step_m=5.0, scatter_points=200)


def own(store, ids):
    return [each.thresholds if each.own_thresholds else None for each in (library.opened(store, n) for n in ids)]


def test_an_undo_gives_each_its_own_back_and_spares_what_was_set_since(store):
    ids = follower, particular, reset, erased = [add_day(store, seed, interval_s=1) for seed in (1, 2, 3, 4)]
    prediction.set_thresholds(store, [particular], A)
    before = exported(store, follower)
    prediction.apply_to_many(store, ids, SWEEPING, "ana")
    assert exported(store, follower) != before
    prediction.set_thresholds(store, [reset], B)
    prediction.set_thresholds(store, [reset], SWEEPING)
    library.set_deleted(store, [erased], True)
    library.erase(store, [erased])

    (change,) = thresholds.changes(store)
    assert len(thresholds.undo(store, change)) == 2
    assert own(store, ids[:3]) == [None, A, SWEEPING]
    assert exported(store, follower) == before
    with pytest.raises(FrmcError, match="undone or replaced meanwhile"):
        thresholds.undo(store, change)


@pytest.mark.parametrize("oldest_first", [False, True])
def test_overlapping_changes_are_undone_in_either_order(store, oldest_first):
    ids = [add_day(store, seed) for seed in (1, 2, 3)]
    prediction.set_thresholds(store, ids[1:2], C)
    prediction.apply_to_many(store, ids[:2], A, "ana")
    prediction.apply_to_many(store, ids[1:], B, "ben")
    first, second = thresholds.changes(store)[:: -1 if oldest_first else 1]
    thresholds.undo(store, first)
    assert own(store, ids) == ([None, B, B] if oldest_first else [A, A, None])
    thresholds.undo(store, second)
    assert own(store, ids) == [None, C, None]


def test_a_new_default_is_undone_with_the_thresholds_that_it_took_from_the_shown_trajectory(store):
    shown = add_day(store, 1)
    prediction.set_default_thresholds(store, A)
    prediction.set_thresholds(store, [shown], B)
    prediction.set_default_thresholds(store, C, "ana", [shown])
    assert (prediction.default_thresholds(store), own(store, [shown])) == (C, [None])
    thresholds.undo(store, thresholds.changes(store)[0])
    assert (prediction.default_thresholds(store), own(store, [shown])) == (A, [B])


def test_only_a_trajectory_that_would_lose_most_of_its_points_is_asked_about(store):
    slow, fast = add_straight_drive(store, "slow", 3, 1.0), add_straight_drive(store, "fast", 10, 2.0)
    assert thresholds.losses(store, [fast, slow], SWEEPING) == [thresholds.Loss("slow", 0, 300)]
    assert thresholds.losses(store, [fast, slow], A) == []
    prediction.set_thresholds(store, [slow], SWEEPING)
    assert thresholds.losses(store, [slow], SWEEPING) == [thresholds.Loss("slow", 0, 300)]
