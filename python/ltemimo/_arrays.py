"""The types that the modules share, and the one way in for a user's arrays."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Array]
Direction: TypeAlias = Literal["downlink", "uplink"]
FilePath: TypeAlias = str | os.PathLike[str]

_DLPACK_HOST = (1, 0)


def with_booleans(values: Array) -> Array:
    """The compiled module passes them as bytes."""
    return values.view(bool) if values.dtype == np.uint8 else values


class DeviceArray:
    """An array where the simulation computes: on the GPU, or with the CPU back end on the host.

    The `from_dlpack` of PyTorch, JAX or CuPy takes it without a copy. It is complete, and no later step changes it.
    """

    def __init__(self, exporter: Array, shape: Sequence[int], fetch: Callable[[], Array]) -> None:
        self._exporter = exporter
        self._fetch = fetch
        self.shape = tuple(shape)

    def to_host(self) -> Array:
        """A copy for NumPy."""
        return with_booleans(self._fetch())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("NumPy gets a copy of this array. To share it, use from_dlpack.")
        return np.asarray(self.to_host(), dtype)

    def __dlpack__(self, **options: Any) -> object:  # noqa: ANN401
        device = self.__dlpack_device__()
        must_copy = options.get("copy") or (options.get("copy") is None and device != _DLPACK_HOST)
        if must_copy and (options.get("dl_device") or device) == _DLPACK_HOST:
            return self.to_host().__dlpack__(max_version=options.get("max_version"))
        return self._exporter.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._exporter.__dlpack_device__()


def on_host(values: object) -> Array:
    """Anything that NumPy takes, or a tensor of any library that has DLPack, on any device."""
    is_foreign = hasattr(values, "__dlpack__") and not isinstance(values, np.ndarray)
    return np.from_dlpack(cast(Array, values), device="cpu") if is_foreign else np.asarray(values)
