"""The stored results of the label check."""

from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, delete, exists, func, or_, select
from sqlalchemy.orm import Session

from db import trajectories
from db.tables.models import RunInputRow, RunRow
from db.tables.reviews import MarksRow
from db.tables.suspects import CheckRow, SuspectRow
from db.tables.trajectories import PredictionRow, State, TrajectoryRow


def newest_run(session: Session) -> int:
    return session.scalar(select(func.max(RunRow.id))) or 0


def unchecked(session: Session) -> list[int]:
    """The trajectories that some run has used, and whose suspects are missing or out of date."""
    outdated = or_(
        CheckRow.run.is_(None),
        CheckRow.run != newest_run(session),
        CheckRow.version != PredictionRow.version,
        CheckRow.revision != func.coalesce(MarksRow.revision, 0),
    )
    query = (
        select(TrajectoryRow.id)
        .join(PredictionRow)
        .outerjoin(MarksRow)
        .outerjoin(CheckRow)
        .where(*_listed(session), outdated, exists().where(RunInputRow.trajectory_id == TrajectoryRow.id))
    )
    return sorted(session.scalars(query))


def put(session: Session, found: Mapping[int, tuple[CheckRow, Sequence[SuspectRow]]]) -> None:
    """Replace the results of those trajectories that still exist."""
    ids = [row.id for row in trajectories.several(session, found, lock=True)]
    for table in (CheckRow, SuspectRow):
        session.execute(delete(table).where(table.trajectory_id.in_(ids)))
    session.add_all(row for key in ids for row in (found[key][0], *found[key][1]))


def any_held_out(session: Session) -> bool:
    query = select(CheckRow.trajectory_id).join(TrajectoryRow).where(CheckRow.held_out, *_listed(session))
    return session.scalar(query.limit(1)) is not None


def best(session: Session, *, dismissed: bool, limit: int | None) -> list[tuple[SuspectRow, str, int, int]]:
    """Suspects, most likely first, each with its trajectory's name, revision when found, and points' version."""
    query = (
        select(SuspectRow, TrajectoryRow.name, CheckRow.revision, TrajectoryRow.points_version)
        .join(TrajectoryRow, TrajectoryRow.id == SuspectRow.trajectory_id)
        .join(CheckRow, CheckRow.trajectory_id == SuspectRow.trajectory_id)
        .where(SuspectRow.dismissed == dismissed, *_listed(session))
        .order_by(SuspectRow.score.desc(), SuspectRow.trajectory_id, SuspectRow.start)
    )
    return [(row, name, revision, version) for row, name, revision, version in session.execute(query.limit(limit))]


def count(session: Session, *, dismissed: bool) -> int:
    query = select(func.count()).select_from(SuspectRow).join(TrajectoryRow)
    return session.scalar(query.where(SuspectRow.dismissed == dismissed, *_listed(session))) or 0


def _listed(session: Session) -> list[ColumnElement[bool]]:
    return [*trajectories.reported_conditions(session), TrajectoryRow.state != State.EXCLUDED]
