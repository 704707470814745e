"""A whole run, or one drop stepped and steered. docs/steering.md explains the actions."""

import operator
from collections.abc import Iterable
from typing import Unpack

import numpy as np

from ltemimo import _core
from ltemimo._arrays import Array, DeviceArray, Direction, FilePath
from ltemimo._stepping import Stepping, raw_links, warn_of
from ltemimo.channel import Link
from ltemimo.options import Options, _Hooks
from ltemimo.results import Results
from ltemimo.scenario import Scenario, _compiled


def run(scenario: Scenario, **options: Unpack[Options]) -> Results:
    """Runs every drop of a scenario for its duration. A drop is one random draw of the users and the channel."""
    hooks = _Hooks(options, batched=False)
    raw = _core.run(_compiled(scenario), hooks.raw())
    warn_of(raw.warnings())
    return Results(raw)


class Simulation(Stepping):
    """One drop, for as long as you step it. Each action takes effect in the next step."""

    _batched = False

    def __init__(self, scenario: Scenario, drop: int = 0, **options: Unpack[Options]) -> None:
        """Drops the users, and attaches each to a cell."""
        self._hooks = _Hooks(options, batched=False)
        self._raw = _core.Batch.start([(_compiled(scenario), drop)], self._hooks.raw())
        warn_of(self._raw.warnings(0))

    def results(self) -> Results:
        """Over the TTIs after the warm-up whose feedback has arrived: after `finish`, all of them."""
        return Results(self._raw.results(0))

    def channels(self, links: Iterable[Link | tuple[int, int]]) -> Array:
        """[link, PRB, receive antenna, transmit port]: the complex gains of the field in the latest TTI."""
        return np.asarray(self._raw.channels(0, raw_links(links)))

    def channels_on_device(self, links: Iterable[Link | tuple[int, int]]) -> DeviceArray:
        """The same, computed and kept where the simulation computes."""
        return DeviceArray(*self._raw.channels_on_device(0, raw_links(links)))

    def record_channels(
        self, path: FilePath, links: Iterable[Link | tuple[int, int]], samples: int, every_ms: int = 1
    ) -> None:
        """Takes so many of the matrices, stepping before each, and writes them to a new file for `numpy.load`."""
        self._raw.record_channels(0, path, raw_links(links), samples, every_ms)

    def push_packet(self, direction: Direction, user: int, size_bytes: int, *, bearer: int = 0, tag: int = 0) -> int:
        """Queues a packet on a bearer that is no full buffer, and returns its number. `on_tti` tells its fate."""
        return int(self._raw.push_packet(0, direction, user, operator.index(size_bytes), bearer, tag))

    def add_waypoint(self, user: int, time_ms: float, x_m: float, y_m: float) -> None:
        """Has a user go to a place by that time. A past time is a live report, which it follows a little late."""
        self._raw.add_waypoint(0, user, time_ms, x_m, y_m)

    def place_user(self, user: int, x_m: float, y_m: float) -> None:
        """Puts a user somewhere else, where it takes the best cell."""
        self._raw.place_user(0, user, x_m, y_m)

    def join(self, user: int) -> None:
        """Brings in one of the scenario's users that is not there."""
        self._raw.join(0, user)

    def leave(self, user: int) -> None:
        """Takes a user out. What waits in its queues is lost."""
        self._raw.leave(0, user)

    def hand_over(self, user: int, cell: int) -> None:
        """Commands a handover to a cell that is on."""
        self._raw.hand_over(0, user, cell)

    def adjust_cell(
        self,
        cell: int,
        *,
        power_dbm: float | None = None,
        tilt_deg: float | None = None,
        on: bool | None = None,
        offset_db: float | None = None,
    ) -> None:
        """Changes a cell. `offset_db` is added to its signal when users choose a cell."""
        self._raw.adjust_cell(0, cell, power_dbm, tilt_deg, None if on is None else bool(on), offset_db)
