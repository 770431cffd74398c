"""Listing, describing, deleting and restoring trajectories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from db import erasing as db_erasing
from db import library, qualities, trajectories
from db.library import ORDERS, Filter, Totals
from db.store import Store
from db.tables.base import now
from db.tables.quality import QualityRow
from db.tables.reviews import Action, EntryRow
from db.tables.trajectories import DETAILS, State, TrajectoryRow
from frmc_app.access import Role, requires
from frmc_app.workflows import erasing, prediction, review
from frmc_core.cleaning import Thresholds
from frmc_core.errors import FrmcError
from frmc_core.quality import Quality, reasons
from frmc_core.trajectory import Trajectory

__all__ = ["DETAILS", "ORDERS", "Filter", "Totals"]

PAGE_ROWS = 100
MOST_CHOICES = 500
STATE_NAMES = {
    State.NEW: "Needs review",
    State.IN_REVIEW: "In review",
    State.APPROVED: "Approved",
    State.EXCLUDED: "Excluded",
}
EXCLUDED = STATE_NAMES[State.EXCLUDED]
_EXCLUDED_AT_ONCE = 50
_COPIED = ("id", "name", "demo", "point_count", "field_share", "expected_wrong", "in_reports", "notes", *DETAILS)


class ChangedMeanwhile(FrmcError):
    """Someone has changed what a form was about to replace."""


@dataclass(frozen=True, eq=False)
class Opened:
    """A trajectory's points, the thresholds that apply to it, and whether they are its own."""

    trajectory: Trajectory
    thresholds: Thresholds
    own_thresholds: bool


@requires(Role.VIEWER)
def table(
    store: Store, wanted: Filter | None = None, *, page: int | None = None, deleted: bool = False
) -> pd.DataFrame:
    """One row for each trajectory on a `page`, counted from 1, of those `wanted`.

    Without a page it holds them all, and without a filter the whole library or its bin, oldest import first.
    """
    wanted = wanted or Filter(order="First upload", deleted=deleted)
    offset, limit = (0, None) if page is None else ((page - 1) * PAGE_ROWS, PAGE_ROWS)
    with store.read() as session:
        rows = library.rows(session, wanted, offset=offset, limit=limit)
        ids = [row.id for row in rows]
        shared, rated = {} if wanted.deleted else trajectories.overlaps(session, ids), qualities.of(session, ids)
        routes = library.routes(session, ids)
    columns = {name: [getattr(row, name) for row in rows] for name in _COPIED}
    return pd.DataFrame(
        columns
        | {
            "date": np.array([row.first_time if row.dated else None for row in rows], "datetime64[s]"),
            "state": [STATE_NAMES[State(row.state)] for row in rows],
            "quality": ["" if row.quality is None else Quality(row.quality).text for row in rows],
            "reasons": [_reasons(rated[number]) if number in rated else "" for number in ids],
            "routed_to": [routes.get(number, "") for number in ids],
            "file_labels": [_file_labels(row) for row in rows],
            "overlaps": [", ".join(shared.get(number, ())) for number in ids],
        }
    )


@requires(Role.VIEWER)
def totals(store: Store, wanted: Filter | None = None) -> Totals:
    with store.read() as session:
        return library.totals(session, wanted or Filter())


@requires(Role.VIEWER)
def is_empty(store: Store) -> bool:
    return not found(store, "", 1)


@requires(Role.VIEWER)
def matching_ids(store: Store, wanted: Filter) -> list[int]:
    with store.read() as session:
        return library.ids(session, wanted)


@requires(Role.VIEWER)
def found(store: Store, search: str, limit: int) -> dict[int, str]:
    """The names of the latest uploads that a search finds, by number."""
    with store.read() as session:
        return library.names(session, Filter(search=search, order="Latest upload"), limit)


@requires(Role.VIEWER)
def names(store: Store, ids: Sequence[int]) -> dict[int, str]:
    """The names of those that are in the library, in the order given."""
    with store.read() as session:
        named = {row.id: row.name for row in trajectories.several(session, ids) if row.deleted_at is None}
    return {number: named[number] for number in ids if number in named}


@requires(Role.VIEWER)
def choices(store: Store, column: str) -> list[str]:
    """The values that one of the `DETAILS` has in the library, or the `MOST_CHOICES` commonest."""
    with store.read() as session:
        return sorted(library.values(session, column, MOST_CHOICES), key=str.casefold)


@requires(Role.VIEWER)
def shared_details(store: Store, ids: Sequence[int]) -> dict[str, str | None]:
    """The name and each of the `DETAILS`, if these trajectories agree on it; else None."""
    with store.read() as session:
        return _shared(trajectories.several(session, ids))


@requires(Role.VIEWER)
def outlines(store: Store, ids: Sequence[int]) -> dict[int, NDArray[np.float32]]:
    with store.read() as session:
        return trajectories.outlines(session, ids)


@requires(Role.VIEWER)
def opened(store: Store, trajectory_id: int) -> Opened:
    with store.read() as session:
        own = trajectories.get(session, trajectory_id).thresholds
        return Opened(trajectories.points(session, trajectory_id), prediction.thresholds_of(session, own), bool(own))


@requires(Role.REVIEWER)
def set_details(
    store: Store, ids: Sequence[int], details: Mapping[str, str], seen: Mapping[str, str | None] | None = None
) -> None:
    """Set the name, or any of `DETAILS`, on all these trajectories.

    With the `shared_details` that were `seen`, it raises `ChangedMeanwhile` rather than replace other values.
    """
    if not details.keys() <= {"name", *DETAILS}:
        raise ValueError(f"only the name and {DETAILS} can be set, not {list(details)}")
    if not details.get("name", "unchanged").strip():
        raise FrmcError("A trajectory needs a name.")
    with store.write() as session:
        rows = trajectories.several(session, ids, lock=True)
        if not rows:
            raise FrmcError("What you ticked has been erased meanwhile, so nothing was saved.")
        stored = _shared(rows)
        unseen = [
            f"{column.capitalize()} is now {_in_words(stored[column])}."
            for column, value in details.items()
            if seen is not None and stored[column] not in (seen[column], value.strip())
        ]
        if unseen:
            raise ChangedMeanwhile(f"Nothing was saved, as this has been changed meanwhile. {' '.join(unseen)}")
        for row in rows:
            for column, value in details.items():
                setattr(row, column, value.strip())


@requires(Role.REVIEWER)
def set_excluded(store: Store, ids: Sequence[int], excluded: bool, author: str) -> None:
    """Keep trajectories out of training, or end that. An approval stands if no label has changed since."""
    # Each one writes its history, so a long list goes in turns, between which reviewers can save.
    for start in range(0, len(ids), _EXCLUDED_AT_ONCE):
        with store.write() as session:
            for row in trajectories.several(session, ids[start : start + _EXCLUDED_AT_ONCE], lock=True):
                if (row.state == State.EXCLUDED) != excluded:
                    action = Action.EXCLUDE if excluded else Action.INCLUDE
                    review.record(session, row, EntryRow(author=author, action=action))


@requires(Role.REVIEWER)
def set_in_reports(store: Store, ids: Sequence[int], in_reports: bool) -> None:
    """Count the work of trajectories in fields, days and reports, or leave it out. Training is not affected."""
    with store.write() as session:
        for row in trajectories.several(session, ids, lock=True):
            row.in_reports = in_reports


@requires(Role.REVIEWER)
def set_withdrawn(store: Store, ids: Sequence[int], withdrawn: bool) -> None:
    """Stop training on the labels that came with the files, or trust them again. Reviewed labels train either way."""
    with store.write() as session:
        for row in trajectories.several(session, ids, lock=True):
            row.labels_withdrawn = withdrawn


@requires(Role.ADMIN)
def set_deleted(store: Store, ids: Sequence[int], deleted: bool) -> None:
    """Move trajectories to the bin, or back, with all their labels and history."""
    moment = now() if deleted else None
    with store.write() as session:
        for row in trajectories.several(session, ids, lock=True):
            row.deleted_at = moment
    if not deleted:
        prediction.request_refresh(store)


@requires(Role.ADMIN)
def erase(store: Store, ids: Sequence[int]) -> int:
    """Remove those that are still in the bin for good: points, labels, history and original file. Returns how many."""
    with store.write() as session:
        binned = [row for row in trajectories.several(session, ids) if row.deleted_at is not None]
        count = erasing.erase(session, binned)
    store.empty_write_ahead_log()
    return count


@requires(Role.ADMIN)
def originals_kept(store: Store, ids: Sequence[int]) -> list[str]:
    """The original files that would outlast the erasing of these trajectories, as others need them."""
    with store.read() as session:
        return db_erasing.originals_kept(session, trajectories.several(session, ids))


def _shared(rows: Sequence[TrajectoryRow]) -> dict[str, str | None]:
    values = {column: {getattr(row, column) for row in rows} for column in ("name", *DETAILS)}
    return {column: each.pop() if len(each) == 1 else None for column, each in values.items()}


def _in_words(shared: str | None) -> str:
    return "various" if shared is None else f"“{shared}”" if shared else "empty"


def _reasons(row: QualityRow) -> str:
    if row.rating is not None:
        return f"rated by {row.rated_by}"
    return ", ".join(reasons(qualities.features(row), Quality(row.predicted), most=2))


def _file_labels(row: TrajectoryRow) -> str:
    return "" if not row.labelled_count else "Withdrawn" if row.labels_withdrawn else "Trusted"
