"""Types, random numbers and unit conversions."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Samples: TypeAlias = dict[str, Array]  # By the metric's name in a calibration file
Random: TypeAlias = np.random.RandomState

LIGHT_SPEED_M_S = 3e8  # As the reports round it
PRB_HZ = 180e3


def seeded(seed: int) -> Random:
    # NumPy keeps RandomState's streams the same in all versions, and makes no such promise for Generator.
    return np.random.RandomState(np.random.PCG64(seed))


def to_db(ratio: Array) -> Array:
    return np.asarray(10 * np.log10(ratio))


def from_db(level_db: Array) -> Array:
    return np.asarray(np.exp(level_db * (0.1 * float(np.log(10)))))


def wrap_deg(angle_deg: Array) -> Array:
    """Into [-180, 180]."""
    return np.asarray(angle_deg - 360 * np.rint(angle_deg / 360))


def pool(batches: list[Samples]) -> Samples:
    return {metric: np.concatenate([batch[metric] for batch in batches]) for metric in batches[0]}
