"""Background jobs: queueing, claiming, heartbeats and outcomes.

To rule out deadlocks, a transaction either waits for one job's row, or skips the rows that are locked, or holds the
root of the tree that it changes.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, case, delete, exists, func, or_, select, update
from sqlalchemy.orm import Session, aliased

from db.tables.base import Json, now
from db.tables.jobs import JobFileRow, JobRow, JobState

OPEN = (JobState.QUEUED, JobState.RUNNING, JobState.WAITING)
STOPPED = (JobState.FAILED, JobState.CANCELLED)
MOST_INTERRUPTIONS = 3
KEPT_FOR = timedelta(days=30)
RESULT_FILE = "result"

_IS_ROOT = JobRow.parent_id.is_(None)


def silence() -> timedelta:
    """For how long nothing must be heard of a job or a worker before it counts as dead."""
    return timedelta(seconds=float(os.environ.get("FRMC_SILENCE_S") or 20))


def clock(session: Session) -> datetime:
    """The present in UTC by the database's clock, which is the only one that all machines agree on."""
    if not _on_postgres(session):
        return now()
    moment: datetime = session.scalars(select(func.timezone("UTC", func.clock_timestamp()))).one()
    return moment


def add(session: Session, job: JobRow) -> JobRow:
    job.created_at = job.heartbeat_at = clock(session)
    session.add(job)
    session.flush()
    return job


def find(session: Session, *conditions: ColumnElement[bool], lock: bool = False) -> list[JobRow]:
    """Jobs, oldest first. With `lock`, only those that no other transaction holds."""
    query = select(JobRow).where(*conditions).order_by(JobRow.id)
    if lock:
        query = query.with_for_update(skip_locked=True).execution_options(populate_existing=True)
    return list(session.scalars(query))


def listed(session: Session, states: Collection[str], *, count: int, skip: int) -> list[JobRow]:
    """Jobs without their parts: those under way, then the queued ones in turn, then the others, newest first."""
    queued = JobRow.state == JobState.QUEUED
    group = case((queued, 1), (JobRow.state.in_(OPEN), 0), else_=2)
    query = select(JobRow).where(_IS_ROOT, JobRow.state.in_(states))
    order = group, case((queued, JobRow.id), else_=-JobRow.id)
    return list(session.scalars(query.order_by(*order).offset(skip).limit(count)))


def latest(session: Session, kind: str) -> JobRow | None:
    """The open job of a kind, or else the last one."""
    query = select(JobRow).where(JobRow.kind == kind).order_by(JobRow.id.desc()).limit(1)
    return session.scalar(query.where(JobRow.state.in_(OPEN))) or session.scalar(query)


def lanes_kept_waiting(session: Session) -> set[str]:
    """Those with a queued job that nobody has touched of late."""
    waiting = JobRow.state == JobState.QUEUED, JobRow.heartbeat_at < clock(session) - silence() / 4
    return set(session.scalars(select(JobRow.lane).where(*waiting).distinct()))


def counts(session: Session) -> dict[str, int]:
    """The number of jobs in each state, without their parts."""
    return dict(session.execute(select(JobRow.state, func.count()).where(_IS_ROOT).group_by(JobRow.state)).all())


def in_tree(root_id: int) -> ColumnElement[bool]:
    return or_(JobRow.id == root_id, JobRow.root_id == root_id)


def lock(session: Session, job_id: int) -> JobRow | None:
    return session.get(JobRow, job_id, with_for_update=True, populate_existing=True)


def claim(session: Session, job_id: int, worker: str) -> JobRow | None:
    """Start a queued job. None if someone else has, or it was cancelled."""
    job = lock(session, job_id)
    if job is None or job.state != JobState.QUEUED:
        return None
    job.state, job.attempt, job.worker, job.heartbeat_at = JobState.RUNNING, job.attempt + 1, worker, clock(session)
    job.started_at = job.started_at or job.heartbeat_at
    return job


def held(session: Session, job_id: int, attempt: int) -> JobRow | None:
    """The job, locked, if this attempt is still the one that runs it."""
    if _on_postgres(session):
        # A machine that loses power closes no connection, and would keep the lock until TCP gives up, hours later.
        session.execute(select(func.set_config("idle_in_transaction_session_timeout", "5min", True)))
    job = lock(session, job_id)
    return job if job is not None and (job.state, job.attempt) == (JobState.RUNNING, attempt) else None


def beat(session: Session, progress: Mapping[tuple[int, int], Json]) -> set[tuple[int, int]]:
    """Record the progress of attempts, each given as (job, attempt). Returns those that still run their job."""
    running, moment = (
        (JobRow.id.in_([job_id for job_id, _ in progress]), JobRow.state == JobState.RUNNING),
        clock(session),
    )
    for job in find(session, *running, lock=True):
        if (job.id, job.attempt) in progress:
            job.heartbeat_at, job.progress = moment, progress[job.id, job.attempt]
    return {(job_id, attempt) for job_id, attempt in session.execute(select(JobRow.id, JobRow.attempt).where(*running))}


def close(session: Session, job: JobRow, state: JobState, error: str = "") -> None:
    """End a job. One that is done needs no file but its result; the others keep theirs for a retry."""
    job.state, job.error, job.finished_at = state, error, clock(session)
    if state == JobState.DONE:
        if job.root_id is not None:
            # The whole is getting on, so its other parts start their count again.
            cut_off = in_tree(job.root_id), JobRow.state.in_(OPEN), JobRow.interruptions > 0
            for other in find(session, *cut_off, lock=True):
                other.interruptions = 0
        parts = select(JobRow.id).where(JobRow.parent_id == job.id)
        session.execute(delete(JobFileRow).where(JobFileRow.job_id.in_(parts)))
        session.execute(delete(JobFileRow).where(JobFileRow.job_id == job.id, JobFileRow.name != RESULT_FILE))


def requeue(session: Session, job: JobRow, cause: str = "") -> None:
    """Offer a job to the workers again. With the `cause` of an interruption, one that keeps meeting them fails."""
    job.interruptions += bool(cause)
    if job.interruptions >= MOST_INTERRUPTIONS:
        close(session, job, JobState.FAILED, f"It was interrupted {job.interruptions} times. {cause}")
    else:
        job.state, job.heartbeat_at = JobState.QUEUED, clock(session)


def revive_silent(session: Session, *conditions: ColumnElement[bool]) -> list[JobRow]:
    """Queue the jobs whose worker has died. That counts only against the likeliest to have caused it."""
    moment, running = clock(session), JobRow.state == JobState.RUNNING
    dead = set(session.scalars(select(JobRow.worker).where(running, JobRow.heartbeat_at < moment - silence())))
    if not dead:
        return []
    # One worker's jobs were last heard of a moment apart, and must be judged together.
    silent = running, JobRow.worker.in_(dead), JobRow.heartbeat_at < moment - silence() / 2
    found = find(session, *silent, *conditions, lock=True)
    for job in found:
        innocent = any(each.worker == job.worker and _suspicion(each) > _suspicion(job) for each in found)
        cause = f"The worker {job.worker} stopped in the middle of it. Is it short of memory?"
        requeue(session, job, "" if innocent else cause)
    return [job for job in found if job.state == JobState.QUEUED]


def wake_waiting(session: Session, *conditions: ColumnElement[bool]) -> list[JobRow]:
    """Queue the jobs whose parts have all ended."""
    part = aliased(JobRow)
    open_part = exists().where(part.parent_id == JobRow.id, part.state.in_(OPEN))
    found = find(session, JobRow.state == JobState.WAITING, ~open_part, *conditions, lock=True)
    for job in found:
        job.interruptions = 0
        requeue(session, job)
    return found


def cancel(session: Session, root_id: int) -> None:
    lock(session, root_id)
    still_open = in_tree(root_id), JobRow.state.in_(OPEN)
    # A job that was adding parts just now is waited for, but its parts show only in the next statement.
    while find(session, *still_open):
        closing = update(JobRow).where(*still_open).values(state=JobState.CANCELLED, finished_at=clock(session))
        session.execute(closing, execution_options={"synchronize_session": "fetch"})


def reopen(session: Session, root_id: int) -> list[JobRow]:
    """Queue again what failed or was cancelled of a job. Its finished parts stay finished."""
    lock(session, root_id)
    found = find(session, in_tree(root_id), JobRow.state.in_(STOPPED))
    for job in found:
        job.interruptions, job.error, job.result, job.seen = 0, "", {}, False
        # The time that the kept parts took goes on counting, for the estimate of what is left.
        if job.started_at and job.finished_at and "parts" in job.progress:
            job.started_at += clock(session) - job.finished_at
        else:
            job.started_at = None
        job.finished_at = None
        requeue(session, job)
    return found


def touch(session: Session, locked: Iterable[JobRow]) -> None:
    """Note that someone has these jobs in mind."""
    moment = clock(session)
    for job in locked:
        job.heartbeat_at = moment


def mark_seen(session: Session, ids: Collection[int]) -> None:
    for job in find(session, JobRow.id.in_(ids), JobRow.state.not_in(OPEN), lock=True):
        job.seen = True


def remove(session: Session, *conditions: ColumnElement[bool]) -> None:
    """Delete jobs that have ended, with their parts and files."""
    ended = select(JobRow.id).where(_IS_ROOT, JobRow.state.not_in(OPEN), *conditions).with_for_update(skip_locked=True)
    session.execute(delete(JobRow).where(JobRow.id.in_(ended)), execution_options={"synchronize_session": False})


def put_file(session: Session, job_id: int, name: str, data: bytes) -> None:
    session.execute(delete(JobFileRow).where(JobFileRow.job_id == job_id, JobFileRow.name == name))
    session.add(JobFileRow(job_id=job_id, name=name, data=data))


def delete_files(session: Session, job_id: int) -> None:
    session.execute(delete(JobFileRow).where(JobFileRow.job_id == job_id))


def delete_parts(session: Session, root: JobRow) -> None:
    """With their files. Cancel them first."""
    session.execute(delete(JobRow).where(JobRow.root_id == root.id), execution_options={"synchronize_session": False})
    root.progress = {}


def file(session: Session, job_id: int, name: str) -> bytes | None:
    return session.scalar(select(JobFileRow.data).where(JobFileRow.job_id == job_id, JobFileRow.name == name))


def _suspicion(job: JobRow) -> int:
    """Which of its jobs ended a worker is unknown. A user's file is the likeliest, and a training the least."""
    return {"training": 0, "predictions": 1}.get(job.lane, 2)


def _on_postgres(session: Session) -> bool:
    return session.get_bind().dialect.name == "postgresql"
