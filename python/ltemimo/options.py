"""How a simulation is run, beside its scenario."""

import operator
import weakref
from collections.abc import Callable
from typing import Any, Literal, TypedDict

from ltemimo._arrays import Array, Columns, Direction
from ltemimo.channel import Channel, LinkEnds, _as_table
from ltemimo.outcomes import CellChange, Outcome, Packet
from ltemimo.scheduling import Opportunity, Scheduler, _checked


class Options(TypedDict, total=False):
    """The keyword arguments of `run`, `Simulation` and `SimulationBatch`."""

    backend: Literal["auto", "cpu", "cuda"]
    """By default the GPU, if there is one."""
    threads: int
    """By default one for each core, less up to two beside a GPU."""
    on_tti: Callable[[Outcome], object] | None
    """Called for every TTI in order, 4 ms after it."""
    lockstep: bool
    """Calls `on_tti` in the TTI's own step, as a co-simulation needs. It is slower on a GPU, and changes no result."""
    pace: float
    """Holds the steps back to this multiple of real time."""
    downlink_scheduler: Scheduler | None
    uplink_scheduler: Scheduler | None
    channel: Channel | None


class _Hooks:
    """Holds a user's functions. C++ reaches them only weakly, so that Python can collect a cycle through them."""

    def __init__(self, options: Options, *, batched: bool) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"{min(unknown)} is no option. They are {', '.join(Options.__annotations__)}.")
        self._options = options
        self._functions: dict[str, Callable[..., object]] = {}
        if observer := options.get("on_tti"):
            self._functions["on_tti"] = _observing(observer)
        if scheduler := options.get("downlink_scheduler"):
            self._functions["downlink_scheduler"] = _scheduling(scheduler, batched)
        if scheduler := options.get("uplink_scheduler"):
            self._functions["uplink_scheduler"] = _scheduling(scheduler, batched)
        self._channel = options.get("channel") or Channel()
        if not isinstance(self._channel, Channel):
            raise TypeError("channel takes a Channel, such as ltemimo.Channel(gain_db=your_function).")
        if gain_db := self._channel.gain_db:
            self._functions["gain_db"] = lambda *ends: float(gain_db(LinkEnds(*ends)))
        if paths := self._channel.paths:
            self._functions["paths"] = lambda *ends: _as_table(paths(LinkEnds(*ends)))

    def has_functions(self) -> bool:
        return bool(self._functions)

    def raw(self) -> dict[str, object]:
        """For the compiled module, for as long as this object lives."""
        raw: dict[str, object] = {name: weakref.proxy(function) for name, function in self._functions.items()}
        if self._channel._file is not None:
            raw["channel_file"] = self._channel._file
        return raw | {
            "backend": str(self._options.get("backend", "auto")),
            "threads": operator.index(self._options.get("threads", 0)),
            "pace": float(self._options.get("pace", 0)),
            "lockstep": bool(self._options.get("lockstep")),
        }


def _observing(observer: Callable[[Outcome], object]) -> Callable[..., object]:
    def observe(
        entry: int,
        drop: int,
        tti: int,
        measured: bool,
        downlink: Columns,
        uplink: Columns,
        packets: list[Any],
        changes: list[Any],
    ) -> None:
        told = [Packet(*each) for each in packets]
        observer(Outcome(entry, drop, tti, measured, downlink, uplink, told, [CellChange(*each) for each in changes]))

    return observe


def _scheduling(scheduler: Scheduler, batched: bool) -> Callable[..., object]:
    def schedule(
        direction: Direction,
        tti: int,
        carrier: int,
        entries: int,
        units: int,
        unit_prbs: int,
        bits: Array,
        columns: Columns,
    ) -> Columns:
        shape = (entries, -1) if batched else (-1,)
        shaped = {name: values.reshape(shape) for name, values in columns.items()}
        offer = Opportunity(direction, tti, carrier, unit_prbs, bits.reshape(*shape, units), **shaped)
        return _checked(scheduler(offer), offer)

    return schedule
