"""How many labels the trajectories that train have, without loading their points."""

from typing import NamedTuple

from sqlalchemy import case, select
from sqlalchemy.orm import Session

from db import trajectories
from db.tables.trajectories import State, TrajectoryRow
from frmc_core.trajectory import is_most


class Curated(NamedTuple):
    """`labels` counts twice a record that has both a file's label and a reviewer's, but never exceeds `points`."""

    id: int
    points: int
    labels: int
    demo: bool

    @property
    def mostly_labelled(self) -> bool:
        return is_most(self.labels, self.points)


def listed(session: Session) -> list[Curated]:
    """Those of `trajectories.reported` with `curated`, oldest import first."""
    row = TrajectoryRow
    labels = row.reviewed_count + case((row.labels_withdrawn, 0), else_=row.labelled_count)
    query = select(row.id, row.point_count, labels, row.demo).order_by(row.id)
    query = query.where(*trajectories.reported_conditions(session), row.state != State.EXCLUDED, labels > 0)
    return [Curated(number, points, min(count, points), demo) for number, points, count, demo in session.execute(query)]
