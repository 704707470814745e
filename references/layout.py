"""Drops users, and gives the horizontal path from each site to each of them.

Azimuths run anticlockwise from east, as in the reports. A scenario's 60, 180 and 300 are 30, 270 and 150 here.
Positions are complex numbers, x + jy.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from common import Array, Random

BORESIGHTS_DEG = (30.0, 150.0, 270.0)


@dataclass(frozen=True)
class Paths:
    """Each array is [user, site]."""

    distance_m: Array
    azimuth_deg: Array


def _paths(offset_m: Array) -> Paths:
    return Paths(np.abs(offset_m), np.degrees(np.angle(offset_m)))


def _drop(random: Random, users: int, corner_m: complex, size_m: complex, allowed: Callable[[Array], Array]) -> Array:
    """Uniform over the allowed part of a rectangle."""
    kept_m: Array = np.empty(0, complex)
    while len(kept_m) < users:
        x, y = random.random_sample((2, users))
        tried_m = corner_m + size_m.real * x + 1j * size_m.imag * y
        kept_m = np.concatenate([kept_m, tried_m[allowed(tried_m)]])
    return kept_m[:users]


def hexagonal(random: Random, users: int, isd_m: float, min_distance_m: float) -> Paths:
    """19 sites with wrap-around. That makes all sites alike, so users fall in the middle one's hexagon alone."""
    turns = np.exp(1j * np.radians(60 * np.arange(6)))
    neighbours_m = isd_m * np.exp(1j * np.radians(30)) * turns
    a_m, b_m = neighbours_m[:2]
    sites_m = np.array([i * a_m + j * b_m for i in range(-2, 3) for j in range(-2, 3) if abs(i + j) <= 2])
    images_m = sites_m[:, None] + np.append(0, (3 * a_m + 2 * b_m) * turns)

    def allowed(place_m: Array) -> Array:
        to_middle_m = np.abs(place_m)
        to_neighbour_m = np.abs(place_m[:, None] - neighbours_m).min(axis=1)
        return np.asarray((to_middle_m >= min_distance_m) & (to_middle_m < to_neighbour_m))

    radius_m = isd_m / 3**0.5
    users_m = _drop(random, users, -complex(radius_m, isd_m / 2), complex(2 * radius_m, isd_m), allowed)
    offsets_m = users_m[:, None, None] - images_m
    nearest = (offsets_m.real**2 + offsets_m.imag**2).argmin(axis=2)
    return _paths(np.take_along_axis(offsets_m, nearest[..., None], axis=2)[..., 0])


def floor(random: Random, users: int, sites_m: Array, min_distance_m: float) -> Paths:
    """A floor of 120 m by 50 m, with a corner at the origin."""

    def allowed(place_m: Array) -> Array:
        return np.asarray(np.abs(place_m[:, None] - sites_m).min(axis=1) >= min_distance_m)

    return _paths(_drop(random, users, 0j, 120 + 50j, allowed)[:, None] - sites_m)
