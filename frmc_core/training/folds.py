"""Folds of whole trajectories that keep each place together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frmc_core.geometry import Floats
from frmc_core.identity.places import places, recordings
from frmc_core.indices import Index
from frmc_core.trajectory import Trajectory


@dataclass(frozen=True)
class Folds:
    """Which trajectories are held out together.

    Attributes:
        fold: each trajectory's fold, from 0. No fold is empty.
        count: the number of folds. Below 2, nothing can be held out.
        by_place: False if there were too few places to keep each in one fold.
        note: what the user should know about the split, or empty.
    """

    fold: list[int]
    count: int
    by_place: bool
    note: str


def assign_folds(trajectories: Sequence[Trajectory], field_shares: Sequence[float], *, folds: int, seed: int) -> Folds:
    """Deal trajectories into at most `folds` folds with similar numbers of field points, road points and trajectories.

    Copies of one recording always share a fold. So do trajectories that worked the same ground, if there are as many
    places as folds; if not, the places with most recordings are halved until there are enough parts. Neighbouring
    fields resemble each other too, so whole districts stay together where none would fill more than two folds.

    Args:
        trajectories: with their curated labels, if possible, which tell best what ground each one worked.
        field_shares: each trajectory's share of field points, from 0 to 1.
    """
    if len(field_shares) != len(trajectories) or folds < 1:
        raise ValueError(f"{len(trajectories)} trajectories, {len(field_shares)} field shares and {folds} folds")
    if not trajectories:
        return Folds([], 0, True, "There are no trajectories to test on.")
    recording = recordings(trajectories)
    place, district = places(trajectories, recording)
    recording_count, place_count = int(recording.max()) + 1, int(place.max()) + 1
    count = min(folds, recording_count)
    random = np.random.default_rng(seed)
    points = np.array([len(each) for each in trajectories])
    roomy = district.max() + 1 >= count and np.bincount(district, points).max() <= 2 * points.sum() / count
    group = district if roomy else _halved(place, recording, count, random)

    field_points = points * np.nan_to_num(field_shares)
    loads = np.column_stack(
        [np.bincount(group, each) for each in (field_points, points - field_points, np.ones(len(points)))]
    )
    fold = _dealt(loads / np.maximum(loads.sum(axis=0), 1), count, random)[group]
    note = _note(len(trajectories), recording_count, place_count, folds)
    return Folds(fold.tolist(), count, place_count >= count, note)


def leaders(trajectories: Sequence[Trajectory], dealt: Sequence[int]) -> list[int]:
    """For each trajectory, whose fold it shares, as a place in `dealt`: its own, a copy's, or one of the same ground's.

    Any others are spread over all, place by place.
    """
    recording = recordings(trajectories)
    place, _ = places(trajectories, recording)
    by_itself, by_recording, by_place = (
        {int(key[number]): at for at, number in enumerate(dealt)} for key in (np.arange(len(place)), recording, place)
    )
    return [
        by_itself.get(number, by_recording.get(copy_of, by_place.get(ground, ground % len(dealt))))
        for number, (copy_of, ground) in enumerate(zip(recording.tolist(), place.tolist(), strict=True))
    ]


def _halved(place: Index, recording: Index, count: int, random: np.random.Generator) -> Index:
    """Each trajectory's group: its place, or a part of it where that is needed to make `count` groups."""
    group = np.empty(recording.max() + 1, dtype=np.intp)
    group[recording] = place
    for new in range(place.max() + 1, count):
        members = random.permutation(np.flatnonzero(group == np.bincount(group).argmax()))
        group[members[: len(members) // 2]] = new
    return group[recording]


def _dealt(loads: Floats, count: int, random: np.random.Generator) -> Index:
    """Each group's fold. Large groups go first, each to the fold that has least of what it brings."""
    fold, totals = np.empty(len(loads), dtype=np.intp), np.zeros((count, loads.shape[1]))
    # Shaking the order by size gives each seed its own split and costs little balance.
    for group in np.argsort(-loads.sum(axis=1) * random.uniform(0.5, 1.5, len(loads))):
        fold[group] = (totals @ loads[group]).argmin()
        totals[fold[group]] += loads[group]
    return fold


def _note(trajectories: int, recordings: int, places: int, folds: int) -> str:
    sentences = []
    if recordings < min(trajectories, folds):
        sentences.append("Some trajectories are copies of one recording, and count as one.")
    if recordings == 1:
        sentences.append("With only one trajectory, none is left to test on. Approve at least one more.")
    elif recordings < folds:
        sentences.append(
            f"There are only {recordings} trajectories to test on, so there are {recordings} folds instead of {folds}."
        )
    if places < min(folds, recordings):
        where = "one place" if places == 1 else f"only {places} places"
        sentences.append(
            f"The trajectories come from {where}, so some are tested on ground that was also trained on. "
            "Expect lower scores on new fields."
        )
    return " ".join(sentences)
