"""Being left out of reports becomes a choice of its own. A trajectory knows its reviewed labels and its days."""

from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

from db import blobs
from frmc_core.errors import FrmcError
from frmc_core.period import logged_days
from frmc_core.trajectory import Trajectory

revision = "0002"
down_revision = "0001"

# The marks of a corrected or an approved label.
_REVIEWED = (1, 2, 3, 4)


def upgrade() -> None:
    op.add_column("trajectories", sa.Column("in_reports", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("trajectories", sa.Column("reviewed_count", sa.Integer(), nullable=False, server_default="0"))
    trajectories = sa.table("trajectories", *map(sa.column, ("id", "state", "in_reports", "reviewed_count")))
    marks = sa.table("review_marks", sa.column("trajectory_id"), sa.column("patch", sa.JSON()))
    connection = op.get_bind()
    connection.execute(trajectories.update().where(trajectories.c.state == "excluded").values(in_reports=False))
    for trajectory_id, patch in connection.execute(marks.select()).all():
        count = sum(length for length, mark in zip(patch[1::3], patch[2::3], strict=True) if mark in _REVIEWED)
        connection.execute(trajectories.update().where(trajectories.c.id == trajectory_id).values(reviewed_count=count))
    # The labels of trajectories that were erased.
    inputs = sa.table("run_inputs", sa.column("trajectory_id"), sa.column("data", sa.LargeBinary()))
    connection.execute(inputs.update().where(inputs.c.trajectory_id.is_(None)).values(data=b""))
    _add_logged_days(connection)


def _add_logged_days(connection: sa.Connection) -> None:
    days = op.create_table(
        "logged_days",
        sa.Column("trajectory_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.ForeignKeyConstraint(
            ["trajectory_id"], ["trajectories.id"], name=op.f("fk_logged_days_trajectory_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("trajectory_id", "day", name=op.f("pk_logged_days")),
    )
    op.create_index(op.f("ix_logged_days_day"), "logged_days", ["day"], unique=False)
    times = (sa.column(name, sa.DateTime()) for name in ("first_time", "last_time"))
    trajectories = sa.table(
        "trajectories", sa.column("id"), sa.column("zone"), sa.column("dated", sa.Boolean()), *times
    )
    points = sa.table("points", sa.column("trajectory_id"), sa.column("data", sa.LargeBinary()))
    for row in connection.execute(trajectories.select().where(trajectories.c.dated)).all():
        data = connection.scalars(sa.select(points.c.data).where(points.c.trajectory_id == row.id)).one()
        connection.execute(days.insert(), [{"trajectory_id": row.id, "day": day} for day in _days_of(row, data)])


def _days_of(row: Any, data: bytes) -> set[date]:
    try:
        return logged_days(Trajectory(name="", zone=row.zone, **blobs.unpack(data)))  # type: ignore[arg-type]
    except FrmcError:
        # One trajectory's damaged points must not keep the whole store shut.
        first, last = row.first_time.date(), row.last_time.date()
        return {first + timedelta(days=k) for k in range((last - first).days + 1)}
