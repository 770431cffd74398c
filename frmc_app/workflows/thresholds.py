"""What new cleaning thresholds would cost, and undoing them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from db import settings, threshold_changes, trajectories
from db.store import Store
from db.threshold_changes import DEFAULT, Change
from frmc_app.access import Role, demand, requires
from frmc_app.workflows import prediction
from frmc_core.cleaning import Thresholds, clean
from frmc_core.errors import FrmcError

__all__ = ["DEFAULT", "Change"]

GONE = "That change has been undone or replaced meanwhile, so nothing was changed."


@dataclass(frozen=True)
class Loss:
    """A trajectory of which some thresholds keep under half of the points that the original thresholds keep."""

    name: str
    kept: int
    originally: int


@requires(Role.VIEWER)
def losses(
    store: Store, ids: Sequence[int], thresholds: Thresholds, on_progress: Callable[[float], object] = lambda _: None
) -> list[Loss]:
    """Among these trajectories, worst first."""
    found = []
    for done, trajectory_id in enumerate(ids):
        on_progress(done / len(ids))
        with suppress(trajectories.NotFound):
            with store.read() as session:
                trajectory = trajectories.points(session, trajectory_id)
            kept = int(clean(trajectory, thresholds).kept.sum())
            if 2 * kept < len(trajectory) and 2 * kept < (originally := int(clean(trajectory).kept.sum())):
                found.append(Loss(trajectory.name, kept, originally))
    return sorted(found, key=lambda loss: loss.kept / loss.originally)


@requires(Role.VIEWER)
def following_default(store: Store) -> list[int]:
    """The library's trajectories that have no thresholds of their own."""
    with store.read() as session:
        return [row.id for row in trajectories.listed(session) if not row.thresholds]


@requires(Role.VIEWER)
def changes(store: Store) -> list[Change]:
    """Those that can be undone, newest first."""
    with store.read() as session:
        return threshold_changes.listed(session)[::-1]


def role_to_undo(change: Change) -> Role:
    return Role.ADMIN if DEFAULT in change.before else Role.REVIEWER


@requires(Role.REVIEWER)
def undo(store: Store, change: Change) -> set[str]:
    """Bring back what a change replaced, wherever nobody has set thresholds since. Returns where that was."""
    demand(role_to_undo(change))
    with store.write() as session:
        threshold_changes.lock(session)
        before = threshold_changes.take(session, change.key)
        if before is None:
            raise FrmcError(GONE)
        restored = before.keys() & {DEFAULT}
        if restored:
            settings.put(session, prediction.DEFAULT_KEY, before.pop(DEFAULT) or {})
        for row in trajectories.several(session, [int(number) for number in before], lock=True):
            row.thresholds = before[str(row.id)]
            restored.add(str(row.id))
    prediction.request_refresh(store)
    return restored
