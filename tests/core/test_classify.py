from dataclasses import replace

import numpy as np
import pytest

from benchmarks.machines import real_logs, simulated_days
from frmc_core.classify import classify
from frmc_core.models import DEFAULT_METHOD, METHOD_NAMES, shipped_model
from frmc_core.simulate import TYPICAL_FAULTS, DayPlan, simulate_day
from frmc_core.trajectory import FIELD, ROAD, Trajectory


@pytest.fixture(scope="module")
def day():
    plan = DayPlan(width_m=2.5, work_speed_mps=1.2, interval_s=1, road_km=12, faults=TYPICAL_FAULTS)
    return simulate_day(5, plan).trajectory


def balanced_accuracy(label, truth):
    """A constant answer scores one half, however rare the road is."""
    return np.mean([(label[truth == each] == each).mean() for each in (FIELD, ROAD)])


@pytest.mark.parametrize(
    ("method", "least"), [(name, 0.97 if name == DEFAULT_METHOD else 0.85) for name in METHOD_NAMES]
)
def test_every_record_gets_a_label_and_most_are_right(day, method, least):
    prediction = classify(day, shipped_model(method))
    assert not prediction.cleaning.kept.all()
    assert (prediction.p_field.dtype, prediction.label.dtype) == (np.float32, np.int8)
    assert np.array_equal(prediction.label == FIELD, prediction.p_field >= 0.5)
    assert balanced_accuracy(prediction.label, day.label) > least


def test_the_files_own_labels_are_ignored(day):
    misled = classify(replace(day, label=1 - day.label))
    assert np.array_equal(misled.p_field, classify(day).p_field)
    assert balanced_accuracy(misled.label, day.label) > 0.97


def test_a_removed_record_takes_the_nearest_kept_ones_probability():
    latitude = [50, 50.0001, np.nan, np.nan, 50.0004, 50.0005]
    track = Trajectory.from_records("gap", time=5000 * np.arange(6), longitude=10, latitude=latitude)
    p_field = classify(track).p_field
    assert p_field[2] == p_field[1] != p_field[4] == p_field[3]


@pytest.mark.parametrize("count", [0, 3])
def test_without_a_kept_record_all_is_road(count):
    track = Trajectory.from_records("no fix", time=np.arange(count), longitude=np.nan, latitude=np.nan)
    assert classify(track).label.tolist() == [ROAD] * count


@pytest.mark.parametrize("method", METHOD_NAMES)
@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_shortest_logs(method, count):
    steps = np.arange(count)
    track = Trajectory.from_records("short", time=2000 * steps, longitude=10, latitude=50 + steps / 1e4)
    p_field = classify(track, shipped_model(method)).p_field
    assert ((p_field >= 0) & (p_field <= 1)).tolist() == [True] * count


@pytest.mark.parametrize(("interval_s", "route"), [(5, "dbscan-rules"), (6, "gcn")])
def test_the_rule_routes_logs_of_up_to_five_seconds_to_dbscan(interval_s, route):
    day = simulate_day(2, DayPlan(fields=1, interval_s=interval_s)).trajectory
    routed, direct = (classify(day, shipped_model(method)) for method in ("routed-rule", route))
    assert (routed.routed_to, direct.routed_to) == (route, "")
    assert np.array_equal(routed.p_field, direct.p_field)
    assert set(routed.label) == {FIELD, ROAD}


def test_wide_passes_are_field_and_slow_streets_are_road():
    assert {name: percent for name, percent in simulated_days(shipped_model()) if percent < 95} == {}


@pytest.mark.parametrize("interval_s", [0.1, 10, 30])
def test_any_logging_rate(interval_s):
    day = simulate_day(2, DayPlan(interval_s=interval_s)).trajectory
    assert balanced_accuracy(classify(day).label, day.label) > 0.95


def test_real_logs_of_other_machines(shared_data):
    assert {name: percent for name, percent in real_logs(shipped_model(), shared_data / "logs") if percent < 95} == {}
