"""The original files, and the field boundaries that came with them."""

import hashlib
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from sqlalchemy import JSON, ColumnElement, SQLColumnExpression, Text, cast, delete, func, select, type_coerce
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


def unchecked_label_headers(session: Session) -> list[tuple[int, str]]:
    """Each file and header whose labels were taken without a doubt, and without anybody naming the column."""
    header = _label_header(session, TrajectoryRow.report)
    query = (
        select(UploadRow.id, header)
        .join(TrajectoryRow)
        .distinct()
        .where(
            TrajectoryRow.labelled_count > 0,
            ~cast(TrajectoryRow.report, Text).contains('"doubted_labels"'),
            _label_header(session, UploadRow.options).is_(None),
        )
    )
    return [(upload_id, name or "") for upload_id, name in session.execute(query)]


def _label_header(session: Session, stored: SQLColumnExpression[Any]) -> ColumnElement[str]:
    readable = type_coerce(stored, JSON)
    if session.get_bind().dialect.name == "postgresql":
        # It stores JSON that has a NUL in any text, but refuses to look into it.
        readable = type_coerce(cast(func.replace(cast(stored, Text), r"\u0000", r"\u0020"), JSON), JSON)
    header: ColumnElement[str] = readable["columns", "label"].as_string()
    return header


def set_boundaries(session: Session, upload_id: int, named_wkb: Iterable[tuple[str, bytes]]) -> None:
    session.execute(delete(BoundaryRow).where(BoundaryRow.upload_id == upload_id))
    session.add_all(BoundaryRow(upload_id=upload_id, name=name, wkb=wkb) for name, wkb in named_wkb)


def boundaries(session: Session, upload_id: int) -> list[BoundaryRow]:
    return list(session.scalars(select(BoundaryRow).where(BoundaryRow.upload_id == upload_id).order_by(BoundaryRow.id)))
