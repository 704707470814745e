"""Variants compared on the same drops, with error bars. docs/studies.md explains the metrics."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from ltemimo import _core
from ltemimo._arrays import Columns, FilePath
from ltemimo._stepping import warn_of
from ltemimo.channel import Channel
from ltemimo.options import _Hooks
from ltemimo.results import Results
from ltemimo.scenario import Scenario, _compiled
from ltemimo.scheduling import Scheduler
from ltemimo.simulation import Simulation


@dataclass(frozen=True)
class Metric:
    """A figure that you work out for each run, and that is compared like the built-in ones."""

    name: str
    of: Callable[[Results], float]
    better: Literal["higher", "lower", "neither"] = "higher"


@dataclass(frozen=True)
class Variant:
    """One of the things that a study compares. Runs go side by side, so its functions are called on several threads."""

    name: str
    scenario: Scenario
    _: KW_ONLY
    steer: Callable[[Simulation], object] | None = None
    """Called before each step, to observe and act. Each run has a deep copy of it."""
    metrics: Sequence[Metric] = ()
    downlink_scheduler: Scheduler | None = None
    uplink_scheduler: Scheduler | None = None
    channel: Channel | None = None
    version: str = ""
    """Names the code of those functions. Their kept runs are used again only if it is set, and unchanged."""


@dataclass(frozen=True)
class StudyResults:
    """`print` gives a table of the leading metrics."""

    table: Columns
    """A row for each variant and metric: variant, metric, drops, mean, margin, difference and difference_margin.
    A margin is half of a 95% interval. A difference is from the first variant, drop by drop."""
    text: str

    def __str__(self) -> str:
        return self.text


def _raw(variant: Variant, hooks: _Hooks) -> dict[str, object]:
    def measuring(metric: Metric) -> tuple[str, int, Callable[[_core.Results], float]]:
        ways = ("higher", "lower", "neither")
        if metric.better not in ways:
            raise _core.InputError(f"The metric {metric.name} has better={metric.better!r}. Use one of {ways}.")
        return metric.name, ways.index(metric.better), lambda raw: float(metric.of(Results(raw)))

    raw = {
        "name": variant.name,
        "scenario": _compiled(variant.scenario),
        "version": str(variant.version or ""),
        "options": hooks.raw(),
    }
    raw["metrics"] = [measuring(metric) for metric in variant.metrics]
    if steer := variant.steer:

        def for_one_run() -> Callable[[_core.Batch], object]:
            own = copy.deepcopy(steer)
            return lambda lent: own(Simulation._wrap(lent, hooks))

        raw["steering"] = for_one_run
    return raw


def sweep(
    variants: Sequence[Variant],
    directory: FilePath,
    *,
    name: str = "",
    backend: Literal["auto", "cpu", "cuda"] = "auto",
    threads: int = 0,
) -> StudyResults:
    """Runs the `run.drops` drops of each variant that `directory` lacks, and writes its tables and report.html there.

    Raises `Error` if any run has failed, after the others have been kept.
    """
    hooks = [
        _Hooks(
            {
                "downlink_scheduler": each.downlink_scheduler,
                "uplink_scheduler": each.uplink_scheduler,
                "channel": each.channel,
            },
            batched=False,
        )
        for each in variants
    ]
    engine = _Hooks({"backend": backend, "threads": threads}, batched=False).raw()
    rows, text, failures, doubts = _core.sweep(name, list(map(_raw, variants, hooks)), directory, engine)
    if failures:
        raise _core.Error("\n".join(failures))
    warn_of(doubts)
    titles = ("variant", "metric", "drops", "mean", "margin", "difference", "difference_margin")
    return StudyResults({title: np.array([row[i] for row in rows]) for i, title in enumerate(titles)}, text)
