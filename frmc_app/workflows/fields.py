"""The fields and the working days of the library, or of a part of it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from db import fields, predictions, settings, trajectories
from db.fields import AreaKind, Subject
from db.store import Store
from frmc_app.access import Role, demand, requires
from frmc_app.workflows import areas, review, surveys
from frmc_app.workflows.selection import Selection, select
from frmc_core.fields.packing import unpack
from frmc_core.fields.plane import unwrapped
from frmc_core.fields.results import Origin, Season, check_unit
from frmc_core.fields.season import season_of
from frmc_core.fields.survey import check_width
from frmc_core.geometry import Floats
from frmc_core.period import ALWAYS, Period
from frmc_core.trajectory import FIELD

# Without a period, a larger library shows its latest days alone.
MOST_AT_FIRST = 1_000
_MOST_SEARCHED, _YARD_DEG = 300, 0.0015
_SETTING = "fields"

WidthKey = tuple[str, str] | int


@dataclass(frozen=True, kw_only=True)
class Choice:
    """One trajectory, or those in a period whose details have one of the `chosen` values."""

    trajectory_id: int | None = None
    period: Period = ALWAYS
    chosen: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class View:
    """A season, as far as it is known.

    Attributes:
        waiting: how many trajectories are missing from it, or in it as they were before a change.
    """

    season: Season
    selection: Selection
    waiting: int


@dataclass(frozen=True)
class Base:
    """A place where some trajectories begin or end."""

    longitude: float
    latitude: float
    trajectory_ids: list[int]


@requires(Role.VIEWER)
def season(store: Store, ids: Sequence[int] | None = None) -> Season:
    """Of these trajectories, or else of all that count in reports."""
    with store.read() as session:
        selection = select(session, fields.subjects(session, ids), ALWAYS, picked=ids is not None)
    return selected_season(store, selection)


@requires(Role.VIEWER)
def selected_season(store: Store, selection: Selection) -> Season:
    """By the labels as they are now. It takes as long as it needs."""
    with store.read() as session:
        subjects = fields.subjects(session, [each.id for each in selection.joined])
    return _season_of(store, _renewed(store, subjects, patience_s=float("inf")), selection.period)


@requires(Role.VIEWER)
def view(store: Store, choice: Choice, patience_s: float) -> View:
    """The chosen season, after surveying what has changed for about so long at most."""
    selection = _chosen(store, choice)
    wanted = _renewed(store, selection.joined, patience_s)
    return View(_season_of(store, wanted, selection.period), selection, sum(not need.current for need in wanted))


@requires(Role.VIEWER)
def catch_up(store: Store, choice: Choice, patience_s: float) -> int:
    """Survey what has changed for about so long, and return how many trajectories are still waiting."""
    return sum(not need.current for need in _renewed(store, _chosen(store, choice).joined, patience_s))


@requires(Role.VIEWER)
def tracks(store: Store, ids: Sequence[int], bounds: Sequence[float]) -> tuple[Floats, Floats]:
    """The kept positions of these trajectories within west, south, east and north: those of road, and of field."""
    found = [np.empty((0, 3))]
    with store.read() as session:
        for number in ids:
            track, prediction = trajectories.points(session, number), predictions.get(session, number)
            label = review.current_labels(session, number, review.Basis.of(track, prediction)).label
            rows = np.column_stack([unwrapped(track.longitude), track.latitude, label])[prediction.cleaning.kept]
            found.append(rows[((rows[:, :2] >= bounds[:2]) & (rows[:, :2] <= bounds[2:])).all(axis=1)])
    rows = np.vstack(found)
    return rows[rows[:, 2] != FIELD, :2], rows[rows[:, 2] == FIELD, :2]


@requires(Role.VIEWER)
def bases(store: Store, ids: Sequence[int], most: int) -> list[Base]:
    """The places where most of these trajectories begin and end, which is where the yards are."""
    with store.read() as session:
        outlines = trajectories.outlines(session, ids[-_MOST_SEARCHED:])
    ends = np.array([outline[[0, -1]] for outline in outlines.values()], dtype=float).reshape(-1, 2)
    ends[:, 0], numbers, found = unwrapped(ends[:, 0]), np.repeat(list(outlines), 2), list[Base]()
    near = np.abs(ends[:, None] - ends).max(axis=2) < _YARD_DEG
    while near.any() and len(found) < most:
        here = near[near.sum(axis=1).argmax()].copy()
        longitude, latitude = np.median(ends[here], axis=0).tolist()
        found.append(Base(longitude, latitude, np.unique(numbers[here]).tolist()))
        near[here] = near[:, here] = False
    return found


@requires(Role.VIEWER)
def area_unit(store: Store, person: str = "") -> str:
    """A person's own unit, or else the default."""
    with store.read() as session:
        return str((settings.get(session, _unit_key(person)) or settings.get(session, _SETTING)).get("unit", "ha"))


@requires(Role.VIEWER)
def set_area_unit(store: Store, unit: str, person: str = "") -> None:
    """Set a person's own unit or, as an admin, the default."""
    check_unit(unit)
    if not person:
        demand(Role.ADMIN)
    with store.write() as session:
        settings.put(session, _unit_key(person), {"unit": unit})


@requires(Role.VIEWER)
def widths(store: Store) -> dict[WidthKey, float]:
    """The saved working widths, by machine and operation or by trajectory. No operation stands for any other."""
    with store.read() as session:
        return fields.widths(session)


@requires(Role.REVIEWER)
def set_widths(store: Store, changed: Mapping[WidthKey, float | None]) -> None:
    """Save some of `widths`. None goes back to the file's width or the spacing of the passes."""
    with store.write() as session:
        settings.lock(session, _SETTING)
        for key, width_m in changed.items():
            if width_m is not None:
                check_width(width_m)
            fields.put_width(session, key, width_m)
    surveys.request_refresh(store)


def _unit_key(person: str) -> str:
    return f"{_SETTING}:{person}" if person else _SETTING


def _chosen(store: Store, choice: Choice) -> Selection:
    with store.read() as session:
        if choice.trajectory_id is not None:
            return select(session, fields.subjects(session, [choice.trajectory_id]), ALWAYS, picked=True)
        subjects, period = fields.subjects(session), choice.period
        for column, values in choice.chosen.items():
            subjects = [each for each in subjects if not values or getattr(each, column) in values]
        if period == ALWAYS and len(subjects) > MOST_AT_FIRST:
            period = Period(sorted(each.last_time for each in subjects)[-MOST_AT_FIRST].date())
        return select(session, subjects, period)


def _renewed(store: Store, subjects: Sequence[Subject], patience_s: float) -> list[surveys.Need]:
    deadline = time.monotonic() + patience_s
    with store.read() as session:
        wanted = surveys.needs(session, subjects)
    if all(need.current for need in wanted):
        return wanted
    # What has just been corrected comes first. After that the newest, because a worker starts with the oldest.
    for _ in surveys.renewing(store, sorted(wanted, key=lambda need: (need.stored is None, -need.subject.id))):
        if time.monotonic() > deadline:
            break
    with store.read() as session:
        return surveys.needs(session, fields.subjects(session, [each.id for each in subjects]))


def _season_of(store: Store, wanted: Sequence[surveys.Need], period: Period) -> Season:
    with store.read() as session:
        known, edits = areas.known_shapes(session), areas.shapes(session, AreaKind.EDIT)
    return _joined(store, tuple(need for need in wanted if need.stored), known, edits, period)


@lru_cache(maxsize=4)
def _joined(
    store: Store, wanted: tuple[surveys.Need, ...], known: areas.Named, edits: areas.Named, period: Period
) -> Season:
    origins = {need.key: Origin(*need.subject[:6]) for need in wanted}
    with store.read() as session:
        found = sorted(fields.surveys(session, [number for number, _ in origins]))
    surveyed = [(origins[key], unpack(data)) for key, data in found if key in origins]
    return season_of(surveyed, known=areas.parcels(known), edits=areas.parcels(edits), period=period)
