"""The original files, and the field boundaries that came with them."""

import hashlib
from collections.abc import Iterable

import pyarrow as pa
from sqlalchemy import Text, cast, delete, select
from sqlalchemy.orm import Session

from db.tables.base import Json
from db.tables.trajectories import BoundaryRow, TrajectoryRow, UploadRow


def compressed(data: bytes) -> bytes:
    return bytes(pa.compress(data, "zstd", asbytes=True))


def decompressed(packed: bytes, size: int) -> bytes:
    return bytes(pa.decompress(packed, size, "zstd", asbytes=True))


def prepare(name: str, data: bytes, options: Json, author: str) -> UploadRow:
    """A row to add. Compressing a large file takes a moment, so do this before the transaction."""
    digest = hashlib.sha256(data).hexdigest()
    return UploadRow(name=name, sha256=digest, size=len(data), options=options, author=author, data=compressed(data))


def get(session: Session, upload_id: int) -> UploadRow:
    return session.get_one(UploadRow, upload_id)


def original(upload: UploadRow) -> bytes:
    """The file, byte for byte as it was uploaded."""
    return decompressed(upload.data, upload.size)


def has_other_headers(session: Session, upload_id: int, headers: list[str]) -> bool:
    """Whether any trajectory of a file was read from a table with other headers than these."""
    reports = session.scalars(select(TrajectoryRow.report).where(TrajectoryRow.upload_id == upload_id))
    return any(report and report["headers"] != headers for report in reports)


def unchecked_reports(session: Session) -> list[tuple[int, Json, Json]]:
    """The file, its options and the report of each labelled trajectory that was read without doubting any labels."""
    unchecked = TrajectoryRow.labelled_count > 0, ~cast(TrajectoryRow.report, Text).contains('"doubted_labels"')
    query = select(UploadRow.id, UploadRow.options, TrajectoryRow.report).join(TrajectoryRow).where(*unchecked)
    return [(upload_id, options, report or {}) for upload_id, options, report in session.execute(query)]


def set_boundaries(session: Session, upload_id: int, named_wkb: Iterable[tuple[str, bytes]]) -> None:
    session.execute(delete(BoundaryRow).where(BoundaryRow.upload_id == upload_id))
    session.add_all(BoundaryRow(upload_id=upload_id, name=name, wkb=wkb) for name, wkb in named_wkb)


def boundaries(session: Session, upload_id: int) -> list[BoundaryRow]:
    return list(session.scalars(select(BoundaryRow).where(BoundaryRow.upload_id == upload_id).order_by(BoundaryRow.id)))
