"""What reading a file gives back, or raises."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

import pandas as pd
import pyarrow as pa

from frmc_core.errors import FrmcError
from frmc_core.trajectory import Trajectory

UNREAD = "Not read: "
MAPPING_WARNING = "The mapping "
LABEL_WARNING = "Check its labels: "


class Boundary(NamedTuple):
    """A field boundary found in the file: a polygon or multipolygon of WGS84 longitudes and latitudes, as WKB."""

    name: str
    wkb: bytes


@dataclass(frozen=True, kw_only=True)
class ReadReport:
    """How one trajectory was read, for the user to check.

    Attributes:
        columns: the header that was read for each role.
        headers: every header of the table; empty for formats that have no columns to choose from.
        speed_unit: the unit that the stated speed was found to be in, or "from positions".
        interval_s: the usual time between positions; None with fewer than two.
        notes: plain sentences, which may quote the file.
        set_aside: for each reason, the number of records that were kept without a time or a position.
        doubted_labels: the headers of columns that may hold labels, and are used only if `columns` names them.
    """

    format: str
    columns: Mapping[str, str] = field(default_factory=dict)
    headers: tuple[str, ...] = ()
    speed_unit: str = ""
    interval_s: float | None = None
    notes: tuple[str, ...] = ()
    set_aside: Mapping[str, int] = field(default_factory=dict)
    doubted_labels: tuple[str, ...] = ()

    @property
    def unread(self) -> list[str]:
        """The members, sheets or layers of its file that could not be read, each with the cause."""
        return [note.removeprefix(UNREAD) for note in self.notes if note.startswith(UNREAD)]

    @property
    def mapping_warnings(self) -> list[str]:
        """The notes that a picked mapping was not used, or that it missed a column on which results depend."""
        return [note for note in self.notes if note.startswith(MAPPING_WARNING)]

    @property
    def warnings(self) -> list[str]:
        """The notes that must not be overlooked, as the result may be wrong."""
        return [note for note in self.notes if note.startswith((MAPPING_WARNING, LABEL_WARNING))]

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in data.items()}
        return cls(**values)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One trajectory of a file.

    Attributes:
        key: names it within the file (member, sheet, machine), the same on every reading.
        table, first_row: the table, track or task that it is from, and the row of the file at which that begins.
            `table` is the same on every reading. `first_row` moves if an earlier table becomes readable.
        failed_files: how many other files in its archive gave an error and nothing else.
        details: its operator, customer and operation, as far as the file is one of FRMC's and gives them.
        extras: if they were asked for, the file's other columns, with a row for each record in time order.
    """

    trajectory: Trajectory
    key: str
    report: ReadReport
    table: tuple[str, ...] = ()
    first_row: int = 0
    boundaries: tuple[Boundary, ...] = ()
    # The name and content of each other file in its archive whose columns must be named first.
    unmapped: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)
    failed_files: int = 0
    details: Mapping[str, str] = field(default_factory=dict)
    extras: pa.Table | None = None

    def noted(self, notes: Sequence[str], **changes: Any) -> Self:
        """This reading with more notes, and with these changes to its report."""
        return replace(self, report=replace(self.report, notes=(*self.report.notes, *notes), **changes))


class ReadError(FrmcError):
    """The file cannot be read. The message names the file, the cause and the remedy."""

    def within(self, place: str) -> Self:
        """This error, with the file, member or sheet that it arose in at the start of its message."""
        if place and not str(self).startswith(f"{place}: "):
            self.args = (f"{place}: {self}",)
        return self


class NeedsMapping(ReadError):
    """The file can be read in more than one way, or its columns were not recognised.

    Attributes:
        option: the field of `ReadOptions` that settles it.
        headers: the table's headers, to choose from.
        preview: its first rows, as text.
        columns: the best guess, role to header.
    """

    def __init__(self, message: str, option: str = "columns") -> None:
        super().__init__(message)
        self.option = option
        self.headers: Sequence[str] = ()
        self.preview = pd.DataFrame()
        self.columns: Mapping[str, str] = {}


class OverLimit(ReadError):
    """The file is past a stated limit. Unlike other faults of one member, this refuses a whole archive."""
