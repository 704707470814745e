"""A scheduler of your own, for all cells at once. docs/schedulers.md explains it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ltemimo import _core
from ltemimo._arrays import Array, Columns, Direction, on_host
from ltemimo._core import GrantError


@dataclass(frozen=True)
class Opportunity:
    """What there is to share out in one TTI. In a batch, every array has an axis of entries in front."""

    direction: Direction
    tti: int
    carrier: int
    unit_prbs: int
    """The band is shared out in units: groups of so many PRBs in the downlink, and single ones in the uplink."""
    bits: Array
    """[user, unit]: what it is expected to carry there. 0 if it cannot have that unit."""
    cell: Array
    """[user], like the rest: the cell whose candidate it is, or -1."""
    average_bits_per_tti: Array
    queued_bits: Array
    head_delay_ms: Array
    priority: Array
    rank: Array
    full_power_prbs: Array
    cces: Array
    """What its grant takes of the control channel."""
    free_cces: Array
    """[cell]"""

    def best_users(self, scores: ArrayLike) -> Array:
        """[cell, unit]: the user with the highest score, among those who can have it. Give [user, unit], or [user]."""
        worth = on_host(scores)
        if worth.shape not in (self.bits.shape, self.cell.shape, (*self.cell.shape, 1)):
            raise GrantError(f"The scores have the shape {worth.shape}. Use {self.bits.shape} or {self.cell.shape}.")
        worth = np.ascontiguousarray(np.broadcast_to(worth.reshape(*self.cell.shape, -1), self.bits.shape), float)
        users, units = self.bits.shape[-2:]
        chosen = _core.best_users(self.bits, self.cell, worth, self.free_cces.shape[-1], users, units)
        return np.asarray(chosen).reshape(*self.free_cces.shape, units)


@dataclass(frozen=True)
class Allocation:
    """A scheduler's answer. The last four are [user]. The MAC chooses what is None, and an MCS, rank or PMI of -1."""

    user: ArrayLike
    """[cell, unit]: who gets it, or -1. In the uplink, a user gets its longest run, cut to a legal size."""
    mcs: ArrayLike | None = None
    rank: ArrayLike | None = None
    pmi: ArrayLike | None = None
    power_offset_db: ArrayLike | None = None


Scheduler: TypeAlias = Callable[[Opportunity], Allocation | ArrayLike]
"""It may return just `Allocation.user`."""


def _checked(answer: Allocation | ArrayLike, offer: Opportunity) -> Columns:
    allocation = answer if isinstance(answer, Allocation) else Allocation(answer)
    columns = {}
    for name in (field.name for field in fields(Allocation)):
        if name != "user" and getattr(allocation, name) is None:
            continue
        values = on_host(getattr(allocation, name))
        shape = (*offer.free_cces.shape, offer.bits.shape[-1]) if name == "user" else offer.cell.shape
        is_real = name == "power_offset_db"
        if values.shape != shape or values.dtype.kind not in ("iuf" if is_real else "iu"):
            wanted = "numbers" if is_real else "whole numbers"
            raise GrantError(
                f"The scheduler's {name} is {values.dtype} of shape {values.shape}. Use {wanted} of {shape}."
            )
        columns[name] = np.ascontiguousarray(values, np.float32 if is_real else np.int32)
        if not is_real and values.dtype != np.int32 and (columns[name] != values).any():
            raise GrantError(
                f"The scheduler's {name} has {values[columns[name] != values][0]}, which is far too large."
            )
    return columns
