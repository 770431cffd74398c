"""How often a column of 0 and 1 under a vague header is taken for labels, on the public days."""

import argparse
import io
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from frmc_core.readers import ReadOptions, read_bytes, read_file
from frmc_core.trajectory import FIELD, Trajectory

_LAYOUTS = {"`mode`": ("heading", "mode"), "the paper's `type`": ("bearing", "type")}


def columns_for(track: Trajectory, random: np.random.Generator) -> dict[str, NDArray[np.bool_]]:
    """The day's labels, and what else a terminal may write as 0 and 1."""
    field, moving = track.label == FIELD, track.speed_mps > 0.3
    block = np.unique(track.seconds // 600, return_inverse=True)[1]
    straight = np.abs((np.diff(track.heading_deg, prepend=0) + 180) % 360 - 180) < 10
    return {
        "The day's labels": field,
        "Those inverted": ~field,
        "All 0": np.zeros(len(track), bool),
        "All 1": np.ones(len(track), bool),
        "Random for each record": random.random(len(track)) < 0.5,
        "Random for each ten minutes": (random.random(block.max() + 1) < 0.8)[block],
        "1 while moving": moving,
        "1 on straight passes in a field": field & moving & straight,
        "1 below 3 m/s": track.speed_mps < 3,
    }


def as_file(track: Trajectory, column: NDArray[np.bool_], headers: tuple[str, str]) -> bytes:
    names = ("timestamp", "longitude", "latitude", "speed", *headers)
    values = (track.time, track.longitude, track.latitude, track.speed_mps, track.heading_deg, column.astype(int))
    pd.DataFrame(dict(zip(names, values, strict=True))).to_parquet(file := io.BytesIO())
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    paths = sorted(parser.parse_args().data.glob("*/*.parquet"))
    random, taken, wrong, added_s = np.random.default_rng(0), Counter[tuple[str, str]](), Counter[tuple[str, str]](), []
    for path in paths:
        track = read_file(path)[0].trajectory
        track = track.take(track.usable)
        columns = columns_for(track, random)
        for kind, column in columns.items():
            for layout, headers in _LAYOUTS.items():
                was_taken = "label" in read_bytes("day", as_file(track, column, headers))[0].report.columns
                taken[kind, layout] += was_taken
                wrong[kind, layout] += was_taken and bool((column != (track.label == FIELD)).mean() > 0.1)
        data, spent_s = as_file(track, track.label == FIELD, _LAYOUTS["`mode`"]), []
        for options in (ReadOptions(), ReadOptions(columns={"label": "mode"})):
            start = time.process_time()
            read_bytes("day", data, options)
            spent_s.append(time.process_time() - start)
        added_s.append(spent_s[0] - spent_s[1])
    print(f"Days of {len(paths)} on which it is taken (and differs from their labels on over a tenth of the records)\n")
    print(f"| The column holds | under {' | under '.join(_LAYOUTS)} |\n|---|---|---|")
    for kind in columns:
        print(f"| {kind} | {' | '.join(f'{taken[kind, each]} ({wrong[kind, each]})' for each in _LAYOUTS)} |")
    print(f"\nThe check takes {1000 * np.median(added_s):.0f} ms of processor time for the median day.")


if __name__ == "__main__":
    main()
