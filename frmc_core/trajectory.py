"""The one trajectory type: every record of one machine's log, in time order."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

FIELD, ROAD, UNLABELLED = 1, 0, -1
LABEL_NAMES = {ROAD: "road", FIELD: "field"}

COLUMN_TYPES = {
    "row": "int64",
    "time": "datetime64[ms]",
    "longitude": "float64",
    "latitude": "float64",
    "speed_mps": "float32",
    "heading_deg": "float32",
    "label": "int8",
    "width_m": "float32",
    "working": "int8",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Trajectory:
    """Records in time order, those without a time last. Every array has one value for each record.

    Nothing is dropped here: a record with no usable time or position stays, and cleaning gives it its reason.
    Build one with `Trajectory.from_records`, which converts and sorts.

    Attributes:
        row: 0-based place among the records of the file.
        time: UTC if `zone` is set, else the local clock as it was logged. NaT if unusable.
        longitude, latitude: WGS84 degrees, both NaN if either is unusable.
        speed_mps, heading_deg: speed over ground, and direction clockwise from north.
        label: the file's own label, `FIELD`, `ROAD` or `UNLABELLED`.
        width_m: recorded working width, NaN if unknown.
        working: recorded work state, 1 on, 0 off, -1 unknown.
        zone: the IANA name or fixed offset (``+08:00``) in which times are shown; None for zoneless local time.
        dated: False if the log has times of day only, which then count from 1970-01-01.
        machine: the machine's name in the file, if it gives one.
    """

    name: str
    row: NDArray[np.int64]
    time: NDArray[np.datetime64]
    longitude: NDArray[np.float64]
    latitude: NDArray[np.float64]
    speed_mps: NDArray[np.float32]
    heading_deg: NDArray[np.float32]
    label: NDArray[np.int8]
    width_m: NDArray[np.float32]
    working: NDArray[np.int8]
    zone: str | None = None
    dated: bool = True
    machine: str = ""

    def __post_init__(self) -> None:
        for name, values in self.columns().items():
            if values.dtype != COLUMN_TYPES[name] or values.shape != self.row.shape:
                raise ValueError(
                    f"{name} holds {values.shape} of {values.dtype}, not {self.row.shape} of {COLUMN_TYPES[name]}"
                )
        if not _in_order(self.time):
            raise ValueError("the records are not in time order: build the trajectory with from_records")

    @classmethod
    def from_records(
        cls,
        name: str,
        *,
        time: ArrayLike,
        longitude: ArrayLike,
        latitude: ArrayLike,
        speed_mps: ArrayLike = np.nan,
        heading_deg: ArrayLike = np.nan,
        label: ArrayLike = UNLABELLED,
        width_m: ArrayLike = np.nan,
        working: ArrayLike = -1,
        row: ArrayLike | None = None,
        zone: str | None = None,
        dated: bool = True,
        machine: str = "",
    ) -> Self:
        """A trajectory from columns in file order. A scalar stands for a whole column.

        Positions off the globe, and the 0, 0 that receivers write without a fix, become NaN.
        """
        times = np.asarray(time, dtype=COLUMN_TYPES["time"])
        lon, lat = np.asarray(longitude, dtype=float), np.asarray(latitude, dtype=float)
        if not (placed := on_globe(lon, lat)).all():
            lon, lat = np.where(placed, lon, np.nan), np.where(placed, lat, np.nan)
        given = {
            "row": np.arange(len(times)) if row is None else row,
            "time": times,
            "longitude": lon,
            "latitude": lat,
            "speed_mps": speed_mps,
            "heading_deg": heading_deg,
            "label": label,
            "width_m": width_m,
            "working": working,
        }
        order = slice(None) if _in_order(times) else np.argsort(times, kind="stable")
        columns: dict[str, Any] = {
            key: np.broadcast_to(values, times.shape)[order].astype(COLUMN_TYPES[key]) for key, values in given.items()
        }
        return cls(name=name, zone=zone, dated=dated, machine=machine, **columns)

    def __len__(self) -> int:
        return len(self.row)

    def columns(self) -> dict[str, NDArray[Any]]:
        """The arrays by name."""
        return {name: getattr(self, name) for name in COLUMN_TYPES}

    def take(self, index: NDArray[np.bool_] | NDArray[np.integer] | slice) -> Self:
        """The records that a mask, a slice or ascending indices select."""
        columns: dict[str, Any] = {name: values[index] for name, values in self.columns().items()}
        return replace(self, **columns)

    @property
    def usable(self) -> NDArray[np.bool_]:
        """Which records have both a time and a position."""
        usable: NDArray[np.bool_] = ~np.isnat(self.time) & ~np.isnan(self.longitude)
        return usable

    @property
    def seconds(self) -> NDArray[np.float64]:
        """Seconds since the first record; NaN without a time."""
        seconds: NDArray[np.float64] = (self.time - self.time[:1]) / np.timedelta64(1, "s")
        return seconds

    @property
    def shown_time(self) -> pd.DatetimeIndex:
        """The times as every view and export shows them: in `zone`, or zoneless."""
        times = pd.DatetimeIndex(self.time)
        return times if self.zone is None else times.tz_localize("UTC").tz_convert(self.zone)


def on_globe(longitude: NDArray[np.float64], latitude: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which positions are degrees, and not the 0, 0 that receivers write without a fix."""
    placed: NDArray[np.bool_] = (np.abs(longitude) <= 180) & (np.abs(latitude) <= 90)
    placed &= (longitude != 0) | (latitude != 0)
    return placed


def is_most(labels: int, points: int) -> bool:
    """Whether so many labels stand for a whole trajectory. Fewer are mostly corrections, made where a model erred."""
    return 2 * labels >= points


def mostly_labelled(label: NDArray[np.int8]) -> bool:
    return is_most(int(np.count_nonzero(label != UNLABELLED)), len(label))


def _in_order(time: NDArray[np.datetime64]) -> bool:
    ticks = time.view(np.int64)
    if np.isnat(time[-1:]).any() or np.isnat(time[:1]).any():
        # NaT is the smallest int64; one less wraps it round to the largest, so that it sorts last.
        ticks = ticks - 1
    return bool((ticks[1:] >= ticks[:-1]).all())
