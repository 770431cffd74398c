from dataclasses import replace

import numpy as np
import pytest

from frmc_core.errors import FrmcError
from frmc_core.identity import fingerprint, match_records, seen
from frmc_core.simulate import TYPICAL_FAULTS, DayPlan, random_plan, simulate_day, simulate_points
from tests.core.tracks import later, moved, rounded, track

PLAN = DayPlan(interval_s=1, fields=3, longitude=-116.3, latitude=-33.7)
DAY = simulate_day(0, PLAN).trajectory


def with_positions(trajectory, change):
    return replace(trajectory, longitude=change(trajectory.longitude), latitude=change(trajectory.latitude))


def with_times(trajectory, unit, offset_ms=0):
    time = (trajectory.time + np.timedelta64(offset_ms, "ms")).astype(f"datetime64[{unit}]")
    return replace(trajectory, time=time.astype("datetime64[ms]"))


COPIES = {
    "same": DAY,
    "six decimals": rounded(DAY, 6),
    "five decimals": rounded(DAY, 5),
    "four decimals": rounded(DAY, 4),
    "decimals cut off": with_positions(DAY, lambda degrees: np.trunc(degrees * 1e5) / 1e5),
    "single precision": with_positions(DAY, lambda degrees: degrees.astype(np.float32).astype(float)),
    "seconds dropped": with_times(DAY, "m"),
    "trimmed": DAY.take(slice(3000, 3600)),
    "thinned to 5 s": DAY.take(slice(3, None, 5)),
    "thinned to 30 s": DAY.take(slice(7, None, 30)),
    "other zone": later(DAY, -8 * 60),
    "everything at once": rounded(later(DAY, 345).take(slice(1001, 6000, 10)), 5),
}
OTHERS = {
    "side by side": moved(DAY, 4),
    "side by side, five decimals": rounded(moved(DAY, 4), 5),
    "following on the same line": replace(DAY, time=DAY.time + np.timedelta64(20, "s")),
    "another machine from the same yard": simulate_day(1, PLAN).trajectory,
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_is_paired_and_seen(name):
    copy = COPIES[name]
    in_day, in_copy = match_records(DAY, copy)
    assert DAY.row[in_day].tolist() == copy.row[in_copy].tolist() == copy.row.tolist()
    assert [each.tolist() for each in match_records(copy, DAY)] == [in_copy.tolist(), in_day.tolist()]
    assert seen([fingerprint(copy)], [fingerprint(DAY)]) == seen([fingerprint(DAY)], [fingerprint(copy)]) == [True]


@pytest.mark.parametrize("name", OTHERS)
def test_another_drive_is_no_copy(name):
    assert len(match_records(DAY, OTHERS[name])[0]) == 0
    assert seen([fingerprint(OTHERS[name])], [fingerprint(DAY)]) == [False]


def test_a_fingerprint_is_the_same_on_any_date_and_at_any_hour():
    for minutes in (15, 7 * 60, 24 * 60, -3653 * 24 * 60):
        assert fingerprint(later(DAY, minutes)) == fingerprint(DAY)
    assert len(match_records(DAY, later(DAY, 24 * 60))[0]) == 0


def test_overlapping_copies_share_the_overlap():
    morning, noon, evening = DAY.take(slice(3000)), DAY.take(slice(2000, 5000)), DAY.take(slice(5000, None))
    assert [each.tolist() for each in match_records(morning, noon)] == [list(range(2000, 3000)), list(range(1000))]
    assert seen([fingerprint(morning), fingerprint(evening)], [fingerprint(noon)]) == [True, False]


def test_machines_side_by_side_are_no_copies_even_with_four_decimals():
    assert len(match_records(rounded(DAY, 4), rounded(moved(DAY, 16), 4))[0]) == 0


def test_records_of_one_instant_pair_by_position():
    header = track([0, 0, 0, 4, 4, 4], [0, 3, 6, 0, 3, 6], seconds=[0, 0, 0, 1, 1, 1])
    reordered = track([0, 0, 4, 4], [6, 0, 3, 6], seconds=[0, 0, 1, 1])
    assert [each.tolist() for each in match_records(header, reordered)] == [[0, 2, 4, 5], [1, 0, 2, 3]]


@pytest.mark.parametrize("offset_ms", [0, 500], ids=["cut off", "rounded"])
def test_a_fast_log_saved_with_whole_seconds(offset_ms):
    fast = track(np.arange(600) * 0.3, interval_s=0.1)
    in_fast, in_copy = match_records(fast, with_times(fast, "s", offset_ms))
    assert in_fast.tolist() == in_copy.tolist() == list(range(600))


def test_faults_pair_too():
    day = simulate_day(0, DayPlan(faults=TYPICAL_FAULTS)).trajectory
    assert len(match_records(day, rounded(day, 5))[0]) == len(day)
    assert seen([fingerprint(day.take(slice(500, 1500)))], [fingerprint(day)]) == [True]


def test_a_machine_parked_on_one_spot_is_no_copy_of_itself_an_hour_later():
    parked = track(np.zeros(600))
    assert len(match_records(parked, later(parked, 60))[0]) == 0
    assert seen([fingerprint(moved(parked, 4)), fingerprint(parked)], [fingerprint(parked)]) == [False, True]


@pytest.mark.parametrize("east_m", [[], [1], [np.nan, np.nan], [1, 5]], ids=str)
def test_next_to_nothing(east_m):
    tiny = track(east_m)
    assert len(match_records(tiny, DAY)[0]) == 0
    assert len(match_records(tiny, tiny)[0]) == tiny.usable.sum()
    assert seen([fingerprint(tiny), fingerprint(DAY)], []) == [False, False]
    assert seen([fingerprint(DAY)], [fingerprint(tiny)]) == [False]


def test_unrelated_days_of_one_date_are_not_seen():
    texts = [fingerprint(simulate_day(seed, replace(random_plan(seed), fields=1)).trajectory) for seed in range(60)]
    assert not any(seen(texts[:30], texts[30:]))


def test_a_day_is_seen_in_a_weeks_file_of_one_kilobyte():
    week = simulate_points(60_000, plan=DayPlan(interval_s=10, width_m=3, work_speed_mps=1)).trajectory
    assert len(fingerprint(week)) <= 1024
    assert seen([fingerprint(week.take(slice(30_000, 33_000)))], [fingerprint(week)]) == [True]


def test_a_fingerprint_is_the_same_all_over_the_world():
    elsewhere = replace(DAY, longitude=DAY.longitude + 50_000 * 0.00256, latitude=DAY.latitude + 31_234 * 0.00256)
    assert fingerprint(elsewhere) == fingerprint(DAY)


@pytest.mark.parametrize("text", ["not a fingerprint", "abc", fingerprint(DAY)[:-30]])
def test_a_damaged_fingerprint_is_named(text):
    with pytest.raises(FrmcError, match="damaged"):
        seen([fingerprint(DAY)], [text])
