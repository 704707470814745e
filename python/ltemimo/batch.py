"""Many drops, stepped together."""

import operator
from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np

from ltemimo import _core
from ltemimo._arrays import Array, DeviceArray, Direction, FilePath
from ltemimo._stepping import Stepping, raw_links, warn_of
from ltemimo.channel import Link
from ltemimo.options import Options, _Hooks
from ltemimo.results import Results
from ltemimo.scenario import Scenario, _compiled


class SimulationBatch(Stepping):
    """Each drop's results are those of its own `Simulation`. The calls are the same, with the entry's number first.

    If you will steer only some entries, that needs `mobility.steerable`.
    """

    _batched = True

    def __init__(
        self, scenarios: Scenario | Sequence[Scenario], drops: int | Iterable[int], **options: Unpack[Options]
    ) -> None:
        """Takes so many drops, or those of these numbers. All have one scenario, or each has its own of one shape."""
        numbers = list(drops if isinstance(drops, Iterable) else range(drops))
        each = (
            scenarios
            if isinstance(scenarios, Sequence) and not isinstance(scenarios, str)
            else [scenarios] * len(numbers)
        )
        if len(each) != len(numbers):
            raise _core.InputError(f"There are {len(each)} scenarios for {len(numbers)} drops. Give one for each.")
        self._hooks = _Hooks(options, batched=True)
        entries = [(_compiled(scenario), drop) for scenario, drop in zip(each, numbers, strict=True)]
        self._raw = _core.Batch.start(entries, self._hooks.raw())
        warn_of(doubt for entry in range(len(self)) for doubt in self._raw.warnings(entry))

    def __len__(self) -> int:
        return int(self._raw.size())

    def results(self, entry: int) -> Results:
        """See `Simulation.results`."""
        return Results(self._raw.results(entry))

    def channels(self, entry: int, links: Iterable[Link | tuple[int, int]]) -> Array:
        """See `Simulation.channels`."""
        return np.asarray(self._raw.channels(entry, raw_links(links)))

    def channels_on_device(self, entry: int, links: Iterable[Link | tuple[int, int]]) -> DeviceArray:
        """See `Simulation.channels_on_device`."""
        return DeviceArray(*self._raw.channels_on_device(entry, raw_links(links)))

    def record_channels(
        self, entry: int, path: FilePath, links: Iterable[Link | tuple[int, int]], samples: int, every_ms: int = 1
    ) -> None:
        """See `Simulation.record_channels`."""
        self._raw.record_channels(entry, path, raw_links(links), samples, every_ms)

    def push_packet(
        self, entry: int, direction: Direction, user: int, size_bytes: int, *, bearer: int = 0, tag: int = 0
    ) -> int:
        """See `Simulation.push_packet`."""
        return int(self._raw.push_packet(entry, direction, user, operator.index(size_bytes), bearer, tag))

    def add_waypoint(self, entry: int, user: int, time_ms: float, x_m: float, y_m: float) -> None:
        """See `Simulation.add_waypoint`."""
        self._raw.add_waypoint(entry, user, time_ms, x_m, y_m)

    def place_user(self, entry: int, user: int, x_m: float, y_m: float) -> None:
        """See `Simulation.place_user`."""
        self._raw.place_user(entry, user, x_m, y_m)

    def join(self, entry: int, user: int) -> None:
        """See `Simulation.join`."""
        self._raw.join(entry, user)

    def leave(self, entry: int, user: int) -> None:
        """See `Simulation.leave`."""
        self._raw.leave(entry, user)

    def hand_over(self, entry: int, user: int, cell: int) -> None:
        """See `Simulation.hand_over`."""
        self._raw.hand_over(entry, user, cell)

    def adjust_cell(
        self,
        entry: int,
        cell: int,
        *,
        power_dbm: float | None = None,
        tilt_deg: float | None = None,
        on: bool | None = None,
        offset_db: float | None = None,
    ) -> None:
        """See `Simulation.adjust_cell`."""
        self._raw.adjust_cell(entry, cell, power_dbm, tilt_deg, None if on is None else bool(on), offset_db)
