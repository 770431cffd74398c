from datetime import date

from pytest import approx

from frmc_core.fields.season import season_of
from frmc_core.period import Period
from tests.core.fields.drives import drive, surveyed, whole, work


def test_a_period_has_the_cover_of_its_own_visits_in_a_field_that_others_worked_too():
    visits = [(0, 120, "05"), (0, 60, "06"), (500, 560, "05")]
    listed = [
        surveyed(drive(work(whole(west, 0, east, 200, 6)), interval=2, start=f"2025-{month}-05T08:00"), key)
        for key, (west, east, month) in enumerate(visits)
    ]
    may, june = (season_of(listed, period=Period(date(2025, k, 1), date(2025, k, 30))).fields for k in (5, 6))
    assert [field.covered_ha for field in may] == approx([2.4, 1.2], rel=0.03)
    assert [field.covered_ha for field in june] == approx([1.2], rel=0.03)
