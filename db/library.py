"""Finding trajectories. The database filters, sorts, pages and counts, so a large library opens as a small one does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, UnaryExpression, func, select
from sqlalchemy.orm import Session

from db.tables.trajectories import LoggedDayRow, PredictionRow, TrajectoryRow
from db.trajectories import batches
from frmc_core.period import ALWAYS, Period

ORDERS: dict[str, tuple[UnaryExpression[Any], ...]] = {
    "Most to check": (TrajectoryRow.expected_wrong.desc(), TrajectoryRow.id.desc()),
    "Latest work": (TrajectoryRow.first_time.desc(), TrajectoryRow.id.desc()),
    "Latest upload": (TrajectoryRow.id.desc(),),
    "First upload": (TrajectoryRow.id.asc(),),
    "Name": (TrajectoryRow.sort_name.asc(), TrajectoryRow.id.asc()),
}
_MOST_WORDS = 20
_LONGEST_WORD = 200


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which trajectories, and in which of the `ORDERS`.

    Attributes:
        search: every word must occur in the name, details or notes, in any case.
        chosen: for columns of `TrajectoryRow`, the values to keep; none keeps all.
        period: it must have records on one of these days.
        deleted: look in the bin instead.
    """

    search: str = ""
    chosen: Mapping[str, Sequence[object]] = field(default_factory=dict)
    period: Period = ALWAYS
    order: str = "Most to check"
    deleted: bool = False

    @property
    def narrows(self) -> bool:
        return bool(self.search.strip() or any(self.chosen.values()) or self.period != ALWAYS)


@dataclass(frozen=True)
class Totals:
    trajectories: int
    points: int
    demo: bool


def rows(session: Session, wanted: Filter, *, offset: int = 0, limit: int | None = None) -> list[TrajectoryRow]:
    query = select(TrajectoryRow).where(*_conditions(wanted)).order_by(*ORDERS[wanted.order])
    return list(session.scalars(query.offset(offset).limit(limit)))


def ids(session: Session, wanted: Filter) -> list[int]:
    return list(session.scalars(select(TrajectoryRow.id).where(*_conditions(wanted)).order_by(*ORDERS[wanted.order])))


def names(session: Session, wanted: Filter, limit: int) -> dict[int, str]:
    query = select(TrajectoryRow.id, TrajectoryRow.name).where(*_conditions(wanted)).order_by(*ORDERS[wanted.order])
    return dict(session.execute(query.limit(limit)).all())


def totals(session: Session, wanted: Filter) -> Totals:
    sums = func.count(), func.sum(TrajectoryRow.point_count), func.count().filter(TrajectoryRow.demo)
    count, points, demo = session.execute(select(*sums).where(*_conditions(wanted))).one()
    return Totals(count, int(points or 0), demo > 0)


def values(session: Session, column: str, limit: int) -> list[str]:
    """The commonest values that a column has in the library."""
    target = getattr(TrajectoryRow, column)
    query = select(target).where(*_conditions(Filter())).group_by(target).order_by(func.count().desc(), target)
    return list(session.scalars(query.limit(limit)))


def routes(session: Session, ids: Sequence[int]) -> dict[int, str]:
    """The method that a routed model chose for each of these; empty where another kind of model predicted."""
    query, key = select(PredictionRow.trajectory_id, PredictionRow.routed_to), PredictionRow.trajectory_id
    return {number: method for some in batches(ids) for number, method in session.execute(query.where(key.in_(some)))}


def _conditions(wanted: Filter) -> list[ColumnElement[bool]]:
    row = TrajectoryRow
    conditions: list[ColumnElement[bool]] = [
        row.deleted_at.is_not(None) if wanted.deleted else row.deleted_at.is_(None)
    ]
    words = wanted.search.casefold().split()[:_MOST_WORDS]
    conditions += [row.search_text.contains(word[:_LONGEST_WORD], autoescape=True) for word in words]
    conditions += [getattr(row, column).in_(kept) for column, kept in wanted.chosen.items() if kept]
    if wanted.period != ALWAYS:
        within = LoggedDayRow.day.between(wanted.period.first, wanted.period.last)
        conditions.append(row.id.in_(select(LoggedDayRow.trajectory_id).where(within)))
    return conditions
