"""Ratings derived from a trajectory's labels. The paper's own ratings were never published."""

import numpy as np
from numpy.typing import NDArray

from frmc_core.cleaning import Cleaning
from frmc_core.models.drive import Drive
from frmc_core.quality.ground_features import published_rules
from frmc_core.quality.ratings import Quality
from frmc_core.trajectory import FIELD, UNLABELLED, Trajectory, mostly_labelled

# The share of points that DBSCAN+Rules must get right. They part the public data sets roughly in thirds.
MEDIUM_FROM, HIGH_FROM = 0.60, 0.85
FEWEST_LABELS = 20


def derived_rating(trajectory: Trajectory, cleaning: Cleaning, label: NDArray[np.int8]) -> Quality | None:
    """From the accuracy of DBSCAN+Rules, as published, on the kept records that have a `label`; None if too few do."""
    points, truth = trajectory.take(cleaning.kept), label[cleaning.kept]
    labelled = truth != UNLABELLED
    if np.count_nonzero(labelled) < FEWEST_LABELS or not mostly_labelled(truth):
        return None
    drive = Drive.of(points)
    called_field = drive.spread(published_rules(drive), points) >= 0.5
    return rating_of(float((called_field == (truth == FIELD))[labelled].mean()))


def rating_of(accuracy: float) -> Quality:
    return Quality((accuracy >= MEDIUM_FROM) + (accuracy >= HIGH_FROM))
