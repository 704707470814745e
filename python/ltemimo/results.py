"""What a run has measured. docs/command.md explains the columns and the summary."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from ltemimo import _core
from ltemimo._arrays import Columns, FilePath


class Results:
    """The results of a run. `pandas.DataFrame(results.users)` makes a table."""

    def __init__(self, raw: _core.Results) -> None:
        self._raw = raw

    def __getstate__(self) -> dict[str, object]:
        return {"summary": self.summary, "users": self.users, "cells": self.cells, "_raw": None}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json, such as `summary["downlink"]["mean_cell_mbps"]`. A figure with no data is None."""
        return dict(json.loads(self._raw.summary()))

    @cached_property
    def users(self) -> Columns:
        """The columns of users.csv, unrounded."""
        return {name: np.asarray(values) for name, values in self._raw.users().items()}

    @cached_property
    def cells(self) -> Columns:
        """The columns of cells.csv, unrounded."""
        return {name: np.asarray(values) for name, values in self._raw.cells().items()}

    def write(self, directory: FilePath) -> None:
        """Writes those files, the scenario and a report. It replaces no file but those of an earlier run."""
        if self._raw is None:
            raise _core.Error("A pickled copy of results has only their tables. Call write on the original.")
        self._raw.write(directory)
