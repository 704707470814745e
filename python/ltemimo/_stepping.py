"""What a simulation and a batch have in common."""

import operator
import signal
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ltemimo import _core
from ltemimo._arrays import Columns, DeviceArray, FilePath, on_host, with_booleans
from ltemimo.channel import Link
from ltemimo.options import Options, _Hooks


def warn_of(doubts: Iterable[str], stacklevel: int = 3) -> None:
    for doubt in dict.fromkeys(doubts):
        warnings.warn(doubt, stacklevel=stacklevel)


def raw_links(links: Iterable[Link | tuple[int, int]]) -> list[tuple[str, int, int, int]]:
    return [(each.direction, each.user, each.cell, each.secondary_carrier) for each in (Link(*link) for link in links)]


@contextmanager
def _ctrl_c_held_back() -> Iterator[list[object]]:
    """Notes the first press, and raises it at the end. A second one acts at once, for a function that is stuck."""
    presses: list[object] = []
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield presses
        return

    def note(number: int, frame: FrameType | None) -> None:
        if presses:
            raise KeyboardInterrupt
        presses.append(number)

    signal.signal(signal.SIGINT, note)
    try:
        yield presses
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if presses:
        raise KeyboardInterrupt


class Stepping:
    """Use each object from one thread at a time. Long calls release the GIL."""

    _batched: bool
    _raw: _core.Batch
    _hooks: _Hooks

    @classmethod
    def _wrap(cls, raw: _core.Batch, hooks: _Hooks) -> Self:
        made = cls.__new__(cls)
        made._raw, made._hooks = raw, hooks
        return made

    @property
    def now(self) -> int:
        """The TTI that the next step starts. A TTI is one millisecond, and they count from 0."""
        return int(self._raw.now())

    @property
    def device(self) -> str:
        """The GPU's model, or the CPU's instruction set."""
        return str(self._raw.device())

    def step(self, count: int = 1) -> None:
        """Simulates so many TTIs. Ctrl-C stops it between two of them."""
        if operator.index(count) < 1 or not self._hooks.has_functions():
            self._raw.step(count)
            return
        # Ctrl-C within a function of the user's would leave a step half done.
        with _ctrl_c_held_back() as presses:
            for _ in range(count):
                self._raw.step(1)
                if presses:
                    break

    def observe(self) -> Columns:
        """The network as it is now, by the names in docs/steering.md. A batch has an axis of entries in front."""
        return {name: with_booleans(np.asarray(values)) for name, values in self._raw.observe(self._batched).items()}

    def observe_on_device(self) -> dict[str, DeviceArray]:
        """The users' and cells' columns of `observe`, where the simulation computes, for a model on the same GPU."""
        seen = self._raw.observe_on_device(self._batched)
        return {name: DeviceArray(*parts) for name, parts in seen.items() if name.startswith(("user_", "cell_"))}

    def adjust_cells(
        self,
        *,
        power_dbm: ArrayLike | None = None,
        tilt_deg: ArrayLike | None = None,
        on: ArrayLike | None = None,
        offset_db: ArrayLike | None = None,
    ) -> None:
        """As `adjust_cell`, for all cells or none. Each array is broadcast to [cell], and NaN changes nothing."""
        settings = np.full((self._raw.size(), self._raw.cells(), 4), np.nan)
        given = {"power_dbm": power_dbm, "tilt_deg": tilt_deg, "on": on, "offset_db": offset_db}
        for column, (name, values) in enumerate(given.items()):
            array = on_host(np.nan if values is None else values)
            try:
                settings[..., column] = array
            except ValueError as error:
                shape = settings.shape[0 if self._batched else 1 : 2]
                raise _core.InputError(
                    f"{name} is {array.dtype} of shape {array.shape}. Use numbers of {shape}."
                ) from error
        self._raw.adjust_cells(settings)

    def reset_statistics(self) -> None:
        """The results then count from TTI `now - 4` on."""
        self._raw.reset_statistics()

    def clone(self) -> Self:
        """An independent copy that goes on exactly as this one would. It calls the same functions of yours."""
        return self._wrap(self._raw.clone(), self._hooks)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self.clone()

    def save(self, path: FilePath) -> None:
        """Writes a file from which `resume` goes on."""
        self._raw.save(path)

    @classmethod
    def resume(cls, path: FilePath, **options: Unpack[Options]) -> Self:
        """Goes on exactly as the one that was saved. Functions are not in the file, so give them again."""
        hooks = _Hooks(options, batched=cls._batched)
        raw = _core.Batch.resume(path, hooks.raw())
        if raw.size() > 1 and not cls._batched:
            raise _core.InputError(f"{path} has several drops. Resume it as a SimulationBatch.")
        return cls._wrap(raw, hooks)

    def finish(self) -> None:
        """Completes the last 4 TTIs, whose feedback is still due. It then takes no more steps or actions."""
        self._raw.finish()
