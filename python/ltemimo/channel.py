"""Channels in and out. docs/own-channel.md explains them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ltemimo import _core
from ltemimo._arrays import Array, Direction, FilePath, on_host
from ltemimo.scenario import Scenario, _compiled


class LinkEnds(NamedTuple):
    """The two ends of a link. Places are in the scenario's plane, and heights over the ground."""

    drop: int
    cell: int
    """For paths, the first of those at that place and on that band. All of them get the answer."""
    site: int
    site_x_m: float
    site_y_m: float
    site_height_m: float
    x_m: float
    y_m: float
    height_m: float
    frequency_ghz: float


@dataclass(frozen=True)
class Paths:
    """The paths from a site to a user, between isotropic antennas. Each array has a row for each path.

    Azimuths go anticlockwise from the x axis, and zeniths down from the vertical. Departure is at the site.
    """

    delay_ns: ArrayLike
    aod_deg: ArrayLike
    zod_deg: ArrayLike
    aoa_deg: ArrayLike
    zoa_deg: ArrayLike
    gain: ArrayLike
    """[path, the user's polarisation, the site's]: complex gains of the field, with theta first and phi second."""


def _as_table(paths: object) -> Array:
    """A row for each path: its delay, its angles, and the real and imaginary part of each gain."""
    if paths is None:
        paths = Paths([], [], [], [], [], [])
    if not isinstance(paths, Paths):
        raise TypeError(f"The channel's function gave {paths!r}. Return a Paths, or None if there are none.")
    scalars = [on_host(each) for each in (paths.delay_ns, paths.aod_deg, paths.zod_deg, paths.aoa_deg, paths.zoa_deg)]
    gain = np.ascontiguousarray(on_host(paths.gain), complex)
    if (gain.size > 0 and gain.shape[1:] != (2, 2)) or any(each.shape != (gain.size // 4,) for each in scalars):
        shapes = [each.shape for each in (*scalars, gain)]
        raise _core.InputError(f"The paths' arrays have the shapes {shapes}. Use five of (n,) and then (n, 2, 2).")
    return np.ascontiguousarray(np.column_stack([*scalars, gain.reshape(-1, 4).view(float)]))


@dataclass(frozen=True)
class Channel:
    """Takes the place of the scenario's propagation. Set one function, or use `load_channel`.

    It is called on any thread, and must give the same answer whenever it is asked about the same ends.
    """

    gain_db: Callable[[LinkEnds], float] | None = None
    """The mean gain from a cell, with the feeder and both antennas. The scenario's fading is added."""
    paths: Callable[[LinkEnds], Paths | None] | None = None
    """The library adds the feeder, the antennas and the user's motion. With None, the site is not heard."""
    _file: object = field(default=None, repr=False)


def load_channel(
    scenario: Scenario, path: FilePath, *, reach_m: float = 10, columns: Mapping[str, str] | None = None
) -> Channel:
    """Reads a table of gains or paths at points. A user takes the nearest point, which must be within `reach_m`.

    `columns` gives the titles of those that are not recognised, such as `{"gain_db": "PG"}`.
    """
    return Channel(_file=_core.load_channel(_compiled(scenario), path, dict(columns or {}), reach_m))


class Link(NamedTuple):
    """Between any user and any cell."""

    user: int
    cell: int
    direction: Direction = "downlink"
    secondary_carrier: int = 0
    """0 is the cell's own carrier."""
