"""Tables for what reviewers did. Patches are in the form that `frmc_core.labels` describes."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from db.tables.base import Base, now
from db.tables.trajectories import trajectory_key


class Action(StrEnum):
    """What an entry of the log did."""

    LABEL = "label"
    RESET = "reset"
    UNDO = "undo"
    REDO = "redo"
    RESTORE = "restore"
    APPROVE = "approve"
    REOPEN = "reopen"
    EXCLUDE = "exclude"
    # Ends an exclusion. Unlike reopening, it leaves an approval standing.
    INCLUDE = "include"
    NOTE = "note"
    # A suspected label error accepted from the list, or turned down.
    MEND = "mend"
    DISMISS = "dismiss"
    # The original was read again, which put the records in another order. Earlier patches were renumbered to match.
    REORDER = "reorder"


class EntryRow(Base):
    """One step in a trajectory's history. Entries are only ever added."""

    __tablename__ = "review_entries"
    # A browser sends an edit until it hears back, so the same one may arrive twice.
    __table_args__ = (UniqueConstraint("client", "number"),)

    trajectory_id: Mapped[int] = mapped_column(trajectory_key(), primary_key=True)
    revision: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    author: Mapped[str]
    # Random names of the browser tab and of the page load, and the page's count of its edits. None outside the editor.
    browser: Mapped[str | None]
    client: Mapped[str | None]
    number: Mapped[int | None]
    action: Mapped[str]
    # The new notes; where a correction came from; or "undo" or "redo", if Ctrl+Z or Ctrl+Y gave a verdict.
    text: Mapped[str] = mapped_column(default="")
    patch: Mapped[list[int]] = mapped_column(JSON, default=list)
    # What was proposed and not applied: a dismissed suspicion, or what an edit would have changed but for
    # someone else's, or for a refusal.
    declined: Mapped[list[int]] = mapped_column(JSON, default=list)
    # Why nothing at all was applied, if so.
    refusal: Mapped[str] = mapped_column(default="")


class MarksRow(Base):
    """The patches of all entries up to `revision` as one, so that reading labels replays no history."""

    __tablename__ = "review_marks"

    trajectory_id: Mapped[int] = mapped_column(trajectory_key(), primary_key=True)
    revision: Mapped[int]
    patch: Mapped[list[int]] = mapped_column(JSON)
