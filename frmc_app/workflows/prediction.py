"""Keeping every stored prediction true to the active model and to its trajectory's thresholds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Self

from sqlalchemy.orm import Session

from db import predictions, settings, threshold_changes, trajectories
from db.store import Store
from db.tables.base import Json
from db.tables.jobs import JobState
from db.tables.trajectories import PredictionRow
from frmc_app.access import Role, requires
from frmc_app.jobs.attempt import Attempt
from frmc_app.jobs.kinds import Lane, job_kind
from frmc_app.workflows import review, surveys, versions
from frmc_core.classify import Prediction, classify
from frmc_core.cleaning import Thresholds
from frmc_core.trajectory import Trajectory

# A refresh is split so that several workers can share it.
_FEWEST_A_PART, _MOST_PARTS = 25, 40
DEFAULT_KEY = "thresholds"


@dataclass(frozen=True)
class Recipe:
    """What a prediction is made with."""

    version: int | None
    model_sha256: str
    thresholds: Thresholds

    @classmethod
    def current(cls, session: Session, own_thresholds: Json | None = None) -> Self:
        version = versions.active_version(session)
        return cls(version, versions.sha256_of(session, version), thresholds_of(session, own_thresholds))

    def made(self, model_sha256: str, thresholds: Json, own_thresholds: Json | None) -> bool:
        """Whether a stored prediction is this recipe's, given the thresholds that its trajectory has of its own."""
        return (model_sha256, thresholds) == (self.model_sha256, own_thresholds or vars(self.thresholds))

    @requires(Role.VIEWER)
    def predict(self, store: Store, trajectory: Trajectory) -> tuple[Prediction, PredictionRow]:
        prediction = classify(trajectory, versions.model_of(store, self.version), self.thresholds)
        return prediction, predictions.prepare(prediction, self.model_sha256, self.thresholds)


def thresholds_of(session: Session, own_thresholds: Json | None = None) -> Thresholds:
    """A trajectory's own thresholds, or else the default ones."""
    return Thresholds(**(own_thresholds or settings.get(session, DEFAULT_KEY)))


@requires(Role.VIEWER)
def default_thresholds(store: Store) -> Thresholds:
    with store.read() as session:
        return thresholds_of(session)


@requires(Role.REVIEWER)
def set_thresholds(store: Store, ids: Sequence[int], thresholds: Thresholds | None) -> None:
    """Give trajectories thresholds of their own; None makes them follow the default. No undo overwrites this."""
    with store.write() as session:
        threshold_changes.lock(session)
        _set_own(session, ids, thresholds)
        threshold_changes.forget(session, ids)
    _follow_thresholds(store, ids)


@requires(Role.REVIEWER)
def apply_to_many(store: Store, ids: Sequence[int], thresholds: Thresholds, author: str) -> int:
    """Give trajectories thresholds of their own, as one change that can be undone. Returns how many there were."""
    with store.write() as session:
        threshold_changes.lock(session)
        if before := _set_own(session, ids, thresholds):
            threshold_changes.add(session, author, asdict(thresholds), before)
    _follow_thresholds(store, ids)
    return len(before)


@requires(Role.ADMIN)
def set_default_thresholds(store: Store, thresholds: Thresholds, author: str = "", ids: Sequence[int] = ()) -> None:
    """For new uploads, every trajectory without thresholds of its own, and `ids`. It can be undone."""
    with store.write() as session:
        threshold_changes.lock(session)
        before = _set_own(session, ids, None) | {threshold_changes.DEFAULT: settings.get(session, DEFAULT_KEY)}
        settings.put(session, DEFAULT_KEY, asdict(thresholds))
        threshold_changes.add(session, author, asdict(thresholds), before)
    _follow_thresholds(store, ids)


@requires(Role.ADMIN)
def activate(store: Store, version: int | None) -> None:
    """Let a model version predict from now on. Corrections and approved labels stay as they are."""
    versions.model_of(store, version)  # A model that cannot be loaded must not become the active one.
    with store.write() as session:
        versions.set_active_version(session, version)
    request_refresh(store)


def outdated(session: Session) -> list[int]:
    """The trajectories whose prediction was made with another model or other thresholds, newest first."""
    recipe = Recipe.current(session)
    return [number for number, own, model, used in predictions.recipes(session) if not recipe.made(model, used, own)]


@requires(Role.VIEWER)
def bring_up_to_date(store: Store, trajectory_id: int) -> None:
    """Replace a prediction now if it is outdated. No worker may be running, or it may not have got this far."""
    with store.read() as session:
        own_thresholds, row = (
            trajectories.get(session, trajectory_id).thresholds,
            predictions.row(session, trajectory_id),
        )
        up_to_date = Recipe.current(session).made(row.model_sha256, row.thresholds, own_thresholds)
    if not up_to_date:
        predict_again(store, trajectory_id)


@requires(Role.VIEWER)
def predict_again(store: Store, trajectory_id: int) -> None:
    """Replace a prediction, unless what it depends on changes meanwhile."""
    with store.read() as session:
        before = trajectories.get(session, trajectory_id)
        recipe, trajectory = Recipe.current(session, before.thresholds), trajectories.points(session, trajectory_id)
    prediction, packed = recipe.predict(store, trajectory)
    basis = review.Basis.of(trajectory, prediction)
    with store.write() as session:
        row = trajectories.get(session, trajectory_id, lock=True)
        if row.points_version == before.points_version and Recipe.current(session, row.thresholds) == recipe:
            predictions.put(session, trajectory_id, packed)
            review.refresh_summary(session, trajectory_id, basis)


@requires(Role.VIEWER)
def request_refresh(store: Store) -> None:
    """Have workers replace the outdated predictions, if there are any."""
    with store.read() as session:
        count = len(outdated(session))
    if count:
        refresh_job.request(store, "Update predictions", {"count": count})


@job_kind("refresh", Lane.PREDICTIONS)
def refresh_job(attempt: Attempt) -> None:
    def decide() -> list[int]:
        with attempt.store.read() as session:
            return outdated(session)

    ids = attempt.once("outdated", decide)
    size = max(_FEWEST_A_PART, -(-len(ids) // _MOST_PARTS))
    if len(ids) > size:
        shares = [ids[first : first + size] for first in range(0, len(ids), size)]
        attempt.gather(
            predict_job, {f"Predictions, part {number}": {"ids": each} for number, each in enumerate(shares, 1)}
        )
    else:
        _predict_all(attempt, ids)
    surveys.request_refresh(attempt.store)


@job_kind("predict", Lane.PREDICTIONS)
def predict_job(attempt: Attempt) -> None:
    _predict_all(attempt, attempt.parameters["ids"])


@requires(Role.VIEWER)
def refresh_status(store: Store) -> tuple[int, str]:
    """About how many predictions are outdated, and the cause if nothing is replacing them."""
    job = refresh_job.latest(store)
    if job is None or job.state == JobState.DONE:
        return 0, ""
    if job.open:
        return max(round(job.parameters["count"] * (1 - job.done)), 1), ""
    with store.read() as session:
        return len(outdated(session)), job.error or "The job was cancelled."


def _set_own(session: Session, ids: Sequence[int], thresholds: Thresholds | None) -> dict[str, Json | None]:
    """Returns what each had before."""
    before = {}
    for row in trajectories.several(session, ids, lock=True):
        before[str(row.id)], row.thresholds = row.thresholds, asdict(thresholds) if thresholds else None
    return before


def _follow_thresholds(store: Store, ids: Sequence[int]) -> None:
    """The first is predicted again at once, and the others in the background."""
    for trajectory_id in ids[:1]:
        with suppress(trajectories.NotFound):
            predict_again(store, trajectory_id)
    request_refresh(store)


def _predict_all(attempt: Attempt, ids: Sequence[int]) -> None:
    for done, trajectory_id in enumerate(ids):
        attempt.report(done / len(ids), "Predicting")
        with suppress(trajectories.NotFound):
            bring_up_to_date(attempt.store, trajectory_id)
