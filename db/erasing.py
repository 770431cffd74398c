"""Removing trajectories for good."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from db.tables.models import RunInputRow
from db.tables.trajectories import TrajectoryRow, UploadRow
from db.trajectories import batches


def erase(session: Session, locked: Sequence[TrajectoryRow]) -> None:
    """With the original files that no other needs. A run keeps their places among its inputs, but not their labels."""
    for some in batches([row.id for row in locked]):
        session.execute(update(RunInputRow).where(RunInputRow.trajectory_id.in_(some)).values(data=b""))
        session.execute(delete(TrajectoryRow).where(TrajectoryRow.id.in_(some)))
    unused = ~exists().where(TrajectoryRow.upload_id == UploadRow.id)
    for some in batches(_upload_ids(locked)):
        session.execute(delete(UploadRow).where(UploadRow.id.in_(some), unused))


def originals(session: Session, rows: Sequence[TrajectoryRow]) -> list[UploadRow]:
    """The files that these trajectories came from."""
    query = select(UploadRow).order_by(UploadRow.id)
    return [row for some in batches(_upload_ids(rows)) for row in session.scalars(query.where(UploadRow.id.in_(some)))]


def originals_kept(session: Session, rows: Sequence[TrajectoryRow]) -> list[str]:
    """The names of the files that erasing these would leave, as other trajectories came from them too."""
    ids, query = {row.id for row in rows}, select(TrajectoryRow.id, UploadRow.name).join(UploadRow)
    found = (
        pair for some in batches(_upload_ids(rows)) for pair in session.execute(query.where(UploadRow.id.in_(some)))
    )
    return sorted({name for number, name in found if number not in ids})


def _upload_ids(rows: Sequence[TrajectoryRow]) -> Collection[int]:
    return {row.upload_id for row in rows if row.upload_id is not None}
