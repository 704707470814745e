"""Scenarios: the network, its users and their traffic. docs/scenarios.md lists the keys."""

import functools
import json
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ltemimo import _core
from ltemimo._arrays import FilePath

SCENARIOS = Path(__file__).parent / "share" / "ltemimo" / "scenarios"
"""The folder of the example scenarios."""


def _as_toml(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        return _as_toml(value.tolist())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key} = {_as_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_as_toml, value)) + "]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(os.fspath(value) if isinstance(value, os.PathLike) else value, ensure_ascii=False)


class Scenario:
    """A checked scenario, which never changes. `load_scenario` and `parse_scenario` make one."""

    def __init__(self, read: Callable[[list[str]], Any], overrides: Mapping[str, object] | None) -> None:
        self._read = read
        self._overrides = dict(overrides or {})
        try:
            self._raw = read([f"{key}={_as_toml(value)}" for key, value in self._overrides.items()])
        except _core.InputError as error:
            error.args = (re.sub("^command line:", "overrides:", str(error)),)
            raise

    def replace(self, overrides: Mapping[str, object]) -> "Scenario":
        """The same source read again with further overrides, such as `{"users.count": 200}`."""
        kept = {key: value for key, value in self._overrides.items() if key not in overrides}
        return Scenario(self._read, {**kept, **overrides})  # The last one wins, so their order matters.

    def to_toml(self) -> str:
        """The text of a scenario file that needs no other file but those of its ground."""
        return str(self._raw.to_toml())

    def settings(self) -> dict[str, Any]:
        """Every setting with its default filled in, nested as in a file: `settings()["run"]["warmup_ms"]`."""
        return tomllib.loads(self._raw.resolved().to_toml())

    def __reduce__(self) -> tuple[Callable[[str], "Scenario"], tuple[str]]:
        return parse_scenario, (self.to_toml(),)


def _compiled(scenario: object) -> object:
    if not isinstance(scenario, Scenario):
        raise TypeError(f"{scenario!r} is no Scenario. Make one with load_scenario or parse_scenario.")
    return scenario._raw


def load_scenario(path: FilePath, overrides: Mapping[str, object] | None = None) -> Scenario:
    """Reads a TOML file. Each override is a key and its value, as for `ltemimo run --set`.

    Raises `InputError`, which names the file, line, key and value.
    """
    return Scenario(functools.partial(_core.load_scenario, Path(path).absolute()), overrides)


def parse_scenario(text: str, overrides: Mapping[str, object] | None = None) -> Scenario:
    """The same for a file's text."""
    return Scenario(functools.partial(_core.parse_scenario, text), overrides)
