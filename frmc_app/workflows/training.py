"""Retraining on the curated labels: a job for the run, a part for each method, and a part of that for each fold."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from uuid import uuid4

from sqlalchemy.orm import Session

from db import curated
from db.store import Store
from db.tables.base import Json
from db.tables.jobs import JobRow, JobState
from frmc_app.access import Role, requires
from frmc_app.jobs.attempt import Attempt
from frmc_app.jobs.foreground import run_here
from frmc_app.jobs.kinds import Lane, job_kind
from frmc_app.jobs.queue import queue_of
from frmc_app.jobs.views import JobView
from frmc_app.workflows import frozen_data, suspects
from frmc_app.workflows.training_parts import curves_of, method_job
from frmc_core.errors import FrmcError
from frmc_core.models.methods import get_method
from frmc_core.training.settings import TrainingSettings

FEWEST_TRAJECTORIES = 2


@dataclass(frozen=True)
class Material:
    """What a retrain would learn from.

    Attributes:
        points: those with a label.
        partly_labelled, partly_points: how many of the trajectories have labels on less than half, and those labels.
    """

    trajectories: int
    points: int
    demo: bool
    partly_labelled: int = 0
    partly_points: int = 0


@dataclass(frozen=True)
class Status:
    """A training job.

    Attributes:
        done: from 0 to 1.
        method: the one at work, or else the last that was.
        curves_by_method: for each fit so far, by name, a pair of training and validation loss for each epoch.
        versions: those made so far, in the order of `methods`.
    """

    job_id: int
    state: JobState
    open: bool
    cancelled: bool
    stage: str
    done: float
    seconds_left: float | None
    error: str
    methods: list[str]
    method: str
    curves_by_method: dict[str, Json]
    versions: list[int]

    @property
    def curves(self) -> Json:
        """Those of `method`."""
        return self.curves_by_method.get(self.method, {})


@requires(Role.VIEWER)
def material(store: Store) -> Material:
    with store.read() as session:
        every = curated.listed(session)
    few = [each.labels for each in every if not each.mostly_labelled]
    points, demo = sum(each.labels for each in every), any(each.demo for each in every)
    return Material(len(every), points, demo, len(few), sum(few))


@requires(Role.ADMIN)
def start(store: Store, methods: Sequence[str], settings: TrainingSettings, author: str) -> None:
    """Hand a retrain to the workers. Several methods are compared on the same labels and folds."""
    with store.write() as session:
        job = _add_job(session, methods, settings, author)
    queue_of(store).announce([job])


@requires(Role.ADMIN)
def train_here(
    store: Store,
    methods: Sequence[str],
    settings: TrainingSettings,
    author: str,
    on_progress: Callable[[Status], None],
    threads: int = 1,
) -> list[int]:
    """Do the same job in this process, and return the new versions. The pages show it, and can cancel it."""
    with store.write() as session:
        job = _add_job(session, methods, settings, author)
    return _status(run_here(store, job.id, threads, lambda view: on_progress(_status(view)))).versions


@requires(Role.VIEWER)
def status(store: Store) -> Status | None:
    """The training under way, or else the last one."""
    job = train_job.latest(store)
    return _status(job) if job else None


@job_kind("train", Lane.TRAINING, alone=True)
def train_job(attempt: Attempt) -> None:
    """Freeze the data, and have each method trained on it. Each gives a new version, which is not yet active."""
    frozen_data.freeze(attempt)
    methods = attempt.parameters["methods"]
    # In turn, so that the first versions are there early.
    attempt.gather(method_job, {name: attempt.parameters | {"method": name} for name in methods}, in_turn=True)
    # Here, so that the first to open the label check need not wait for it.
    suspects.check_labels(attempt.store)


def _add_job(session: Session, methods: Sequence[str], settings: TrainingSettings, author: str) -> JobRow:
    names = list(dict.fromkeys(get_method(name).name for name in methods))
    if not names:
        raise FrmcError("Choose a method to train.")
    count = len(curated.listed(session))
    if count < FEWEST_TRAJECTORIES:
        raise FrmcError(
            f"Training needs at least {FEWEST_TRAJECTORIES} curated trajectories, and the library has {count}. "
            "Approve some on the Review page, or import files that have labels."
        )
    title = f"Train {names[0]}" if len(names) == 1 else f"Compare {len(names)} methods"
    parameters = {"methods": names, "settings": asdict(settings), "comparison": uuid4().hex}
    return train_job.add(session, title, parameters, author)


def _status(job: JobView) -> Status:
    methods = job.parameters["methods"]
    curves = {part.title: curves_of(each.details for each in (*part.parts, part)) for part in job.parts}
    at_work = [part.title for part in job.parts if part.running and curves[part.title]]
    return Status(
        job_id=job.id,
        state=job.state,
        open=job.open,
        cancelled=job.cancelled,
        stage=job.stage,
        done=job.done,
        seconds_left=job.seconds_left,
        error=job.error,
        methods=methods,
        method=at_work[0] if at_work else next((name for name in reversed(curves) if curves[name]), methods[0]),
        curves_by_method=curves,
        versions=[part.result["version"] for part in job.parts if part.state == JobState.DONE],
    )
