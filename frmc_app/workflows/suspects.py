"""Suspected label errors: curated labels that confident out-of-fold predictions contradict."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from db import predictions, reviews, run_inputs, suspects, trajectories
from db.store import Store
from db.tables.reviews import Action, EntryRow
from db.tables.suspects import CheckRow, SuspectRow
from db.tables.trajectories import TrajectoryRow
from frmc_app.access import Role, requires
from frmc_app.workflows.review import Basis, record, refresh_summary
from frmc_core.doubt import Stretch, suspect_stretches
from frmc_core.errors import FrmcError
from frmc_core.labels import UNTOUCHED, Labels, Mark, Marks, Patch, decode, encode, replayed
from frmc_core.trajectory import FIELD, LABEL_NAMES, ROAD, UNLABELLED, Trajectory

_AT_ONCE = 25


@dataclass(frozen=True)
class Suspect:
    """A stretch of one trajectory, with the label that the model proposes for it.

    Attributes:
        points: how many of its records cleaning kept.
        when: its day and times in words, on the trajectory's own clock.
        revision: of the trajectory when it was found, or last decided on.
    """

    trajectory_id: int
    name: str
    stretch: Stretch
    points: int
    when: str
    revision: int
    points_version: int


def stretches(session: Session, row: TrajectoryRow, basis: Basis, labels: Labels) -> list[Stretch]:
    """One trajectory's suspects that nobody has dismissed, most likely first."""
    p_field = run_inputs.out_of_fold(session, row.id)
    return [] if p_field is None else _stretches(reviews.dismissed(session, row), p_field, basis, labels, False)


@requires(Role.VIEWER)
def check_labels(store: Store, on_progress: Callable[[float], object] = lambda done: None) -> None:
    """Find the suspects of the trajectories that changed since the last check. An interruption loses little."""
    with store.read() as session:
        unchecked = suspects.unchecked(session)
    for start in range(0, len(unchecked), _AT_ONCE):
        on_progress(start / len(unchecked))
        with store.read() as session:
            rows = trajectories.several(session, unchecked[start : start + _AT_ONCE])
            found = {row.id: _check(session, row) for row in rows}
        with store.write() as session:
            suspects.put(session, found)


@requires(Role.VIEWER)
def ranked(
    store: Store,
    on_progress: Callable[[float], object] = lambda done: None,
    *,
    dismissed: bool = False,
    limit: int | None = None,
) -> list[Suspect] | None:
    """The library's open or dismissed suspects, most likely first; None until a run has held something out."""
    check_labels(store, on_progress)
    with store.read() as session:
        if not suspects.any_held_out(session):
            return None
        return [
            Suspect(
                row.trajectory_id,
                name,
                Stretch(row.start, row.stop, row.label, row.score, row.score),
                row.kept_count,
                row.time_span,
                revision,
                points_version,
            )
            for row, name, revision, points_version in suspects.best(session, dismissed=dismissed, limit=limit)
        ]


@requires(Role.VIEWER)
def counts(store: Store) -> tuple[int, int]:
    """How many suspects are open and how many dismissed, as of the last check."""
    with store.read() as session:
        return suspects.count(session, dismissed=False), suspects.count(session, dismissed=True)


@requires(Role.VIEWER)
def surroundings(store: Store, suspect: Suspect) -> tuple[Trajectory, NDArray[np.bool_]]:
    """The kept points of a suspect's trajectory with their current labels, and which of them are suspected."""
    with store.read() as session:
        row = trajectories.get(session, suspect.trajectory_id)
        trajectory = trajectories.points(session, row.id)
        basis = Basis.of(trajectory, predictions.get(session, row.id))
        labels = basis.labels(reviews.marks(session, row))
    index = np.flatnonzero(basis.prediction.cleaning.kept)
    suspected = (index >= suspect.stretch.start) & (index < suspect.stretch.stop)
    return replace(trajectory, label=labels.label).take(index), suspected


@requires(Role.REVIEWER)
def decide(store: Store, suspect: Suspect, author: str, *, accept: bool) -> Suspect:
    """Give the stretch the model's label, or keep its own and list it no more. Returns it as it then stands."""
    patch = _patch(suspect.stretch, suspect.stretch.label + Mark.ROAD)
    entry = EntryRow(action=Action.MEND, patch=patch) if accept else EntryRow(action=Action.DISMISS, declined=patch)
    with store.write() as session:
        return _record(session, _unchanged(session, suspect), suspect, entry, author)


@requires(Role.REVIEWER)
def bring_back(store: Store, suspect: Suspect, author: str) -> Suspect:
    """List a dismissed suspect again. The log only grows, so this is one more dismissal, of no proposal."""
    entry = EntryRow(action=Action.DISMISS, declined=_patch(suspect.stretch, Mark.NONE))
    with store.write() as session:
        return _record(session, _unchanged(session, suspect), suspect, entry, author)


@requires(Role.REVIEWER)
def take_back(store: Store, accepted: Suspect, author: str) -> Suspect:
    """Undo the acceptance that `decide` returned."""
    with store.write() as session:
        row = _unchanged(session, accepted)
        earlier = reviews.entries(session, row.id)[: accepted.revision - 1]
        before = replayed((entry.patch for entry in earlier), row.point_count)
        before[: accepted.stretch.start] = before[accepted.stretch.stop :] = UNTOUCHED
        return _record(session, row, accepted, EntryRow(action=Action.UNDO, patch=encode(before)), author)


def _record(session: Session, row: TrajectoryRow, suspect: Suspect, entry: EntryRow, author: str) -> Suspect:
    entry.author = author
    record(session, row, entry)
    if entry.patch:
        refresh_summary(session, row.id)
    return replace(suspect, revision=entry.revision)


def _patch(stretch: Stretch, mark: int) -> Patch:
    return [stretch.start, stretch.stop - stretch.start, int(mark)]


def _unchanged(session: Session, suspect: Suspect) -> TrajectoryRow:
    """The suspect's trajectory, locked, unless something has been decided about these points since they were shown."""
    row = trajectories.get(session, suspect.trajectory_id, lock=True)
    if row.deleted_at is not None:
        raise FrmcError("Nothing was changed: the trajectory is in the bin.")
    if row.points_version != suspect.points_version:
        raise FrmcError("Nothing was changed: its file was read again meanwhile.")
    inside = slice(suspect.stretch.start, suspect.stretch.stop)
    for entry in reversed(reviews.entries(session, row.id, after=suspect.revision)):
        dismissal = entry.action == Action.DISMISS
        marks = set(decode(entry.declined if dismissal else entry.patch, row.point_count)[inside].tolist())
        if marks != {UNTOUCHED}:
            raise FrmcError(f"Nothing was changed: {entry.author} {_deed(entry, marks, suspect)} meanwhile.")
    return row


def _deed(entry: EntryRow, marks: set[int], suspect: Suspect) -> str:
    """What an entry did, which set these marks in a suspect's stretch."""
    if entry.action == Action.DISMISS:
        kept = LABEL_NAMES[1 - suspect.stretch.label]
        return "listed these points again" if Mark.NONE in marks else f"kept these points as {kept}"
    if marks in ({Mark.ROAD}, {Mark.FIELD}):
        return f"made these points {LABEL_NAMES[min(marks) - Mark.ROAD]}"
    return "approved these points" if entry.action == Action.APPROVE else "edited these points"


def _stretches(
    declined: Marks, p_field: NDArray[np.float32], basis: Basis, labels: Labels, dismissed: bool
) -> list[Stretch]:
    proposal = np.where(labels.label == FIELD, ROAD, FIELD) + Mark.ROAD
    wanted = np.where((declined == proposal) == dismissed, labels.curated, np.int8(UNLABELLED))
    return suspect_stretches(wanted, p_field, kept=basis.prediction.cleaning.kept)


def _check(session: Session, row: TrajectoryRow) -> tuple[CheckRow, list[SuspectRow]]:
    p_field = run_inputs.out_of_fold(session, row.id)
    check = CheckRow(
        trajectory_id=row.id,
        run=suspects.newest_run(session),
        version=predictions.version(session, row.id),
        revision=reviews.revision(session, row.id),
        held_out=p_field is not None,
    )
    if p_field is None:
        return check, []
    trajectory = trajectories.points(session, row.id)
    basis = Basis.of(trajectory, predictions.get(session, row.id))
    labels, declined = basis.labels(reviews.marks(session, row)), reviews.dismissed(session, row)
    found = []
    for dismissed in (False, True) if (declined > Mark.NONE).any() else (False,):
        for each in _stretches(declined, p_field, basis, labels, dismissed):
            index = each.start + np.flatnonzero(basis.prediction.cleaning.kept[each.start : each.stop])
            first, last = trajectory.take(index[[0, -1]]).shown_time
            found.append(
                SuspectRow(
                    trajectory_id=row.id,
                    dismissed=dismissed,
                    start=each.start,
                    stop=each.stop,
                    label=each.label,
                    score=each.score,
                    kept_count=len(index),
                    time_span=f"{first:%Y-%m-%d }" * trajectory.dated + f"{first:%H:%M} to {last:%H:%M}",
                )
            )
    return check, found
