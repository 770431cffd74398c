"""Being left out of reports becomes a choice of its own, and a trajectory knows how many labels reviewers gave it."""

import sqlalchemy as sa
from alembic import op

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
